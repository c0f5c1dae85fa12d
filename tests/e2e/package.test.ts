import { appendFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { converse } from '../support/conversation.ts';
import { servePack } from '../support/git-server.ts';
import { buildGreeter } from '../support/journey.ts';
import { clonePack, git, npmEnvironment } from '../support/pack.ts';
import { sandbox } from '../support/scratch.ts';

async function npm(box, args, cwd = box.root) {
  const { code, stdout, stderr } = await box.run(['npm', ...args], { cwd, env: npmEnvironment() });
  expect(code, stderr).toBe(0);
  return stdout.trim();
}

const INSTALLS = {
  async 'npm pack'(box) {
    const clone = clonePack(join(box.root, 'clone'));
    const tarball = join(clone, await npm(box, ['pack', '--silent'], clone));
    await npm(box, ['install', '--global', '--prefix', 'global', tarball]);
    return join(box.root, 'global/bin/agentspawn');
  },
  async 'a git URL'(box) {
    await npm(box, ['install', '--prefix', 'local', '--allow-git=all', `git+${await servePack(box)}`]);
    return join(box.root, 'local/node_modules/.bin/agentspawn');
  },
};

test.concurrent.for(Object.keys(INSTALLS))(
  'installed from %s, init makes a workspace like a clone',
  { timeout: 600_000 },
  async (way, context) => {
    const box = await sandbox({}, context);
    const bin = await INSTALLS[way](box);
    box.workspace = join(box.root, 'my agents');
    expect(await box.run([bin, 'init', 'my agents'], { cwd: box.root })).toMatchObject({ code: 0 });
    box.trust(box.workspace);
    git(box.workspace, 'add', '--all');

    const turns = await buildGreeter(box, converse(box, { bypass: false }));
    expect(turns[0].sent).toContain('Rules of the factory');
    expect(turns.flatMap(({ denials }) => denials)).toHaveLength(1);
    expect(git(box.workspace, 'ls-files', '--others', '--modified', '--exclude-standard')).toBe('');
    expect(box.has('node_modules')).toBe(false);
  },
);

test("init replaces none of the user's files, and updates its own", async () => {
  const box = await sandbox({ pack: true });
  box.put('../mine/CLAUDE.md', 'Mine.');
  expect((await box.agentspawn('init ../mine')).code).toBe(1);
  expect(readdirSync(box.path('../mine'))).toEqual(['CLAUDE.md']);
  expect((await box.agentspawn('init ../mine --force --json')).json.backups.map(box.read)).toEqual(['Mine.']);

  appendFileSync(box.path('CLAUDE.md'), 'A newer release.\n');
  expect((await box.agentspawn('init ../mine')).code).toBe(0);
  expect(box.read('../mine/CLAUDE.md')).toContain('A newer release.');
});
