// A skill can miss in two ways, and each has its own fix: the description, or the instructions.
import { count } from '../../workspace/text.ts';
import type { TrialResult } from './trial.ts';

export interface Choices {
  chosenAndRight: number;
  chosenAndWrong: number;
  notChosen: number;
}

/** Nothing for an agent, which nobody has to choose. */
export function countChoices(marks: { isRight: boolean; result: TrialResult }[]): Choices | undefined {
  const known = marks.filter(({ result }) => result.chosen !== undefined);
  if (known.length === 0) return undefined;
  const chosen = known.filter(({ result }) => result.chosen);
  const chosenAndRight = chosen.filter(({ isRight }) => isRight).length;
  return { chosenAndRight, chosenAndWrong: chosen.length - chosenAndRight, notChosen: known.length - chosen.length };
}

/** What to call a miss of a skill. */
export function nameMiss({ chosen }: TrialResult): string | undefined {
  if (chosen !== undefined) return chosen ? 'chosen and wrong' : 'not chosen';
}

export function describeChoices({ chosenAndRight, chosenAndWrong, notChosen }: Choices, unit: string): string {
  const total = count(chosenAndRight + chosenAndWrong + notChosen, unit);
  return `Of ${total}: ${chosenAndRight} chosen and right, ${chosenAndWrong} chosen and wrong, ${notChosen} not chosen`;
}
