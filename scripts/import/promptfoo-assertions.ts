import { Script } from 'node:vm';
import {
  equalReply,
  escapeRegex,
  expectProse,
  findInReply,
  matchReply,
  runCondition,
  TEXT_START,
  translateRegex,
} from './checks.ts';
import { type Fields, toArray, toPlainText } from './data.ts';
import { type NewCheck, skip } from './types.ts';

/** An assertion whose `value` is filled in, and whose type has lost its `not-`. */
interface Filled extends Fields {
  isNegated: boolean;
  context: { vars: Fields; prompt: string; config: unknown };
}

type Translator = (assertion: Filled) => NewCheck[];

function requireValue(value: unknown): string {
  return value === undefined || value === null ? skip('It has no `value`.') : toPlainText(value);
}

function listValues(value: unknown): string[] {
  const values = Array.isArray(value)
    ? value
    : requireValue(value)
        .trim()
        .split(/\s*,\s*/);
  return values.length > 0 ? values.map(requireValue) : skip('It has no `value`.');
}

function containAny(flag: string): Translator {
  return ({ value, isNegated }) => [matchReply(flag + listValues(value).map(escapeRegex).join('|'), isNegated)];
}

function containAll(flag: string): Translator {
  return ({ value, isNegated }) => {
    const texts = listValues(value);
    const lookaheads = texts.map((text) => `(?=[\\s\\S]*${escapeRegex(text)})`);
    if (isNegated) return [matchReply(flag + TEXT_START + lookaheads.join(''), true)];
    return texts.map((text) => (flag ? matchReply(flag + escapeRegex(text), false) : findInReply(text, false)));
  };
}

const equal: Translator = ({ value, isNegated }) => {
  if (typeof value !== 'object' || value === null) return [equalReply(requireValue(value), isNegated)];
  const expected = `JSON.parse(${JSON.stringify(JSON.stringify(value))})`;
  return [runCondition(`${isNegated ? '!' : ''}util.isDeepStrictEqual(JSON.parse(reply), ${expected})`)];
};

function describe(opening = ''): Translator {
  return ({ value, isNegated }) =>
    toArray(value ?? '').map((text) =>
      expectProse(`${isNegated ? 'This is not true of the reply: ' : ''}${opening}${expectProse(text).args[0]}`),
    );
}

/** Only compiles the code. */
function isFunctionBody(code: string): boolean {
  try {
    return Boolean(new Script(`(async function () {${code}\n})`));
  } catch {
    return false;
  }
}

/** As in promptfoo, the code gives true, a score, or an object with `pass`. */
const runJavaScript: Translator = ({ value, threshold, isNegated, context }) => {
  const code = requireValue(value).trim();
  const bodies = [`return (${code.replace(/;$/, '')}\n)`, ...(/\breturn\b/.test(code) ? [code] : [])];
  const body = bodies.find(isFunctionBody) ?? skip('Its code is neither one expression nor a body with `return`.');
  const [, missing] = /\bcontext\??\.(?!(?:vars|prompt|config)\b)(\w+)/.exec(code) ?? [];
  if (missing) skip(`Its code reads \`context.${missing}\`, which a trial does not have.`);
  const given = JSON.stringify(/\bcontext\b/.test(code) ? context : {});
  const call = `await (async () => {}).constructor("output", "context", ${JSON.stringify(body)})(reply, ${given})`;
  const bar = threshold === undefined ? '> 0' : `>= ${Number(threshold)}`;
  const passes = `((result) => typeof result === "number" ? result ${bar} : result?.pass ?? result)(${call})`;
  return [runCondition(`${passes} === ${!isNegated}`)];
};

const TRANSLATORS: Record<string, Translator> = {
  contains: ({ value, isNegated }) => [findInReply(requireValue(value), isNegated)],
  icontains: ({ value, isNegated }) => [matchReply(`(?i)${escapeRegex(requireValue(value))}`, isNegated)],
  'contains-any': containAny(''),
  'icontains-any': containAny('(?i)'),
  'contains-all': containAll(''),
  'icontains-all': containAll('(?i)'),
  equals: equal,
  'starts-with': ({ value, isNegated }) => [matchReply(TEXT_START + escapeRegex(requireValue(value)), isNegated)],
  regex: ({ value, isNegated }) => [matchReply(translateRegex(requireValue(value)), isNegated)],
  'is-json': ({ value, isNegated }) =>
    value || isNegated ? skip('Only a plain `is-json` has a counterpart here.') : [{ kind: 'reply-is-json', args: [] }],
  javascript: runJavaScript,
  'llm-rubric': describe(),
  'g-eval': describe(),
  'model-graded-closedqa': describe(),
  factuality: describe('It agrees with this: '),
  'model-graded-factuality': describe('It agrees with this: '),
};

export function translatePromptfooAssertion(assertion: Fields, context: Filled['context']): NewCheck[] {
  const written = String(assertion.type);
  const type = written.replace(/^not-/, '');
  if (!Object.hasOwn(TRANSLATORS, type)) skip(`An assertion of type "${written}" has no counterpart here.`);
  if (assertion.transform) skip('It checks the result of a `transform`, not the reply.');
  if (assertion.weight === 0) skip('With `weight: 0` it never fails.');
  const checks = (TRANSLATORS[type] as Translator)({ ...assertion, isNegated: type !== written, context });
  return checks.length > 0 ? checks : skip('It has no `value`.');
}
