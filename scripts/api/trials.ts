import type { TrialContext } from '../evals/types.ts';
import type { GradedTrial } from '../public/grading.ts';

/** What a caller may see of a trial. */
export function toGraderInput({ testCase, trial }: TrialContext): Omit<GradedTrial, 'status' | 'grades'> {
  const turns = trial.turns.map(({ prompt, reply, calls }) => ({ prompt, reply, calls }));
  const lastTurn = testCase.user.turns.length;
  const goodAnswers = testCase.expectations.filter(({ turn }) => turn === lastTurn).map(({ goodAnswer }) => goodAnswer);
  return {
    case: testCase.id,
    input: testCase.user.turns.at(-1) ?? '',
    output: trial.status === 'completed' ? turns.at(-1)?.reply : undefined,
    expected: testCase.metadata.expected ?? (goodAnswers.join('\n') || undefined),
    calls: turns.flatMap(({ calls }) => calls),
    turns,
  };
}
