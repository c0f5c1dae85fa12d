import { mkdirSync } from 'node:fs';
import { putGreeter, succeed, UNSCORED } from '../tests/support/greeter.ts';
import { bareNode, inTurns, node, ratio } from './measure.ts';

const AGENTS = 50;

/** The agents are delivered, since each is then also set against its evidence and the copy that shipped. */
export default async function* (box) {
  const names = Array.from({ length: AGENTS }, (_, index) => `agent${index}`);
  for (const name of names) {
    mkdirSync(box.path(`../${name}`));
    putGreeter(box, { name, brief: { target: 'project', projects: [`../${name}`] }, suite: UNSCORED });
    await succeed(box, `approve ${name}`);
  }
  const args = ['validate', '--all', '--no-baseline'];
  await succeed(box, args);
  for (const name of names) await succeed(box, `deliver ${name}`);
  const check = ({ status, stdout }) =>
    status === 0 && stdout.startsWith(`${AGENTS} of ${AGENTS} agents passed`) && stdout.includes(' in 0 calls');
  const [bare, all] = await inTurns(7, bareNode(box), node(box, [box.bin, ...args], { check }));
  yield ratio(`${AGENTS} unchanged agents / node -e 0`, all, bare, 60);
}
