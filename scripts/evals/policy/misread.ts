// Earlier releases graded a turn in which they had recognised nothing as an empty reply. Such a trial has no result.
import { failsForGood } from '../../checks/decide.ts';
import { hidSubagentReplies, isUnchecked, MISREAD } from '../../workspace/misread.ts';
import type { Grade, TrialContext } from '../types.ts';

/** The versions that those releases were tested on, where a reply that read as empty was empty. */
const READ_RIGHTLY = ['2.1.358', '0.177.3', '0.72.0'];

function isMisread({ variant, testCase, trial: { environment, turns } }: TrialContext): boolean {
  const { cliVersion } = environment;
  if (!isUnchecked(environment) || !cliVersion || READ_RIGHTLY.includes(cliVersion)) return false;
  if (variant.config.definition && variant.backend === 'claude' && hidSubagentReplies(cliVersion)) return true;
  return (
    !testCase.stopAt && turns.some((turn) => !turn.reply && turn.texts.length === 0 && !turn.unanswered && !turn.cutOff)
  );
}

/** Only what it was seen to do wrong still counts, as in any trial that an error cut off. */
export function voidIfMisread(context: TrialContext): TrialContext {
  if (!isMisread(context)) return context;
  const { trial, testCase, grades } = context;
  const stands = ({ check: id, status }: Grade): boolean =>
    status === 'failed' &&
    testCase.checks.some((check) => check.id === id && failsForGood(check, trial.turns[check.turn - 1]?.calls ?? []));
  return {
    ...context,
    trial: {
      ...trial,
      status: trial.status === 'lost' ? 'lost' : 'errored',
      error: { cause: 'unobserved', message: `Under an earlier agentspawn, ${MISREAD}.` },
      turns: trial.turns.map((turn) => ({ ...turn, cutOff: true })),
      environment: { ...trial.environment, outdated: MISREAD },
    },
    grades: grades.filter(stands),
  };
}

/** Whether `voidIfMisread` took its result away. */
export function wasMisread({ trial }: TrialContext): boolean {
  return trial.environment.outdated === MISREAD;
}
