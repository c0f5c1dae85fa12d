import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listAnswerPaths } from '../../scripts/agent/answer-paths.ts';
import { loadDesign } from '../../scripts/agent/load.ts';
import { changesSince, hashParts } from '../../scripts/agent/parts.ts';
import { listWeakenings } from '../../scripts/agent/weakened.ts';
import { requireConsent } from '../../scripts/consent/consent.ts';
import { COMMIT_COLUMNS, COMMIT_INPUT } from '../../scripts/dataset/commit-rows.ts';
import { findExam, listRowCases } from '../../scripts/dataset/rows.ts';
import { mergeRows } from '../../scripts/dataset/taken.ts';
import { hashFixture } from '../../scripts/evals/cells.ts';
import { nameRate } from '../../scripts/evals/exam/names.ts';
import { toRowKey } from '../../scripts/evals/exam/results.ts';
import { openCaseSource, toRowCases } from '../../scripts/evals/prepare/cases.ts';
import { lintDesign } from '../../scripts/lint/design.ts';
import { rowFiles } from '../support/exam.ts';
import { briefOf } from '../support/greeter.ts';
import { caseOf, createHistory, HISTORY_EXAMPLES, historySuiteOf, rowsOf } from '../support/history.ts';
import { openLab } from '../support/scratch.ts';

function openShop() {
  const lab = openLab();
  const shop = createHistory(join(lab.root, 'shop'));
  const write = (more, keys = '', head = shop.head) =>
    lab.put('evals/test-cases.md', historySuiteOf({ ...shop, head }, { more, keys: `${keys}\n` }));
  const putRows = (rows, more = {}) => {
    const history = { lastReadable: shop.first, tasksWritten: false };
    const table = { columns: COMMIT_COLUMNS, input: COMMIT_INPUT, label: undefined, history, ...more };
    for (const [path, content] of Object.entries(rowFiles([], rows, table))) lab.put(path, content);
    lab.put('design-brief.md', briefOf('greeter', { goal: 50, tools: ['Bash'] }));
  };
  const faults = () =>
    lintDesign(lab.agent)
      .findings.filter(({ rule }) => rule !== 'too-few-rows')
      .map(({ message }) => message);
  return { lab, shop, write, putRows, faults, load: () => loadDesign(lab.agent).value };
}

test("a case's commits and globs are checked, against its own start", () => {
  const { lab, shop, write, faults } = openShop();
  const [fix, next] = shop.fixes;
  const linked = shop.commit('Link', {}, { out: '/etc' });
  shop.git('update-index', '--add', '--cacheinfo', `160000,${shop.first},vendor`);
  shop.git('rm', '--quiet', 'out');
  shop.git('commit', '-m', 'Submodule');
  const idle = (ref) => `## Case idle\n\n- ref: ${ref}\n\n> Write it.\n\n- file \`${fix.test}\` exists\n`;
  for (const [section, ...expected] of [
    [caseOf(fix) + idle(shop.first)],
    [idle(fix.commit), 'Case idle would pass'],
    [caseOf({ ...fix, parent: 'trunk~3' }), `can move (now ${next.commit})`],
    [caseOf({ ...fix, commit: 'abcdef1' }), '`solution:` names no commit'],
    [caseOf({ ...fix, parent: fix.commit }), 'same files as the start'],
    [caseOf({ ...fix, parent: next.commit }), 'already in the history'],
    [caseOf({ ...fix, parent: linked }), 'lead out of the repository (out)'],
    [caseOf({ ...fix, parent: shop.git('rev-parse', 'HEAD') }), 'would find empty (vendor)'],
    [caseOf(fix).replace('test/**', `spec/**, ${fix.test}`), '`spec/**` matches no file'],
    [caseOf({ ...fix, task: `See ${fix.commit.slice(0, 8)}` }), 'id of its solution'],
  ]) {
    write(section);
    expect(faults(), section).toEqual(expected.map((text) => expect.stringContaining(text)));
  }
  lab.put('evals/room/out/a.txt', 'A.');
  shop.git('reset', '--hard', shop.head);
  write(idle(shop.commit('File', { out: 'A file.' })).replace(fix.test, 'b'), 'fixture: room');
  expect(faults()).toEqual([expect.stringContaining('`out/a.txt` cannot be copied over')]);
});

test('an exam of commits passes lint with one case, and a leak or a lost commit is counted, never shown', () => {
  const { lab, shop, write, putRows, faults } = openShop();
  const rows = rowsOf(shop.fixes);
  const notes = rows.map(({ commit, task }) => `${commit} ${task}`).join('\n');
  const head = shop.commit(`Release\n\n${notes}`, { 'CHANGELOG.md': notes });
  putRows(rows);
  write(HISTORY_EXAMPLES, '', head);
  lab.editSuite((text) => text.replace(/## Case two.*(?=## Examples)/s, ''));
  expect(faults()).toEqual([]);

  for (const [from, to, fault] of [
    ['> {{task}}', '> {{task}} ({{commit}})', '`{{commit}}` gives the agent'],
    ['> {{task}}', '> Fix it.', 'Put `{{task}}`'],
    ['- ref: {{parent}}\n', '', 'The rows are commits'],
    ['- solution: {{commit}}\n', '', 'The rows are commits'],
    ['{{parent}}', '{{base}}', '`{{base}}` names no column'],
    ['test/**', 'spec/**', 'matches no file'],
  ]) {
    write(HISTORY_EXAMPLES.replace(from, to), '', head);
    expect(faults(), to).toContainEqual(expect.stringContaining(fault));
  }
  write(HISTORY_EXAMPLES);
  putRows([{ ...rows[0], parent: 'f'.repeat(40) }, ...rows.slice(1)]);
  expect(faults()).toEqual([expect.stringMatching(/^In 1 of 3 rows, `ref:` names no commit(?!.*f{7})/)]);
  putRows([{ ...rows[0], task: `As in ${rows[0].commit}` }, ...rows.slice(1)]);
  expect(faults()).toEqual([expect.stringContaining('In 1 of 3 rows, the agent is given')]);
});

test("a table's answers are looked for at the rows' own commits", () => {
  const { shop, write, putRows, faults } = openShop();
  const rows = shop.fixes.map(({ task }, at) => ({ task, owner: `team${at}` }));
  const parent = shop.commit('Triage', { 'bugs.csv': rows.map(({ task, owner }) => `${task},${owner}`).join('\n') });
  const table = { columns: ['task', 'owner', 'parent'], input: 'task', label: 'owner', history: undefined };
  putRows(
    rows.map((row) => ({ ...row, parent })),
    table,
  );
  write('## Examples\n\n- ref: {{parent}}\n\n> {{task}}\n\n- reply is `{{owner}}`\n');
  expect(faults()).toEqual([expect.stringContaining('holds held-out rows, in bugs.csv')]);
});

test('each setting needs approval, and showing a hidden file weakens a case', () => {
  const { shop, write, load } = openShop();
  const section = caseOf(shop.fixes[0]);
  write(section);
  const before = load();
  for (const [more, keys, change] of [
    [section, 'setup: npm ci', 'the set-up was added'],
    [section, 'baseline: plain', 'the plain baseline was added'],
    [section, 'command-timeout: 9', 'the time limit for commands was added'],
    [section.replace(shop.fixes[0].commit, shop.head), '', 'case fix was changed'],
    [section.replace('- hidden: test/**\n', ''), '', 'case fix was changed'],
  ]) {
    write(more, keys);
    expect(changesSince(hashParts(before), hashParts(load()))).toEqual([change]);
  }
  expect(listWeakenings(before, load())).toEqual([{ code: 'unhidden', params: { part: 'case fix', glob: 'test/**' } }]);
});

test("the hooks at a new case's commit need consent", () => {
  const { lab, shop, write } = openShop();
  write('');
  lab.approve();
  const hooked = shop.commit('Add a hook', { '.claude/settings.json': {} });
  write(`## Case new\n\n- ref: ${hooked}\n\n> Hi.\n\n- reply is \`a\`\n`);
  expect(() => requireConsent(lab.load())).toThrow('repository file .claude/settings.json');
  lab.approve();
  requireConsent(lab.load());
});

test("a row's reply outlives a change of grading and of the suite's ref, and not one of set-up", () => {
  const { lab, shop, write, putRows, load } = openShop();
  putRows(rowsOf(shop.fixes));
  const name = (...written) => {
    write(...written);
    const loaded = load();
    const design = findExam(loaded);
    const source = openCaseSource(loaded, lab.dependencies().blobs);
    const [row] = toRowCases(source, design, listRowCases(design, design.examples.heldOut), 'exam');
    const trial = [row.id, hashFixture(row.start.fixture)];
    return { rate: nameRate({ identity: 'a' }, design, source), trial, grading: toRowKey(row).grading };
  };
  const first = name(HISTORY_EXAMPLES);
  expect(name(HISTORY_EXAMPLES, '', shop.commit('Next month', { 'a.txt': 'A.' }))).toEqual(first);
  expect(name(HISTORY_EXAMPLES, '', shop.first)).toEqual(first);
  expect(name(HISTORY_EXAMPLES, 'setup: npm ci').rate).not.toBe(first.rate);
  for (const written of [
    [HISTORY_EXAMPLES, 'command-timeout: 9'],
    [HISTORY_EXAMPLES.replace('test/**', 'test/*.js')],
    [HISTORY_EXAMPLES.replace('{{commit}}', shop.head)],
  ])
    expect(name(...written)).toEqual({ ...first, grading: expect.not.stringContaining(first.grading) });
});

test('commits with one message are tasks of their own, and a taken row gets the new hidden files', () => {
  const { shop, write, putRows, load } = openShop();
  putRows(rowsOf(shop.fixes).map((row) => ({ ...row, parent: shop.first, task: 'Fix typo' })));
  write(HISTORY_EXAMPLES);
  const design = findExam(load());
  const [a, b, c] = listRowCases(design, design.examples.heldOut);
  const older = (row) => ({ ...row, filled: { ...row.filled, hidden: ['old'] } });
  const { present, past } = mergeRows(design, [b, c], [older(a), older(b)]);
  expect([...past, ...present].map(({ filled }) => filled)).toEqual([a.filled, b.filled, c.filled]);
});

test('the sandbox hides the git folder of a worktree, and the store that it borrows from', () => {
  const { lab, shop } = openShop();
  shop.git('clone', '--quiet', '--shared', '.', '../borrower');
  shop.git('-C', '../borrower', 'worktree', 'add', '--detach', '../tree');
  lab.put('evals/test-cases.md', historySuiteOf({ ...shop, dir: 'tree' }, { more: '' }));
  const folders = ['shop', 'borrower', 'tree'].map((name) => join(realpathSync(lab.root), name));
  expect(listAnswerPaths(lab.load())).toEqual(expect.arrayContaining(folders));
});
