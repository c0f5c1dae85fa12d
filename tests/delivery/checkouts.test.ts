import { cpSync, existsSync, mkdirSync, readFileSync, renameSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { propose } from '../../scripts/delivery/approval.ts';
import { deliver, planDelivery, uninstall } from '../../scripts/delivery/deliver.ts';
import { planSteps } from '../../scripts/delivery/plan.ts';
import { readStatus } from '../../scripts/delivery/status.ts';
import { agentAt } from '../../scripts/workspace/agent.ts';
import { installedFiles, readReceipt, recordApproval } from '../../scripts/workspace/evidence.ts';
import { resolvePlace } from '../../scripts/workspace/installs.ts';
import { recordPath, writeRecord } from '../../scripts/workspace/records.ts';
import { briefOf, definitionOf } from '../support/greeter.ts';
import { createLab } from '../support/lab.ts';
import { openLab } from '../support/scratch.ts';

const AGENT = '.claude/agents/greeter.md';
const remove = (agent) => uninstall(agent, planSteps(installedFiles(agent), []));

async function ship(lab) {
  await lab.validate();
  const plan = planDelivery(lab.agent);
  expect(plan.steps.map(({ action }) => action)).not.toContain('conflict');
  await deliver(plan);
}

describe.for(['relative', 'absolute'])('with a receipt of %s paths', (kind) => {
  async function deliverFirst(brief, root = openLab().root) {
    const lab = createLab(join(root, 'first/factory'), { brief });
    for (const project of brief.projects ?? []) mkdirSync(resolve(lab.root, project), { recursive: true });
    lab.approve();
    await ship(lab);
    expect(readFileSync(recordPath(lab.agent, 'receipt'), 'utf8')).not.toContain(root);
    const receipt = readReceipt(lab.agent);
    const installs = receipt.installs.map((install) => ({
      root: resolvePlace(lab.agent, install),
      files: install.files,
    }));
    if (kind === 'absolute') writeRecord(lab.agent, 'receipt', { ...receipt, installs });
    return { root, lab };
  }

  test.for(['.', 'app', '../shop'])('a copy updates, drops and removes only its own %s', async (project) => {
    const brief = { target: 'project', projects: [project] };
    const { root, lab } = await deliverFirst(brief);
    const first = join(lab.root, project, AGENT);
    const original = readFileSync(first, 'utf8');
    const copy = (name) => {
      cpSync(join(root, 'first'), join(root, name), { recursive: true });
      const other = createLab(join(root, name, 'factory'), { brief });
      return { other, file: join(other.root, project, AGENT) };
    };

    const updating = copy('updating');
    updating.other.put('agent.md', definitionOf('greeter', {}, 'You greet people briskly.'));
    await ship(updating.other);
    expect(readFileSync(updating.file, 'utf8')).toContain('briskly');

    const dropping = copy('dropping');
    dropping.other.put('design-brief.md', briefOf());
    dropping.other.approve();
    await ship(dropping.other);

    const removing = copy('removing');
    remove(removing.other.agent);
    expect([dropping.file, removing.file].map(existsSync)).toEqual([false, false]);
    expect(readFileSync(first, 'utf8')).toBe(original);
  });

  test('a brief that names the first checkout in full does not let a copy into it', async () => {
    const { root } = openLab();
    const project = join(root, 'first/factory/app');
    await deliverFirst({ target: 'project', projects: [project] }, root);
    cpSync(join(root, 'first'), join(root, 'copy'), { recursive: true });
    const copy = agentAt(join(root, 'copy/factory'), 'greeter');
    expect(() => planDelivery(copy)).toThrow('is in another checkout');
    remove(copy);
    expect(existsSync(join(project, AGENT))).toBe(true);
  });

  test('a moved folder still knows its files', async () => {
    const { root } = await deliverFirst({ target: 'project', projects: ['app', '../shop'] });
    renameSync(join(root, 'first'), join(root, 'moved'));
    const agent = agentAt(join(root, 'moved/factory'), 'greeter');
    expect(readStatus(agent)).toMatchObject({ phase: 'delivered', installs: [] });
    expect([...installedFiles(agent).keys()]).toEqual(
      ['factory/app', 'shop'].map((dir) => join(root, 'moved', dir, AGENT)),
    );
  });

  test('a project that is dropped from the brief is cleaned up', async () => {
    const { lab } = await deliverFirst({ target: 'project', projects: ['../a', '../b'] });
    lab.put('design-brief.md', briefOf('greeter', { target: 'project', projects: ['../b'] }));
    recordApproval(lab.agent, propose(lab.agent).approval);
    await ship(lab);
    expect(['../a', '../b'].map((project) => existsSync(join(lab.root, project, AGENT)))).toEqual([false, true]);
  });

  test("a user agent is looked for in the host's present folder", async () => {
    const { root, lab } = await deliverFirst({ target: 'user' });
    expect([...installedFiles(lab.agent).keys()]).toEqual([join(root, 'home', AGENT)]);
    vi.stubEnv('CLAUDE_CONFIG_DIR', join(root, 'other'));
    await ship(lab);
    remove(lab.agent);
    expect([join(root, 'home', AGENT), join(root, 'other/agents/greeter.md')].map(existsSync)).toEqual([true, false]);
  });
});
