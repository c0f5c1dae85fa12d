import type { Escaping } from './placeholder-syntax.ts';

const TOKEN = /\\.?|\$[({]|./gs;
const CLOSERS: Record<string, string> = { "'": "'", '"': '"', '`': '`', '$(': ')', '(': ')', '${': '}' };
const OPEN_IN_DOUBLE_QUOTES = ['`', '$(', '${'];

/** Syntax with quoting rules of its own, or that evaluates its words. */
const OTHER_RULES = /\$['[]|<<|\(\(|\[\[|(?:^|[\s;&|(])(?:#|case\s)/;
const RUNS_ITS_INPUT = /(?:^|[\s;&|(])(?:eval|ssh)\s|\|\s*(?:\S*\/)?(?:ba|da|z)?sh\b/;
const TAKES_A_PROGRAM =
  /\b(?:(?:(?:ba|da|z)?sh|python[\d.]*|node|perl|ruby)\s+(?:-\S+\s+)*(?:-[a-z]*[cep]|--eval)|awk(?:\s+-\S+)*)\s+$/;
const STARTS_A_COMMAND = /(?:^|[;&|(!]|\b(?:then|do|else|if))\s*$/;

interface Position {
  /** The quotes and brackets that are still open, outermost first. */
  open: string[];
  /** What is outside quotes so far. */
  syntax: string;
  wordStart: number;
}

function scan(command: string): Position {
  const position: Position = { open: [], syntax: '', wordStart: 0 };
  const { open } = position;
  for (const { 0: token, index } of command.matchAll(TOKEN)) {
    const inner = open.at(-1) ?? '';
    const isQuoted = inner === "'" || inner === '"';
    position.syntax += isQuoted && token !== '$(' ? '' : token;
    // A backslash escapes nothing in single quotes.
    if (token === CLOSERS[inner] || (inner === "'" && token === "\\'")) open.pop();
    else if (isQuoted ? inner === '"' && OPEN_IN_DOUBLE_QUOTES.includes(token) : token in CLOSERS) open.push(token);
    if (!isQuoted && /^(?:[\s;&|]|\$?\()$/.test(token)) position.wordStart = index + token.length;
  }
  return position;
}

const escapeInSingleQuotes = (value: string): string => value.replaceAll("'", "'\\''");

/** Makes an argument of each line of a value that `planShellQuoting` has escaped. */
export const splitQuotedLines = (escaped: string): string => escaped.replaceAll('\n', "' '");

/** A value always ends up in single quotes, where the shell reads nothing. */
export function planShellQuoting(before: string, after: string): Escaping {
  const { open, syntax, wordStart } = scan(before);
  const inner = open.at(-1);
  const earlier = before.slice(0, wordStart);
  const isEscaped = inner !== "'" && /[\\$]$/.test(before.replace(/\\./gs, 'x'));
  if (isEscaped || open.includes('`') || open.includes('${') || OTHER_RULES.test(syntax)) {
    return { fault: 'cannot be quoted safely here. Pass it to a script as an argument of its own.' };
  }
  const isProgram = STARTS_A_COMMAND.test(earlier) && !/^\w+=/.test(before.slice(wordStart));
  if (isProgram || TAKES_A_PROGRAM.test(earlier) || RUNS_ITS_INPUT.test(scan(`${before}x${after}`).syntax)) {
    return { fault: 'would be run as code. Pass it to a script as an argument of its own.' };
  }
  if (inner === "'") return { escape: escapeInSingleQuotes };
  const outer = inner === '"' ? '"' : '';
  return { escape: (value) => `${outer}'${escapeInSingleQuotes(value)}'${outer}` };
}
