// What users of sub-agents-mcp rely on.
import { mkdirSync, symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toolFor } from '../../scripts/mcp/tool.ts';
import { fakeCursor } from '../support/backends.ts';
import { connect, serveFolder } from '../support/mcp.ts';
import { holds } from '../support/property.ts';
import { sandbox } from '../support/scratch.ts';

test('run_agent has its arguments, and gives one object as text and as structure', async () => {
  const box = await sandbox();
  const env = { SERVER_NAME: 'mine', SERVER_VERSION: '9.9.9', LOG_LEVEL: 'debug', LOG_FILE: box.path('log') };
  const { client, faults } = await serveFolder(box, env);
  expect(client.getServerVersion()).toMatchObject({ name: 'mine', version: '9.9.9' });
  const { tools } = await client.listTools();
  expect(tools).toMatchObject([
    {
      name: 'run_agent',
      description: expect.stringContaining('- helper: Helper'),
      inputSchema: { required: ['agent', 'prompt', 'cwd'] },
    },
  ]);

  const args = {
    agent: ' helper ',
    prompt: 'Hi.',
    cwd: '.',
    extra_args: ['--model=taken'],
    session_id: 'demo',
    unknown: 1,
  };
  const result = await client.callTool({ name: 'run_agent', arguments: args });
  expect(result).toMatchObject({
    isError: false,
    _meta: { session_id: 'demo' },
    content: [{ type: 'text', text: JSON.stringify(result.structuredContent, null, 2) }],
    structuredContent: {
      ...{ result: 'ok', agent: 'helper', exit_code: 0, status: 'success', session_id: 'demo' },
      execution_time: expect.any(Number),
      request_id: expect.stringMatching(/^run_agent_\d+_\w+$/),
    },
  });
  expect(box.model.requests[0].raw).not.toContain('taken');
  expect([box.has('.mcp-sessions'), faults]).toEqual([false, []]);
  expect(
    box
      .read('log')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).level),
  ).toEqual(['info', 'debug', 'info']);
});

test('an empty reply is an error', async () => {
  const box = await sandbox();
  box.model.respond = () => ({ text: '' });
  const { run } = await serveFolder(box, {});
  expect(await run('helper', 'Hi.')).toMatchObject({
    isError: true,
    cause: 'failed',
    result: 'The agent gave an empty reply.',
  });
});

test('a call that cannot start is refused in the same shape', async () => {
  const box = await sandbox();
  const { client, run } = await serveFolder(box);
  expect(await run('nobody', 'Hi.')).toMatchObject({ isError: true, status: 'error', available_agents: ['helper'] });
  for (const [more, cause] of [
    [{ cwd: undefined }, 'cwd'],
    [{ cwd: '../up' }, 'without ".."'],
    [{ agent: '../agents/helper' }, 'not found'],
    [{ prompt: ' ' }, 'empty'],
    [{ prompt: 'é'.repeat(524_289) }, 'limit of 1 MB'],
    [{ session_id: '../x' }, 'session id'],
    [{ extra_args: Array(21).fill('x') }, 'extra_args'],
  ]) {
    expect(await run('helper', 'Hi.', more)).toEqual({
      isError: true,
      status: 'error',
      error: expect.stringContaining(cause),
      available_agents: more.agent && ['helper'],
    });
  }
  await expect(client.callTool({ name: 'other' })).rejects.toMatchObject({ code: -32602 });
  expect(box.model.requests).toEqual([]);
});

const makeEntries = (names, description) => names.map((name) => ({ name, read: () => ({ description }) }));
const numberNames = (length, stem = 'agent') => Array.from({ length }, (_, index) => `${stem}-${index}`);

test('the description of the tool has a line for each of 20 wordy agents', () => {
  const { description } = toolFor(makeEntries(numberNames(20), 'Reviews\nthings. '.repeat(100)));
  expect(description.match(/^- agent-\d+: Reviews things\./gm)).toHaveLength(20);
  expect(description.length).toBeLessThanOrEqual(4000);
});

test('the description of the tool is never cut: it names each agent, or counts it among the rest', () => {
  const sizes = [fc.integer({ min: 1, max: 1500 }), fc.integer({ min: 1, max: 200 }), fc.nat(600)];
  holds(fc.tuple(...sizes), ([agents, nameLength, summaryLength]) => {
    const names = numberNames(agents, 'n'.repeat(nameLength));
    const { description } = toolFor(makeEntries(names, 'd'.repeat(summaryLength)));
    const shown = description.match(/\bn+-\d+/g);
    const rest = Number(/and (\d+) more/.exec(description)?.[1] ?? 0);
    expect(shown).toEqual(names.slice(0, agents - rest));
    expect(description.length).toBeLessThanOrEqual(4000);
    if (rest > 0) expect(description.length + names[shown.length].length).toBeGreaterThanOrEqual(3999);
  });
});

test('a client that shows only tools is told how to list every agent', async () => {
  const box = await sandbox();
  const names = numberNames(600);
  const files = Object.fromEntries(names.map((name) => [`${name}.md`, `# Does ${name}`]));
  const { client, run } = await serveFolder(box, {}, files);
  const [{ description }] = (await client.listTools()).tools;
  const { isError, agents } = await run(/with agent "(.+?)"/.exec(description)[1], '');
  expect([isError, agents.length]).toEqual([false, 600]);
  expect(Object.fromEntries(agents.map(({ name, description }) => [`${name}.md`, `# ${description}`]))).toEqual(files);
});

test('agents are read afresh, and a broken file or link affects no other', async () => {
  const box = await sandbox();
  const { client, run } = await serveFolder(
    box,
    {},
    {
      'both.md': '\uFEFF# From Markdown\r\nText.',
      'both.txt': '# From text',
      'plain.txt': '\nWrites notes.\nMore.',
      'v1.2.md': '---\ndescription: Checks for: tax\n---\nYou check.',
      'wrapped.md': '---\nname: wrapped\ndescription: One\nand two\n---\nText.',
      'inner/deep.md': 'Not served.',
    },
  );
  symlinkSync(box.put('../secret.md', 'A secret.'), box.path('../agents/outside.md'));
  symlinkSync('nowhere', box.path('../agents/dangling.md'));
  mkdirSync(box.path('../agents/folder.md'));
  const { resources } = await client.listResources();
  expect(resources.map(({ uri, name, mimeType }) => [uri, name, mimeType]).slice(0, 2)).toEqual([
    ['agents://list', 'Agent List', 'text/plain'],
    ['agents://both', 'Agent: both', 'text/markdown'],
  ]);
  expect(resources.slice(1).map(({ description }) => description)).toEqual([
    'From Markdown',
    expect.stringContaining('dangling.md:1: error: There is no such file'),
    expect.stringContaining('leads out of'),
    'Writes notes.',
    'Checks for: tax',
    expect.stringContaining('wrapped.md:4: error: This line belongs to no key'),
  ]);

  const read = async (name) => (await client.readResource({ uri: `agents://${name}` })).contents[0].text;
  expect(await read('list')).toMatch(/Agents \(6\).*From Markdown.*agents:\/\/v1\.2/s);
  expect(await read('plain')).toMatch(/plain\.txt.*Writes notes\.\nMore\.$/s);
  expect(await read('outside')).not.toContain('A secret.');
  expect(await read('v1%2E2')).toContain('You check.');
  for (const uri of ['agents://nope', 'other://x', 'agents://', 'agents://%', 'agents://plain/x', 'plain'])
    await expect(client.readResource({ uri })).rejects.toMatchObject({ code: -32602, data: { uri } });
  expect((await run('wrapped', 'Hi.')).error).toContain('wrapped.md:4');
  expect((await run('v1.2', 'Hi.')).result).toBe('ok');
});

test.for([
  [{ AGENT_TYPE: 'vim' }, 'Supported: claude, codex, gemini, cursor'],
  [{ AGENT_PERMISSION: 'all' }, 'read-only, safe-edit, yolo'],
  [{ LOG_LEVEL: 'loud' }, 'debug, info'],
  [{ AGENT_TYPE: 'gemini', AGENT_EFFORT: 'high' }, 'Remove AGENT_EFFORT'],
  [{ AGENTS_DIR: 'nowhere' }, 'does not exist'],
])('%j stops the start, with nothing on stdout', async ([env, fix]) => {
  const box = await sandbox();
  expect(await box.agentspawn('mcp', { env })).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining(fix),
  });
});

test.for([
  ['read-only', ['--mode', 'ask', '--sandbox', 'enabled']],
  ['safe-edit', ['--sandbox', 'enabled']],
  ['yolo', ['--force']],
])('Cursor (a fake) is the default, and %s gives it %j', async ([AGENT_PERMISSION, mode]) => {
  const box = await sandbox();
  const calls = fakeCursor(box);
  box.put('../agents/helper.md', '---\nmodel: opus\n---\nYou help with gusto.');
  const env = {
    AGENTS_DIR: '../agents',
    AGENT_PERMISSION,
    AGENT_MODEL: 'auto',
    CLI_API_KEY: 'dummy',
    AGENTS_SETTINGS_PATH: box.home,
  };
  expect((await (await connect(box, env)).run('helper', '--help me')).result).toBe('ok');
  expect(calls()).toEqual([
    {
      args: ['-p', '--output-format', 'stream-json', '--trust', ...mode, '--model', 'auto'],
      input: expect.stringMatching(/^You help with gusto\..*--help me$/s),
      key: 'dummy',
      config: box.home,
    },
  ]);
});

test.for(['settings', 'settings/settings.json'])(
  'claude takes AGENTS_SETTINGS_PATH=%s, AGENT_MODEL and AGENT_EFFORT',
  async (path) => {
    const box = await sandbox();
    box.put('settings/settings.json', { env: { ANTHROPIC_CUSTOM_HEADERS: 'x-from: settings' } });
    await (await serveFolder(box, { AGENTS_SETTINGS_PATH: path, AGENT_MODEL: 'sonnet', AGENT_EFFORT: 'low' })).run(
      'helper',
      'Hi.',
    );
    expect(box.model.requests).toMatchObject([
      {
        model: expect.stringContaining('sonnet'),
        headers: { 'x-from': 'settings' },
        body: { output_config: { effort: 'low' } },
      },
    ]);
  },
);

test('codex takes AGENTS_SETTINGS_PATH as its home, and AGENT_EFFORT', async () => {
  const box = await sandbox();
  box.put('../other/config.toml', box.read('../home/.codex/config.toml').replace('scripted-model', 'other-model'));
  await (await serveFolder(box, { AGENT_TYPE: 'codex', AGENTS_SETTINGS_PATH: '../other', AGENT_EFFORT: 'low' })).run(
    'helper',
    'Hi.',
  );
  expect(box.model.requests).toMatchObject([{ model: 'other-model', body: { reasoning: { effort: 'low' } } }]);
});

test('Antigravity (a fake) gets the agent and the prompt on stdin, and is not started for a read-only agent', async () => {
  const box = await sandbox();
  const answer = JSON.stringify({ event: 'result', result: { status: 'SUCCESS', response: 'ok' } });
  box.put('../bin/agy', `#!/bin/sh\ncat >> sent.json\necho '${answer}'\n`, 0o755);
  const files = { 'helper.md': 'You help.', 'reader.md': '---\npermissionMode: plan\n---\nYou read.' };
  const { run } = await serveFolder(box, { AGENT_TYPE: 'antigravity' }, files);
  expect(await run('helper', 'Hi.')).toMatchObject({ result: 'ok', isError: false, backend: 'antigravity' });
  expect(await run('reader', 'Hi.')).toMatchObject({ isError: true, error: expect.stringContaining('read-only') });
  const content = 'You help.\n\n# The request\n\nHi.';
  expect(JSON.parse(box.read('sent.json'))).toEqual({ event: 'user', message: { content } });
});
