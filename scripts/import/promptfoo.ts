import { basename, dirname } from 'node:path';
import { clip, oneLine } from '../workspace/text.ts';
import { type Fields, isFields, listUnknownKeys, requireKnownKeys, toArray, toFields, toPlainText } from './data.ts';
import { type TestSetting, translatePromptfooAssertions } from './promptfoo-assertions.ts';
import { listVariableFiles, readLinked, readTests, readVariable } from './promptfoo-files.ts';
import { isChosenBy, type Prompt, readPrompts, renderMessages, resolveVariables } from './promptfoo-prompts.ts';
import { readProviders } from './promptfoo-providers.ts';
import { requireAllToPass, resolveAssertions } from './promptfoo-weights.ts';
import { type ForeignTest, isSkipped, orSkipped, type Skipped, skip } from './types.ts';

const MAX_COMBINATIONS = 1000;

// The keys that are translated, or that change neither what is asked nor what passes.
const CONFIG_KEYS = `$schema assertionTemplates commandLineOptions defaultTest derivedMetrics description env
  evaluateOptions metadata outputPath prompts providers sharing tags targets tests tracing writeLatestResults`.split(
  /\s+/,
);
const TEST_KEYS = ['assert', 'description', 'metadata', 'options', 'prompts', 'threshold', 'vars'];
const OPTION_KEYS =
  `disableConversationVar disableDefaultAsserts disableVarExpansion prefix provider repeat rubricPrompt
  runSerially suffix`.split(/\s+/);

const GENERATED = 'promptfoo generates these tests. Write the ones that matter under `tests`.';

interface Config extends Pick<TestSetting, 'dir' | 'scorers' | 'withheld'> {
  name: string;
  data: Fields;
  providers: Fields[];
}

/** A config, or a bare list of its tests. Nothing, if the data is something else. */
export function findPromptfooConfig(data: unknown): Fields | undefined {
  const config = Array.isArray(data) ? { tests: data } : toFields(data);
  const hasTests = toArray(config.tests).some((test) => isFields(test) && ('vars' in test || 'assert' in test));
  const hasPrompts = 'prompts' in config && ['tests', 'providers', 'scenarios'].some((key) => key in config);
  return hasTests || hasPrompts || ('providers' in config && 'tests' in config) ? config : undefined;
}

/** A variable with a list of texts, or with a glob, makes one test for each. */
function combine(dir: string, vars: Fields): Fields[] {
  let combinations: Fields[] = [{}];
  for (const [name, value] of Object.entries(vars)) {
    const choices = Array.isArray(value) && typeof value[0] === 'string' ? value : listVariableFiles(dir, value);
    if (combinations.length * choices.length > MAX_COMBINATIONS) skip('Its variables make over 1,000 cases.');
    combinations = combinations.flatMap((others) => choices.map((choice) => ({ ...others, [name]: choice })));
  }
  return combinations;
}

const readShared = ({ dir, data }: Config): Fields => toFields(readLinked(dir, data.defaultTest));

function readVariables(dir: string, written: unknown): Fields {
  const parts = toArray(written).map((part) =>
    typeof part === 'string' ? part.replace(/^(file:\/\/)?/, 'file://') : part,
  );
  return Object.assign({}, ...parts.flatMap((part) => readLinked(dir, part)).map(toFields));
}

/**
 * The agent's instructions take the place of a system message that every test shares. One that holds the test's own
 * data goes before the user's message, since the agent could not answer without it.
 */
function renderTurn(
  config: Config,
  template: string,
  vars: Fields,
  own: string[],
): { prompt: string; notes: string[] } {
  const { system, user } = renderMessages(template, vars, config.withheld);
  if (system === undefined) return { prompt: user, notes: [] };
  const others = resolveVariables({ ...vars, ...Object.fromEntries(own.map((name) => [name, 'other'])) });
  const usual = orSkipped('', () => renderMessages(template, others, config.withheld));
  if (isSkipped(usual) || usual.system !== system) {
    const note = "It holds a test's variables, so it is not sent as a system message, but at the start of the user's.";
    return { prompt: `${system}\n\n${user}`, notes: [note] };
  }
  const note = `The agent's instructions take its place, so check that they say this: ${clip(oneLine(system), 200)}`;
  return { prompt: user, notes: [note] };
}

function translateTest(config: Config, test: Fields, { template }: Prompt, where: string): Omit<ForeignTest, 'name'>[] {
  const { dir, data } = config;
  const shared = readShared(config);
  const given = Object.entries(toFields(test.options)).filter(([, value]) => value !== undefined && value !== '');
  const options = { ...toFields(shared.options), ...Object.fromEntries(given) };
  requireKnownKeys({ ...shared, ...test }, TEST_KEYS);
  requireKnownKeys(options, OPTION_KEYS);
  if (config.providers.some(({ transform }) => transform))
    skip("It checks the result of a provider's `transform`, not the reply.");
  if (data.nunjucksFilters && Object.keys(toFields(data.nunjucksFilters)).some((name) => template.includes(name)))
    skip('Its template uses one of the `nunjucksFilters`, and importing runs nothing.');
  const assertions = resolveAssertions(data, [
    ...toArray(options.disableDefaultAsserts ? [] : shared.assert),
    ...toArray(test.assert),
  ]);
  requireAllToPass(assertions, test.threshold ?? shared.threshold);
  const own = readVariables(dir, test.vars);
  const written = { ...readVariables(dir, shared.vars), ...own };
  return (options.disableVarExpansion ? [written] : combine(dir, written)).map((combination) => {
    const read = Object.fromEntries(Object.entries(combination).map(([key, value]) => [key, readVariable(dir, value)]));
    const vars = resolveVariables(read);
    // A shared variable that names the test's own differs from test to test too.
    const varying = Object.keys(vars).filter((key) => key in own || vars[key] !== read[key]);
    const whole = `${options.prefix ?? ''}${template}${options.suffix ?? ''}`;
    const { prompt, notes } = renderTurn(config, whole, vars, varying);
    const around = { ...config, vars, prompt, rubricPrompt: options.rubricPrompt };
    return {
      where,
      prompt,
      files: {},
      assertions: [
        ...notes.map((why) => ({ where: `${config.name}, the system message`, why })),
        ...translatePromptfooAssertions(assertions, `${where}, assertion `, around),
      ],
    };
  });
}

function listPrompts({ dir, data }: Config): (Prompt | Skipped)[] {
  const { prompts = '{{prompt}}' } = data;
  const entries = isFields(prompts)
    ? Object.entries(prompts).map(([raw, label]) => ({ raw, label }))
    : toArray(prompts);
  const read = entries.flatMap<Prompt | Skipped>((entry) => orSkipped('', () => readPrompts(dir, entry)));
  return read.length > 0 ? read : [{ where: '', why: 'The config has no prompt.' }];
}

function listTests({ dir, name, data }: Config): ({ test: Fields } | Skipped)[] {
  return toArray(data.tests ?? {}).flatMap<{ test: Fields } | Skipped>((entry) =>
    orSkipped(`${name}, ${toPlainText(entry)}`, () => {
      const link = toFields(entry).path ?? entry;
      return (typeof link === 'string' ? readTests(dir, link) : [entry]).map((test) => ({ test: toFields(test) }));
    }),
  );
}

function chooseCases(
  config: Config,
  test: Fields,
  prompts: (Prompt | Skipped)[],
  number: number,
): (ForeignTest | Skipped)[] {
  const name = String(test.description ?? `test-${number}`);
  const filter = test.prompts ?? readShared(config).prompts;
  const { providers } = config;
  const isAsked = (prompt: Prompt): boolean =>
    isChosenBy(filter, prompt) && (providers.length === 0 || providers.some((one) => isChosenBy(one.prompts, prompt)));
  const cases = prompts.flatMap<ForeignTest | Skipped>((prompt, at) => {
    const where = `${config.name}, test ${number}${prompts.length > 1 ? `, prompt ${at + 1}` : ''}`;
    if (isSkipped(prompt)) return { where, why: prompt.why };
    if (!isAsked(prompt)) return [];
    return orSkipped(where, () => translateTest(config, test, prompt, where).map((one) => ({ ...one, name })));
  });
  return cases.length > 0 ? cases : skip('`prompts:` leaves it no prompt to run with.');
}

/** Each test is a case once for each of its prompts. */
export function readPromptfoo(file: string, data: Fields): (ForeignTest | Skipped)[] {
  const [dir, name] = [dirname(file), basename(file)];
  const { providers, skipped } = readProviders(dir, name, data);
  const config: Config = { dir, name, data, providers, scorers: new Map(), withheld: [] };
  const prompts = listPrompts(config);
  const tests = listTests(config);
  config.withheld = tests.flatMap((item) =>
    isSkipped(item) ? [] : toArray(toFields(item.test.options).storeOutputAs).map(String),
  );
  const cases = tests.flatMap((item, index) =>
    isSkipped(item)
      ? item
      : orSkipped(`${config.name}, test ${index + 1}`, () => chooseCases(config, item.test, prompts, index + 1)),
  );
  const unknown = listUnknownKeys(data, CONFIG_KEYS, config.name).map((item) =>
    /, (scenarios|redteam)$/.test(item.where) ? { ...item, why: GENERATED } : item,
  );
  return [...cases, ...skipped, ...unknown];
}
