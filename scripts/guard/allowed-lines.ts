// Under `Bash(git log *)`, a line is plain commands joined by `&&`, `||`, `;` and `|`, and each matches a scope.
import { type Command, forEachChild, parse, type Redirect, type SyntaxNode } from 'unbash';
import { matchesAsWritten } from '../shell/patterns.ts';
import { CODE_IN_SUBSCRIPT, expandWord, nameProgram, readQuotedDocument, UNKNOWN } from '../shell/words.ts';
import { allowsPath, resolveCallPath } from './paths.ts';
import type { GuardFolders } from './types.ts';

const PLAIN_SYNTAX = new Set<SyntaxNode['type']>([
  'AndOr',
  'Pipeline',
  'Command',
  'Literal',
  'SingleQuoted',
  'DoubleQuoted',
  'Glob',
  'FileDescriptor',
  'HereDocDelimiter',
  'HereDocBody',
]);

/** Claude Code lets no wildcard cover these, since they run other commands or change files. */
const NEEDS_EXACT_RULE = /^(eval|source|\.|exec|command|builtin|trap|watch|setsid|ionice|flock)$/;
const FIND_ACTION = /^-(exec|execdir|ok|okdir|delete|fls|fprint[0f]?|files0-from)$/;

function isPlainRedirect({ operator, target }: Redirect, folders: GuardFolders): boolean {
  const path = target ? expandWord(target) : UNKNOWN;
  if (path === '/dev/null') return true;
  if (operator === '>&') return /^[12]$/.test(path);
  return operator === '<' && !path.includes(UNKNOWN) && allowsPath('**', resolveCallPath(path, folders), folders);
}

function isPlain(node: SyntaxNode, folders: GuardFolders): boolean {
  switch (node.type) {
    case 'Script':
      return !node.errors?.length;
    case 'Statement':
      return !node.background;
    case 'Word':
      return !CODE_IN_SUBSCRIPT.test(expandWord(node));
    case 'Redirect':
      return isPlainRedirect(node, folders);
    case 'HereDoc':
      return Boolean(node.delimiter?.quoted && node.closing);
    default:
      return PLAIN_SYNTAX.has(node.type);
  }
}

function isCovered({ name, args }: Command, scopes: string[]): boolean {
  if (!name) return false;
  const text = [name, ...args].map((word) => word.text).join(' ');
  const program = nameProgram(name.value);
  const mayAct = (value: string): boolean => FIND_ACTION.test(value) || value.includes(UNKNOWN);
  const needsExactRule =
    NEEDS_EXACT_RULE.test(program) || (program === 'find' && args.some((arg) => mayAct(expandWord(arg))));
  return scopes.some((scope) => (needsExactRule ? scope === text : matchesAsWritten(scope, text)));
}

/** The first piece of the line that the scopes do not allow, as it was written. */
export function findDisallowed(line: string, scopes: string[], folders: GuardFolders): string | undefined {
  if (!line.includes('*') && scopes.includes(line.trim())) return undefined;
  let found: string | undefined;
  const visit = (node: SyntaxNode, parent?: SyntaxNode): void => {
    const isMessage = node.type === 'CommandExpansion' && readQuotedDocument(node) !== undefined;
    if (isMessage && parent?.type === 'DoubleQuoted') return;
    if (!isPlain(node, folders) || (node.type === 'Command' && !isCovered(node, scopes)))
      found ??= line.slice(node.pos, node.end);
    else forEachChild(node, (child) => visit(child, node));
  };
  visit(parse(line));
  return found;
}
