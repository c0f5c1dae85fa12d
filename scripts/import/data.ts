import { existsSync, realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { parseDocument } from 'yaml';
import { readDocument } from '../formats/document.ts';
import { describeFinding, error, type Loaded } from '../formats/finding.ts';
import { hasFrontMatter, parseFrontMatter } from '../formats/front-matter.ts';
import { isRepositoryRoot } from '../workspace/checkout.ts';
import { errorMessage } from '../workspace/failure.ts';
import { foldersUpFrom, isInside } from '../workspace/paths.ts';
import { type Skipped, skip } from './types.ts';

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export const toFields = (value: unknown): Fields => (isFields(value) ? value : {});
export const toArray = (value: unknown): unknown[] => (value === undefined || value === null ? [] : [value].flat());
export const toPlainText = (value: unknown): string =>
  typeof value === 'string' ? value : (JSON.stringify(value) ?? '');

export function lookUp(root: unknown, steps: string[]): unknown {
  return steps.reduce(
    (value, step) => (Object.hasOwn(Object(value), step) ? (value as Fields)[step] : undefined),
    root,
  );
}

const findUnknown = (fields: Fields, known: string[]): string[] =>
  Object.keys(fields).filter((key) => !known.includes(key) && fields[key] !== undefined && fields[key] !== null);

/** A key that is not understood may change what is asked, or what passes. */
export function requireKnownKeys(fields: Fields, known: string[]): void {
  const [key] = findUnknown(fields, known);
  if (key) skip(`Its \`${key}\` has no counterpart here.`);
}

/** For keys that the rest can do without. */
export function listUnknownKeys(fields: Fields, known: string[], where: string): Skipped[] {
  return findUnknown(fields, known).map((key) => ({
    where: `${where}, ${key}`,
    why: 'This key has no counterpart here.',
  }));
}

/** JSON is YAML too, so one parser reads both. */
export function parseData(file: string, text: string): Loaded<unknown> {
  const refuse = (line: number, cause: string): Loaded<unknown> => ({
    findings: [error({ file, line }, 'syntax', `This is not valid JSON or YAML: ${cause}. Fix it, and import again.`)],
  });
  const document = parseDocument(text, { merge: true, prettyErrors: false, logLevel: 'error' });
  const [fault] = document.errors;
  if (fault) return refuse(text.slice(0, fault.pos[0]).split('\n').length, fault.message);
  try {
    return { value: document.toJS({ maxAliasCount: 10_000 }), findings: [] };
  } catch (cause) {
    return refuse(1, errorMessage(cause));
  }
}

export function readData(file: string): Loaded<unknown> {
  const { value: text, findings } = readDocument(file, 'Fix the path.');
  return text === undefined ? { findings } : parseData(file, text);
}

export function valueOrSkip<T>({ value, findings }: Loaded<T>): T {
  return value === undefined ? skip(findings.map(describeFinding).join(' ')) : value;
}

/** The front matter's keys, and the text below it as `body`. */
export function readPage(file: string): Fields {
  const text = valueOrSkip(readDocument(file));
  if (!hasFrontMatter(text)) return { body: text };
  const { data, body } = valueOrSkip(parseFrontMatter(file, text, { ours: true }));
  return { ...data, body };
}

/** A suite may come from anyone, so it can pull in only files of its own repository, or else of its parent folder. */
export function resolveNearby(dir: string, path: string): string {
  const root = foldersUpFrom(dir).find(isRepositoryRoot) ?? dirname(dir);
  const file = resolve(dir, path);
  if (!existsSync(file)) skip(`There is no file ${path}.`);
  if (!isInside(realpathSync(root), realpathSync(file))) skip(`${path} is outside ${root}. Copy it beside the tests.`);
  return file;
}
