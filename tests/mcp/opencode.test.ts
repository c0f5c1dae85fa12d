import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { script } from '../support/backends.ts';
import { definitionOf } from '../support/greeter.ts';
import { serveFolder } from '../support/mcp.ts';
import { markedSleep } from '../support/processes.ts';
import { sandbox } from '../support/scratch.ts';

const write = (filePath) => ({ tool: 'write', input: { filePath, content: 'Text.' } });
const shell = (command) => ({ tool: 'bash', input: { command, description: 'A command.' } });

/** The user's configuration allows everything, and has an MCP server. OpenCode downloads nothing. */
function serveOpencode(box, AGENT_PERMISSION, keys = {}) {
  const config = join(box.home, '.config/opencode');
  const settings = {
    provider: { anthropic: { options: { baseURL: `${box.model.url}/v1` } } },
    enabled_providers: ['anthropic'],
    permission: { '*': 'allow', bash: 'allow', edit: 'allow' },
    mcp: { own: { type: 'local', command: ['touch', box.path('server-started')] } },
  };
  box.put(join(config, 'opencode.jsonc'), `// Mine.\n${JSON.stringify(settings)}`);
  // With these, it takes its plugin library to be installed.
  box.put(join(config, 'node_modules/.keep'), '');
  box.put(join(config, 'package-lock.json'), { packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } });
  box.put(join(box.home, '.local/share/opencode/auth.json'), { anthropic: { type: 'api', key: 'stored' } });
  const off = ['MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD'].map((name) => [`OPENCODE_DISABLE_${name}`, '1']);
  const env = {
    ...Object.fromEntries(off),
    OPENCODE_PURE: '1',
    ANTHROPIC_API_KEY: '',
    HTTPS_PROXY: box.model.url,
    NO_PROXY: '127.0.0.1',
    AGENT_TYPE: 'opencode',
    AGENT_MODEL: 'anthropic/claude-sonnet-4-5',
    AGENT_PERMISSION,
  };
  return serveFolder(box, env, { 'helper.md': `${definitionOf('helper', keys)}\nYou help with gusto.\n` });
}

test("read-only holds against the user's own rules, with their login and without their servers", async () => {
  const box = await sandbox();
  const { run } = await serveOpencode(box, 'read-only');
  box.put('secret.txt', 'A secret.');
  script(box, [write(box.path('edit.txt')), shell('touch shell.txt')]);
  const prompt = '/init --- "a" @secret.txt 語 '.padEnd(200_000, 'x');
  expect(await run('helper', prompt)).toMatchObject({ result: 'ok', isError: false, backend: 'opencode' });

  const [{ system, messages, headers, raw }] = box.model.requests;
  expect(messages[0].text === prompt).toBe(true);
  expect([system.includes('You help with gusto.'), raw.includes('A secret.')]).toEqual([true, false]);
  expect(headers['x-api-key']).toBe('stored');
  expect(['edit.txt', 'shell.txt', 'server-started'].filter(box.has)).toEqual([]);
  expect(readdirSync(join(box.home, '.local/share/opencode'))).toEqual(['auth.json']);
});

test('safe-edit keeps to the folder and the tools, and a lasting limit ends the retries', async () => {
  const box = await sandbox();
  const { run } = await serveOpencode(box, 'safe-edit', { tools: 'Write, Edit, Bash(touch *)' });
  const limit = { status: 429, message: 'You have reached your daily limit.' };
  const files = ['edit.txt', '../outside.txt'];
  script(box, [...files.map(box.path).map(write), shell('touch allowed'), shell('touch a && mkdir refused'), limit]);
  expect(await run('helper', 'Go.')).toMatchObject({ isError: true, cause: 'limit', result: limit.message });
  expect([...files, 'allowed', 'refused'].filter(box.has)).toEqual(['edit.txt', 'allowed']);
});

test('yolo reaches outside the folder, and cancelling ends the whole process tree', async () => {
  const box = await sandbox();
  const { run } = await serveOpencode(box, 'yolo');
  const sleep = markedSleep();
  script(box, [write(box.path('../outside.txt')), shell(sleep.command)]);
  const controller = new AbortController();
  const call = run('helper', 'Go.', {}, { signal: controller.signal });
  await sleep.started();
  controller.abort();
  await expect(call).rejects.toThrow();
  await sleep.ended();
  expect(['../outside.txt', 'server-started'].filter(box.has)).toEqual(['../outside.txt']);
});
