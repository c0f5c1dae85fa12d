import { expect, test, vi } from 'vitest';
import { claude } from '../../scripts/backends/claude.ts';
import { runTurn } from '../../scripts/backends/turn.ts';
import { read } from '../support/conversation.ts';
import { wrapCli } from '../support/distort.ts';
import { git } from '../support/pack.ts';
import { sandbox } from '../support/scratch.ts';

async function openSubagent(client?) {
  const box = await sandbox();
  if (client === 'older') box.useOlderClient();
  vi.stubEnv('CLAUDE_CONFIG_DIR', `${box.home}/.claude`);
  box.put('a.txt', 'The file.');
  const send = async (steps, { keys = {}, timeoutMs = 20_000, env = {}, ...more } = {}) => {
    const queue = [...steps];
    box.model.respond = () => (queue.length > 1 ? queue.shift() : queue[0]);
    const definition = { description: 'Helps.', prompt: 'Help.', tools: ['Read'], ...keys };
    const turn = { agent: 'helper', definition, cwd: box.workspace, prompt: 'Go.', permission: 'trial', ...more };
    const outcome = await runTurn(claude, { ...turn, env: { ...box.env, ...env } }, { timeoutMs });
    expect(box.model.requests.filter(({ inSubagent }) => !inSubagent)).toEqual([]);
    return outcome;
  };
  return { box, send, look: read(box.path('a.txt')) };
}

const CLIENTS = ['pinned', 'older'];

test.each(CLIENTS)(
  'on the %s client, a subagent gets its task as text, and is resumed for the next turn',
  async (client) => {
    const { box, send, look } = await openSubagent(client);
    const prompt = `/clear @a.txt !\`echo hi\` $2 $ARGUMENTS \${CLAUDE_SESSION_ID} ${'word '.repeat(60_000)}end`;
    const bash = { tool: 'Bash', input: { command: 'ls' } };
    const first = await send([bash, look, { text: 'One, ', truncated: true }, 'two.'], {
      prompt,
      keep: true,
    });
    expect(first).toMatchObject({
      reply: 'two.',
      texts: ['One, two.'],
      calls: [
        { name: 'Bash', denied: true },
        { name: 'Read', denied: false, output: expect.stringContaining('The file.') },
      ],
      usage: { outputTokens: 40 },
      fault: undefined,
    });
    expect(box.model.requests[0].messages[0].text.endsWith(prompt)).toBe(true);
    expect(box.model.requests[0].raw).not.toContain('The file.');

    const second = await send(['Three.'], { prompt: 'And then?', keep: true, resume: first });
    expect(second).toMatchObject({ reply: 'Three.', calls: [], usage: { outputTokens: 10 } });
    expect(box.model.requests.at(-1).raw).toMatch(/The file\..*two.*And then\?/s);
  },
);

test.each([
  [400, 'failed', 'pinned'],
  [401, 'login', 'pinned'],
  [429, 'limit', 'pinned'],
  [429, 'limit', 'older'],
  [529, 'overloaded', 'pinned'],
])('a %i in a subagent is the fault %s on the %s client, whatever it had said', async (status, cause, client) => {
  const { send, look } = await openSubagent(client);
  const { fault } = await send([look, { status }], { env: { CLAUDE_CODE_MAX_RETRIES: '0' } });
  expect([fault.cause, fault.isModelsOwn]).toEqual([cause, undefined]);
});

test.each(CLIENTS)(
  "on the %s client, the reply is the subagent's own and not that of one that it starts",
  async (client) => {
    const { send, look } = await openSubagent(client);
    const delegate = {
      tool: 'Agent',
      input: { subagent_type: 'general-purpose', description: 'Part', prompt: 'Look.' },
    };
    const outcome = await send([delegate, look, 'Inner.', { text: ['Outer, ', 'last.'] }], {
      keys: { tools: ['Read', 'Agent'] },
    });
    expect(outcome).toMatchObject({
      reply: 'last.',
      texts: ['Outer, last.'],
      calls: [{ name: 'Agent' }, { name: 'Read' }],
      fault: undefined,
    });
  },
);

test('a connection that breaks in the reply ends a trial, and a caller gets the answer that is written again', async () => {
  const { send, look } = await openSubagent();
  const half = { text: 'Half', drops: 2, cleanly: true };
  expect((await send([half, 'Whole.'])).fault).toMatchObject({ cause: 'unreachable' });
  expect(await send([half, look, 'Whole.'])).toMatchObject({ reply: 'Whole.', fault: undefined });
  expect(await send([half, 'Whole.'], { permission: 'read-only' })).toMatchObject({
    reply: 'Whole.',
    fault: undefined,
  });
});

test('a subagent whose last message is not recognised has no result', async () => {
  const { box, send, look } = await openSubagent();
  wrapCli(box, 'claude', (line) => (line.includes('secret') ? line.replace('"type":"text"', '"type":"prose"') : line));
  const { fault } = await send([{ ...look, text: 'Let me look.' }, 'The secret is 7.']);
  expect(fault).toMatchObject({ cause: 'unobserved' });
});

test('a subagent that inherits its model is not given CLAUDE_CODE_SUBAGENT_MODEL', async () => {
  const { send } = await openSubagent();
  const env = { ANTHROPIC_MODEL: 'sonnet', CLAUDE_CODE_SUBAGENT_MODEL: 'haiku' };
  expect((await send(['ok'], { keys: { model: 'inherit' }, env })).model).toContain('sonnet');
});

test('a subagent that says nothing has failed, and is no error to retry', async () => {
  const { send } = await openSubagent();
  expect(await send([{ text: [] }])).toMatchObject({ reply: '', fault: { cause: 'failed', isModelsOwn: true } });
});

test("a subagent's announced wait is waited out, and counted apart", async () => {
  const { send } = await openSubagent();
  const outcome = await send([{ status: 429, headers: { 'retry-after': '1' } }, 'Done.']);
  expect(outcome).toMatchObject({ reply: 'Done.', fault: undefined });
  expect(outcome.waitedMs).toBeGreaterThanOrEqual(1000);
});

test('a subagent stops at maxTurns and at the cost cap, with its cost known', async () => {
  const { send, look } = await openSubagent();
  expect(await send([look], { keys: { maxTurns: 2 } })).toMatchObject({
    reply: '',
    fault: { isModelsOwn: true },
    usage: { outputTokens: 20 },
  });
  expect(await send([look, { ...look, delay: 20_000 }], { maxCostUsd: 0.00001 })).toMatchObject({
    fault: { cause: 'budget' },
    usage: { outputTokens: 10 },
  });
});

test('in a trial, a subagent with a worktree of its own writes where the checks look', async () => {
  const { box, send } = await openSubagent();
  git(box.workspace, 'init');
  git(box.workspace, 'commit', '--allow-empty', '-m', 'First');
  const write = { tool: 'Write', input: { file_path: 'out.md', content: 'Done.' } };
  await send([write, 'ok'], { tools: ['Write'], keys: { tools: ['Write'], isolation: 'worktree' } });
  expect([box.has('out.md'), box.has('.claude/worktrees')]).toEqual([true, false]);
});
