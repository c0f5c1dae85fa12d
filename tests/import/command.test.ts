import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { definitionOf, putGreeter, succeed, UNSCORED } from '../support/greeter.ts';
import { sandbox } from '../support/scratch.ts';
import { shareKey, withSharedTrials } from '../support/shared-trials.ts';

const AGENTS = '../home/.claude/agents';

async function passed(original, definition = definitionOf()) {
  const box = await sandbox();
  shareKey(box);
  box.put(`${AGENTS}/${original}`, definition);
  await succeed(box, `import ${AGENTS}/${original}`);
  putGreeter(box, { source: false, suite: UNSCORED });
  await withSharedTrials(box, {}, () => succeed(box, 'validate greeter --no-baseline'));
  await succeed(box, 'approve greeter');
  return box;
}

test('an original under another file name is retired with a backup, also at the cap', async () => {
  const box = await passed('hello.md');
  for (let index = 0; index < 9; index++) box.put(`${AGENTS}/other-${index}.md`, 'Text.');
  const { backups } = (await succeed(box, 'deliver greeter --json')).json;
  expect(backups.map(box.read)).toEqual([definitionOf()]);
  expect(readdirSync(box.path(AGENTS)).filter((name) => !name.startsWith('other'))).toEqual(['greeter.md']);
});

test.for(['greeter.md', 'hello.md'])('an original %s that was edited since is a conflict', async (original) => {
  const box = await passed(original);
  box.put(`${AGENTS}/${original}`, 'Edited.');
  expect(await box.agentspawn('deliver greeter')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('edited since it was imported'),
  });
  expect([readdirSync(box.path(AGENTS)), box.read(`${AGENTS}/${original}`)]).toEqual([[original], 'Edited.']);
  expect((await succeed(box, 'deliver greeter --force')).stdout).toMatch(/replace .*edited since it was imported/);
});

test('a copy that passed with tools beyond its brief is still to be built', async () => {
  const box = await passed('greeter.md', definitionOf('greeter', { tools: 'Read, Bash' }));
  expect((await succeed(box, 'status greeter')).stdout).toMatch(/greeter: build.*Fix the 1 error/s);
});

test('names are made fit, a missing skill is named, and nothing is imported twice', async () => {
  const box = await sandbox();
  box.put(`${AGENTS}/x.md`, definitionOf('Café Helper.v2', { tools: 'Read', skills: 'My_Skill, gone' }));
  box.put('../home/.claude/skills/My_Skill/SKILL.md', definitionOf('Mine'));
  const { json } = await succeed(box, `import ${AGENTS}/x.md --json`);
  expect(json).toMatchObject({ name: 'cafe-helper-v2', warnings: [expect.stringContaining('gone')] });
  expect(box.read(`${json.dir}/agent.md`)).toBe(
    definitionOf('cafe-helper-v2', { tools: 'Read', skills: ['my-skill', 'gone'] }),
  );
  expect(box.read(`${json.dir}/skills/my-skill/SKILL.md`)).toBe(definitionOf('my-skill'));
  expect((await box.agentspawn(`import ${AGENTS}/x.md`)).stderr).toContain('--name');
});
