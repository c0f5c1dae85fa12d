import { parseReplySchema } from '../formats/reply-schemas.ts';
import { matchesWildcard } from '../shell/patterns.ts';
import { hash } from '../workspace/hash.ts';
import { escapeRegex, expectProse, judgeProse, matchReply, runCondition, translateRegex } from './checks.ts';
import { toSkillRule } from './choices.ts';
import { type Fields, isFields, parseData, requireKnownKeys, toArray, toPlainText, valueOrSkip } from './data.ts';
import { splitList } from './promptfoo-cells.ts';
import { LINK, readLinked } from './promptfoo-files.ts';
import { SCORER_LINK, type ScorerCache, translateScorer } from './promptfoo-scorers.ts';
import { requireAllToPass } from './promptfoo-weights.ts';
import { renderTemplate } from './template.ts';
import { type Assertion, type NewCheck, orSkipped, type Skipped, skip } from './types.ts';

/** The config and the test that an assertion is part of. */
export interface TestSetting {
  dir: string;
  scorers: ScorerCache;
  /** The variables that earlier tests fill with their replies. */
  withheld: string[];
  vars: Fields;
  prompt: string;
  rubricPrompt: unknown;
}

/** An assertion whose `value` is filled in, and whose type has lost its `not-`. */
interface Filled extends Fields {
  isNegated: boolean;
  around: TestSetting;
}

const ASSERTION_KEYS = ['type', 'value', 'config', 'description', 'metric', 'provider', 'threshold', 'weight'];
const SET_KEYS = ['type', 'assert', 'metric', 'threshold', 'weight'];
const DRAFT = 'http://json-schema.org/draft-07/schema#';

type Translator = (assertion: Filled) => NewCheck[];

function requireValue(value: unknown): string {
  return value === undefined || value === null ? skip('It has no `value`.') : toPlainText(value);
}

function listValues(value: unknown): string[] {
  const values = Array.isArray(value) ? value : splitList(requireValue(value));
  return values.length > 0 ? values.map(requireValue) : skip('It has no `value`.');
}

function containAny(flag: string): Translator {
  return ({ value, isNegated }) => [matchReply(flag + listValues(value).map(escapeRegex).join('|'), isNegated)];
}

function containAll(flag: string): Translator {
  return ({ value, isNegated }) => {
    const texts = listValues(value);
    const lookaheads = texts.map((text) => `(?=[\\s\\S]*${escapeRegex(text)})`);
    if (isNegated) return [matchReply(`${flag}^${lookaheads.join('')}`, true)];
    return texts.map((text) => matchReply(flag + escapeRegex(text), false));
  };
}

const equal: Translator = ({ value, isNegated }) => {
  if (typeof value !== 'object' || value === null)
    return [matchReply(`^${escapeRegex(requireValue(value))}$`, isNegated)];
  const expected = `JSON.parse(${JSON.stringify(JSON.stringify(value))})`;
  const parsed = '(() => { try { return JSON.parse(reply); } catch {} })()';
  return [runCondition(`${isNegated ? '!' : ''}util.isDeepStrictEqual(${parsed}, ${expected})`, isNegated)];
};

/** A rubric that says pass or fail is a hard check here too. A bar on the grader's own scale cannot be kept. */
function judge(opening = ''): Translator {
  return ({ value, threshold, isNegated, around }) => {
    if (threshold !== undefined)
      skip("Its `threshold` is on the scale of promptfoo's grader. Remove it, to get a `judge:`.");
    if (around.rubricPrompt) skip('Its grader has a `rubricPrompt` of its own.');
    const texts = toArray(value ?? '').map((text) => expectProse(text).args[0]);
    return [judgeProse(`${isNegated ? 'This is not true of the reply: ' : ''}${opening}${texts.join(' ')}`)];
  };
}

/** `reply fits schema` also takes JSON in a fenced block, which promptfoo does not. */
const beJson: Translator = ({ value, isNegated }) => {
  if (isNegated && value) skip('Only a `not-is-json` without a schema has a counterpart here.');
  if (isNegated) return [runCondition('(() => { try { JSON.parse(reply); } catch { return true; } })()', true)];
  const isJson: NewCheck = { kind: 'reply-is-json', args: [] };
  if (!value) return [isJson];
  const schema = typeof value === 'string' ? valueOrSkip(parseData('The schema', value)) : value;
  if (!isFields(schema)) skip('Its `value` is not a JSON Schema.');
  const schemaText = `${JSON.stringify({ $schema: DRAFT, ...schema }, null, 2)}\n`;
  valueOrSkip(parseReplySchema('The schema', schemaText));
  return [isJson, { kind: 'reply-fits-schema', args: [`schemas/${hash(schemaText).slice(0, 8)}.json`], schemaText }];
};

const runJavaScript: Translator = ({ value, threshold, config, isNegated, around }) => {
  const context = { vars: around.vars, prompt: around.prompt, config };
  return [translateScorer(requireValue(value), { threshold, isNegated, context }, around)];
};

const TRANSLATORS: Record<string, Translator> = {
  contains: ({ value, isNegated }) => [matchReply(escapeRegex(requireValue(value)), isNegated)],
  icontains: ({ value, isNegated }) => [matchReply(`(?i)${escapeRegex(requireValue(value))}`, isNegated)],
  'contains-any': containAny(''),
  'icontains-any': containAny('(?i)'),
  'contains-all': containAll(''),
  'icontains-all': containAll('(?i)'),
  equals: equal,
  'starts-with': ({ value, isNegated }) => [matchReply(`^${escapeRegex(requireValue(value))}`, isNegated)],
  regex: ({ value, isNegated }) => [matchReply(translateRegex(requireValue(value)), isNegated)],
  'is-json': beJson,
  javascript: runJavaScript,
  'llm-rubric': judge(),
  'model-graded-closedqa': judge(),
  'g-eval': judge(),
  factuality: judge('It agrees with this: '),
  'model-graded-factuality': judge('It agrees with this: '),
};

/** One assertion for each skill. A plugin's skill is named `plugin:name`. */
function translateSkillUse({ value, isNegated }: Filled, where: string): Assertion[] {
  return toArray(value ?? skip('It has no `value`.')).map((item) => {
    const matcher = isFields(item) ? item : { name: item };
    requireKnownKeys(matcher, ['name', 'pattern', 'min', 'max']);
    const { name, pattern, max, min = max === undefined ? 1 : 0 } = matcher;
    if (max !== 0 && (max !== undefined || min !== 1)) skip('It counts how often a skill is loaded.');
    if ((name && pattern) || String(pattern).includes('?'))
      skip('Only a name, or a pattern with `*`, has a counterpart.');
    const skill = requireValue(name ?? pattern)
      .trim()
      .replace(/^[^:]*:/, '');
    const isUsed = !isNegated && max !== 0;
    const means = (other: string): boolean => matchesWildcard(skill.toLowerCase(), other);
    const checks: NewCheck[] = [{ kind: isUsed ? 'tool-called' : 'tool-not-called', args: [toSkillRule(skill)] }];
    return { where, checks, choice: { isUsed, means } };
  });
}

function readValue(value: unknown, around: TestSetting): unknown {
  if (Array.isArray(value)) return value.map((item) => (typeof item === 'string' ? readValue(item, around) : item));
  if (typeof value !== 'string') return value;
  if (value.startsWith('package:')) skip(`${value} is a program, and importing runs nothing.`);
  return LINK.test(value) ? readLinked(around.dir, value) : renderTemplate(value, around.vars, around.withheld);
}

function translate(assertion: Fields, place: string, around: TestSetting): (Assertion | Skipped)[] {
  const written = String(assertion.type);
  const type = written.replace(/^not-/, '');
  if (assertion.weight === 0) skip('With `weight: 0` it never fails.');
  if (written === 'assert-set') {
    requireKnownKeys(assertion, SET_KEYS);
    requireAllToPass(assertion.assert as Fields[], assertion.threshold);
    return translatePromptfooAssertions(assertion.assert as Fields[], `${place}.`, around);
  }
  if (!Object.hasOwn(TRANSLATORS, type) && type !== 'skill-used')
    skip(`An assertion of type "${written}" has no counterpart here.`);
  requireKnownKeys(assertion, ASSERTION_KEYS);
  if (isFields(assertion.value) && '$ref' in assertion.value) skip('Its `value` is a `$ref`. Write the value there.');
  const isScorer = type === 'javascript' && SCORER_LINK.test(String(assertion.value));
  const value = isScorer ? assertion.value : readValue(assertion.value, around);
  const filled = { ...assertion, value, isNegated: type !== written, around };
  const where = `${place} (${written})`;
  const translator = TRANSLATORS[type];
  return translator ? [{ where, checks: translator(filled) }] : translateSkillUse(filled, where);
}

/** `start` is what comes before an assertion's number, in the name of its place. */
export function translatePromptfooAssertions(
  list: Fields[],
  start: string,
  around: TestSetting,
): (Assertion | Skipped)[] {
  return list.flatMap((assertion, index) =>
    orSkipped(`${start}${index + 1} (${assertion.type})`, () => translate(assertion, `${start}${index + 1}`, around)),
  );
}
