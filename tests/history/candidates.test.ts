import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openCandidates } from '../../scripts/history/candidates.ts';
import { createRepository } from '../support/repository.ts';

const template = { hidden: ['test/**', '*.test.js'], files: {}, turns: [{ prompt: '{{tests}}', checks: [] }] };

function open() {
  const dir = mkdtempSync(join(tmpdir(), 'a history '));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const { git, commit } = createRepository(dir);
  const head = () => git('rev-parse', 'HEAD');
  const root = commit('Start', { 'src/shop.js': 'shop\n', 'test/shop.js': 'shop\n' });
  return {
    git,
    commit,
    head,
    root,
    fix: (name, message = `Fix ${name}`) => commit(message, { [`src/${name}.js`]: name, [`test/${name}.js`]: name }),
    merge(branch, message) {
      git('merge', '--no-ff', '-m', message, branch);
      return head();
    },
    /** The row, or else the reason, of each commit. */
    list(since?) {
      const entries = [...openCandidates({ dir, ref: head(), template, since }).entries];
      return Object.fromEntries(entries.map(({ row, commit: id, code }) => [row?.commit ?? id, row ?? code]));
    },
  };
}

test('a merged request is one task, and a merged release is its fixes', () => {
  const { git, commit, fix, merge, list, root } = open();
  git('switch', '-c', 'develop');
  git('switch', '-c', 'topic');
  const own = [commit('Test the fee', { 'test/fee.js': 'old' }), fix('fee')];
  git('switch', 'develop');
  const parent = fix('tax');
  const request = merge('topic', 'Merge pull request #7 from a/topic\n\nCharge the fee');
  git('switch', 'trunk');
  const release = merge('develop', 'Merge pull request #8 from a/develop\n\nRelease 2');
  expect(list()).toEqual({
    [release]: 'branch-merge',
    [request]: { commit: request, parent, tests: 'test/fee.js', task: 'Charge the fee\n\nTest the fee\n\nFix fee' },
    [parent]: { commit: parent, parent: root, tests: 'test/tax.js', task: 'Fix tax' },
    [own[0]]: 'in-merge',
    [own[1]]: 'in-merge',
    [root]: 'root',
  });
});

test('only the first copy of a fix is a task, also when --since leaves that one out', () => {
  const { git, commit, fix, merge, head, list } = open();
  git('switch', '-c', 'release');
  const first = fix('fee');
  git('switch', 'trunk');
  merge('release', "Merge branch 'release'");
  git('revert', '--no-edit', first);
  const revert = head();
  git('cherry-pick', first);
  const again = head();
  git('revert', '--no-edit', again);
  const reworked = commit('Try again', { 'src/fee.js': 'another way', 'test/fee.js': 'fee' });
  const alike = fix('tax', 'Fix fee');
  expect(list()).toMatchObject({
    [first]: { task: 'Fix fee' },
    [revert]: 'no-tests',
    [again]: 'copy',
    [reworked]: 'copy',
    [alike]: { task: 'Fix fee' },
  });
  expect(list(revert)).toMatchObject({ [again]: 'copy' });
  expect(list(revert)).not.toHaveProperty(first);
  expect(() => list('--all')).toThrow('has no commit "--all"');
});

test('renamed, deleted and oddly named tests', () => {
  const { git, commit, head, list } = open();
  const odd = commit('Odd', { 'src/a': '1', '-n.test.js': '1', 'test/it\'s "ä" b.test.js': '1', 'test/a.json': '1' });
  git('mv', 'test/shop.js', 'test/store.js');
  const renamed = commit('Rename', { 'src/a': '2' });
  const edited = commit('Edit', { 'src/a': '3', 'test/store.js': 'edited' });
  git('revert', '--no-edit', edited);
  const revert = head();
  git('rm', 'test/store.js');
  const deleted = commit('Delete', { 'src/a': '4' });
  const helper = commit('Help', { 'src/a': '5', 'test/fixtures/a.js': '1' });
  const broken = commit('Break', { 'src/a': '6', 'test/a\tb.js': '1' });
  const onlyTests = commit('Test', { 'test/c.js': '1' });
  expect(list()).toMatchObject({
    [odd]: { tests: './-n.test.js\ntest/it\'s "ä" b.test.js' },
    [renamed]: { tests: 'test/store.js' },
    [revert]: 'revert',
    [deleted]: 'no-tests',
    [helper]: 'only-helpers',
    [broken]: 'odd-path',
    [onlyTests]: 'only-tests',
  });
});
