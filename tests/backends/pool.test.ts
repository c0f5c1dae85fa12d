// Rows that share a process, beside the same rows in fresh ones.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { loadAgent } from '../../scripts/agent/load.ts';
import { claude } from '../../scripts/backends/claude.ts';
import { ProcessPool } from '../../scripts/backends/pool.ts';
import { arrivesUnchanged, keepsNoState } from '../../scripts/backends/reuse-rules.ts';
import { runTurn } from '../../scripts/backends/turn.ts';
import { TESTED_VERSIONS } from '../../scripts/backends/versions.ts';
import { configureForTrials } from '../../scripts/evals/prepare/variants.ts';
import { SHARED_PROCESS } from '../../scripts/executor/self-test/plants.ts';
import { normaliseRequest, summariseOutcome } from '../../scripts/executor/self-test/rows.ts';
import { SelfTests } from '../../scripts/executor/self-test/self-test.ts';
import { withStage } from '../../scripts/executor/self-test/stage.ts';
import { writeAgentFiles } from '../../scripts/runner/agent-files.ts';
import { agentAt } from '../../scripts/workspace/agent.ts';
import { script } from '../support/backends.ts';
import { NEW_VERSION, wrapCli } from '../support/distort.ts';
import { examFiles, makeRows, rowFiles } from '../support/exam.ts';
import { EQUIPPED, putGreeter } from '../support/greeter.ts';
import { sandbox } from '../support/scratch.ts';

const [PINNED, OLDER] = TESTED_VERSIONS.claude;
const { signal } = new AbortController();
const definition = { description: 'Sorts.', prompt: 'Sort the row.', tools: ['Read'], maxTurns: 3, effort: 'low' };
const SUBAGENT = { agent: 'sorter', definition, tools: ['Read'] };
const CONVERSATION = { instructions: 'Sort the row.', tools: ['Read'] };
const read = (file_path) => ({ tool: 'Read', input: { file_path } });
const listPrograms = () => execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' }).split('\n');

async function open(version = PINNED, options = {}) {
  const box = await sandbox(options);
  if (version === OLDER) box.useOlderClient();
  const unset = { XDG_STATE_HOME: undefined, CLAUDE_CONFIG_DIR: undefined };
  for (const [name, value] of Object.entries({ ...box.env, ...unset })) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  box.put('note.txt', 'A note.');
  const pool = new ProcessPool(version);
  box.beforeClose.push(() => pool.close());
  const base = { cwd: box.workspace, env: box.env, permission: 'trial', model: 'sonnet', maxCostUsd: 5 };

  const play = async (run, agent, steps, prompt = 'A row.', control = {}) => {
    script(box, steps);
    const outcome = await run({ ...base, ...agent, prompt }, { timeoutMs: 60_000, ...control });
    const requests = box.model.requests.splice(0).map(({ raw }) => normaliseRequest(raw));
    return { ...outcome, process: outcome.session?.split('/')[0], seen: { ...summariseOutcome(outcome), requests } };
  };
  const share = (...args) => play((turn, control) => pool.runTurn(turn, control), ...args);
  /** Gives the process that took the row. */
  const compare = async (...args) => {
    const fresh = await play((turn, control) => runTurn(claude, turn, control), ...args);
    const shared = await share(...args);
    expect(shared.seen).toEqual(fresh.seen);
    return shared;
  };
  return { box, pool, base, share, compare };
}

test.for([
  [PINNED, 'subagent', true],
  [OLDER, 'conversation', true],
  [OLDER, 'subagent', false],
])('on %s, a %s shares processes just if its rows are those of fresh ones: %s', async ([version, kind, isShared]) => {
  const { box } = await open(version);
  const route = { backend: 'claude', kind, uses: [] };
  expect(await withStage(box.workspace, route, signal, SHARED_PROCESS.isSeen)).toBe(isShared);
  expect(await new SelfTests(box.workspace).findSharingVersion(kind, signal)).toBe(isShared ? version : undefined);
});

test('an untested version shares processes once it has passed, and is not refused for failing', async () => {
  const { box } = await open();
  const find = () => new SelfTests(box.workspace).findSharingVersion('conversation', signal);
  wrapCli(box, 'claude', (line) => line.replace('"rewound":true', '"rewound":false'));
  expect(await find()).toBeUndefined();
  wrapCli(box, 'claude');
  expect(await find()).toBe(NEW_VERSION);
  const wrapper = wrapCli(box, 'claude');
  expect(await find()).toBe(NEW_VERSION);
  expect(wrapper.countSelfTestStarts()).toBe(0);
});

test.for([
  [PINNED, SUBAGENT],
  [PINNED, CONVERSATION],
  [OLDER, CONVERSATION],
])(
  'what a Read brought along reaches no later row, but comes again with the next Read (%#)',
  async ([version, agent]) => {
    const { box, share, compare } = await open(version);
    box.put('CLAUDE.md', 'A rule for all.');
    box.put('deep/CLAUDE.md', 'A rule for the deep.');
    box.put('deep/file.txt', 'Deep text.');
    box.put('.claude/rules/text.md', '---\npaths: ["**/*.txt"]\n---\nA rule for text.');
    const steps = [read('deep/file.txt'), 'Done.'];
    await share(agent, steps);
    box.put('deep/file.txt', 'Changed text.');
    expect((await compare(agent, steps)).seen.requests[1]).toContain('A rule for the deep.');
  },
);

/** As a trial or a run has it. */
function configureGreeter(box, permission) {
  const agent = agentAt(box.workspace, 'greeter');
  if (permission !== 'trial') return { ...writeAgentFiles(agent).native, permission };
  const { files, turn } = configureForTrials(loadAgent(agent).value, 'claude');
  for (const { path, content } of files) box.put(path, content);
  return turn;
}

// The self-test has the other two: a subagent in a trial, and a hook that comes with the turn.
test.for([
  ['user', 'read-only'],
  ['standalone', 'trial'],
])('a %s agent with lookup gets the rows that a fresh one gets: %s', async ([target, permission]) => {
  const { box, share, compare } = await open();
  const practice = [
    { Message: 'The van never came', Queue: 'shipping' },
    { Message: 'I paid twice', Queue: 'billing' },
  ];
  const files = {
    ...examFiles({ brief: { target, lookup: 3 } }),
    ...rowFiles(practice, makeRows('hidden', 40)),
    ...(target === 'user' && EQUIPPED),
  };
  putGreeter(box, { files });
  const agent = configureGreeter(box, permission);
  const call = { tool: 'mcp__agentspawn-lookup__similar_examples', input: { text: 'returns' } };
  const first = await share(agent, ['billing'], 'A billing question');
  const second = await compare(agent, [...(target === 'user' ? [call] : []), 'shipping'], 'Where is my van?');
  expect(second.process).toBe(first.process);
  expect(second.seen.requests[0]).toContain('The van never came');
  const programs = listPrograms().filter(
    (line) => /^node -e .*lookup\.cjs serve$/.test(line) && line.includes(box.root),
  );
  expect(programs).toHaveLength(1);

  const settings = box.has('.claude/settings.json') && JSON.parse(box.read('.claude/settings.json'));
  box.put('.claude/settings.json', { ...settings, disableAllHooks: true });
  const { fault } = await share({ ...agent, model: 'haiku' }, ['shipping']);
  expect(fault?.message).toContain('Its hook gave no rows');
});

test("a subagent's row ends as it does in a fresh process, whatever the model does", async () => {
  const { compare } = await open();
  const endings = [
    Array(4).fill(read('note.txt')),
    Array(4).fill({ text: '' }),
    [{ ...read('note.txt'), text: 'A remark.' }, { text: '' }, { text: '' }],
    [{ text: ['One block.', 'Another <b>.'] }],
    [{ text: 'I will not', filtered: true }, 'A second try.'],
    [{ text: 'The first half', drops: 2, cleanly: true }, 'The rest.'],
  ];
  for (const steps of endings) await compare(SUBAGENT, steps);
});

test("in the pack's repository, with its hooks, neither a refused request nor a fresh row leaves a mark", async () => {
  const { box, share, compare } = await open(PINNED, { pack: true });
  putGreeter(box);
  for (const options of [SUBAGENT, CONVERSATION]) {
    const agent = { ...options, permission: 'safe-edit' };
    const first = await share(agent, []);
    const second = await compare(agent, []);
    expect(second.process).toBe(first.process);
    // After the second, Claude Code goes on without its optional features.
    await share(agent, [{ status: 400 }, { status: 400 }, 'Done.']);
    expect((await share(agent, [])).seen).toEqual(second.seen);
  }
  const fresh = await share({ ...SUBAGENT, permission: 'safe-edit' }, [], 'See @note.txt');
  expect(readdirSync(`${box.home}/.claude/session-env`)).not.toContain(fresh.process);
});

test('a prompt that may share a process arrives unchanged', async () => {
  const { share } = await open();
  const prompts = [
    '$0, $1 and $5.00 \\n "a\' `b` c! a@b.c',
    '# One\r\n\n\t/two  <three> {four} --five',
    '日本語 👩‍👩‍👧 $& $$',
  ];
  const { process } = await share(SUBAGENT, []);
  for (const prompt of prompts) {
    const row = await share(SUBAGENT, [], prompt);
    expect(row.process).toBe(process);
    expect(row.seen.requests[0]).toContain(`"content":${JSON.stringify(prompt)}`);
  }
});

test.for([
  ' a',
  'a\n',
  'see @note.txt',
  '。@a',
  'a !`ls`',
  'a ! b',
  `\${CLAUDE_SESSION_ID}`,
  '$ARGUMENTS',
  '\\$1',
  '/cost',
  'a\0',
  'ultrathink',
  'a'.repeat(30_000),
])('prompt %# gets a fresh subagent', (prompt) => expect(arrivesUnchanged({ prompt, definition })).toBe(false));

test.for([
  { tools: undefined },
  { tools: ['Read', 'Write'] },
  { tools: ['Bash(ls)'] },
  { tools: ['Skill'] },
  { keep: true },
  { mcpServers: { tracker: {} } },
  { hooks: { Stop: [{ hooks: [{ command: 'touch x' }] }] } },
  ...[{ memory: 'user' }, { mcpServers: ['tracker'] }, { skills: ['unknown'] }, { tools: undefined }].map((keys) => ({
    definition: { ...definition, ...keys },
  })),
])('%j could keep state', (keys) => {
  const turn = { cwd: '/', permission: 'trial', tools: ['Read', 'Grep(src/**)'] };
  expect(keepsNoState(turn)).toBe(true);
  expect(keepsNoState({ ...turn, ...keys })).toBe(false);
});

test("a hook in the folder's settings means fresh processes", async () => {
  const { box, pool, base } = await open();
  box.put('.claude/settings.json', { hooks: { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] } });
  expect(await pool.accepts({ ...base, ...CONVERSATION })).toBe(false);
});

test.for([SUBAGENT, CONVERSATION])('trouble ends the process, and each row has its own limits (%#)', async (agent) => {
  const { box, pool, share } = await open();
  const costly = { text: 'Done.', outputTokens: 10_000 };
  const tight = { ...agent, maxCostUsd: 0.15 };
  const first = await share(tight, [costly]);
  await share(tight, [costly]);
  const third = await share(tight, [read('note.txt'), { text: 'Done.', delay: 100 }]);
  expect(third).toMatchObject({ process: first.process, fault: undefined, usage: { outputTokens: 20 } });

  const endless = { text: 'Late.', delay: 600_000 };
  const spent = await share(tight, [{ ...read('note.txt'), outputTokens: 20_000 }, endless]);
  expect(spent).toMatchObject({ process: first.process, fault: { cause: 'budget' }, calls: [{ name: 'Read' }] });

  const ending = new AbortController();
  const cancel = () => void ending.abort() ?? endless;
  const cancelled = await share(agent, [cancel], 'A row.', { signal: ending.signal });
  expect(cancelled.fault).toMatchObject({ cause: 'cancelled' });

  const retried = await share(agent, [{ status: 529 }, 'Done.']);
  expect(retried).toMatchObject({ reply: 'Done.', fault: undefined });
  const last = await share(agent, []);
  expect(new Set([first, cancelled, retried, last].map(({ process }) => process)).size).toBe(4);

  await pool.close();
  expect(listPrograms().join()).not.toContain(box.env.TMPDIR);
  expect(readdirSync(box.env.TMPDIR).filter((name) => name.startsWith('agentspawn'))).toEqual([]);
});
