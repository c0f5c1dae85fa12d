// The value of a shell word, as far as it is known before the line runs.
import type { CommandArgument, CommandExpansionPart, HereDoc, HereString, WordPart } from 'unbash';

/** Stands for the piece of a word that only the running shell knows, such as a variable or a glob. */
export const UNKNOWN = '\uE000';

/** Bash runs a substitution in an array's subscript even inside single quotes, as in `test -v 'a[$(date)]'`. */
export const CODE_IN_SUBSCRIPT = /^\S*\w\[.*(\$\(|`)/s;

export type Variables = ReadonlyMap<string, string>;

/** The text of `$(cat <<'EOF' … EOF)`, which is how a commit message is usually written. */
export function readQuotedDocument({ script }: CommandExpansionPart): string | undefined {
  const [statement, ...others] = script?.commands ?? [];
  const command = statement?.command;
  if (script?.errors?.length || others.length > 0 || command?.type !== 'Command') return undefined;
  const [document, ...rest] = [...command.prefix, ...command.suffix];
  if (command.name?.text !== 'cat' || rest.length > 0 || document?.type !== 'HereDoc') return undefined;
  return document.delimiter?.quoted && document.closing ? document.body.text.replace(/\n+$/, '') : undefined;
}

function expandParts(parts: readonly WordPart[], variables?: Variables, isQuoted = false): string {
  const expandPart = (part: WordPart): string | undefined => {
    switch (part.type) {
      case 'Literal':
      case 'SingleQuoted':
      case 'AnsiCQuoted':
        return part.value;
      case 'DoubleQuoted':
      case 'LocaleString':
        return expandParts(part.parts, variables, true);
      case 'SimpleExpansion':
      case 'ParameterExpansion':
        return variables?.get(part.text.replace(/^\$\{?|\}$/g, ''));
      case 'CommandExpansion':
        return isQuoted ? readQuotedDocument(part) : undefined;
      default:
        return undefined;
    }
  };
  return parts.map((part) => expandPart(part) ?? UNKNOWN).join('');
}

export function expandWord(word: CommandArgument, variables?: Variables): string {
  if (word.type === 'Word') return word.parts ? expandParts(word.parts, variables) : word.value;
  const values = word.value.type === 'Word' ? [word.value] : word.value.elements;
  return `${word.name}=${values.map((value) => expandWord(value, variables)).join(' ')}`;
}

/** What a here-document or a here-string puts on a command's input. */
export function expandInput(input: HereDoc | HereString): string {
  if (input.type === 'HereString') return input.target ? expandWord(input.target) : '';
  const { parts, text } = input.body;
  if (parts) return expandParts(parts, undefined, true);
  return input.delimiter?.quoted ? text : text.replace(/\\(?:\n|([$`\\]))/g, '$1');
}

/** A program without its folder or zsh's `=`, and in lower case, since some disks ignore case. */
export function nameProgram(word: string): string {
  return word
    .slice(word.lastIndexOf('/') + 1)
    .replace(/^=/, '')
    .toLowerCase();
}
