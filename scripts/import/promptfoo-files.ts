// What a promptfoo config keeps in other files: prompts, tests and values.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import picomatch from 'picomatch';
import { parseCsv } from '../formats/csv.ts';
import { readDocument } from '../formats/document.ts';
import type { Row } from '../formats/table.ts';
import { listFiles } from '../workspace/files.ts';
import { type Fields, isFields, parseData, readData, resolveNearby, toArray, valueOrSkip } from './data.ts';
import { skip } from './types.ts';

const LINK = /^file:\/\//;
const CODE = /\.([cm]?[jt]s|py|rb|sh)(:[\w.]+)?$/;
const DATA = /\.(json|ya?ml)$/;
const BARE_PATH = /^[^\s{]+\.(txt|md|j2|json|ya?ml|[cm]?[jt]s|py)(:\w+)?$/;
const TYPED_CELL =
  /^((?:not-)?(?:i?contains(?:-\w+)?|is-\w+|equals|regex|starts-with|javascript|fn|eval|python|llm-rubric|grade|g-eval|factuality|model-graded-\w+|similar|levenshtein|latency|cost))(?:\(([\d.]+)\))?(?::\s*(.*))?$/s;
const CELL_TYPES: Record<string, string> = { fn: 'javascript', eval: 'javascript', grade: 'llm-rubric' };

function findFiles(dir: string, link: string): string[] {
  const path = link.replace(LINK, '');
  if (CODE.test(path)) skip(`${path} is a program, and importing runs nothing.`);
  const { base, glob, isGlob } = picomatch.scan(path);
  if (!isGlob) return [resolveNearby(dir, path)];
  const isMatch = picomatch(glob);
  const matches = listFiles(resolveNearby(dir, base)).filter((file) => isMatch(file));
  return matches.length > 0
    ? matches.map((file) => resolveNearby(dir, join(base, file)))
    : skip(`No file matches ${path}.`);
}

/** The content of a `file://` value. Any other value stays as it is. */
export function readLinked(dir: string, value: unknown): unknown {
  if (typeof value !== 'string' || !LINK.test(value)) return value;
  const contents = findFiles(dir, value).map((file) =>
    DATA.test(file) ? valueOrSkip(readData(file)) : valueOrSkip(readDocument(file)).trim(),
  );
  return contents.length === 1 ? contents[0] : contents;
}

/** A chat of one message from the user is that message. */
function unwrapChat(text: string): string {
  const messages = /^\s*(\[\s*\{|- role:)/.test(text) ? toArray(parseData('', text).value).filter(isFields) : [];
  if (!messages.some(({ role }) => role)) return text;
  const [{ role, content } = {}] = messages;
  if (messages.length === 1 && role === 'user' && typeof content === 'string') return content;
  return skip("Its prompt is a chat. Move the system message to the agent, and keep only the user's message.");
}

export function readPrompts(dir: string, entry: unknown): string[] {
  const text = isFields(entry) ? (entry.raw ?? entry.id) : entry;
  if (typeof text !== 'string') skip('Its prompt is not text.');
  if (!LINK.test(text) && !BARE_PATH.test(text)) return [unwrapChat(text)];
  return findFiles(dir, text).flatMap((file) => {
    const content = valueOrSkip(readDocument(file));
    return (file.endsWith('.txt') ? content.split(/^---$/m) : [content]).filter((part) => part.trim()).map(unwrapChat);
  });
}

function parseExpected(cell: string): Fields {
  const [, type, threshold, value] = TYPED_CELL.exec(cell) ?? [];
  if (type) return { type: CELL_TYPES[type] ?? type, threshold, value };
  return { type: LINK.test(cell) && CODE.test(cell) ? 'javascript' : 'equals', value: cell };
}

function parseRow(row: Row): Fields {
  const cells = Object.entries(row);
  return {
    description: row.__description || undefined,
    vars: Object.fromEntries(cells.filter(([column]) => !column.startsWith('__'))),
    assert: cells
      .filter(([column, cell]) => column.startsWith('__expected') && cell)
      .map(([, cell]) => parseExpected(cell)),
    options: { prefix: row.__prefix, suffix: row.__suffix },
  };
}

export function readTests(dir: string, link: string): unknown[] {
  return findFiles(dir, link).flatMap((file) => {
    if (DATA.test(file)) return toArray(valueOrSkip(readData(file)));
    const text = valueOrSkip(readDocument(file));
    if (file.endsWith('.csv'))
      return valueOrSkip(parseCsv(file, readFileSync(file))).rows.map(({ row }) => parseRow(row));
    if (!file.endsWith('.jsonl')) skip('Tests are read from YAML, JSON, JSONL and CSV files.');
    return text.split('\n').flatMap((line) => (line.trim() ? [valueOrSkip(parseData(file, line))] : []));
  });
}
