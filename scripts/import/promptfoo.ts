import { basename, dirname } from 'node:path';
import { type Fields, isFields, toArray, toFields, toPlainText } from './data.ts';
import { translatePromptfooAssertion } from './promptfoo-assertions.ts';
import { readLinked, readPrompts, readTests } from './promptfoo-files.ts';
import { type ForeignTest, isSkipped, orSkipped, type Skipped, skip, translateAssertion } from './types.ts';

const MAX_COMBINATIONS = 1000;

interface Config {
  dir: string;
  data: Fields;
}

/** A config, or a bare list of its tests. Nothing, if the data is something else. */
export function findPromptfooConfig(data: unknown): Fields | undefined {
  const config = Array.isArray(data) ? { tests: data } : toFields(data);
  const hasTests = toArray(config.tests).some((test) => isFields(test) && ('vars' in test || 'assert' in test));
  const hasPrompts = 'prompts' in config && ['tests', 'providers', 'scenarios'].some((key) => key in config);
  return hasTests || hasPrompts || ('providers' in config && 'tests' in config) ? config : undefined;
}

function lookUp(root: unknown, steps: string[]): unknown {
  return steps.reduce(
    (value, step) => (Object.hasOwn(Object(value), step) ? (value as Fields)[step] : undefined),
    root,
  );
}

/** Fills `{{name}}` and `{{name.key}}` in one pass. The rest of Nunjucks is code, which importing does not run. */
function fill(template: string, vars: Fields): string {
  return template.replace(/\{\{(.*?)\}\}|\{%.*?%\}/gs, (mark, inner = '') => {
    const name = inner.trim();
    if (!/^[\p{L}\p{N}_.-]+$/u.test(name)) skip(`Only plain variables are filled in, and ${mark} is not one.`);
    return toPlainText(lookUp(vars, name.split('.')) ?? skip(`It has no value for ${mark}.`));
  });
}

function readValue(dir: string, value: unknown, vars: Fields): unknown {
  if (Array.isArray(value)) return value.map((item) => readValue(dir, item, vars));
  return typeof value === 'string' && !value.startsWith('file://') ? fill(value, vars) : readLinked(dir, value);
}

/** A variable with a list of texts makes one test for each. */
function combine(vars: Fields): Fields[] {
  let combinations: Fields[] = [{}];
  for (const [name, value] of Object.entries(vars)) {
    const choices = Array.isArray(value) && typeof value[0] === 'string' ? value : [value];
    if (combinations.length * choices.length > MAX_COMBINATIONS) skip('Its variables make over 1,000 cases.');
    combinations = combinations.flatMap((others) => choices.map((choice) => ({ ...others, [name]: choice })));
  }
  return combinations;
}

/** Follows `$ref`s, and opens each `assert-set` that needs all of its assertions to pass. */
function listAssertions(config: Config, list: unknown, depth = 0): Fields[] {
  if (depth > 5) skip('Its assertions refer to each other in a circle.');
  return toArray(list)
    .map(toFields)
    .flatMap((assertion) => {
      const { $ref, type, threshold } = assertion;
      const inner = $ref
        ? (lookUp(config.data, String($ref).split('/').slice(1)) ?? skip(`${$ref} is not in this file.`))
        : type === 'assert-set' && threshold === undefined && assertion.assert;
      return inner ? listAssertions(config, inner, depth + 1) : [assertion];
    });
}

function translateTest(config: Config, test: Fields, template: string, where: string, name: string): ForeignTest[] {
  const { dir, data } = config;
  const shared = toFields(readLinked(dir, data.defaultTest));
  const options = { ...toFields(shared.options), ...toFields(test.options) };
  if (options.transform || options.transformVars) skip('It needs its `transform`, and importing runs nothing.');
  const assertions = listAssertions(config, [
    ...toArray(options.disableDefaultAsserts ? [] : shared.assert),
    ...toArray(test.assert),
  ]);
  const written = { ...toFields(readLinked(dir, shared.vars)), ...toFields(readLinked(dir, test.vars)) };
  return (options.disableVarExpansion ? [written] : combine(written)).map((combination) => {
    const vars = Object.fromEntries(Object.entries(combination).map(([key, value]) => [key, readLinked(dir, value)]));
    const prompt = fill(`${options.prefix ?? ''}${template}${options.suffix ?? ''}`, vars);
    return {
      where,
      name,
      prompt,
      files: {},
      assertions: assertions.map((assertion, index) =>
        translateAssertion(`${where}, assertion ${index + 1} (${assertion.type})`, () =>
          translatePromptfooAssertion(
            { ...assertion, value: readValue(dir, assertion.value, vars) },
            { vars, prompt, config: assertion.config },
          ),
        ),
      ),
    };
  });
}

/** Each test is a case once for each prompt. */
export function readPromptfoo(file: string, data: Fields): (ForeignTest | Skipped)[] {
  const config = { dir: dirname(file), data };
  const entries = isFields(data.prompts) ? Object.keys(data.prompts) : toArray(data.prompts ?? '{{prompt}}');
  const prompts = entries.flatMap<string | Skipped>((entry) => orSkipped('', () => readPrompts(config.dir, entry)));
  const tests = toArray(data.tests ?? {}).flatMap<{ test: Fields } | Skipped>((entry) =>
    orSkipped(`${basename(file)}, ${toPlainText(entry)}`, () => {
      const link = toFields(entry).path ?? entry;
      return (typeof link === 'string' ? readTests(config.dir, link) : [entry]).map((test) => ({
        test: toFields(test),
      }));
    }),
  );
  if (prompts.length === 0) prompts.push({ where: '', why: 'The config has no prompt.' });

  const cases = tests.flatMap((item, index) => {
    if (isSkipped(item)) return [item];
    const name = String(item.test.description ?? `test-${index + 1}`);
    return prompts.flatMap<ForeignTest | Skipped>((prompt, at) => {
      const where = `${basename(file)}, test ${index + 1}${prompts.length > 1 ? `, prompt ${at + 1}` : ''}`;
      if (typeof prompt !== 'string') return { where, why: prompt.why };
      return orSkipped(where, () => translateTest(config, item.test, prompt, where, name));
    });
  });
  const generated = ['scenarios', 'redteam'].filter((key) => key in data);
  const why = 'promptfoo generates these tests. Write the ones that matter under `tests`.';
  return [...cases, ...generated.map((key) => ({ where: `${basename(file)}, ${key}`, why }))];
}
