// promptfoo's prompts: which there are, and what each says with a test's variables.
import { extname, relative } from 'node:path';
import { readDocument } from '../formats/document.ts';
import { type Fields, isFields, parseData, readData, toArray, toFields, valueOrSkip } from './data.ts';
import { findFiles, LINK, readLinked } from './promptfoo-files.ts';
import { renderTemplate, requireShort } from './template.ts';
import { skip } from './types.ts';

export interface Prompt {
  template: string;
  /** What a test's `prompts:` may call it. */
  names: string[];
}

/** A prompt as a model gets it. */
export interface Messages {
  system?: string;
  user: string;
}

const BARE_PATH = /^[^\s{]+\.(txt|md|j2|csv|jsonl?|ya?ml|[cm]?[jt]s|py|rb|sh)(:\w+)?$/;
const FETCHED = /^(exec:|(portkey|langfuse|helicone):\/\/)/;
const PLAIN_VARIABLE = /\{\{\s*(\w+)\s*\}\}/;
const FIRST_NAME = /\{(?:\{|%\s*(?:if|for\s+\w+\s+in)\s)\s*([A-Za-z_]\w*)/g;
const UNCLOSED_TAG = /\{%[^%]*$|\{\{[^}]*$|\{#[^#]*$/m;
const NESTING = 5;

function mapStrings(value: unknown, change: (text: string) => unknown): unknown {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (!isFields(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, change)]));
}

function readTemplates(dir: string, file: string): string[] {
  const kind = extname(file);
  if (/^\.(json|ya?ml)$/.test(kind)) {
    const { value } = readData(file);
    if (value !== undefined) return [JSON.stringify(mapStrings(value, (text) => readLinked(dir, text)))];
  } else if (!/^\.(txt|md|j2|jsonl)$/.test(kind)) skip(`Prompts are not read from a ${kind} file.`);
  const text = valueOrSkip(readDocument(file));
  const separator = { '.txt': /^[ \t]*---[ \t]*$/m, '.jsonl': /\n/ }[kind];
  return separator ? text.split(separator).flatMap((part) => part.trim() || []) : [text];
}

export function readPrompts(dir: string, entry: unknown): Prompt[] {
  const { id, raw = id ?? entry, label } = toFields(entry);
  if (typeof raw !== 'string') skip('Its prompt is not text.');
  if (FETCHED.test(raw)) skip(`Its prompt comes from ${raw}, and importing runs nothing.`);
  const given = [id, label].filter((name) => typeof name === 'string');
  if (!LINK.test(raw) && !BARE_PATH.test(raw)) return [{ template: raw, names: label ? given : [...given, raw] }];
  return findFiles(dir, raw).flatMap((file) =>
    readTemplates(dir, file).map((template) => ({ template, names: label ? given : [...given, relative(dir, file)] })),
  );
}

/** A name may end in `*`, and `group` also means `group:one`. */
export function isChosenBy(filter: unknown, { names }: Prompt): boolean {
  if (filter === undefined || filter === null) return true;
  return toArray(filter).some((item) => {
    const wanted = String(item);
    const start = wanted.endsWith('*') ? wanted.slice(0, -1) : `${wanted}:`;
    return names.some((name) => name === wanted || name.startsWith(start));
  });
}

/** Fills in the variables that variables name. Assertions see them so too. */
export function resolveVariables(written: Fields): Fields {
  const vars = Object.fromEntries(
    Object.entries(written).map(([name, value]) => [
      name,
      typeof value === 'string' ? value.replace(/\n$/, '') : value,
    ]),
  );
  for (let round = 0; round < NESTING; round++) {
    for (const [name, value] of Object.entries(vars)) {
      if (typeof value !== 'string') continue;
      const fill = (mark: string, inner: string): string => (Object.hasOwn(vars, inner) ? String(vars[inner]) : mark);
      vars[name] = requireShort(value.replace(PLAIN_VARIABLE, fill));
    }
  }
  return vars;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** In JSON each string is filled in by itself, so that a quote in a value breaks nothing. */
function renderPrompt(template: string, vars: Fields, withheld: string[]): string {
  const json = parseJson(template);
  if (json !== undefined) {
    const filled = mapStrings(json, (text) => renderTemplate(text, vars, withheld));
    return JSON.stringify(filled, null, 2);
  }
  const render = (text: string, values: Fields): string =>
    UNCLOSED_TAG.test(text) && !/\{%\s*endraw\s*%\}/.test(text) ? text : renderTemplate(text, values, withheld);
  const isKnown = (name = ''): boolean => Object.hasOwn(vars, name) || ['env', ...withheld].includes(name);
  const isTemplate = (value: unknown): value is string =>
    typeof value === 'string' && [...value.matchAll(FIRST_NAME)].every(([, name]) => isKnown(name));
  const rendered = Object.entries(vars).map(([name, value]) => [name, isTemplate(value) ? render(value, vars) : value]);
  return render(template, Object.fromEntries(rendered));
}

function readContent({ role: _, content, ...others }: Fields): string {
  const [other] = Object.keys(others);
  if (other) skip(`A message of its chat has \`${other}\`, which has no counterpart here.`);
  const parts = toArray(content).map((part) => (toFields(part).type === 'text' ? toFields(part).text : part));
  return parts.every((part) => typeof part === 'string') ? parts.join('\n') : skip('Its chat holds more than text.');
}

export function renderMessages(template: string, vars: Fields, withheld: string[]): Messages {
  const text = renderPrompt(template, vars, withheld);
  const isYaml = text.trim().startsWith('- role:');
  const data = isYaml ? valueOrSkip(parseData('The chat', text)) : parseJson(text);
  if (data === undefined && /^\s*\[\s*\{\s*"role"/.test(text)) skip('Its chat is not valid JSON once it is filled in.');
  const messages = Array.isArray(data) ? data.map(toFields) : [];
  if (!messages.some(({ role }) => role)) return { user: text };
  const last = messages.pop() as Fields;
  if (last.role !== 'user' || !messages.every(({ role }) => role === 'system' || role === 'developer'))
    skip("Its chat has earlier turns, and a case cannot put words in the agent's mouth. Write it as several turns.");
  return { system: messages.map(readContent).join('\n\n').trim() || undefined, user: readContent(last) };
}
