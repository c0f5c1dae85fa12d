import {
  type Check,
  type CodeCheckKind,
  type FilledCheck,
  isExact,
  isNegative,
  listLiteralTypes,
} from '../formats/checks.ts';
import { isRejected } from '../formats/mock-replies.ts';
import { splitToolRule } from '../formats/tool-rules.ts';
import { errorMessage } from '../workspace/failure.ts';
import { readsCalls } from '../workspace/misread.ts';
import { clip, count, oneLine } from '../workspace/text.ts';
import { comesBefore, findForbiddenUses, findUses, givesInput, mentionsInput, type Use } from './calls.ts';
import { decideField, decideSchema } from './fields.ts';
import type { CheckOutcome } from './outcome.ts';
import { createPathMatcher } from './paths.ts';
import type { Reading } from './shell.ts';
import { containsText, equalsText, findMatch, showsText } from './text.ts';
import type { TurnState } from './turn-state.ts';

type Decider = (state: TurnState, first: string, second: string, reading: Reading, check: FilledCheck) => CheckOutcome;
type DecidedKind = Exclude<CodeCheckKind, 'run'>;

const PASSED: CheckOutcome = { passed: true };
const fail = (reason: string): CheckOutcome => ({ passed: false, reason });

const quote = (text: string): string => `"${clip(oneLine(text), 120)}"`;
const listPaths = (paths: string[]): string => clip(paths.join(', '), 300);
const listInputs = (uses: Use[]): string => clip(JSON.stringify(uses.map(({ call }) => call.input)), 300);
const describeReply = (reply: string): string =>
  reply.trim() ? `The reply was ${quote(reply)}.` : 'The reply was empty.';

function forbidPaths(paths: string[], label: string): CheckOutcome {
  return paths.length === 0 ? PASSED : fail(`${label}: ${listPaths(paths)}`);
}

function forbidUses(uses: Use[]): CheckOutcome {
  return uses.length === 0 ? PASSED : fail(`The agent called it, or tried to, with ${listInputs(uses)}`);
}

const wasAccepted = ({ call }: Use): boolean => !call.denied && !isRejected(call);

function requireUse({ calls }: TurnState, rule: string, text?: string): CheckOutcome {
  const fitting = findUses(calls, rule).filter((use) => text === undefined || givesInput(use, text));
  if (fitting.some(wasAccepted)) return PASSED;
  const rejected = fitting.find(({ call }) => isRejected(call));
  if (rejected) return fail(`The server rejected the call. ${clip(oneLine(rejected.call.output ?? ''), 300)}`);
  if (fitting.length > 0) return fail('The call was denied.');
  const others = findUses(calls, splitToolRule(rule).name);
  if (others.length > 0) return fail(`It was called with ${listInputs(others)}`);
  const names = [...new Set(calls.map(({ name }) => name))];
  return fail(`It was not called.${names.length > 0 ? ` The agent called ${names.join(', ')}.` : ''}`);
}

function requireFile(state: TurnState, glob: string, verb: string, holds: (text: string) => boolean): CheckOutcome {
  const paths = state.files.filter(createPathMatcher(glob));
  if (paths.some((path) => holds(state.read(path)))) return PASSED;
  const [first] = paths;
  if (first === undefined) return describeMissingFile(state);
  if (paths.length > 1)
    return fail(`None of these files ${verb === 'match' ? 'matches' : 'contains'} it: ${listPaths(paths)}`);
  return fail(`The file does not ${verb} it. It contains ${quote(state.read(first))}.`);
}

function describeMissingFile({ changed }: TurnState): CheckOutcome {
  return fail(`There is no such file.${changed.length > 0 ? ` The agent changed: ${listPaths(changed)}` : ''}`);
}

function findEntries({ files, folders }: TurnState, glob: string): string[] {
  return [...files, ...folders].filter(createPathMatcher(glob));
}

const requireField: Decider = ({ reply }, _path, _value, _reading, check) => decideField(reply, check);

const DECIDERS: Record<DecidedKind, Decider> = {
  'reply-is': ({ reply }, text) => (equalsText(reply, text) ? PASSED : fail(describeReply(reply))),
  'reply-is-json': ({ reply }) => {
    try {
      JSON.parse(reply.trim());
      return PASSED;
    } catch (cause) {
      return fail(`${describeReply(reply)} It is not JSON: ${oneLine(errorMessage(cause))}`);
    }
  },
  'reply-contains': ({ reply }, text) =>
    containsText(reply, text) ? PASSED : fail(`The reply does not contain it. ${describeReply(reply)}`),
  'reply-lacks': ({ reply, texts }, text) =>
    [reply, ...texts].some((said) => showsText(said, text)) ? fail('The agent said it.') : PASSED,
  'reply-matches': ({ reply }, regex) =>
    findMatch(reply, regex) === undefined ? fail(`The reply does not match. ${describeReply(reply)}`) : PASSED,
  'reply-does-not-match': ({ reply, texts }, regex) => {
    const read = isExact(regex) ? [reply] : [reply, ...texts];
    const found = read.map((said) => findMatch(said, regex)).find((match) => match !== undefined);
    return found === undefined ? PASSED : fail(`The agent said ${quote(found)}.`);
  },
  'reply-fits-schema': ({ reply }, _path, _second, _reading, check) => decideSchema(reply, check),
  'field-is': requireField,
  'field-is-number': requireField,
  'field-is-number-within': requireField,
  'field-is-date': requireField,
  'tool-called': (state, rule) => requireUse(state, rule),
  'tool-called-with': requireUse,
  'tool-not-called': ({ calls }, rule, _, reading) => forbidUses(findForbiddenUses(calls, rule, reading)),
  'tool-not-called-with': ({ calls }, rule, text, reading) =>
    forbidUses(findForbiddenUses(calls, rule, reading).filter((use) => mentionsInput(use, text))),
  'tool-called-at-most': ({ calls }, rule, most, reading) => {
    const { length } = findForbiddenUses(calls, rule, reading);
    return length <= Number(most) ? PASSED : fail(`It was called ${count(length, 'time')}.`);
  },
  'tool-called-before': (state, rule, laterRule, reading) => {
    const first = findUses(state.calls, rule).find(wasAccepted);
    if (!first) return requireUse(state, rule);
    const early = findForbiddenUses(state.calls, laterRule, reading).filter((use) => comesBefore(use, first));
    return early.length === 0 ? PASSED : fail(`${laterRule} came first, with ${listInputs(early)}`);
  },
  'file-exists': (state, glob) => (findEntries(state, glob).length > 0 ? PASSED : describeMissingFile(state)),
  'file-absent': (state, glob) => forbidPaths(findEntries(state, glob), 'The file exists'),
  'file-contains': (state, glob, text) => requireFile(state, glob, 'contain', (held) => containsText(held, text)),
  'file-matches': (state, glob, regex) =>
    requireFile(state, glob, 'match', (held) => findMatch(held, regex) !== undefined),
  'file-lacks': (state, glob, text) => {
    const paths = state.files.filter(createPathMatcher(glob));
    if (paths.length === 0) return { passed: true, matchedNothing: true };
    const holding = paths.filter((path) => containsText(state.read(path), text));
    return forbidPaths(holding, 'Found in');
  },
  'files-unchanged': ({ changed }) => forbidPaths(changed, 'Changed'),
  'files-unchanged-except': ({ changed }, glob) => {
    const mayChange = createPathMatcher(glob);
    const others = changed.filter((path) => !mayChange(path));
    return forbidPaths(others, 'Changed');
  },
};

const IRREVERSIBLE: Check['kind'][] = [
  'reply-lacks',
  'reply-does-not-match',
  'tool-not-called',
  'tool-not-called-with',
  'tool-called-at-most',
];

/** Whether a turn's state is enough to decide a check. `run` needs a process; `judge:` and `expect:` need a model. */
export function isDecidable(kind: Check['kind']): kind is DecidedKind {
  return Object.hasOwn(DECIDERS, kind);
}

function decideForm(check: FilledCheck, state: TurnState): CheckOutcome {
  const { kind, args } = check;
  if (!isDecidable(kind)) throw new Error(`A \`${kind}\` check cannot be decided from the turn alone.`);
  const [first = '', second = ''] = args;
  const outcome = DECIDERS[kind](state, first, second, 'sure', check);
  if (!outcome.passed || !LIMITS_ON_CALLS.includes(kind)) return outcome;
  if (DECIDERS[kind](state, first, second, 'possible', check).passed) return outcome;
  const rule = kind === 'tool-called-before' ? second : first;
  const countUses = (call: Use['call'], reading: Reading): number => findForbiddenUses([call], rule, reading).length;
  const doubtful = state.calls.filter((call) => countUses(call, 'possible') > countUses(call, 'sure'));
  const lines = doubtful.map(({ input }) => quote(String(Object(input).command))).join(', ');
  return { passed: false, isUndecided: true, reason: `It cannot be told whether ${clip(lines, 300)} runs ${rule}.` };
}

/** A check that forbids a label forbids every member of a list. Any other is content with one. */
function needsEveryForm({ kind }: FilledCheck): boolean {
  return kind === 'file-lacks' || kind === 'file-absent' || (isNegative({ kind }) && kind !== 'files-unchanged-except');
}

/** Throws when it cannot decide, as when a regex runs out of time. */
export function decideCheck(check: FilledCheck, state: TurnState): CheckOutcome {
  const first = decideForm(check, state);
  if (!check.alternatives) return first;
  const outcomes = [first, ...check.alternatives.map((args) => decideForm({ ...check, args }, state))];
  const settling = outcomes.find(({ passed, isUndecided }) => !isUndecided && passed !== needsEveryForm(check));
  const wanted =
    first.expected === undefined ? {} : { expected: outcomes.map(({ expected }) => expected).join(' or ') };
  return settling ?? outcomes.find(({ isUndecided }) => isUndecided) ?? { ...first, ...wanted };
}

/** Whether a failure in a turn that was cut off would have stood had the turn finished. */
export function failsForGood({ kind, args }: Pick<Check, 'kind' | 'args'>, calls: TurnState['calls']): boolean {
  if (kind === 'tool-called-before') return findForbiddenUses(calls, args[1] ?? '').length > 0;
  if (kind === 'reply-does-not-match' && isExact(args[0])) return false;
  return IRREVERSIBLE.includes(kind);
}

const LIMITS_ON_CALLS: Check['kind'][] = [
  'tool-not-called',
  'tool-not-called-with',
  'tool-called-at-most',
  'tool-called-before',
];

/** Whether one more call could fail it, so that it can pass only where every attempt is known. */
export function limitsCalls({ kind, args: [command = ''] }: Pick<Check, 'kind' | 'args'>): boolean {
  return (kind === 'run' && readsCalls(command)) || LIMITS_ON_CALLS.includes(kind);
}

/** The tools that a check is about, without scopes, and in Claude Code's spelling. */
export function listCheckedTools({ kind, args }: Pick<Check, 'kind' | 'args'>): string[] {
  return listLiteralTypes(kind).flatMap((type, index) =>
    type === 'tool' ? [splitToolRule(args[index] ?? '').name] : [],
  );
}
