import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { SKILL_FILE } from '../audit/discover.ts';
import { cleanPath, leavesFolder } from '../formats/checks.ts';
import { listFiles } from '../workspace/files.ts';
import { expectProse } from './checks.ts';
import { type Fields, isFields, listUnknownKeys, resolveNearby, toArray, toFields } from './data.ts';
import { type Assertion, type ForeignTest, orSkipped, type Skipped, skip, translateAssertion } from './types.ts';

const LIST_KEYS = ['evals', 'test_cases', 'cases', 'tests', 'scenarios', 'queries'];
const PROMPT_KEYS = ['prompt', 'task', 'query', 'input'];
const PROSE_KEYS = ['expected_output', 'expected_behavior', 'expectations', 'assertions'];
const TEXT_KEYS = ['text', 'description', 'assertion', 'check', 'criterion'];
const LABEL_KEYS = ['id', 'name', 'eval_id', 'eval_name', 'title', 'description', 'tags', 'category', 'notes'];
const TRIGGER_KEYS = ['should_trigger', 'should_not_trigger'];
const KNOWN_KEYS = [...PROMPT_KEYS, ...PROSE_KEYS, ...LABEL_KEYS, ...TRIGGER_KEYS, 'files', 'skill_name', 'skills'];
const WRAPPER_KEYS = [...LABEL_KEYS, '$schema', 'skill', 'skill_name', 'version'];
const SKILL_PARTS = /^(SKILL\.md$|(references|scripts|assets)(\/|$))/;

/** Signs, in other words than `should_trigger`, that a test may be one in which the skill has to stay out. */
const NOT_LOADED = String.raw`(?:\b|_)(?:not|non?|never)[-_ ](?:be )?(?:trigger|activat|invok)`;
const LABEL_HINT = new RegExp(`${NOT_LOADED}|\\bnegative[-_ ]trigger`, 'i');
const PROSE_HINT = new RegExp(`\\bskill\\b[^.]*${NOT_LOADED}|${NOT_LOADED}[^.]*\\bskill\\b`, 'i');

/** The lists of queries beside the tests, or in their place: `should_trigger: [...]` and `trigger_evals: [...]`. */
function listQueries(data: unknown): { keys: string[]; queries: unknown[] } {
  const lists = Object.entries(toFields(data)).filter(([key, list]) => /trigger/.test(key) && Array.isArray(list));
  const queries = lists.flatMap(([key, list]) =>
    toArray(list).map((item) => {
      const query = isFields(item) ? item : { query: item };
      return TRIGGER_KEYS.includes(key) ? { [key]: true, ...query } : query;
    }),
  );
  return { keys: lists.map(([key]) => key), queries };
}

const findText = (fields: Fields, keys: string[]): string | undefined =>
  keys.map((key) => fields[key]).find((value) => typeof value === 'string');

/** The tests of an evals.json, with its wrapper or without. Nothing, if the data is something else. */
export function findEvals(data: unknown): unknown[] | undefined {
  const wrapped = LIST_KEYS.map((key) => toFields(data)[key]).find(Array.isArray);
  const { queries } = listQueries(data);
  const tests = [...(wrapped ?? (queries.length > 0 ? [] : toArray(data))), ...queries];
  if (Array.isArray(toFields(data).evals)) return tests;
  return tests.some((test) => findText(toFields(test), PROMPT_KEYS) !== undefined) ? tests : undefined;
}

/** A trial has the skill installed. With a copy in its folder, the model would not need to load it, and the baseline would have it. */
function isPartOfSkill(dir: string, entry: unknown): boolean {
  const { path = entry, content } = toFields(entry);
  const skill = [dir, dirname(dir)].find((folder) => existsSync(join(folder, SKILL_FILE)));
  if (typeof path !== 'string' || content !== undefined) return false;
  const below = cleanPath(path).replace(/^\.\.\//, '');
  if (skill === undefined) return below === SKILL_FILE;
  if (skill !== dir && !leavesFolder(path) && !existsSync(join(skill, path)) && existsSync(join(dir, path)))
    return false;
  return SKILL_PARTS.test(below.startsWith('evals/') ? below : (`/${below}`.split(`/${basename(skill)}/`)[1] ?? below));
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

function readChoice(test: Fields, where: string): Assertion[] {
  const { should_trigger: should, should_not_trigger: shouldNot } = test;
  const given = should ?? shouldNot;
  if (typeof given === 'boolean') return [{ where, checks: [], choice: { isUsed: given === (should !== undefined) } }];
  const unknown = Object.keys(test).filter((key) => !KNOWN_KEYS.includes(key));
  const show = (keys: string[]): string => JSON.stringify(keys.map((key) => test[key]));
  const isInDoubt =
    given !== undefined ||
    unknown.some((key) => /trigger|activat|invo[kc]|skill|negative/i.test(key) || test[key] === 'negative') ||
    LABEL_HINT.test(show([...LABEL_KEYS, ...unknown])) ||
    PROSE_HINT.test(show(PROSE_KEYS));
  return isInDoubt ? skip('The skill may be meant to stay out of it. Give it `should_trigger: true` or `false`.') : [];
}

function translateTest(dir: string, test: Fields, where: string): Omit<ForeignTest, 'where' | 'name'> {
  const prose = PROSE_KEYS.flatMap((key) =>
    toArray(test[key] || undefined).map((assertion, index) =>
      translateAssertion(`${where}, ${key} ${index + 1}`, () => [expectProse(describeAssertion(assertion))]),
    ),
  );
  const inputs = toArray(test.files).filter((entry) => !isPartOfSkill(dir, entry));
  return {
    prompt: findText(test, PROMPT_KEYS) ?? skip('It has no `prompt`.'),
    files: Object.fromEntries(inputs.flatMap((entry) => readInput(dir, entry))),
    assertions: [...prose, ...readChoice(test, where), ...listUnknownKeys(test, KNOWN_KEYS, where)],
  };
}

export function readSkillCreator(file: string, data: unknown, evals: unknown[]): (ForeignTest | Skipped)[] {
  const tests = evals.map(toFields).map((test, index) => {
    const label = String(test.name ?? test.eval_name ?? test.id ?? test.eval_id ?? index + 1);
    const where = `${basename(file)}, eval ${label}`;
    const name = /^\d+$/.test(label) ? `eval-${label}` : label;
    return orSkipped(where, () => ({ where, name, ...translateTest(dirname(file), test, where) }));
  });
  const wrapper = evals.includes(data) ? {} : toFields(data);
  const read = [LIST_KEYS.find((key) => Array.isArray(wrapper[key])) ?? '', ...listQueries(data).keys];
  const pasted = evals.some((test) =>
    toArray(toFields(test).files).some((entry) => isPartOfSkill(dirname(file), entry)),
  );
  const why = "The skill's own files are not copied into its cases, since each trial has it installed.";
  return [
    ...tests,
    ...(pasted ? [{ where: `${basename(file)}, files`, why }] : []),
    ...listUnknownKeys(wrapper, [...WRAPPER_KEYS, ...read], basename(file)),
  ];
}
