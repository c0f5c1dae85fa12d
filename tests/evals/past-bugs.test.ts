import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { verify } from '../../scripts/api/verify.ts';
import { COMMIT_COLUMNS } from '../../scripts/dataset/commit-rows.ts';
import { readExamples } from '../../scripts/dataset/examples.ts';
import { addFixIds, readFixIds } from '../../scripts/dataset/fix-ids.ts';
import { listRowCases } from '../../scripts/dataset/rows.ts';
import { findSightings } from '../../scripts/dataset/seen/seen.ts';
import { deliver, planDelivery } from '../../scripts/delivery/deliver.ts';
import { readStatus } from '../../scripts/delivery/status.ts';
import { openCaseSource, toRowCases, toSuiteCases, toTriggerCase } from '../../scripts/evals/prepare/cases.ts';
import { buildProposerPrompt } from '../../scripts/evals/tune/proposer.ts';
import { lintAgent } from '../../scripts/lint/agent.ts';
import { renderPage } from '../../scripts/report/page.ts';
import { renderValidationSummary } from '../../scripts/report/summary.ts';
import { hash } from '../../scripts/workspace/hash.ts';
import { rowFiles } from '../support/exam.ts';
import { briefOf, definitionOf } from '../support/greeter.ts';
import { bugOf, caseOf, createHistory, findBug, historySuiteOf, rowsOf } from '../support/history.ts';
import { put } from '../support/pack.ts';
import { openLab } from '../support/scratch.ts';

const dir = mkdtempSync(join(tmpdir(), 'spawn-history-'));
afterAll(() => rmSync(dir, { recursive: true, force: true }));
const SHARED_LINE = "const { readFileSync } = require('node:fs');";
const history = createHistory(dir, { bugs: 23, files: { 'src/load.js': `${SHARED_LINE}\n` } });
const typo = { task: 'Fix typo', test: 'test/double.test.js', parent: history.head };
typo.commit = history.commit(typo.task, { 'src/name.js': `${SHARED_LINE}\nmodule.exports = 'the corner shop';\n` });
const listing = history.git('ls-tree', '-r', 'HEAD').matchAll(/(\w+)\t(.*)/g);
const blobIds = new Map([...listing].map(([, id, path]) => [path, id]));
const [first, second, ...heldOut] = history.fixes;
const [fix, other] = heldOut;

const filesOf = (rows, more) =>
  rowFiles(rowsOf([first, second]), rowsOf(rows), {
    columns: COMMIT_COLUMNS,
    input: 'commit',
    label: undefined,
    history: { lastReadable: second.commit, tasksWritten: false, ...more },
  });

function putRows(lab, rows, more) {
  for (const [path, content] of Object.entries(filesOf(rows, more))) lab.put(path, content);
}

function openFixer(rows, tasksWritten = false) {
  const lab = openLab({
    files: {
      'design-brief.md': briefOf('greeter', { goal: 60, tools: ['Read', 'Edit'] }),
      'evals/test-cases.md': historySuiteOf(history, { keys: 'baseline: plain\n' }),
      ...filesOf(rows, { tasksWritten }),
    },
  });
  lab.command = ({ command, tree }) => {
    const [, number] = /fee(\d+)/.exec(command) ?? [];
    const bug = number && bugOf(Number(number));
    if (!bug) return {};
    const ids = [hash(bug.fixed), blobIds.get(bug.source)];
    return ids.some((id) => tree[bug.source].hash.includes(id))
      ? {}
      : { code: 1, stderr: '\u001b[31m99 !== 101\u001b[0m\n' };
  };
  lab.show = (content) =>
    put(
      join(lab.root, 'generated-agents/.agentspawn/conversations/1.jsonl'),
      `${JSON.stringify({ about: 'greeter', content })}\n`,
    );
  return lab;
}

test.for([
  ['git show', () => history.git('show', '--format=', fix.commit, '--', fix.source), [fix], [fix]],
  ['a transcript', () => `    26\t    +${fix.fixed}`, [fix], [fix]],
  ['a search of the transcripts', () => `/my factory/a.md:26:    > +${fix.fixed}`, [fix], [fix]],
  ['the report', () => `9\t<pre><span>+${fix.fixed.trim().replace('>', '&gt;')}</span></pre>`, [fix], [fix]],
  ['a stored trial', () => `1\t${JSON.stringify({ output: `@@\n+${fix.fixed}` })}`, [fix], [fix]],
  ['a file in a transcript', () => `26\t         1\t${fix.fixed}`, [], [fix]],
  [
    'a diff of its tests',
    () => history.git('diff', second.commit, other.commit, '--', other.test),
    [other],
    [{ ...other, source: other.test }],
  ],
  ['git log', () => history.git('log', '-1', '--format=%s', fix.commit), [fix]],
  ['a short message beside its id', () => history.git('log', '-1', '--oneline', typo.commit), [typo]],
  ['a short message in a full log', () => history.git('log', '-1', typo.commit), [typo]],
  ['a short message alone', () => 'Fix typo', []],
  ['bare ids', () => history.git('rev-list', 'HEAD'), []],
  ['the history that it may read', () => history.git('log', '-p', second.commit), []],
  ['a line that older code has too', () => `+${SHARED_LINE}`, []],
  ["today's file", () => `     1\t${fix.fixed}`, [], [fix]],
  ['git blame', () => history.git('blame', fix.source), [], [fix]],
  ['a search of the files', () => `${fix.source}:1:${fix.fixed}`, [], [fix]],
])('a conversation that shows %s', ([, print, seen, read = []]) => {
  const lab = openFixer([fix, other, typo]);
  lab.show(print());
  const found = findSightings(lab.agent, [fix.commit, other.commit, typo.commit], readExamples(lab.agent).value);
  expect([...found.seen.keys()]).toEqual(seen.map(({ commit }) => commit));
  expect(found.laterFiles).toEqual(read.map(({ commit, source }) => ({ commit, path: source })));
});

test('every view leads with the fixes on each side, and gives no credit for a pasted fix', async () => {
  const lab = openFixer(heldOut, true);
  lab.put('agent.md', definitionOf('greeter', {}, 'You fix bugs. Try module.exports=(price)=>price+3; first.'));
  lab.show(`     1\t${other.fixed}`);
  lab.respond = ({ prompt, variant }) => {
    const bug = findBug(prompt);
    const isAgent = variant.role === 'agent';
    const isRight = bug && Number(/\d+/.exec(bug.source)) <= (isAgent ? 18 : 10);
    return { reply: 'ok', files: isRight ? { [bug.source]: bug.fixed } : {}, cost: isAgent ? 0.5 : 0.25 };
  };
  lab.approve();
  const { exam, text, run, warnings } = await lab.validate({ baseline: true, maxCost: 100 });
  expect(exam).toMatchObject({
    leftOut: 1,
    modelWritten: true,
    commits: { host: 'claude', baseline: 'as-it-comes', builderRead: { files: 1, fixes: 1 } },
    perTask: { agent: { costUsd: 0.5, seconds: expect.any(Number) }, baseline: { costUsd: 0.25 } },
  });
  expect(warnings).toContainEqual(expect.stringContaining("the commit's message, fix or tests appeared"));
  await deliver(planDelivery(lab.agent));
  const verified = verify(undefined, {}, lab.root).json;
  const status = readStatus(lab.agent).exams[0].summary;
  for (const view of [
    text,
    exam.summary,
    renderPage(run, ''),
    renderValidationSummary(run).text,
    status,
    verified.agents[0].notes[0],
    lab.read('README.md'),
  ]) {
    expect(view).toContain('Fixes 15 of 20 past bugs that it never saw; plain Claude Code fixes 7.');
    expect(view).toMatch(/A task costs \$0.50 and [\d.]+ s; with plain Claude Code, \$0.25 and/);
    expect(view).toContain('The tasks are model-written. The builder read 1 file as it stands after 1 of the held-out');
    expect(view).toContain('If the repository is public, the model may know');
  }
  lab.show('Nothing.');
  expect(await lab.validate({ baseline: true })).toMatchObject({ calls: 0, exam: { commits: exam.commits } });
});

test('practice shows the task, the command that failed and its output', async () => {
  const lab = openFixer([fix]);
  lab.respond = () => 'Fixed.';
  const { text, practice } = await lab.practise();
  expect(text).toContain(
    `- "${first.task}"\n  \`node run-tests.js '${first.test}'\` failed:\n    Exit code 1. 99 !== 101\n`,
  );
  expect(text).not.toContain('expected ""');
  expect(practice.misses[0].commands).toMatchObject([{ command: `node run-tests.js '${first.test}'` }]);
});

test("the proposer gets a row's task, and not its commit's id", async () => {
  const lab = openFixer([fix]);
  const source = openCaseSource(lab.load(), lab.dependencies().blobs);
  const design = { template: source.suite.examples, examples: readExamples(lab.agent).value };
  const cases = toRowCases(source, design, listRowCases(design, design.examples.practice), 'practice');
  const misses = cases.map((testCase) => ({ result: { testCase, checks: [], scores: [], trial: { turns: [] } } }));
  const inputs = JSON.parse(buildProposerPrompt(lab.load(), misses, [])).misses.map(({ input }) => input);
  expect(inputs.sort()).toEqual([first.task, second.task]);
});

test('cases and triggers start before the held-out fixes, and a later commit is owned up to', () => {
  const lab = openFixer([fix, other]);
  lab.addToSuite(caseOf(other));
  const loaded = lab.load();
  const source = openCaseSource(loaded, lab.dependencies().blobs);
  for (const { start } of [toSuiteCases(source)[0], toTriggerCase(source, { prompt: 'Hello' }, 'greeter')])
    expect(start.repository.commit).toBe(second.commit);
  expect(loaded.doubts).toMatchObject([{ message: expect.stringContaining('starts after 1 held-out commit') }]);
  expect([...findSightings(lab.agent, [fix.commit, other.commit], loaded.examples).seen.keys()]).toEqual([
    other.commit,
  ]);
});

test.for([
  ['a row', [{ ...fix, commit: 'a'.repeat(40) }], {}],
  ['the last readable one', [fix], { lastReadable: 'a'.repeat(40) }],
])('lint gives the way out when the commit of %s is gone', ([, rows, more]) => {
  const lab = openFixer([fix]);
  putRows(lab, rows, more);
  expect(lintAgent(lab.agent).findings).toContainEqual(
    expect.objectContaining({ rule: 'commit', message: expect.stringContaining('held-out.bin away') }),
  );
});

test('a rebase gives an unchanged agent no second try, and makes no seen fix unseen', async () => {
  const lab = openFixer(heldOut);
  putRows(lab, heldOut, { fixIds: addFixIds(dir, rowsOf(heldOut)) });
  lab.show(`+${fix.fixed}`);
  lab.approve();
  const { exam } = await lab.validate();
  expect(exam).toMatchObject({ total: 20, leftOut: 1 });

  lab.show('Nothing.');
  history.git('checkout', '--quiet', '--detach', second.commit);
  history.commit('Add a page', { 'README.md': 'The shop.' });
  history.git('cherry-pick', `${second.commit}..${history.head}`);
  const ids = history.git('rev-list', '--reverse', `${second.commit}..HEAD`).split('\n');
  history.git('checkout', '--quiet', 'trunk');
  const rebased = heldOut.map((row, at) => ({ ...row, parent: ids[at], commit: ids[at + 1] }));
  putRows(lab, rebased, { fixIds: addFixIds(dir, rowsOf(rebased), {}, readFixIds(lab.agent)) });
  lab.approve();
  expect(await lab.validate()).toMatchObject({ made: { agent: 0 }, exam: { total: 20, leftOut: 1, attempts: 1 } });
});

test('status and a dry run say that an exam has too few rows', async () => {
  const lab = openFixer([fix]);
  lab.approve();
  await lab.validate();
  const wayOut = expect.stringMatching(/has 1 unseen row.*--from-git/);
  expect(readStatus(lab.agent).next).toEqual(wayOut);
  expect((await lab.plan()).warnings).toEqual([wayOut]);
});
