import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { leavesFolder } from '../formats/checks.ts';
import { listFiles } from '../workspace/files.ts';
import { expectProse } from './checks.ts';
import { type Fields, isFields, resolveNearby, toArray, toFields } from './data.ts';
import { type Assertion, type ForeignTest, orSkipped, type Skipped, skip, translateAssertion } from './types.ts';

const LIST_KEYS = ['evals', 'test_cases', 'cases', 'tests', 'scenarios'];
const PROMPT_KEYS = ['prompt', 'task', 'query', 'input'];
const PROSE_KEYS = ['expected_output', 'expected_behavior', 'expectations', 'assertions'];
const TEXT_KEYS = ['text', 'description', 'assertion', 'check', 'criterion'];
const LABEL_KEYS = ['id', 'name', 'eval_id', 'eval_name', 'title', 'description', 'tags', 'category', 'notes'];
const KNOWN_KEYS = [...PROMPT_KEYS, ...PROSE_KEYS, ...LABEL_KEYS, 'files', 'skill_name', 'skills'];

const findText = (fields: Fields, keys: string[]): string | undefined =>
  keys.map((key) => fields[key]).find((value) => typeof value === 'string');

/** The tests of an evals.json, with its wrapper or without. Nothing, if the data is something else. */
export function findEvals(data: unknown): unknown[] | undefined {
  const wrapped = LIST_KEYS.map((key) => toFields(data)[key]).find(Array.isArray);
  if (Array.isArray(toFields(data).evals)) return wrapped;
  const tests = wrapped ?? toArray(data);
  return tests.some((test) => findText(toFields(test), PROMPT_KEYS) !== undefined) ? tests : undefined;
}

/** A path is relative to the skill's folder, or else to evals.json. The trial has the file at the same path. */
function readInput(dir: string, entry: unknown): [string, Buffer][] {
  const { path = entry, content } = toFields(entry);
  if (typeof path !== 'string') skip('An entry of `files` names no path.');
  if (typeof content === 'string') return [[path, Buffer.from(content)]];
  const source = resolveNearby(dir, !leavesFolder(path) && existsSync(join(dir, '..', path)) ? join('..', path) : path);
  const target = leavesFolder(path) ? basename(path) : path;
  return (statSync(source).isDirectory() ? listFiles(source) : ['']).map((below) => [
    posix.join(target, below),
    readFileSync(resolveNearby(dir, join(source, below))),
  ]);
}

/** An assertion's other fields, such as `value`, are part of what it says. */
function describeAssertion(assertion: unknown): unknown {
  if (!isFields(assertion)) return assertion;
  const text = findText(assertion, TEXT_KEYS);
  const details = Object.entries(assertion).filter(([key, value]) => value !== text && !['id', 'name'].includes(key));
  const hasDetails = details.some(([key]) => !['type', 'weight'].includes(key));
  return hasDetails ? `${text ?? ''} ${JSON.stringify(Object.fromEntries(details))}` : (text ?? assertion.name);
}

function translateAssertions(test: Fields, where: string): (Assertion | Skipped)[] {
  const prose = PROSE_KEYS.flatMap((key) =>
    toArray(test[key] || undefined).map((assertion, index) =>
      translateAssertion(`${where}, ${key} ${index + 1}`, () => [expectProse(describeAssertion(assertion))]),
    ),
  );
  const unknown = Object.keys(test).filter((key) => !KNOWN_KEYS.includes(key));
  return [...prose, ...unknown.map((key) => ({ where: `${where}, ${key}`, why: 'This key has no counterpart here.' }))];
}

export function readSkillCreator(file: string, evals: unknown[]): (ForeignTest | Skipped)[] {
  return evals.map(toFields).map((test, index) => {
    const label = String(test.name ?? test.eval_name ?? test.id ?? test.eval_id ?? index + 1);
    const where = `${basename(file)}, eval ${label}`;
    return orSkipped(where, () => ({
      where,
      name: /^\d+$/.test(label) ? `eval-${label}` : label,
      prompt: findText(test, PROMPT_KEYS) ?? skip('It has no `prompt`.'),
      files: Object.fromEntries(toArray(test.files).flatMap((entry) => readInput(dirname(file), entry))),
      assertions: translateAssertions(test, where),
    }));
  });
}
