import { REAL } from '../tests/support/backends.ts';
import { putGreeter } from '../tests/support/greeter.ts';
import { amount, timed } from './measure.ts';

/** Left alone, the CLIs retry these for minutes. The limit is a promise in seconds, so this has no ratio. */
export default async function* (box) {
  putGreeter(box);
  for (const backend of REAL) {
    for (const status of [401, 429]) {
      box.model.respond = () => ({ status });
      const ms = await timed(async () => {
        const { code, stdout } = await box.agentspawn(`validate greeter --backend ${backend}`);
        if (code !== 3) throw new Error(stdout);
      });
      yield amount(`validate stops on a constant ${status}, on ${backend}`, ms / 1000, 20, 's');
    }
  }
}
