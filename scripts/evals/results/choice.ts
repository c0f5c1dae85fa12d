// A skill can miss in two ways, and each has its own fix: the description, or the instructions.

export interface Choices {
  chosenAndRight: number;
  chosenAndWrong: number;
  notChosen: number;
}

/** Nothing for an agent, which nobody has to choose. */
export function countChoices(results: { passed: boolean; chosen?: boolean }[]): Choices | undefined {
  const known = results.filter(({ chosen }) => chosen !== undefined);
  if (known.length === 0) return undefined;
  const loaded = known.filter(({ chosen }) => chosen);
  const chosenAndRight = loaded.filter(({ passed }) => passed).length;
  return { chosenAndRight, chosenAndWrong: loaded.length - chosenAndRight, notChosen: known.length - loaded.length };
}

/** What to call a miss of a skill. */
export function nameMiss({ chosen }: { chosen?: boolean }): string | undefined {
  if (chosen !== undefined) return chosen ? 'chosen and wrong' : 'not chosen';
}
