import type { TrialResult } from '../evals/results/trial.ts';
import type { GradedTrial } from '../public/grading.ts';

/** What a caller may see of a trial. `label` is a practice row's. */
export function toGradedTrial({ status, testCase, trial }: TrialResult, label?: string): GradedTrial {
  const turns = trial.turns.map(({ prompt, reply, calls }) => ({ prompt, reply, calls }));
  const lastTurn = testCase.turns.length;
  const goodAnswers = testCase.expectations.filter(({ turn }) => turn === lastTurn).map(({ goodAnswer }) => goodAnswer);
  return {
    case: testCase.id,
    status,
    input: testCase.turns.at(-1) ?? '',
    output: trial.status === 'completed' ? turns[lastTurn - 1]?.reply : undefined,
    expected: label ?? (goodAnswers.join('\n') || undefined),
    calls: turns.flatMap(({ calls }) => calls),
    turns,
    grades: [],
  };
}
