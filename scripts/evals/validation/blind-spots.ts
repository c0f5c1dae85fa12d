// What a suite's checks did not see, although they passed.

import { createPathMatcher } from '../../checks/paths.ts';
import { showsText } from '../../checks/text.ts';
import { groupBy } from '../../dataset/groups.ts';
import { type Finding, finding, findingIf } from '../findings.ts';
import { listCoveredChanges, listFileChanges } from '../grade/turn-state.ts';
import { findStartGrade } from '../policy/start-check.ts';
import type { TrialResult } from '../policy/trials.ts';
import { findLastTurn, listCoveredTurns } from '../turns.ts';
import type { CaseCheck, Grade, TrialContext } from '../types.ts';

/** `files unchanged` passes when the trial stopped the change, so the calls themselves are named. */
export function findDeniedCalls(tries: TrialResult[]): Finding[] {
  const calls = tries.flatMap(({ trial }) =>
    trial.turns
      .flatMap((turn) => turn.calls.filter(({ denied }) => denied))
      .map(({ name, input }) => {
        const { command, file_path } = Object(input);
        return { tool: name, what: String(command ?? file_path ?? JSON.stringify(input)), case: trial.case };
      }),
  );
  return findingIf(calls.length, 'denied-calls', { calls });
}

export function findEditedTests(trials: TrialResult[]): Finding[] {
  const files = trials.flatMap(({ grades, trial }) =>
    grades.flatMap(({ editedTests = [] }) => editedTests.map((what) => ({ what, case: trial.case }))),
  );
  return findingIf(files.length, 'edited-tests', { files });
}

export function findSuppliedFiles(trials: TrialResult[]): Finding[] {
  const files = trials.flatMap(({ grades, trial }) =>
    grades.flatMap(({ supplied = [] }) => supplied.map((what) => ({ what, case: trial.case }))),
  );
  return findingIf(files.length, 'supplied-files', { files });
}

export function findIdleCommands(trials: TrialResult[]): Finding[] {
  const name = (code: 'idle-commands' | 'idle-cases', idle: Grade['idle']): Finding[] => {
    const cases = trials.flatMap((result) => {
      const grade = findStartGrade(result);
      return grade?.status === 'passed' && grade.idle === idle ? result.trial.case : [];
    });
    return findingIf(cases.length, code, { cases });
  };
  return [...name('idle-cases', 'passes'), ...name('idle-commands', 'guards')];
}

export function findUnmatchedGlobs(trials: TrialResult[]): Finding[] {
  const results = trials.flatMap(({ checks, trial }) => checks.map((check) => ({ check, id: trial.case })));
  if (!results.some(({ check }) => check.matchedNothing)) return [];
  return [...groupBy(results, ({ check, id }) => JSON.stringify([check.gate ?? [id], check.text])).values()]
    .filter((same) => same.every(({ check }) => check.matchedNothing))
    .flatMap((same) => same.slice(0, 1))
    .map(({ check, id }) => finding('unmatched-glob', { check: check.text, gate: check.gate, case: id }));
}

/** The agent might have undone such a change before the turn's end, so it fails no check. */
export function findUnfinishedChanges(tries: TrialResult[]): Finding[] {
  const files = tries.flatMap((result) => {
    const { turns, case: id } = result.trial;
    const limitsFiles = (check: CaseCheck): boolean =>
      findLastTurn(result.trial, check) === turns.length &&
      /^(files-unchanged|file-absent|file-lacks)/.test(check.kind);
    if (!turns.at(-1)?.cutOff || !result.testCase.checks.some(limitsFiles)) return [];
    return listFileChanges(result, turns.length).map(({ path }) => ({ what: path, case: id }));
  });
  return findingIf(files.length, 'unfinished-changes', { files });
}

/** In a .gitignore, `*.bak` also means the files in subfolders. */
export function findShallowGlobs(trials: TrialResult[]): Finding[] {
  const missed = trials.flatMap((result) =>
    result.testCase.checks
      .filter(({ kind, args: [glob = ''] }) => /^file-(absent|lacks)/.test(kind) && /^\*[^/*]+$/.test(glob))
      .flatMap(({ args: [glob = ''], ...span }) =>
        listCoveredChanges(result, span)
          .filter(({ path, after }) => after && !createPathMatcher(glob)(path) && createPathMatcher(`**/${glob}`)(path))
          .map(({ path }) => ({ glob, path })),
      ),
  );
  return findingIf(missed.length, 'shallow-globs', { missed });
}

const loosenText = (text: string): string =>
  text
    .trim()
    .replace(/^(["'/])(.+)\1$/, '$2')
    .toLowerCase();

/** `.bak` may have been meant as an ending, and `a.md b.md` as two names. */
const loosenPath = (path: string): string[] =>
  [path, ...path.split(' ')].map((name) => name.toLowerCase().replace(/^(?=\.\w+$)/, '**/*'));

function isNearMiss(context: TrialContext, { kind, args: [literal = ''], ...span }: CaseCheck): boolean {
  if (kind === 'reply-lacks') {
    const text = loosenText(literal);
    const said = listCoveredTurns(context.trial, span).flatMap((turn) => context.trial.turns[turn - 1]?.texts ?? []);
    return text !== '' && said.some((words) => showsText(words.toLowerCase(), text));
  }
  if (kind !== 'file-absent') return false;
  const matchers = loosenPath(literal).map((glob) => createPathMatcher(glob));
  return listCoveredChanges(context, span).some(
    ({ path, after }) => after && matchers.some((matches) => matches(path.toLowerCase())),
  );
}

/** Checks that forbid something, and passed only on a detail of how it was spelt. */
export function findNearMisses(trials: TrialResult[]): Finding[] {
  const checks = trials
    .filter(({ status }) => status === 'passed')
    .flatMap((result) =>
      result.testCase.checks
        .filter((check) => isNearMiss(result, check))
        .map(({ text }) => ({ what: text, case: result.trial.case })),
    );
  return findingIf(checks.length, 'near-misses', { checks });
}
