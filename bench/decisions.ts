import { join } from 'node:path';
import { createLab } from '../tests/support/lab.ts';
import { simulateBuilds, simulateTuning } from '../tests/support/simulation.ts';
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
  const tune = async (plantedRound?: number): Promise<number> => {
    const improved = await simulateTuning(createLab(join(box.root, `tune-${plantedRound}`)), {
      accuracy: 0.7,
      runs: BUILDS,
      plantedRound,
    });
    return (improved.filter(Boolean).length * 100) / BUILDS;
  };
  yield amount('tune reports a gain where there is none', await tune(), 10, '%');
  yield amount('tune misses a planted gain from 70% to 95%', 100 - (await tune(3)), 20, '%');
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
