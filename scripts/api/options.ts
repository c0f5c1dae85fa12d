// A caller in JavaScript has no compiler, so its options are checked as strictly as flags are.
import { PERMISSIONS } from '../backends/backend.ts';
import { BACKEND_NAMES } from '../backends/names.ts';
import type {
  CallParams,
  CompareParams,
  EvaluationParams,
  RunParams,
  TuneParams,
  ValidateParams,
  VerifyParams,
} from '../public/workspace.ts';
import { Failure } from '../workspace/failure.ts';
import { HOSTS } from '../workspace/hosts.ts';
import {
  CONFLICTS,
  describeRange,
  isInRange,
  isShard,
  type NumberRange,
  RANGES,
  refuseValue,
} from '../workspace/options.ts';

interface Rule {
  accepts(value: unknown): boolean;
  wanted: string;
}

type Rules<Params> = Record<keyof Params, Rule>;

const isText = (value: unknown): boolean => typeof value === 'string';

function isGrader(value: unknown): boolean {
  const { name, version = '', grade } = Object(value);
  return typeof value === 'function' || (isText(name) && name !== '' && isText(version) && typeof grade === 'function');
}

const TEXT: Rule = { accepts: isText, wanted: 'a string' };
const TEXTS: Rule = {
  accepts: (value) => Array.isArray(value) && value.length > 0 && value.every(isText),
  wanted: 'a list of one or more strings',
};
const SWITCH: Rule = { accepts: (value) => typeof value === 'boolean', wanted: 'true or false' };
const CALLBACK: Rule = { accepts: (value) => typeof value === 'function', wanted: 'a function' };

const within = (range: NumberRange): Rule => ({
  accepts: (value) => isInRange(value, range),
  wanted: describeRange(range),
});
const oneOf = (choices: readonly unknown[]): Rule => ({
  accepts: (value) => choices.includes(value),
  wanted: `one of ${choices.join(', ')}`,
});

const CALL: Rules<CallParams> = {
  signal: { accepts: (value) => value instanceof AbortSignal, wanted: 'an AbortSignal' },
  onNotice: CALLBACK,
  onWait: CALLBACK,
};

const EVALUATION: Rules<EvaluationParams> = {
  ...CALL,
  backend: oneOf(HOSTS),
  concurrency: within(RANGES.concurrency),
  judgeModel: TEXT,
  userModel: TEXT,
  maxCost: within(RANGES.maxCost),
  timeout: within(RANGES.timeout),
  allowRun: SWITCH,
  sandbox: SWITCH,
  onStart: CALLBACK,
  onStep: CALLBACK,
};

const RULES = {
  validate: {
    ...EVALUATION,
    trials: within(RANGES.trials),
    case: TEXTS,
    model: TEXT,
    baseline: SWITCH,
    exam: SWITCH,
    fresh: SWITCH,
    practice: SWITCH,
    shard: {
      accepts: (value) => isShard(Object(value)),
      wanted: `{ index, count }, with index from 1 to count and count up to ${RANGES.shards.most}`,
    },
    graders: {
      accepts: (value) => Array.isArray(value) && value.every(isGrader),
      wanted: 'a list of functions, or of { name, version, grade }, where version is a string or left out',
    },
    junit: TEXT,
    base: TEXT,
    summary: TEXT,
    dryRun: SWITCH,
  } satisfies Rules<ValidateParams & { practice: true; dryRun: true }>,
  compare: {
    ...EVALUATION,
    with: TEXTS,
    ablate: SWITCH,
    summary: TEXT,
    failIfWorse: SWITCH,
    dryRun: SWITCH,
  } satisfies Rules<CompareParams & { dryRun: true }>,
  tune: {
    ...EVALUATION,
    rounds: within(RANGES.rounds),
    proposerModel: TEXT,
    apply: SWITCH,
  } satisfies Rules<TuneParams>,
  run: {
    ...CALL,
    backend: oneOf(BACKEND_NAMES),
    permission: oneOf(PERMISSIONS),
    model: TEXT,
    cwd: TEXT,
    session: TEXT,
    timeout: within(RANGES.timeout),
  } satisfies Rules<RunParams>,
  verify: { ...CALL, keys: TEXT, base: TEXT, summary: TEXT } satisfies Rules<VerifyParams>,
};

export type Method = keyof typeof RULES;

/** Gives the options without those that are undefined, so that a default can be spread under them. */
export function readOptions<Params extends object>(method: Method, options: Params): Params {
  if (typeof options !== 'object' || options === null || Array.isArray(options))
    refuseValue(`The options of ${method}`, options, 'an object');
  const rules = new Map<string, Rule>(Object.entries(RULES[method]));
  const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  for (const [name, value] of Object.entries(given)) {
    const rule = rules.get(name);
    if (!rule)
      throw new Failure('usage', `${method} has no option "${name}". It has: ${[...rules.keys()].join(', ')}.`);
    if (!rule.accepts(value)) refuseValue(`The option ${name}`, value, rule.wanted);
  }
  for (const [name, others] of Object.entries(CONFLICTS)) {
    const other = given[name] && others.find((candidate) => given[candidate]);
    if (other) throw new Failure('usage', `The options ${name} and ${other} cannot be used together. Leave one out.`);
  }
  return given as Params;
}
