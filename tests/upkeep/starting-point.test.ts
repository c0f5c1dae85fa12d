import { execFileSync } from 'node:child_process';
import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { parseSuite } from '../../scripts/formats/suite.ts';
import { readEpisodes } from '../../scripts/upkeep/record.ts';
import { draftCase } from '../../scripts/upkeep/regression.ts';
import { recoverStartingPoint } from '../../scripts/upkeep/starting-point.ts';
import { bash, converse, delegate, edit, read, write } from '../support/conversation.ts';
import { definitionOf, putGreeter, succeed } from '../support/greeter.ts';
import { createHistory, historySuiteOf } from '../support/history.ts';
import { instructionsBriefOf } from '../support/instructions.ts';
import { put } from '../support/pack.ts';
import { openLab, sandbox } from '../support/scratch.ts';

const SUITE = 'evals/test-cases.md';

/** A commit that is dated an hour from now. */
function commitLater({ dir, git }) {
  const date = `${Math.floor(Date.now() / 1000) + 3600} +0000`;
  git('add', '--all');
  execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.com', 'commit', '--allow-empty', '-qm', 'On'], {
    cwd: dir,
    env: { PATH: process.env.PATH, GIT_COMMITTER_DATE: date },
  });
}

/** A suite at the shop's first commit, and a record that the test writes as it acts for the agent. */
function openShop() {
  const lab = openLab();
  const shop = createHistory(join(lab.root, 'my shop'), { bugs: 1 });
  put(join(lab.agent.dir, SUITE), historySuiteOf({ dir: shop.dir, head: shop.first }, { more: '' }));
  const rows = [];
  const add = async (type, content, more = {}) => {
    // Files take their times from a coarser clock.
    await setTimeout(15);
    const timestamp = new Date().toISOString();
    rows.push({ type, message: { content }, timestamp, cwd: shop.dir, gitBranch: 'trunk', ...more });
    await setTimeout(15);
  };
  const record = join(lab.root, 'record.jsonl');
  return {
    ...shop,
    agent: lab.agent,
    put: (path, text) => put(join(shop.dir, path), text),
    ask: (more?) => add('user', 'Fix it.', more),
    async call({ tool, input }, content = 'Done.') {
      const id = `call-${rows.length}`;
      rows.push({ type: 'assistant', message: { content: [{ type: 'tool_use', id, name: tool, input }] } });
      await add('user', [{ type: 'tool_result', tool_use_id: id, content }]);
    },
    recover() {
      put(record, rows.map((row) => JSON.stringify(row)).join('\n'));
      return recoverStartingPoint(lab.agent, record, readEpisodes(record, 'greeter').episodes[0].occasion);
    },
  };
}

test.for(['a subagent', 'the conversation'])('a case starts where %s did, whatever happened since', async (who) => {
  const box = await sandbox();
  const shop = createHistory(box.path('../shop'), { bugs: 1 });
  putGreeter(box, { files: { [SUITE]: historySuiteOf({ dir: shop.dir, head: shop.first }, { more: '' }) } });
  const at = (path) => join(shop.dir, path);
  const long = Array.from({ length: 2800 }, (_, line) => `line ${line};\n`).join('');
  const met = { 'src/double.js': '\tconst draft = 1;\n\n// ```\n', 'src/long.js': long, 'my notes.md': 'Mine.\n' };
  const others = { '.env': 'A=1\n', 'key.txt': `sk-${'a1'.repeat(12)}\n`, '.claude/agents/greeter.md': definitionOf() };
  for (const [path, text] of Object.entries({ ...met, ...others })) put(at(path), text);

  const prompt = `In ${shop.dir}, fix ${at('src/double.js')}, and not ${shop.dir}-old/a.js.`;
  const steps = [
    read(at('.env')),
    read(at('src/double.js')),
    edit(at('src/double.js'), 'draft', 'fixed'),
    { tool: 'Read', input: { file_path: at('src/long.js'), offset: 2500, limit: 5 } },
    edit(at('src/long.js'), 'line 2501;', 'fixed;'),
    write(at('src/new.js')),
  ];
  const chat = converse(box, { cwd: shop.dir });
  await (who === 'a subagent' ? chat.say('Go.', [delegate('greeter', prompt)], steps) : chat.say(prompt, steps));
  put(at('src/double.js'), 'Rewritten by the user.\n');
  shop.commit('Go on');

  const { json } = await succeed(box, ['regress', 'greeter', '--from', shop.dir, '--judge', 'It works.', '--json']);
  expect(json).toMatchObject({ ref: shop.head, gaps: [], masked: [{ kind: 'api-key' }] });
  const added = parseSuite(SUITE, box.read(`generated-agents/greeter/${SUITE}`)).value.cases.at(-1);
  expect(added.files).toEqual({ ...met, 'key.txt': '[masked api-key]\n' });
  expect(added).toMatchObject({
    ref: shop.head,
    turns: [{ prompt: `In ., fix src/double.js, and not ${shop.dir}-old/a.js.` }],
  });
});

test('a file that cannot be known or written is named, and no change of the agent is taken', async () => {
  const shop = openShop();
  shop.put('logo.png', '\0');
  shop.put('big.txt', 'x\n'.repeat(200_000));
  shop.put('notes.txt', 'Mine.\n');
  shop.put('src/fee1.js', 'draft\n');
  rmSync(join(shop.dir, 'test/double.test.js'));
  await shop.ask();
  shop.put('run-tests.js', 'its own\n');
  shop.put('src/double.js', 'its own\n');
  renameSync(join(shop.dir, 'notes.txt'), join(shop.dir, 'moved.txt'));
  await shop.call(bash('node rewrite.js && sed -i s/a/b/ src/double.js'));
  for (const path of ['run-tests.js', 'src/double.js']) await shop.call(read(path), '1\tits own\n2\t');
  await shop.call(read('src/fee1.js'), '1\tdraft\n2\t');
  shop.put('src/fee1.js', 'fixed\n');
  await shop.call(edit('src/fee1.js', 'draft', 'fixed'));

  const { files, gaps } = shop.recover();
  expect(files).toEqual({ 'src/fee1.js': 'draft\n' });
  expect(Object.fromEntries(gaps.map(({ code, params }) => [code, params.paths]))).toEqual({
    unknown: ['src/double.js', 'run-tests.js', 'moved.txt'],
    'after-shell': ['src/fee1.js'],
    deleted: ['test/double.test.js'],
    'not-text': ['logo.png'],
    'too-large': ['big.txt'],
  });
});

test("a case of an instruction file leaves out the project's own, which lint would refuse", async () => {
  const shop = openShop();
  put(join(shop.agent.dir, 'design-brief.md'), instructionsBriefOf());
  for (const path of ['CLAUDE.md', 'notes.txt']) shop.put(path, 'Mine.\n');
  await shop.ask();
  expect(shop.recover().files).toEqual({ 'notes.txt': 'Mine.\n' });
});

test('without a reflog the commit is an estimate, and before any commit there is none', async () => {
  const shop = openShop();
  await shop.ask();
  commitLater(shop);
  rmSync(join(shop.dir, '.git/logs'), { recursive: true });
  expect(shop.recover()).toMatchObject({ ref: shop.head, gaps: [{ code: 'estimated' }] });

  const early = openShop();
  await early.ask({ timestamp: '2001-01-01T00:00:00Z' });
  expect(early.recover()).toEqual({
    root: early.dir,
    files: {},
    gaps: [expect.objectContaining({ code: 'no-commit' })],
  });
});

test("a removed worktree's commit comes from its branch", async () => {
  const shop = openShop();
  shop.git('branch', 'side', shop.first);
  await shop.ask({ cwd: join(shop.dir, '.claude/worktrees/side'), gitBranch: 'side' });
  expect(shop.recover()).toMatchObject({ ref: shop.first, gaps: [{ code: 'no-checkout' }] });
});

test('only the whole name of the checkout is made relative', () => {
  const prompts = ['at f (file:///w/shop/a.js:1), `/w/shop/` and /w/shop. Not /old/w/shop/a or /w/shop.git.'];
  const start = { root: '/w/shop', files: {}, gaps: [] };
  expect(draftCase(openLab().agent, { prompts, checks: [], start }).text).toContain(
    '> at f (a.js:1), `./` and .. Not /old/w/shop/a or /w/shop.git.',
  );
});
