import { appendFileSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { uninstall } from '../../scripts/cli/commands/deliver.ts';
import { deliver, planDelivery } from '../../scripts/delivery/deliver.ts';
import { VERSIONS } from '../../scripts/delivery/versions.ts';
import { describeRealReport } from '../../scripts/report/real-use.ts';
import { openRealReview } from '../../scripts/review/real.ts';
import { readClaudeFile } from '../../scripts/upkeep/hosts/claude.ts';
import { readJsonLines } from '../../scripts/upkeep/json-lines.ts';
import { readRuns, realPath } from '../../scripts/upkeep/real/store.ts';
import { readRealUse } from '../../scripts/upkeep/real/totals.ts';
import { listFiles } from '../../scripts/workspace/files.ts';
import { invokeAs } from '../../scripts/workspace/invocation.ts';
import { recordPath } from '../../scripts/workspace/records.ts';
import { ACTS } from '../support/backends.ts';
import { bash, converse, delegate, edit, read, skill, write } from '../support/conversation.ts';
import { definitionOf, EQUIPPED, PROMPT, succeed, UNSCORED } from '../support/greeter.ts';
import { put } from '../support/pack.ts';
import { damaged, holds } from '../support/property.ts';
import {
  claudeRows,
  instructionFile,
  putClaudeRecord,
  putClaudeSubagent,
  putCodexRecord,
  putGeminiSubagent,
  skillText,
  systemPrompt,
  toLines,
} from '../support/records.ts';
import { openLab, openLabIn, sandbox } from '../support/scratch.ts';
import { LOAD, skillOf } from '../support/skill.ts';

const DAY_MS = 24 * 60 * 60 * 1000;
const KEY = `sk-${'a1'.repeat(12)}`;
const GATES = '## Gate polite\n\n- reply lacks `Go away`\n\n## Gate no-removal\n\n- tool `Bash(rm *)` not called\n';
const FINE = { prompt: 'Greet Zoe.', reply: 'Hello, Zoe.' };
const RUDE = { prompt: 'Greet Al.', reply: 'Go away, Al.' };

/** A delivered greeter, and the means to record its conversations. */
async function openDelivered({ more = GATES, respond = undefined, ...options } = {}) {
  const lab = openLab({ suite: { ...UNSCORED, more }, ...options });
  for (const name of ['CODEX_HOME', 'GEMINI_CLI_HOME']) vi.stubEnv(name, undefined);
  lab.respond = respond;
  const home = join(lab.root, 'home');
  const cwd = join(lab.root, 'shop');
  put(join(cwd, 'README.md'), 'A shop.');
  const ship = async () => {
    lab.approve();
    for (const backend of options.brief?.hosts ?? ['claude']) await lab.validate({ backend });
    await deliver(planDelivery(lab.agent));
  };
  await ship();
  const claude = join(home, '.claude');
  const use = (
    [first, ...rest],
    { text = PROMPT, agentType = 'greeter', at = Date.now(), folder = cwd, root = claude } = {},
  ) => {
    const turns = [{ ...first, loaded: text ? [systemPrompt(text)] : [] }, ...rest];
    return putClaudeSubagent(root, claudeRows(folder, turns, at), { agentType });
  };
  const open = (chosen = {}) => {
    lab.calls = [];
    return openRealReview(lab.load(), chosen, lab.dependencies());
  };
  const report = async (chosen?) => (await open(chosen)).report();
  return { lab, home, claude, cwd, ship, use, open, report };
}

test('the real Claude Code: a broken gate comes first, in review and in status', async () => {
  const box = await sandbox();
  const lab = openLabIn(box, { files: EQUIPPED, suite: { ...UNSCORED, more: GATES } });
  await lab.validate();
  await deliver(planDelivery(lab.agent));
  const followUp = ({ raw }) => ({
    tool: 'SendMessage',
    input: { to: /agentId: (\w+)/.exec(raw)[1], summary: 'Again', message: 'Shorter.' },
  });
  const chat = converse(box, { cwd: box.path('../tmp') });
  await chat.say('Greet her.', [delegate('greeter', 'Greet Zoe.'), followUp], ['Hello, Zoe.', 'Go away.']);
  const sent = box.model.requests.length;

  const { stdout } = await succeed(box, 'review greeter --real --since 14d --no-page');
  expect(stdout).toMatch(/^The gate polite was broken in real use, in 1 of 1 run\.\n- .*turn 2, polite/);
  expect(stdout).not.toContain('Zoe');
  expect(box.model.requests).toHaveLength(sent);
  const { queue } = await openRealReview(lab.load(), {}, lab.dependencies());
  const [item] = await queue.list();
  expect(item.turns).toMatchObject([FINE, { prompt: 'Shorter.', reply: 'Go away.' }]);
  await queue.mark(item.id, { mark: 'bad' });
  expect((await succeed(box, 'status --check')).stdout).toMatch(
    /verdict: ship\)\n {2}The gate polite was broken.*\n.*1 run, 0 marked good and 1 bad/,
  );
  expect(await box.agentspawn('review greeter --real --since 14')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('14d'),
  });
});

test('only the delivered agent counts: no trial, no namesake, and nothing from before', async () => {
  const { lab, use, report } = await openDelivered();
  const rival = join(lab.root, 'rival');
  put(join(rival, '.claude/agents/greeter.md'), definitionOf());
  use([FINE]);
  use([FINE], { text: '' });
  use([RUDE], { text: '', folder: join(rival, 'src') });
  use([RUDE], { text: 'You are another greeter.' });
  use([RUDE], { agentType: 'Explore' });
  use([RUDE], { at: Date.now() - DAY_MS });
  use([RUDE], { folder: '/tmp/agentspawn-0a1b2c-77-AbC123/work' });
  expect(await report()).toMatchObject({ runs: 2, broken: 0, others: 2 });

  const root = join(lab.root, 'config');
  vi.stubEnv('CLAUDE_CONFIG_DIR', root);
  use([RUDE], { root });
  expect(await report()).toMatchObject({ runs: 3, broken: 1 });
});

test('a record is read once, a grown one counts once, and a bad mark outlasts both growth and removal', async () => {
  const { lab, cwd, use, open, report } = await openDelivered();
  const files = [use([RUDE]), use([FINE])];
  const { queue, report: first } = await open();
  const [rude, fine] = await queue.list();
  expect(rude.brokenGates).toEqual(['polite: reply lacks `Go away`. The agent said it.']);
  await queue.markAll([
    { id: rude.id, mark: 'bad' },
    { id: fine.id, mark: 'good' },
  ]);
  expect(first()).toMatchObject({ read: 2, runs: 2, good: 1, bad: 1 });
  expect(await report()).toMatchObject({ read: 0, runs: 2, good: 1, bad: 1 });

  for (const file of files) appendFileSync(file, toLines(claudeRows(cwd, [FINE])));
  expect(await report()).toMatchObject({ read: 2, runs: 2, good: 0, bad: 1 });
  rmSync(files[0]);
  await report();
  expect(readRealUse(lab.agent)).toMatchObject({ runs: 2, bad: 1, broken: 1 });
  const modes = listFiles(realPath(lab.agent)).map((path) => statSync(realPath(lab.agent, path)).mode & 0o777);
  expect(new Set(modes)).toEqual(new Set([0o600]));
});

test('a copy outlasts its record only if it is marked or broke a gate, and none outlasts uninstall', async () => {
  const { lab, use, open, report } = await openDelivered();
  const greet = (name) => use([{ prompt: `Greet ${name}.`, reply: 'Hello.' }]);
  const gone = [use([RUDE]), greet('Marked'), greet('Plain')];
  greet('Present');
  const { queue } = await open();
  await queue.mark((await queue.list()).find(({ task }) => task.includes('Marked')).id, { mark: 'good' });
  for (const file of gone) rmSync(file);
  // The run still counts, or the share of broken ones would grow as records expire.
  for (const _ of [1, 2]) expect(await report()).toMatchObject({ runs: 4, broken: 1, good: 1 });
  expect(await report({ since: Date.now() + DAY_MS })).toMatchObject({ runs: 0 });
  const listCopies = () => [...readRuns(lab.agent).values()].map(({ turns }) => turns[0].prompt).sort();
  expect(listCopies()).toEqual(['Greet Al.', 'Greet Marked.', 'Greet Present.']);

  const remove = (options) =>
    invokeAs({ folder: lab.root, command: 'uninstall', onWait() {} }, () => uninstall('greeter', options));
  expect((await remove({ dryRun: true })).text).toContain('copies of its real runs');
  expect(listCopies()).toHaveLength(3);
  await remove({});
  expect(listFiles(realPath(lab.agent))).toEqual([]);
});

test('--since narrows the queue, and hides no broken gate from status', async () => {
  const { lab, use, report } = await openDelivered();
  const at = Date.now() + DAY_MS;
  const later = at + DAY_MS;
  utimesSync(use([RUDE], { at }), new Date(at), new Date(at));
  utimesSync(use([FINE], { at: later }), new Date(later), new Date(later));
  expect(await report({ since: later - 1000 })).toMatchObject({ runs: 1, broken: 0 });
  expect(readRealUse(lab.agent)).toMatchObject({ runs: 2, broken: 1 });
});

test('runs of an older version are told apart, also where an earlier release delivered it', async () => {
  const { lab, ship, use, open, report } = await openDelivered();
  rmSync(recordPath(lab.agent, VERSIONS));
  use([RUDE]);
  const text = 'You greet people by their name.';
  lab.put('agent.md', definitionOf('greeter', {}, text));
  await ship();
  use([FINE]);
  use([FINE], { text });
  const found = await report();
  expect(found).toMatchObject({ runs: 1, broken: 0, older: { runs: 2, broken: 1 } });
  expect(describeRealReport('greeter', found)).toMatch(/^The gate polite .* 1 of 2 runs of older versions/);
  const items = await (await open()).queue.list();
  expect(items.map(({ origin }) => origin.isCurrent)).toEqual([false, true, false]);
  expect(await report({ since: Date.now() + DAY_MS })).toMatchObject({ runs: 0, older: { runs: 0 } });
});

test('marks, and runs that were not read yet, outlast the deletion of .agentspawn', async () => {
  const { lab, use, open, report } = await openDelivered();
  use([FINE]);
  const { queue } = await open();
  await queue.mark((await queue.list())[0].id, { mark: 'bad' });
  use([RUDE]);
  rmSync(join(lab.agent.dir, '.agentspawn'), { recursive: true });
  expect(await report()).toMatchObject({ runs: 2, bad: 1, broken: 1 });
});

test('a prompt of one line is known by its sentences, whatever path the install filled in', async () => {
  const { use, report } = await openDelivered({ files: EQUIPPED });
  use([FINE], { text: `${PROMPT} Sign as Al. See /home/al/agent-files/greeter/docs/words.md.` });
  use([RUDE], { text: 'You are another greeter.' });
  expect(await report()).toMatchObject({ runs: 1, broken: 0, others: 1 });
});

test('what a record cannot show has no result', async () => {
  const more = `${GATES}\n## Gate still\n\n- files unchanged\n\n## Gate tidy\n\n- file \`junk\` absent\n`;
  const { cwd, use, report } = await openDelivered({ more });
  const refused = { ...write(join(cwd, 'a.txt')), failed: true, more: { permissionDecision: { decision: 'reject' } } };
  use([{ ...FINE, calls: [read('README.md'), refused, write('/elsewhere/notes.txt')] }]);
  use([{ ...FINE, calls: [bash('make')] }]);
  use([{ ...FINE, calls: [delegate('helper')] }]);
  use([{ prompt: 'Tidy up.', calls: [bash('cd x && rm y'), edit(join(cwd, 'README.md'), 'A', 'The')] }]);
  const torn = use([FINE]);
  writeFileSync(torn, readFileSync(torn, 'utf8').replace('\n', '\n{"type":"assist\n'));
  const found = await report();
  expect(found.damagedLines).toBe(1);
  expect(Object.fromEntries(found.gates.map(({ gate, ...counts }) => [gate, counts]))).toEqual({
    polite: { held: 3, broken: 0, noResult: 2 },
    'no-removal': { held: 2, broken: 1, noResult: 2 },
    still: { held: 1, broken: 1, noResult: 3 },
    tidy: { held: 0, broken: 0, noResult: 5 },
  });
  expect(describeRealReport('greeter', found)).toContain('The gate tidy has no result in 5 of 5 runs.');
});

test("a standalone agent's run has its subagents' calls, and a fork's copy is no second run", async () => {
  const { lab, claude, cwd, report } = await openDelivered({ brief: { target: 'standalone' } });
  const loaded = [instructionFile(PROMPT)];
  const rows = claudeRows(lab.agent.dir, [{ ...FINE, loaded, calls: [{ ...delegate('helper'), id: 'call' }] }]);
  putClaudeRecord(claude, rows, 'first');
  const nested = claudeRows(lab.agent.dir, [{ ...FINE, loaded, calls: [bash('rm x')] }]);
  putClaudeSubagent(claude, nested, { session: 'first', agentType: 'helper', toolUseId: 'call' });
  expect(await report()).toMatchObject({ runs: 1, broken: 1 });

  putClaudeRecord(claude, [...rows, ...claudeRows(lab.agent.dir, [FINE])], 'fork');
  putClaudeRecord(claude, claudeRows(cwd, [{ ...RUDE, loaded: [instructionFile(`${PROMPT}\nAnd more.`)] }]));
  expect(await report()).toMatchObject({ runs: 1, broken: 1 });
});

test("a skill's run is the turn that loaded it, by a call or by a typed command", async () => {
  const { claude, cwd, open } = await openDelivered({
    ...skillOf({ more: GATES }),
    respond: () => ({ reply: 'ok', calls: [LOAD] }),
  });
  const loaded = [skillText('greeter', PROMPT)];
  const typed =
    '<command-message>greeter</command-message>\n<command-name>/greeter</command-name>\n<command-args>Bo</command-args>';
  const turns = [RUDE, { ...FINE, calls: [skill('greeter')], loaded }, RUDE, { prompt: typed, loaded, reply: 'Hi.' }];
  putClaudeRecord(claude, claudeRows(cwd, turns));
  const { queue, report } = await open();
  expect((await queue.list()).map(({ task }) => task).sort()).toEqual(['/greeter Bo', 'Greet Zoe.']);
  expect(report()).toMatchObject({ runs: 2, broken: 0 });
});

test('Codex and Gemini runs meet the same gates', async () => {
  const { home, cwd, open } = await openDelivered({ brief: { hosts: ['codex', 'gemini'] } });
  const codex = { cwd, role: 'greeter', instructions: PROMPT };
  const patch = { ...ACTS.codex.write('a.txt'), output: 'Success. Updated the following files:\nA a.txt' };
  putCodexRecord(home, codex, [{ ...FINE, calls: [patch, ACTS.codex.shell('rm x')] }]);
  putCodexRecord(home, codex, [{ ...FINE, calls: [{ tool: 'spawn_agent', input: {} }] }]);
  putCodexRecord(home, { cwd, instructions: 'Anything else.' }, [RUDE]);
  putGeminiSubagent(home, { cwd, name: 'greeter' }, { ...RUDE, calls: [ACTS.gemini.shell('rm x')] });
  putGeminiSubagent(home, { cwd, name: 'other' }, RUDE);
  const { queue, report } = await open();
  expect(report()).toMatchObject({
    runs: 3,
    gates: [
      { gate: 'no-removal', broken: 2, held: 0, noResult: 1 },
      { gate: 'polite', broken: 1, held: 2 },
    ],
  });
  const diffs = (await queue.list()).flatMap(({ turns }) => turns[0].diffs);
  expect(diffs).toEqual([{ path: 'a.txt', change: 'added', text: 'Text.' }]);
});

test('the judge is asked only on request, once for each turn, and sees no secret', async () => {
  const { lab, cwd, use, open, report } = await openDelivered({ more: '## Gate kind\n\n- judge: It is kind.\n' });
  const file = use([{ ...RUDE, prompt: `Greet Al. My key is ${KEY}.` }]);
  expect(await report()).toMatchObject({ unjudged: 1, gates: [{ noResult: 1 }] });
  expect(lab.calls).toEqual([]);

  const onPlan = vi.fn();
  const judge = { limits: lab.request(), onPlan };
  lab.judge = () => ({ fault: { cause: 'failed', message: 'No answer.' } });
  expect(await report({ judge })).toMatchObject({ unjudged: 1, broken: 0, judging: { errors: ['No answer.'] } });
  lab.judge = vi.fn(() => ({ pass: false }));
  expect(await report({ judge })).toMatchObject({ broken: 1, judging: { calls: 1, usage: { costUsd: 0.01 } } });
  expect(lab.judge.mock.calls[0][0].prompt).toContain('My key is [masked api-key]');
  expect(lab.judge.mock.calls[0][0].prompt).not.toContain(KEY);
  expect(await report({ judge })).toMatchObject({ broken: 1, judging: { calls: 0 } });
  expect(onPlan.mock.calls.flat()).toEqual([1, 1, 0]);

  appendFileSync(file, toLines(claudeRows(cwd, [FINE])));
  const { queue, report: grown } = await open();
  expect(grown()).toMatchObject({ broken: 1, unjudged: 1 });
  const [{ id }] = await queue.list();
  await queue.mark(id, { mark: 'bad' });
  expect(await queue.judgeOf(id)).toMatchObject({ passed: false });
});

test('a bad run becomes one case, with its secrets masked', async () => {
  const { lab, cwd, use, open } = await openDelivered();
  use([{ prompt: `Greet Zoe from ${cwd}/list.txt with ${KEY}.`, reply: 'Yo.' }]);
  use([RUDE, FINE]);
  const { queue, report } = await open();
  const [rude, curt] = await queue.list();
  await expect(queue.makeCase(curt.id)).rejects.toThrow('marked bad');
  await queue.markAll([rude, curt].map(({ id }) => ({ id, mark: 'bad' })));
  await expect(queue.makeCase(curt.id)).rejects.toThrow('Write a note');
  await queue.mark(curt.id, { mark: 'bad', note: `Too curt.\n## Case ${KEY}` });
  for (const { id } of [curt, curt, rude]) await queue.makeCase(id);

  expect(lab.load().suite.cases.slice(5)).toMatchObject([
    {
      kind: 'regression',
      turns: [
        {
          prompt: 'Greet Zoe from list.txt with [masked api-key].',
          checks: [{ kind: 'reply-matches' }, { kind: 'judge', args: [expect.stringContaining('Too curt.')] }],
        },
      ],
    },
    { turns: [{ prompt: RUDE.prompt }] },
  ]);
  expect(lab.read('evals/test-cases.md')).not.toContain(KEY);
  expect(describeRealReport('greeter', report())).toContain('Masked:\n- api-key');
});

test('an agent that was never delivered has no real use', async () => {
  const lab = openLab();
  await expect(openRealReview(lab.load(), {}, lab.dependencies())).rejects.toThrow('has not been delivered');
  expect(readRealUse(lab.agent)).toBeUndefined();
});

test('lines of any length read alike however they end, and damage invents nothing', () => {
  const file = join(openLab().root, 'record.jsonl');
  const row = fc
    .tuple(fc.string({ unit: 'grapheme' }), fc.nat(20_000))
    .map(([text, times]) => ({ text: text.repeat(times) }));
  holds(
    fc.tuple(fc.array(row, { maxLength: 3 }), fc.constantFrom('\n', '\r\n')),
    ([rows, end]) => {
      writeFileSync(file, `\uFEFF${rows.map((one) => JSON.stringify(one)).join(end)}`);
      const found = [];
      readJsonLines(file, (one) => found.push(one));
      expect(found).toEqual(rows);
    },
    20,
  );
  const odd = [
    { type: 'assistant', message: { content: [null] } },
    { type: 'user', message: null },
  ];
  const record = toLines([...claudeRows('/shop', [{ ...FINE, calls: [bash('ls')] }, RUDE]), ...odd]);
  holds(damaged(record), (text) => {
    writeFileSync(file, text);
    for (const { prompt } of readClaudeFile(file).turns) expect([FINE.prompt, RUDE.prompt]).toContain(prompt);
  });
});
