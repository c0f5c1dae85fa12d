import { putGreeter, succeed, UNSCORED } from '../tests/support/greeter.ts';
import { bareNode, inTurns, node, ratio } from './measure.ts';

const AGENTS = 50;

export default async function* (box) {
  for (let index = 0; index < AGENTS; index++) putGreeter(box, { name: `agent${index}`, suite: UNSCORED });
  const args = ['validate', '--all', '--no-baseline'];
  await succeed(box, args);
  const check = ({ status, stdout }) =>
    status === 0 && stdout.startsWith(`${AGENTS} of ${AGENTS} agents passed`) && stdout.includes(' in 0 calls');
  const [bare, all] = await inTurns(7, bareNode(box), node(box, [box.bin, ...args], { check }));
  yield ratio(`${AGENTS} unchanged agents / node -e 0`, all, bare, 60);
}
