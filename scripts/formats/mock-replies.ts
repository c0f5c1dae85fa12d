// What a mock's `when` matches, and how its reply echoes a call.
import { literalRegex } from '../workspace/text.ts';
import { listStrings, type MockReply } from './mocks.ts';
import { PLACEHOLDER } from './placeholder-syntax.ts';
import { isMcpTool } from './tools.ts';

/** How the protocol's SDKs begin the error for arguments that break a tool's schema. */
export const INVALID_PARAMS = 'MCP error -32602';

/** Whether a server, mocked or real, refused the call's arguments and so did nothing. */
export function isRejected({ name, output = '' }: { name: string; output?: string }): boolean {
  return isMcpTool(name) && /^(<\w+>)?(Error: )?(MCP error -32602|Input validation error)/.test(output);
}

/** An accent may be typed as part of its letter, or after it. */
const fold = (text: string): string => text.normalize().toLowerCase();

/** Scripts without case, such as Chinese, put no space between words. */
const WORD = '[\\p{LC}\\p{N}]';

const NUMBER = /^-?\d+(\.\d+)?$/;

/** `export` is in "Export jobs", but `PLAT-8` is not in "PLAT-87". */
function holdsWords(text: string, words: string): boolean {
  const edge = `(?:(?<!${WORD})|(?!${WORD}))`;
  return words === '' ? text === '' : new RegExp(edge + literalRegex(words) + edge, 'u').test(text);
}

export function matchesFields(wanted: unknown, value: unknown): boolean {
  if (wanted === null) return value === null || value === undefined;
  if (Array.isArray(wanted)) {
    return wanted.length > 0
      ? wanted.every((member) => matchesFields(member, value))
      : Array.isArray(value) && value.length === 0;
  }
  if (Array.isArray(value)) return value.some((member) => matchesFields(wanted, member));
  if (typeof wanted === 'object') {
    if (typeof value !== 'object' || value === null) return false;
    const fields = new Map(Object.entries(value));
    return Object.entries(wanted).every(([key, part]) => matchesFields(part, fields.get(key)));
  }
  const text = String(wanted);
  if (typeof value === 'number') return text.trim() !== '' && Number(text) === value;
  if (typeof value === 'boolean') return text.toLowerCase() === String(value);
  if (typeof value !== 'string') return false;
  return NUMBER.test(text) ? value.trim() === text : holdsWords(fold(value), fold(text));
}

/** A text is looked for in the input's JSON, and in each of its strings, where quotes are not escaped. */
export function matchesWhen({ when = '' }: MockReply, input: unknown): boolean {
  if (typeof when !== 'string') return matchesFields(when, input);
  return [JSON.stringify(input), ...listStrings(input)].some((text) => fold(text).includes(fold(when)));
}

/** `input.title` is a field of this call, and `create_issue.input.title` one of an earlier call. */
export interface Echo {
  tool?: string;
  path: string[];
}

export function parseEcho(name: string): Echo | undefined {
  const [, tool, path] = /^(?:(\S+?)\.)??input\.(.+)$/.exec(name.trim()) ?? [];
  return path ? { tool, path: path.replace(/\[(\d+)\]/g, '.$1').split('.') } : undefined;
}

/** The list or map that a reply is, if it is one. */
export function parseJsonReply(text: string): object | undefined {
  try {
    return /^\s*[[{]/.test(text) ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

/** With a digit for each placeholder, which is valid JSON inside a string and outside. */
export function blankReply(text: string): string {
  return text.replace(PLACEHOLDER, '1');
}

/** Fills in each placeholder in one pass, so that no value is read again. One that `resolve` does not know stays. */
export function renderReply(
  { reply, template = { text: reply, values: {} } }: MockReply,
  resolve: (echo: Echo) => { value: unknown } | undefined,
): string {
  const { text, values } = template;
  const isJson = parseJsonReply(blankReply(text)) !== undefined;
  return text.replace(PLACEHOLDER, (placeholder: string, name: string, index: number) => {
    const isColumn = Object.hasOwn(values, name.trim());
    const echo = parseEcho(name);
    const found = isColumn ? { value: values[name.trim()] } : echo && resolve(echo);
    if (!found) return placeholder;
    const value = found.value ?? '';
    const asText = typeof value === 'string' ? value : JSON.stringify(value);
    if (!isJson) return asText;
    const quotes = blankReply(text.slice(0, index)).replace(/\\.|[^"]/gs, '');
    if (quotes.length % 2 === 1) return JSON.stringify(asText).slice(1, -1);
    return isColumn ? asText : JSON.stringify(found.value ?? null);
  });
}
