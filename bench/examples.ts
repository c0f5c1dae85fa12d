import { rmSync } from 'node:fs';
import { putGreeter } from '../tests/support/greeter.ts';
import { inTurns, node, ratio } from './measure.ts';

export default async function* (box) {
  const split = (rows) => {
    const lines = Array.from(
      { length: rows },
      (_, at) => `${at},"Hello, payment ${at} has not arrived.",queue-${at % 12}`,
    );
    const table = box.put(`../${rows}.csv`, `Id,Message,Queue\n${lines.join('\n')}\n`);
    const check = ({ stdout }) => JSON.parse(stdout).heldOut === rows / 2;
    const args = [box.bin, 'examples', 'greeter', table, '--input', 'Message', '--label', 'Queue', '--json'];
    return () => {
      rmSync(box.path('generated-agents/greeter'), { recursive: true, force: true });
      putGreeter(box);
      return node(box, args, { check })();
    };
  };
  const [small, large] = await inTurns(3, split(10_000), split(100_000));
  yield ratio('splitting 100,000 rows / 10,000 rows', large, small, 12);
}
