import { expect, test } from 'vitest';
import { openLab } from '../support/scratch.ts';
import { simulateBuilds } from '../support/simulation.ts';

// `npm run bench -- decisions` runs enough builds to give the rates.
test('with 200 rows and a goal of 85, a 75% agent does not ship in four attempts, and a 92% agent ships at once', async () => {
  const simulate = (accuracy) => simulateBuilds(openLab(), { accuracy, heldOut: 200, builds: 3, attempts: 4 });
  expect([await simulate(0.75), await simulate(0.92)]).toEqual([
    [0, 0, 0],
    [1, 1, 1],
  ]);
});
