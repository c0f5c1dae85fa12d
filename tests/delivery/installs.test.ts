import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { definitionOf, succeed, UNSCORED } from '../support/greeter.ts';
import { openLabIn, sandbox } from '../support/scratch.ts';

const SOURCE = 'generated-agents/greeter';
const AGENT = '.claude/agents/greeter.md';
const page = (name) => `.claude/agent-files/greeter/docs/${name}.md`;
const filesIn = (box, dir) =>
  readdirSync(box.path(dir), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ name }) => name)
    .sort();

async function passed(files = {}) {
  const box = await sandbox();
  for (const project of ['../a', '../b']) mkdirSync(box.path(project));
  const lab = openLabIn(box, {
    brief: { target: 'project', projects: ['../a', '../b'] },
    files: { 'docs/one.md': 'One.', 'docs/two.md': 'Two.', ...files },
    suite: UNSCORED,
  });
  await lab.validate();
  return { box, lab };
}

test('a dry run, a conflict, a missing project and a failed write each leave everything as it was', async () => {
  const { box } = await passed();
  const plan = await succeed(box, 'deliver greeter --dry-run --json');
  expect(plan.json.steps).toContainEqual({ action: 'create', file: box.path(`../b/${AGENT}`) });

  box.put(`../b/${AGENT}`, 'Mine.');
  const conflict = await box.agentspawn('deliver greeter');
  expect([conflict.code, conflict.stderr]).toEqual([
    1,
    expect.stringContaining(`${AGENT} (agentspawn did not write it)`),
  ]);

  rmSync(box.path('../b'), { recursive: true });
  expect((await box.agentspawn('deliver greeter')).stderr).toContain('There is no project folder');
  expect(box.has('../b')).toBe(false);

  box.put('../b/.claude/agent-files', 'A file where a folder must go.');
  const failed = await box.agentspawn('deliver greeter');
  expect([failed.code, failed.stderr]).toEqual([3, expect.stringContaining('Nothing was changed')]);
  expect([readdirSync(box.path('../a')), filesIn(box, '../b')]).toEqual([[], ['agent-files']]);
  expect([`${SOURCE}/README.md`, `${SOURCE}/.agentspawn/receipt.json`].map(box.has)).toEqual([false, false]);
});

test('delivering again updates in place, drops what is gone, and loses no edit', async () => {
  const { box, lab } = await passed();
  await succeed(box, 'deliver greeter');
  box.put(`../b/${AGENT}`, 'Edited.');
  box.put(`../b/${page('two')}`, 'Edited too.');
  box.put(`${SOURCE}/README.md`, 'My own manual.');
  box.put(`${SOURCE}/agent.md`, definitionOf('greeter', {}, 'You greet people briskly.'));
  rmSync(box.path(`${SOURCE}/docs/two.md`));
  await lab.validate();

  expect((await box.agentspawn('deliver greeter')).stderr).toContain('edited since it was delivered');
  expect(box.read(`../a/${AGENT}`)).not.toContain('briskly');
  const { backups } = (await succeed(box, 'deliver greeter --force --json')).json;
  expect(backups.map(box.read)).toEqual(['Edited.']);
  for (const project of ['../a', '../b']) expect(box.read(`${project}/${AGENT}`)).toContain('briskly');
  expect(filesIn(box, '../a')).toEqual(['finder.cjs', 'greeter.md', 'one.md']);
  expect([`../b/${page('two')}`, `${SOURCE}/README.md`].map(box.read)).toEqual(['Edited too.', 'My own manual.']);
});

test('status --check names edited and removed installs, and uninstall keeps the edited one', async () => {
  const { box } = await passed();
  await succeed(box, 'deliver greeter');
  await succeed(box, 'status --check');
  box.put(`../b/${page('one')}`, 'Edited.');
  box.put('../b/.claude/agents/other.md', 'Mine.');
  rmSync(box.path(`../a/${page('two')}`));
  const { code, json } = await box.agentspawn('status --check --json');
  expect([code, json.agents[0].installs]).toEqual([
    1,
    [
      { file: box.path(`../a/${page('two')}`), state: 'removed' },
      { file: box.path(`../b/${page('one')}`), state: 'edited' },
    ],
  ]);

  await succeed(box, 'uninstall greeter');
  expect([readdirSync(box.path('../a')), filesIn(box, '../b')]).toEqual([[], ['one.md', 'other.md']]);
  expect((await succeed(box, 'status --json')).json.agents[0].phase).toBe('deliver');
  expect((await box.agentspawn('uninstall greeter')).code).toBe(1);
});

test('status --check exits 1 on an expired fact, and on stale results', async () => {
  const { box } = await passed({ 'docs/two.md': 'Tea is 2. [Review: 2999-01]\nCake is 3. [Review: 2020-01]' });
  expect(await box.agentspawn('status --check')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('docs/two.md:2: a fact expired in 2020-01'),
  });
  box.put(`${SOURCE}/docs/two.md`, 'Two.');
  expect(await box.agentspawn('status --check --json')).toMatchObject({
    code: 1,
    json: { agents: [{ verdict: 'stale', expiredFacts: [] }] },
  });
});
