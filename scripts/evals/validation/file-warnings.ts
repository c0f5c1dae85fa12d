// What the checks on files did not see.
import { createPathMatcher } from '../../checks/paths.ts';
import { clip, count, oneLine } from '../../workspace/text.ts';
import { listFileChanges } from '../grade/turn-state.ts';
import { type CaseResult, groupBy } from '../results/cases.ts';
import { isCurrent } from '../results/trial.ts';
import { listNames, listTrials, type WarningRule, when } from './warning-rule.ts';

const MOST_NAMED = 5;

/** With those that ended in an error. */
const listAttempts = (cases: CaseResult[]): CaseResult['trials'] =>
  cases.flatMap(({ trials, allTrials }) => allTrials.filter((result) => trials.includes(result) || isCurrent(result)));

/** `files unchanged` passes when the trial stopped the change, so the attempts themselves are named. */
export const deniedCalls: WarningRule = ({ cases }) => {
  const denied = listAttempts(cases).flatMap(({ trial }) =>
    trial.turns.flatMap(({ calls }) => calls.filter((call) => call.denied).map((call) => ({ call, id: trial.case }))),
  );
  const attempts = groupBy(denied, ({ call: { name, input } }) => {
    const { command, file_path } = Object(input);
    return `${name} ${clip(oneLine(String(command ?? file_path ?? JSON.stringify(input))), 80)}`;
  });
  const named = [...attempts]
    .slice(0, MOST_NAMED)
    .map(([call, all]) => `${call} (in ${listNames(all.map(({ id }) => id))})`);
  if (named.length === 0) return [];
  const rest = attempts.size > MOST_NAMED ? `; and ${attempts.size - MOST_NAMED} more` : '';
  return [
    `The agent tried ${count(denied.length, 'call')} that the trial denied, so checks on files did not see what would have happened: ${named.join('; ')}${rest}. To fail such an attempt, add a \`tool … not called\` check.`,
  ];
};

export const unmatchedGlobs: WarningRule = ({ cases }) => {
  const results = listTrials(cases).flatMap(({ checks, trial }) =>
    checks.map((check) => ({ ...check, id: trial.case })),
  );
  return [...groupBy(results, ({ gate, id, text }) => `${gate ? `gate ${gate}` : `case ${id}`}, ${text}`)]
    .filter(([, own]) => own.every(({ matchedNothing }) => matchedNothing))
    .map(
      ([check]) =>
        `In ${check} matched no file in any trial, so it checked nothing. Compare its path with what the agent wrote.`,
    );
};

/** The agent might have undone such a change before the turn's end, so it fails no check. */
export const unfinishedChanges: WarningRule = ({ cases }) =>
  when(
    listAttempts(cases).flatMap((result) => {
      const { turns, case: id } = result.trial;
      const isLimited = result.testCase.checks.some(
        ({ kind, turn }) => turn === turns.length && /^(files-unchanged|file-absent|file-lacks)/.test(kind),
      );
      const changes = isLimited && turns.at(-1)?.cutOff ? listFileChanges(result, turns.length) : [];
      return changes.map(({ path }) => `${path} in ${id}`);
    }),
    (files) => `An error cut off an attempt after it had changed files, which no check has looked at: ${files}.`,
  );

/** In a .gitignore, `*.bak` also means the files in subfolders. */
export const shallowGlobs: WarningRule = ({ cases }) =>
  when(
    listTrials(cases).flatMap((result) =>
      result.testCase.checks
        .filter(({ kind, args: [glob = ''] }) => /^file-(absent|lacks)/.test(kind) && /^\*[^/*]+$/.test(glob))
        .flatMap(({ turn, args: [glob = ''] }) =>
          listFileChanges(result, turn)
            .filter(
              ({ path, after }) => after && !createPathMatcher(glob)(path) && createPathMatcher(`**/${glob}`)(path),
            )
            .map(({ path }) => `\`${glob}\` missed ${path}`),
        ),
    ),
    (files) => `A check did not look in subfolders: ${files}. To include them, start its path with \`**/\`.`,
  );
