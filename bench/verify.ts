import { mkdirSync } from 'node:fs';
import { deliver, planDelivery } from '../scripts/delivery/deliver.ts';
import { createLab } from '../tests/support/lab.ts';
import { bareNode, inTurns, node, ratio } from './measure.ts';

const FILES = { 'docs/tone.md': 'Be warm.\n'.repeat(200), 'evals/fixture/notes.txt': 'A line.\n'.repeat(200) };

async function deliverMany(workspace, amount) {
  mkdirSync(workspace);
  for (let index = 0; index < amount; index++) {
    const lab = createLab(workspace, {
      name: `agent${index}`,
      brief: { target: 'project', projects: ['.'] },
      files: FILES,
    });
    lab.approve();
    await lab.validate();
    await deliver(planDelivery(lab.agent));
  }
}

export default async function* (box) {
  process.env.XDG_STATE_HOME = box.path('../state');
  const works = [];
  for (const amount of [50, 500]) {
    const workspace = box.path(`../team-${amount}`);
    await deliverMany(workspace, amount);
    const check = ({ status, stdout }) => status === 0 && stdout.match(/: verified/g).length === amount;
    works.push(node({ ...box, workspace }, [box.bin, 'verify'], { check }));
  }
  const [bare, fifty, fiveHundred] = await inTurns(9, bareNode(box), ...works);
  yield ratio('50 agents / node -e 0', fifty, bare, 15);
  yield ratio('500 agents / 50 agents', fiveHundred, fifty, 10);
}
