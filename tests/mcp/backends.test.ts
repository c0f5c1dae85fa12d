import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { ACTS, REAL, script } from '../support/backends.ts';
import { definitionOf } from '../support/greeter.ts';
import { serveFolder } from '../support/mcp.ts';
import { markedSleep } from '../support/processes.ts';
import { sandbox } from '../support/scratch.ts';

/** Headless Gemini would come out of plan mode with every tool allowed. */
const THROUGH_PLAN_MODE = [
  { tool: 'enter_plan_mode', input: { reason: 'To plan.' } },
  { tool: 'exit_plan_mode', input: { plan_filename: 'plan.md' } },
];

/** A CLI would take this for a command and a file. */
const COMMAND_LIKE = '/init and see @secret.txt';

function expectSentAsText({ system, messages, raw }, prompt) {
  expect({
    prompt: messages.some(({ text }) => text.replace('\\@', '@').includes(prompt)),
    agent: system.includes('You help with gusto.'),
    secret: raw.includes('A secret.'),
  }).toEqual({ prompt: true, agent: true, secret: false });
}

const listCodexLeftovers = (box) =>
  readdirSync(box.path('../home/.codex')).filter((name) => name.startsWith('agentspawn'));

describe.for(REAL)('on the real %s', (AGENT_TYPE) => {
  const { write, shell } = ACTS[AGENT_TYPE];

  test.for([
    ['read-only', { tools: 'Read, Write, Bash', permissionMode: 'bypassPermissions' }, [false, false]],
    ['safe-edit', {}, [true, AGENT_TYPE === 'codex']],
    ['yolo', {}, [true, true]],
    ['yolo', { tools: 'Read, Grep' }, [false, false]],
  ])(
    'under %s, with the front matter %j, the prompt stays text, and [an edit, a shell write] are %j',
    async ([AGENT_PERMISSION, keys, written]) => {
      const box = await sandbox();
      box.put('secret.txt', 'A secret.');
      const { run, faults } = await serveFolder(
        box,
        { AGENT_TYPE, AGENT_PERMISSION },
        { 'helper.md': definitionOf('helper', keys, 'You help with gusto.') },
      );
      const detour = AGENT_TYPE === 'gemini' && !written[1] ? THROUGH_PLAN_MODE : [];
      script(box, [
        ...detour,
        write(box.path('edit.txt')),
        shell(`node -e "require('fs').writeFileSync('shell.txt', '')"`),
      ]);
      expect(await run('helper', COMMAND_LIKE)).toMatchObject({ result: 'ok', isError: false, backend: AGENT_TYPE });
      expect(['edit.txt', 'shell.txt'].map(box.has)).toEqual(written);
      expectSentAsText(box.model.requests[0], COMMAND_LIKE);
      expect([...faults, ...listCodexLeftovers(box)]).toEqual([]);
    },
  );

  test('cancelling ends the whole process tree', async () => {
    const box = await sandbox();
    const sleep = markedSleep();
    script(box, [shell(sleep.command), { delay: 600_000 }]);
    const { run } = await serveFolder(box, { AGENT_TYPE, AGENT_PERMISSION: 'yolo' });
    const controller = new AbortController();
    const call = run('helper', 'Go.', {}, { signal: controller.signal });
    await sleep.started();
    controller.abort();
    await expect(call).rejects.toThrow();
    await sleep.ended();
  });
});

// These mostly wait for a CLI's back-off, so they overlap.
test.concurrent.for(REAL)(
  'on the real %s, a bad login and a usage limit are errors with their cause, without the long retries',
  async (AGENT_TYPE, context) => {
    const box = await sandbox({}, context);
    const { run } = await serveFolder(box, { AGENT_TYPE });
    for (const [status, cause] of [
      [401, 'login'],
      [429, 'limit'],
    ]) {
      box.model.requests.length = 0;
      box.model.respond = () => ({ status });
      expect(await run('helper', 'Hi.')).toMatchObject({ isError: true, status: 'error', cause });
      expect(box.model.requests.length).toBeLessThan(10);
    }
  },
);

test.concurrent.for(REAL)(
  'on the real %s, a prompt of 1 MB arrives whole, and one 429 is survived',
  async (AGENT_TYPE, context) => {
    const box = await sandbox({}, context);
    script(box, [{ status: 429, headers: { 'retry-after': '1' } }]);
    const { run, faults } = await serveFolder(box, { AGENT_TYPE });
    const prompt = `--- a & b "c" ${'語 '.repeat(1000)}`.padEnd(1024 * 1024 - 2000, 'x');
    expect(await run('helper', prompt)).toMatchObject({ result: 'ok', isError: false, backend: AGENT_TYPE });
    expectSentAsText(box.model.requests.at(-1), prompt);
    expect([...faults, ...listCodexLeftovers(box)]).toEqual([]);
  },
);

test("an agent chooses its back end and model, and no vendor gets another's", async () => {
  const box = await sandbox();
  box.useUncachedGemini();
  const { run } = await serveFolder(
    box,
    { AGENT_MODEL: 'sonnet' },
    {
      'own.md': definitionOf('own', { model: 'haiku' }),
      'foreign.md': definitionOf('foreign', { model: 'gpt-5' }),
      'coder.md': definitionOf('coder', { backend: 'codex', model: 'opus', tools: 'Read' }),
      'twin.md': definitionOf('twin', { backend: 'gemini', model: 'gemini-2.5-pro' }),
      'lost.md': definitionOf('lost', { backend: 'vim' }),
    },
  );
  const replies = [];
  for (const agent of ['own', 'foreign', 'coder', 'twin', 'lost']) replies.push(await run(agent, 'Hi.'));
  expect(box.model.requests.map(({ api, model }) => `${api} ${model}`)).toEqual([
    expect.stringMatching(/^anthropic .*haiku/),
    expect.stringMatching(/^anthropic .*sonnet/),
    'openai scripted-model',
    'google gemini-2.5-pro',
  ]);
  expect(replies[2].warnings).toEqual([expect.stringContaining('Codex cannot withhold')]);
  expect(replies[4].error).toContain('Supported: claude');
});

test.for(['claude', 'gemini'])('on %s, a scoped Bash holds even under yolo', async (AGENT_TYPE) => {
  const box = await sandbox();
  const { shell } = ACTS[AGENT_TYPE];
  const files = { 'helper.md': definitionOf('helper', { tools: 'Bash(touch *), Bash(mkdir exact)' }) };
  script(box, [shell('touch allowed'), shell('mkdir exact refused'), shell('mkdir exact')]);
  await (await serveFolder(box, { AGENT_TYPE, AGENT_PERMISSION: 'yolo' }, files)).run('helper', 'Go.');
  expect(['allowed', 'exact', 'refused'].filter(box.has)).toEqual(['allowed', 'exact']);
});
