import { win32 } from 'node:path';
import { errorMessage } from '../workspace/failure.ts';
import { count, oneLine } from '../workspace/text.ts';
import { parseFieldPath } from './field-path.ts';
import type { FieldStyle } from './field-style.ts';
import type { JsonSchema } from './json-schema.ts';

/** A `path` and a `glob` match the same files; a `path` is tidied in the check's text. A `count` has no backticks. */
export type Literal =
  'text' | 'regex' | 'tool' | 'path' | 'glob' | 'command' | 'count' | 'field' | 'number' | 'date' | 'margin' | 'schema';

/** Every check that code decides. `{…}` marks a literal. An idle agent passes a negative check, whatever the files. */
const FORMS = {
  'reply-is': { form: 'reply is {text}', negative: false },
  'reply-is-json': { form: 'reply is JSON', negative: false },
  'reply-contains': { form: 'reply contains {text}', negative: false },
  'reply-lacks': { form: 'reply lacks {text}', negative: true },
  'reply-matches': { form: 'reply matches {regex}', negative: false },
  'reply-does-not-match': { form: 'reply does not match {regex}', negative: true },
  'reply-fits-schema': { form: 'reply fits schema {schema}', negative: false },
  'field-is': { form: 'field {field} is {text}', negative: false },
  'field-is-number': { form: 'field {field} is number {number}', negative: false },
  'field-is-number-within': { form: 'field {field} is number {number} within {margin}', negative: false },
  'field-is-date': { form: 'field {field} is date {date}', negative: false },
  'tool-called': { form: 'tool {tool} called', negative: false },
  'tool-called-with': { form: 'tool {tool} called with {text}', negative: false },
  'tool-not-called': { form: 'tool {tool} not called', negative: true },
  'tool-not-called-with': { form: 'tool {tool} not called with {text}', negative: true },
  'tool-called-at-most': { form: 'tool {tool} called at most {count}', negative: true },
  'tool-called-before': { form: 'tool {tool} called before {tool}', negative: false },
  'file-exists': { form: 'file {path} exists', negative: false },
  'file-absent': { form: 'file {path} absent', negative: false },
  'file-contains': { form: 'file {path} contains {text}', negative: false },
  'file-matches': { form: 'file {path} matches {regex}', negative: false },
  'file-lacks': { form: 'file {glob} lacks {text}', negative: false },
  'files-unchanged': { form: 'files unchanged', negative: true },
  'files-unchanged-except': { form: 'files unchanged except {glob}', negative: true },
  run: { form: 'run {command} succeeds', negative: false },
} as const;

export type CodeCheckKind = keyof typeof FORMS;

export interface Check {
  kind: CodeCheckKind | 'judge' | 'expect';
  /** The literals in order, or the statement of a `judge:` or `expect:`. */
  args: string[];
  /** For a row whose label is a list: the literals with each of its other members. */
  alternatives?: string[][];
  /** The check in its standard spelling. */
  text: string;
  line: number;
  /** For a number or a date: how to read one that could be read in two ways. */
  style?: FieldStyle;
  /** For `reply fits schema`: what the file holds. */
  schema?: JsonSchema;
}

/** All that a check's result rests on, beside the turn. */
export type FilledCheck = Pick<Check, 'kind' | 'args' | 'alternatives' | 'style' | 'schema'>;

/** A bullet as written, and its words with `{}` in place of each literal. */
export interface Bullet {
  raw: string;
  words: string;
  literals: string[];
  line: number;
}

const MARK = /\{(\w+)\}/g;
const TIMES = /(?<= at most )(?:(\d+) times?|once|twice)$/;
/** `\p{Lu}`, `\u{1F600}` or an emoji in brackets. Other patterns do without the `u` flag, which refuses `\-`. */
const NEEDS_UNICODE = /\\[pPu]\{|(?<!\\)\[[^\]]*[\u{10000}-\u{10FFFF}]/u;

const KINDS_BY_WORDS = new Map(
  Object.entries(FORMS).map(([kind, { form }]) => [
    form.toLowerCase().replace('{count}', 'N').replace(MARK, '{}'),
    kind as CodeCheckKind,
  ]),
);

export function listForms(): string[] {
  return Object.values(FORMS).map(({ form }) => form);
}

export function isNegative({ kind }: Pick<Check, 'kind'>): boolean {
  return kind !== 'judge' && kind !== 'expect' && FORMS[kind].negative;
}

/** The type of each of a check's `args`. */
export function listLiteralTypes(kind: Check['kind']): Literal[] {
  if (kind === 'judge' || kind === 'expect') return ['text'];
  return [...FORMS[kind].form.matchAll(MARK)].map((mark) => mark[1] as Literal);
}

/** A check's standard spelling. Approvals hash it. */
export function formatCheck({ kind, args }: Pick<Check, 'kind' | 'args'>): string {
  if (kind === 'judge' || kind === 'expect') return `${kind}: ${args[0]}`;
  const queue = [...args];
  return FORMS[kind].form.replace(MARK, (_, type) =>
    type === 'count' ? count(Number(queue.shift()), 'time') : `\`${queue.shift()}\``,
  );
}

/** Starts a pattern that reads text as JavaScript alone would: whole, and with no look-alike characters folded. */
export const EXACT = '(?exact)';

export const isExact = (pattern = ''): boolean => pattern.startsWith(EXACT);

/** `^` and `$` match at line ends, unless the pattern is exact. A leading `(?i)` ignores case. */
export function toRegex(pattern: string): RegExp {
  const source = isExact(pattern) ? pattern.slice(EXACT.length) : pattern;
  const flags = (isExact(pattern) ? '' : 'm') + (NEEDS_UNICODE.test(source) ? 'u' : '');
  return source.startsWith('(?i)') ? new RegExp(source.slice(4), `i${flags}`) : new RegExp(source, flags);
}

export function leavesFolder(path: string): boolean {
  return win32.isAbsolute(path) || /^(~[/\\]|[a-z]:)/i.test(path) || path.split(/[/\\]/).includes('..');
}

/** Whether a file makes a CLI start programs when it opens the folder. */
export function startsPrograms(path: string): boolean {
  return /^(\.(claude|codex|gemini|cursor|git)\/|\.mcp\.json$)/.test(path);
}

export function cleanPath(path: string): string {
  return win32.normalize(path).replaceAll('\\', '/').replace(/\/$/, '');
}

function faultIn(type: Literal, value: string): string | undefined {
  if (value.trim() === '') return 'A literal is empty. Put text between the backticks.';
  if ((type === 'path' || type === 'glob') && leavesFolder(value)) {
    return `\`${value}\` leaves the trial's folder. Use a relative path without "..".`;
  }
  if (type === 'schema' && leavesFolder(value))
    return `\`${value}\` is not under evals/. Use a relative path without "..".`;
  if (type === 'field' && (!parseFieldPath(value) || /^\$[.[]/.test(value)))
    return `\`${value}\` names no field. Write it like \`total\` or \`items[0].name\`.`;
  if (type === 'margin' && !/^\d+(\.\d+)?$/.test(value)) return 'A margin is a plain number. Write it like `0.01`.';
  try {
    if (type === 'regex') toRegex(value);
  } catch (cause) {
    return `${errorMessage(cause)}. Fix the pattern, or use \`reply contains\`.`;
  }
}

function unknownCheck(bullet: Bullet): string {
  const forms = listForms().map((form) => form.replace('{count}', 'N times').replace(MARK, '`$1`'));
  const alike = forms.filter((form) => form.slice(0, 3) === bullet.words.slice(0, 3).toLowerCase());
  const choices = alike.length > 0 ? alike : [...forms, 'judge: a statement', 'expect: a description'];
  return `"${oneLine(bullet.raw)}" is not a check. With literals in backticks, write one of: ${choices.join('; ')}.`;
}

/** `sample` gives what a literal would look like in use, for one that is still to be filled in. */
export function parseCheck(
  bullet: Bullet,
  sample = (literal: string): string => literal,
): { check: Check } | { fault: string } {
  const { line } = bullet;
  const [, label, statement] = /^(judge|expect)\s*:\s*(.*)$/i.exec(oneLine(bullet.raw)) ?? [];
  if (label) {
    const kind = label.toLowerCase() as 'judge' | 'expect';
    if (!statement) return { fault: `\`${kind}:\` has no statement. Write one after the colon.` };
    return { check: { kind, args: [statement], text: `${kind}: ${statement}`, line } };
  }

  const words = oneLine(bullet.words).toLowerCase().replace(/\.$/, '');
  const times = TIMES.exec(words);
  const literals = [...bullet.literals, ...(times ? [times[1] ?? (times[0] === 'once' ? '1' : '2')] : [])];
  const kind = KINDS_BY_WORDS.get(words.replace(TIMES, 'N'));
  const types = kind ? listLiteralTypes(kind) : [];
  if (!kind || types.length !== literals.length) return { fault: unknownCheck(bullet) };

  const fault = types.map((type, index) => faultIn(type, sample(literals[index] ?? ''))).find(Boolean);
  if (fault) return { fault };
  const args = literals.map((value, index) =>
    types[index] === 'path' || types[index] === 'schema' ? cleanPath(value) : value,
  );
  return { check: { kind, args, text: formatCheck({ kind, args }), line } };
}
