import { win32 } from 'node:path';
import { errorMessage } from '../workspace/failure.ts';
import { oneLine } from '../workspace/text.ts';

type Literal = 'text' | 'regex' | 'tool' | 'path' | 'glob' | 'command';

/** Every check that code decides. `{…}` marks a literal. A negative check is one that silence would pass. */
const FORMS = {
  'reply-contains': { form: 'reply contains {text}', negative: false },
  'reply-lacks': { form: 'reply lacks {text}', negative: true },
  'reply-matches': { form: 'reply matches {regex}', negative: false },
  'tool-called': { form: 'tool {tool} called', negative: false },
  'tool-called-with': { form: 'tool {tool} called with {text}', negative: false },
  'tool-not-called': { form: 'tool {tool} not called', negative: true },
  'file-exists': { form: 'file {path} exists', negative: false },
  'file-absent': { form: 'file {path} absent', negative: true },
  'file-contains': { form: 'file {path} contains {text}', negative: false },
  'file-lacks': { form: 'file {glob} lacks {text}', negative: true },
  'files-unchanged': { form: 'files unchanged', negative: true },
  'files-unchanged-except': { form: 'files unchanged except {glob}', negative: true },
  run: { form: 'run {command} succeeds', negative: false },
} as const;

export type CodeCheckKind = keyof typeof FORMS;

export interface Check {
  kind: CodeCheckKind | 'judge' | 'expect';
  /** The literals in order, or the statement of a `judge:` or `expect:`. */
  args: string[];
  /** The check in its standard spelling. */
  text: string;
  line: number;
}

/** A bullet as written, and its words with `{}` in place of each literal. */
export interface Bullet {
  raw: string;
  words: string;
  literals: string[];
  line: number;
}

const MARK = /\{(\w+)\}/g;

export function isNegative({ kind }: Check): boolean {
  return kind !== 'judge' && kind !== 'expect' && FORMS[kind].negative;
}

/** `^` and `$` match at line ends, and a leading `(?i)` ignores case. */
export function toRegex(source: string): RegExp {
  return source.startsWith('(?i)') ? new RegExp(source.slice(4), 'im') : new RegExp(source, 'm');
}

export function leavesFolder(path: string): boolean {
  return win32.isAbsolute(path) || /^(~[/\\]|[a-z]:)/i.test(path) || path.split(/[/\\]/).includes('..');
}

export function cleanPath(path: string): string {
  return win32.normalize(path).replaceAll('\\', '/').replace(/\/$/, '');
}

function faultIn(type: Literal, value: string): string | undefined {
  if (value.trim() === '') return 'A literal is empty. Put text between the backticks.';
  if ((type === 'path' || type === 'glob') && leavesFolder(value)) {
    return `\`${value}\` leaves the trial's folder. Use a relative path without "..".`;
  }
  try {
    if (type === 'regex') toRegex(value);
  } catch (cause) {
    return `${errorMessage(cause)}. Fix the pattern, or use \`reply contains\`.`;
  }
}

function unknownCheck(bullet: Bullet): string {
  const forms = Object.values(FORMS).map(({ form }) => form.replace(MARK, '`$1`'));
  const alike = forms.filter((form) => form.slice(0, 3) === bullet.words.slice(0, 3).toLowerCase());
  const choices = alike.length > 0 ? alike : [...forms, 'judge: a statement', 'expect: a description'];
  return `"${oneLine(bullet.raw)}" is not a check. With literals in backticks, write one of: ${choices.join('; ')}.`;
}

export function parseCheck(bullet: Bullet): { check: Check } | { fault: string } {
  const { line, literals } = bullet;
  const [, label, statement] = /^(judge|expect)\s*:\s*(.*)$/i.exec(oneLine(bullet.raw)) ?? [];
  if (label) {
    const kind = label.toLowerCase() as 'judge' | 'expect';
    if (!statement) return { fault: `\`${kind}:\` has no statement. Write one after the colon.` };
    return { check: { kind, args: [statement], text: `${kind}: ${statement}`, line } };
  }

  const words = oneLine(bullet.words).toLowerCase().replace(/\.$/, '');
  const [kind, { form = '' } = {}] =
    Object.entries(FORMS).find(([, row]) => row.form.replace(MARK, '{}') === words) ?? [];
  const types = [...form.matchAll(MARK)].map((mark) => mark[1] as Literal);
  if (!kind || types.length !== literals.length) return { fault: unknownCheck(bullet) };

  const fault = types.map((type, index) => faultIn(type, literals[index] ?? '')).find(Boolean);
  if (fault) return { fault };
  const args = literals.map((value, index) => (types[index] === 'path' ? cleanPath(value) : value));
  const queue = [...args];
  return { check: { kind: kind as CodeCheckKind, args, text: form.replace(MARK, () => `\`${queue.shift()}\``), line } };
}
