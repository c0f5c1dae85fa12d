// What a promptfoo config keeps in other files: prompts, tests and values.
import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import picomatch from 'picomatch';
import { parseCsv } from '../formats/csv.ts';
import { readDocument } from '../formats/document.ts';
import { listFiles } from '../workspace/files.ts';
import { parseData, readData, resolveNearby, toArray, valueOrSkip } from './data.ts';
import { parseRow } from './promptfoo-cells.ts';
import { skip } from './types.ts';

export const LINK = /^file:\/\//;
const CODE = /\.([cm]?[jt]s|py|rb|sh)(:[\w.]+)?$/;
const DATA = /\.(json|ya?ml)$/;
const MEDIA = /\.(pdf|svg)$/i;

export function findFiles(dir: string, link: string): string[] {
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

/** A link for each file that a variable's glob matches. Any other value stays as it is. */
export function listVariableFiles(dir: string, value: unknown): unknown[] {
  if (typeof value !== 'string' || !LINK.test(value)) return [value];
  return findFiles(dir, value).map((file) => `file://${relative(dir, file)}`);
}

/** A variable gets its file as text, and a YAML file as the text of its JSON. */
export function readVariable(dir: string, value: unknown): unknown {
  if (typeof value !== 'string') return value;
  if (value.startsWith('package:')) skip(`${value} is a program, and importing runs nothing.`);
  if (!LINK.test(value)) return value;
  if (MEDIA.test(value)) skip(`promptfoo converts ${value}. Save its text in a file, and name that.`);
  const [file = ''] = findFiles(dir, value);
  return /\.ya?ml$/.test(file) ? JSON.stringify(valueOrSkip(readData(file))) : valueOrSkip(readDocument(file)).trim();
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
