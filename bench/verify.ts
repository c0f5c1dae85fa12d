import { cpSync } from 'node:fs';
import { deliver, planDelivery } from '../scripts/delivery/deliver.ts';
import { sign } from '../scripts/workspace/signing.ts';
import { createLab } from '../tests/support/lab.ts';
import { put } from '../tests/support/pack.ts';
import { bareNode, inTurns, node, ratio } from './measure.ts';

const FILES = { 'docs/tone.md': 'Be warm.\n'.repeat(200), 'evals/fixture/notes.txt': 'A line.\n'.repeat(200) };

/** Copies of one delivered agent, each with its own install and signature. */
function copyDelivery(lab, workspace, amount) {
  const { signer, signature, ...evidence } = JSON.parse(lab.read('evidence.json'));
  put(`${workspace}/generated-agents/trusted-keys`, signer);
  for (let index = 0; index < amount; index++) {
    const agent = `agent${index}`;
    const project = `project${index}`;
    const dir = `${workspace}/generated-agents/${agent}`;
    cpSync(lab.agent.dir, dir, { recursive: true, filter: (path) => !path.endsWith('.agentspawn') });
    cpSync(`${lab.root}/.claude`, `${workspace}/${project}/.claude`, { recursive: true });
    const installs = evidence.installs.map((install) => ({ ...install, project }));
    put(`${dir}/evidence.json`, JSON.stringify(sign({ ...evidence, agent, installs }), null, 2));
  }
}

export default async function* (box) {
  process.env.XDG_STATE_HOME = box.path('../state');
  const lab = createLab(box.path('../one'), { brief: { target: 'project', projects: ['.'] }, files: FILES });
  lab.approve();
  await lab.validate();
  await deliver(planDelivery(lab.agent));
  const works = [50, 500].map((amount) => {
    const workspace = box.path(`../team-${amount}`);
    copyDelivery(lab, workspace, amount);
    const check = ({ status, stdout }) => status === 0 && stdout.match(/: verified/g).length === amount;
    return node({ ...box, workspace }, [box.bin, 'verify'], { check });
  });
  const [bare, fifty, fiveHundred] = await inTurns(5, bareNode(box), ...works);
  yield ratio('50 agents / node -e 0', fifty, bare, 15);
  yield ratio('500 agents / 50 agents', fiveHundred, fifty, 10);
}
