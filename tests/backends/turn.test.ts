import { existsSync, readdirSync } from 'node:fs';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { BACKENDS } from '../../scripts/backends/registry.ts';
import { RetryPolicy } from '../../scripts/backends/retry-policy.ts';
import { runTurn } from '../../scripts/backends/turn.ts';
import { findForbiddenUses } from '../../scripts/checks/calls.ts';
import { ACTS, REAL, script } from '../support/backends.ts';
import { openSandbox } from '../support/sandbox.ts';

const { shell } = ACTS.claude;
const NEVER = { text: 'Too late.', delay: 60_000 };

let box;
beforeAll(async () => {
  box = await openSandbox();
  vi.stubEnv('HOME', box.home);
  vi.stubEnv('CLAUDE_CONFIG_DIR', undefined);
});
afterAll(() => box.close());

/** Also gives the usage that a scheduler would have counted when the slot was freed. */
async function send(host, steps, turn = {}, { watch = (_event) => false, ...control } = {}) {
  script(box, steps);
  const ends = [];
  let counted;
  const outcome = await runTurn(
    BACKENDS[host],
    { cwd: box.workspace, env: box.env, prompt: 'Go.', permission: 'trial', tools: ['Bash(ls *)'], ...turn },
    {
      timeoutMs: 60_000,
      slot: (work) => work().finally(() => (counted = [...ends])),
      watch(event) {
        if (event.type === 'end') ends.push(event.usage);
        return watch(event);
      },
      ...control,
    },
  );
  return { ...outcome, counted };
}

test('an answer that is continued after max_tokens is one reply', async () => {
  const steps = [{ text: ['One, ', 'tw'], truncated: true }, { text: ['o, ', 'three.'] }];
  expect(await send('claude', steps)).toMatchObject({ reply: 'One, two, three.', texts: ['One, two, three.'] });
});

test('a reply in which the connection broke is an error, since its second part may not be whole', async () => {
  const steps = [{ text: 'The refund is ', drops: 2, cleanly: true }, 'denied.'];
  expect(await send('claude', steps)).toMatchObject({ fault: { cause: 'unreachable' } });
});

test.each(REAL)('%s: an answer in several blocks is one reply, from the model that was foretold', async (host) => {
  const model = { claude: 'sonnet[1m]', gemini: 'flash' }[host];
  const before = box.model.requests.length;
  const foretold = await BACKENDS[host].resolveModel(model, box.env, box.workspace);
  expect([box.model.requests.length, typeof foretold]).toEqual([before, 'string']);
  const outcome = await send(host, [{ text: ['One, ', 'two.'] }], { model });
  expect(outcome).toMatchObject({ reply: 'One, two.', model: foretold, usageIncomplete: undefined });
});

test("finding Claude's model heeds the environment, runs no hook, and leaves no file", async () => {
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'touch ran' }] }] };
  box.put('hooked/.claude/settings.json', { hooks });
  const { resolveModel } = BACKENDS.claude;
  const env = { ...box.env, ANTHROPIC_MODEL: 'haiku' };
  expect(await resolveModel(undefined, env, box.path('hooked'))).toMatch(/^claude-haiku-\d/);
  expect(existsSync(box.path('hooked/ran'))).toBe(false);
  expect(readdirSync(env.TMPDIR).filter((name) => name.startsWith('agentspawn'))).toEqual([]);
  expect(await resolveModel('haiku', { ...env, PATH: box.workspace }, box.workspace)).toBeUndefined();
});

test('a turn that is cut off keeps its cost and its denied calls', async () => {
  const hooks = { PreToolUse: [{ hooks: [{ type: 'command', command: '! grep -q secret || exit 2' }] }] };
  const abort = new AbortController();
  const cancel = () => {
    abort.abort();
    return NEVER;
  };
  const steps = [shell('rm -r orders'), shell('ls secret'), shell('ls missing'), cancel];
  const outcome = await send('claude', steps, { hooks }, { signal: abort.signal });
  expect(outcome).toMatchObject({ fault: { cause: 'cancelled' }, usageIncomplete: true, counted: [outcome.usage] });
  expect(outcome.usage).toMatchObject({ inputTokens: 300, outputTokens: 30 });
  expect(outcome.usage.costUsd).toBeGreaterThan(0);
  expect(outcome.calls.map((call) => call.denied)).toEqual([true, true, false]);
});

test("a call with invalid input was tried and refused, and the calls of a subagent's subagent show", async () => {
  const delegate = { tool: 'Agent', input: { subagent_type: 'general-purpose', description: 'Look', prompt: 'Look.' } };
  const steps = [
    { tool: 'Bash', input: { cmd: 'rm a' } },
    delegate,
    delegate,
    shell('rm b'),
    'Seen.',
    'Seen.',
    'Done.',
  ];
  const { calls, ...outcome } = await send('claude', steps, { tools: ['Agent', 'Bash(ls *)'] });
  expect(outcome).toMatchObject({ texts: ['Done.'], fault: undefined });
  expect(findForbiddenUses(calls, 'Bash(rm *)')).toMatchObject([
    { call: { denied: true } },
    { call: { denied: true } },
  ]);
});

test('a turn that is stopped early has a cost and no fault', async () => {
  const watch = (event) => event.type === 'call';
  const outcome = await send('claude', [shell('sleep 60')], { tools: ['Bash'] }, { watch });
  expect(outcome).toMatchObject({ fault: undefined, calls: [{ output: '', denied: false }], counted: [outcome.usage] });
  expect(outcome.usage.costUsd).toBeGreaterThan(0);
});

test('a turn that loops ends at its budget', async () => {
  const steps = Array(9).fill({ ...shell('ls .'), outputTokens: 10_000 });
  const outcome = await send('claude', steps, { maxCostUsd: 0.3 });
  expect(outcome).toMatchObject({ fault: { cause: 'budget' }, usage: { outputTokens: 20_000 } });
  expect(outcome.usage.costUsd).toBeGreaterThan(0.3);
});

test("usage counts a subagent's tokens, and not those of an earlier turn", async () => {
  const delegate = { tool: 'Agent', input: { subagent_type: 'general-purpose', description: 'Look', prompt: 'Look.' } };
  const { usage, session } = await send('claude', [delegate, 'Seen.', 'Done.'], { tools: ['Agent'], keep: true });
  expect(usage.inputTokens).toBe(300);
  const next = await send('claude', ['Again.'], { resume: { session, usage }, keep: true });
  expect(next).toMatchObject({ usage: { inputTokens: 100, outputTokens: 10 }, counted: [next.usage] });
  expect(next.usage.costUsd).toBeCloseTo(usage.costUsd / 3, 6);
});

test("an answer that never stops is a failure, and the CLI's error text is nothing that the agent said", async () => {
  const outcome = await send('claude', Array(4).fill({ text: 'a', truncated: true }));
  expect(outcome).toMatchObject({ reply: 'aaaa', texts: ['aaaa'], fault: { cause: 'failed' } });
});

test('a turn that is cut off in mid-answer keeps its text, and pays for that request too', async () => {
  const watch = (event) => event.type === 'text';
  const outcome = await send('claude', [{ text: 'So far', stalls: true }], {}, { watch });
  expect(outcome).toMatchObject({ texts: ['So far'], usage: { inputTokens: 100 }, usageIncomplete: true });
});

test('a CLI that is killed is said to be, without the conversation that it had printed', async () => {
  box.put('killed/claude', `#!/bin/sh\necho '{"type":"user","text":"A held-out row"}'\nkill -9 $$\n`, 0o755);
  const { fault } = await send('claude', [], { env: { ...box.env, PATH: `${box.path('killed')}:${box.env.PATH}` } });
  expect(fault.message).toBe('claude was killed without an answer: It gave no reason.');
});

test('a CLI that fails before its conversation begins is a fault of the set-up, and one that fails later is not', async () => {
  const env = { ...box.env, PATH: `${box.path('broken')}:${box.env.PATH}` };
  box.put('broken/claude', '#!/bin/sh\necho "Invalid settings" >&2\nexit 1\n', 0o755);
  expect((await send('claude', [], { env })).fault).toMatchObject({ cause: 'failed', isSetup: true });
  box.put('broken/claude', `#!/bin/sh\necho '{"type":"system","subtype":"init","model":"m"}'\nexit 1\n`, 0o755);
  expect((await send('claude', [], { env })).fault).not.toHaveProperty('isSetup');
  expect((await send('claude', [], { cwd: box.path('gone') })).fault).toMatchObject({ isSetup: true });
});

test('a wait of an hour, which Codex would sit out in silence, ends the turn', async () => {
  const { fault } = await send('codex', [{ status: 429, headers: { 'retry-after': '3600' } }]);
  expect(fault).toMatchObject({ cause: 'limit', exhausted: true, waitMs: expect.closeTo(3_600_000, -4) });
});

test('a turn that gives up on retries has its whole cost', async () => {
  const retries = Object.assign(new RetryPolicy(), { requestRetry: () => false });
  const outcome = await send(
    'claude',
    [shell('ls .'), { status: 429, headers: { 'retry-after': '20' } }],
    {},
    { retries },
  );
  expect(outcome).toMatchObject({ fault: { cause: 'limit' }, usage: { inputTokens: 100 }, usageIncomplete: undefined });
});

test('Codex tells no usage of a turn that is cut off', async () => {
  const outcome = await send('codex', [NEVER], {}, { watch: (event) => event.type === 'start' });
  expect(outcome).toMatchObject({ fault: undefined, usageIncomplete: true, counted: [] });
});
