// Other tools' assertions, in our checks.
import { EXACT } from '../formats/checks.ts';
import { oneLine, shellWord } from '../workspace/text.ts';
import { type NewCheck, skip } from './types.ts';

const REGEX_TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|[$.^]|^\//gs;
const READ_TRIAL = 'const { reply, calls } = JSON.parse(fs.readFileSync(process.env.AGENTSPAWN_TRIAL, "utf8"));';

const escapeBreaks = (text: string): string => text.replace(/\r\n?|\n/g, '\\n');

export function escapeRegex(text: string): string {
  return escapeBreaks(text.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&'));
}

export function requireRegex(source: string, flags = ''): RegExp {
  if (/[^gimsu]/.test(flags)) skip(`The regex flags "${flags}" have no counterpart here.`);
  try {
    return new RegExp(source, flags.replace('g', ''));
  } catch {
    return skip(`/${source}/${flags} is not a JavaScript regex.`);
  }
}

/** `(?i)` is our only flag, so the other flags go into the pattern. */
export function translateRegex(source: string, flags = ''): string {
  const { ignoreCase, multiline, dotAll } = requireRegex(source, flags);
  const spellings: Record<string, string> = {
    '/': '\\/',
    ...(multiline ? { '^': '(?<!.)', $: '(?!.)' } : {}),
    ...(dotAll ? { '.': String.raw`[\s\S]` } : {}),
  };
  return (ignoreCase ? '(?i)' : '') + escapeBreaks(source.replace(REGEX_TOKEN, (token) => spellings[token] ?? token));
}

/** Our other checks of text forgive white space and look-alike characters, which the other tools do not. */
export const toExact = (regex: string): string => EXACT + regex;

export function matchReply(regex: string, isNegated: boolean): NewCheck {
  return { kind: isNegated ? 'reply-does-not-match' : 'reply-matches', args: [toExact(regex)] };
}

export function expectProse(text: unknown): NewCheck {
  if (typeof text !== 'string' || text.trim() === '') skip('It has no text that says what is expected.');
  return { kind: 'expect', args: [oneLine(text)] };
}

/** For a rubric that passes or fails a test in the other tool. */
export function judgeProse(text: unknown): NewCheck {
  return { ...expectProse(text), kind: 'judge' };
}

/** `condition` is one line of JavaScript about `reply` and `calls`. Like every `run` check, it needs consent. */
export function runCondition(condition: string, passesIdle = false): NewCheck {
  const script = `${READ_TRIAL} process.exitCode = 1; (async () => { if (${condition}) process.exitCode = 0; })();`;
  return { kind: 'run', args: [`node -e ${shellWord(script)}`], passesIdle };
}
