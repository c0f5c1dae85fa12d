import { appendFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import manifest from '../../package.json';
import { listFiles } from '../../scripts/workspace/files.ts';
import { converse } from '../support/conversation.ts';
import { servePack } from '../support/git-server.ts';
import { buildGreeter } from '../support/journey.ts';
import { follow, INSTALL, readShellBlocks } from '../support/manual.ts';
import { clonePack, git, ROOT } from '../support/pack.ts';
import { sandbox } from '../support/scratch.ts';

const SLOW = { timeout: 600_000 };

/** Goes on as the manual says, and moves the sandbox into the new workspace. */
async function startWorkspace(box) {
  box.workspace = join(box.home, 'my agents');
  box.trust(box.workspace);
  await follow(box, INSTALL.init, { input: 'Hello.' });
  expect(box.model.requests[0].raw).toContain('Rules of the factory');
  expect(listFiles(box.workspace, 'templates')).toEqual(listFiles(ROOT, 'templates'));
  for (const program of ['agentspawn', box.path('bin/agentspawn')])
    expect(await box.run([program, '--version'])).toEqual({ code: 0, stdout: `${manifest.version}\n`, stderr: '' });
}

test('the manual has no install command that the tests leave out', () => {
  expect(INSTALL.untested).toEqual([]);
  const installs =
    readShellBlocks('README.md')
      .join('')
      .match(/^.*\b(install|clone|init) .*\n/gm) ?? [];
  for (const command of installs) expect(readShellBlocks('docs/install.md').join('')).toContain(command);
});

test.concurrent(
  'installed from a git URL, even read-only, init makes a workspace like a clone',
  SLOW,
  async (context) => {
    const box = await sandbox({}, context);
    await follow(box, INSTALL.fromGit, { url: await servePack(box) });
    // Permissions do not stop root, which CI is. A file in the folder's place does.
    box.put('../lib/node_modules/agentspawn/.build', '');
    await startWorkspace(box);
    git(box.workspace, 'add', '--all');

    const turns = await buildGreeter(box, converse(box, { bypass: false }));
    expect(turns.flatMap(({ denials }) => denials)).toHaveLength(1);
    expect(git(box.workspace, 'ls-files', '--others', '--modified', '--exclude-standard')).toBe('');
    expect(box.has('node_modules')).toBe(false);
  },
);

test.concurrent('installed from a tarball, init makes a workspace that needs no install', SLOW, async (context) => {
  const box = await sandbox({}, context);
  await follow(box, INSTALL.fromTarball, { cwd: clonePack(join(box.root, 'clone')) });
  await startWorkspace(box);
  expect(box.has('node_modules')).toBe(false);
});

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
