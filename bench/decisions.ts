import { join } from 'node:path';
import { createLab } from '../tests/support/lab.ts';
import { simulateBuilds } from '../tests/support/simulation.ts';
import { amount } from './measure.ts';

const BUILDS = 100;

/** Not a timing: how often the verdict is wrong about an agent whose accuracy is known. */
export default async function* (box) {
  Object.assign(process.env, { HOME: box.home, XDG_STATE_HOME: join(box.root, 'state') });
  const simulate = async (
    accuracy: number,
    heldOut: number,
  ): Promise<{ first: number; ever: number; detail: string }> => {
    const lab = createLab(join(box.root, `lab-${accuracy}-${heldOut}`));
    const shipped = await simulateBuilds(lab, { accuracy, heldOut, builds: BUILDS, attempts: 4 });
    const [first, ever] = [shipped.filter((attempt) => attempt === 1), shipped.filter(Boolean)].map(
      ({ length }) => (length * 100) / BUILDS,
    );
    return { first, ever, detail: `${first}% at once, ${ever}% within four` };
  };
  const weak = await simulate(0.75, 200);
  yield amount('a 75% agent ships within four attempts', weak.ever, 4.9, '%', weak.detail);
  const strong = await simulate(0.92, 200);
  yield amount('a 92% agent fails its first attempt', 100 - strong.first, 5, '%', strong.detail);
  for (const [accuracy, heldOut] of [
    [0.82, 200],
    [0.7, 0],
  ]) {
    const { ever, detail } = await simulate(accuracy, heldOut);
    yield amount(
      `for comparison: ${accuracy * 100}%, ${heldOut ? 'with the' : 'with no'} exam`,
      ever,
      100,
      '%',
      detail,
    );
  }
}
