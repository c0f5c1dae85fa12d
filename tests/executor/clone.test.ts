import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadDesign } from '../../scripts/agent/load.ts';
import { openCaseSource, toSuiteCases } from '../../scripts/evals/prepare/cases.ts';
import { mergeLayers } from '../../scripts/evals/tree.ts';
import { collectChanges, layOut } from '../../scripts/executor/folder.ts';
import { cloneRepository } from '../../scripts/executor/repository.ts';
import { openTemplate } from '../../scripts/executor/template.ts';
import { caseOf, createHistory, historySuiteOf } from '../support/history.ts';
import { openLab } from '../support/scratch.ts';

function openShop(options) {
  const lab = openLab();
  const shop = createHistory(join(lab.root, 'shop'), options);
  const { blobs } = lab.dependencies();
  const load = (fix) => {
    lab.put('evals/test-cases.md', historySuiteOf(shop, { more: caseOf(fix) }));
    return toSuiteCases(openCaseSource(loadDesign(lab.agent).value, blobs)).at(-1);
  };
  const clone = async ({ start }, changes = {}) => {
    const cwd = mkdtempSync(join(lab.root, 'trial-'));
    const tree = await cloneRepository(start.repository, mergeLayers([start.fixture, changes]), cwd);
    layOut(tree, cwd, blobs);
    const git = (...args) =>
      execFileSync('git', args, { cwd, encoding: 'utf8', env: { PATH: process.env.PATH } }).trim();
    return { cwd, git, collect: () => collectChanges(cwd, tree, blobs) };
  };
  return { shop, load, clone };
}

test("a case's clone has its own past and earlier tags, and nothing of the future", async () => {
  const { shop, load, clone } = openShop({ bugs: 2 });
  const [first, second] = shop.fixes;
  shop.git('tag', '-a', '-m', 'FUTURE: the fee is wrong here', 'v1', shop.first);
  shop.git('tag', 'light', first.commit);
  shop.git('tag', '-a', '-m', 'Later', 'v2', second.commit);
  shop.git('gc', '--quiet');
  const testCase = load(second);
  const { cwd, git, collect } = await clone(testCase);
  expect(git('describe')).toBe(shop.git('describe', second.parent));
  expect(git('tag')).toBe('light\nv1');
  expect(git('fsck', '--unreachable', '--no-reflogs')).toBe('');
  expect(git('log', '--all', '--reflog', '--format=%H')).toBe(`${first.commit}\n${shop.first}`);
  expect(git('cat-file', '--batch-all-objects', '--batch')).not.toMatch(/FUTURE|Fix fee2|price \+ 2/);
  expect(readdirSync(join(cwd, '.git')).sort()).toEqual('HEAD config index info objects packed-refs refs'.split(' '));
  expect(Object.keys(collect())).toEqual(['.git/index']);
  expect(testCase.start.fixture).not.toHaveProperty(['.git/packed-refs']);

  git('tag', '-d', 'light');
  expect((await clone(testCase, collect())).git('tag')).toBe('v1');
});

test("a solution's files are laid out, and its objects stay away", async () => {
  const { shop, load, clone } = openShop({ bugs: 1, files: { 'old.txt': 'Old.', 'run.sh': 'true' } });
  for (const path of ['old.txt', 'run-tests.js']) rmSync(join(shop.dir, path));
  execFileSync('chmod', ['+x', join(shop.dir, 'run.sh')]);
  const files = { 'old.txt/new file.txt': 'New.', 'src/double.js': 'Changed.' };
  const commit = shop.commit('Reshape', files, { link: 'run.sh' });
  const testCase = load({ ...shop.fixes[0], parent: shop.head, commit });
  const { cwd, git, collect } = await clone(testCase, testCase.solution);
  for (const [path, text] of Object.entries(files)) expect(readFileSync(join(cwd, path), 'utf8')).toBe(text);
  expect(readlinkSync(join(cwd, 'link'))).toBe('run.sh');
  expect(statSync(join(cwd, 'run.sh')).mode & 0o100).toBeTruthy();
  expect(readdirSync(cwd)).not.toContain('run-tests.js');
  expect(Object.keys(collect())).toEqual(['.git/index']);
  expect(git('cat-file', '--batch-all-objects', '--batch')).not.toContain('Changed.');
});

test('nearby commits share the pack of their older history, and a trial gets a copy of it', async () => {
  const { shop, load, clone } = openShop({ bugs: 18 });
  const [newer, older] = [17, 16].map((at) => load(shop.fixes[at]));
  const findOldest = (folder) => statSync(join(folder, '.git/objects/pack/pack-history-1.pack')).ino;
  const shared = findOldest((await openTemplate(newer.start.repository)).folder);
  expect(findOldest((await openTemplate(older.start.repository)).folder)).toBe(shared);
  const { cwd, git } = await clone(older);
  expect(findOldest(cwd)).not.toBe(shared);
  expect(git('fsck', '--unreachable')).toBe('');
  expect(git('rev-list', '--count', 'HEAD')).toBe('17');
});
