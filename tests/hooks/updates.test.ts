import { rmSync, statSync, utimesSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { startSession } from '../support/hooks.ts';
import { git } from '../support/pack.ts';
import { sandbox } from '../support/scratch.ts';

const STAMP = '.git/agentspawn-fetched';

/** A clone of a bare repository that has since got one more commit. */
async function behind() {
  const box = await sandbox();
  const author = box.path('../author');
  const commit = (text) => {
    box.put('../author/file.txt', text);
    for (const args of [
      ['add', '.'],
      ['commit', '-m', text],
      ['push', '../origin.git', 'main'],
    ])
      git(author, ...args);
  };
  git(box.root, 'init', '--bare', '-b', 'main', 'origin.git');
  git(box.root, 'init', '-b', 'main', 'author');
  commit('first');
  rmSync(box.workspace, { recursive: true });
  git(box.root, 'clone', 'origin.git', box.workspace);
  commit('second');
  const fetched = () =>
    vi.waitFor(
      () => expect(git(box.workspace, 'rev-parse', 'origin/main')).toBe(git(author, 'rev-parse', 'HEAD')),
      20_000,
    );
  return { box, commit, fetched };
}

test('the fetch is detached and at most six-hourly, and the next start tells the user in one line', async () => {
  const { box, commit, fetched } = await behind();
  expect((await startSession(box)).stdout).toBe('');
  await fetched();
  const stamped = statSync(box.path(STAMP)).mtimeMs;

  commit('third');
  expect((await startSession(box)).forUser).toBe(
    'agentspawn is 1 commit behind origin/main. Update it with `git pull`.',
  );
  expect(statSync(box.path(STAMP)).mtimeMs).toBe(stamped);
  expect(box.read('file.txt')).toBe('first');

  const earlier = new Date(Date.now() - 6.1 * 3600_000);
  utimesSync(box.path(STAMP), earlier, earlier);
  await startSession(box);
  await fetched();
  expect((await startSession(box)).forUser).toContain('2 commits behind');
});

test('it is silent off main, and when the remote is gone', async () => {
  const { box } = await behind();
  git(box.workspace, 'fetch');
  git(box.workspace, 'switch', '-c', 'mine');
  expect(await startSession(box)).toMatchObject({ code: 0, stdout: '', stderr: '' });
  expect(box.has(STAMP)).toBe(false);

  git(box.workspace, 'switch', 'main');
  git(box.workspace, 'merge', 'origin/main');
  rmSync(box.path('../origin.git'), { recursive: true });
  expect(await startSession(box)).toMatchObject({ code: 0, stdout: '', stderr: '' });
});

test('AGENTSPAWN_AUTO_UPDATE fast-forwards a clean tree, and no other', async () => {
  const { box } = await behind();
  git(box.workspace, 'fetch');
  box.put('mine.txt', 'Not committed.');
  expect((await startSession(box, { AGENTSPAWN_AUTO_UPDATE: '1' })).forUser).toContain('behind');
  expect(box.read('file.txt')).toBe('first');

  rmSync(box.path('mine.txt'));
  expect((await startSession(box, { AGENTSPAWN_AUTO_UPDATE: '1' })).forUser).toContain('was updated by 1 commit');
  expect(box.read('file.txt')).toBe('second');
});
