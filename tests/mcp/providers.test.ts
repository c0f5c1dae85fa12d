import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ACTS, script } from '../support/backends.ts';
import { serveFolder } from '../support/mcp.ts';
import { startModel } from '../support/model.ts';
import { sandbox } from '../support/scratch.ts';

/** Every way in which a user's own `claude` may be set up. Each private value says so. */
function setUpAccount(box) {
  const env = {
    ANTHROPIC_BASE_URL: box.model.url,
    ANTHROPIC_API_KEY: 'private-key',
    ANTHROPIC_AUTH_TOKEN: 'private-token',
    ANTHROPIC_CUSTOM_HEADERS: 'X-Gateway: private-header',
    ANTHROPIC_MODEL: 'private-model',
    CLAUDE_CODE_OAUTH_TOKEN: 'private-subscription',
    CLAUDE_CODE_EXTRA_BODY: '{"team":"private-body"}',
    CLAUDE_CODE_USE_BEDROCK: '1',
    CLAUDE_CODE_SKIP_BEDROCK_AUTH: '1',
    ANTHROPIC_BEDROCK_BASE_URL: box.model.url,
  };
  const settings = { env, apiKeyHelper: 'echo private-helper', model: 'private-choice' };
  box.put(join(box.home, '.claude/settings.json'), { ...settings, permissions: { deny: ['Edit(./kept.txt)'] } });
  for (const name of ['settings.json', 'settings.local.json']) box.put(`.claude/${name}`, settings);
  box.put(join(box.home, '.claude.json'), { primaryApiKey: 'private-stored', env });
  box.put(join(box.home, '.claude/.credentials.json'), {
    claudeAiOauth: { accessToken: 'private-login', expiresAt: Date.now() + 1e9, scopes: ['user:inference'] },
  });
  return env;
}

test.concurrent.for([
  ['glm', { authorization: 'Bearer theirs' }],
  ['kimi', { 'x-api-key': 'theirs' }],
])("%s gets its own key and nothing of the user's account, and keeps a session", async ([name, login], context) => {
  const box = await sandbox({}, context);
  const model = await startModel();
  box.beforeClose.push(model.close);
  const { run } = await serveFolder(box, {
    ...setUpAccount(box),
    AGENT_TYPE: name,
    CLI_API_KEY: 'theirs',
    SESSION_ENABLED: 'true',
    [`AGENTSPAWN_${name.toUpperCase()}_BASE_URL`]: model.url,
  });
  script({ model }, ['kept.txt', 'new.txt'].map(box.path).map(ACTS.claude.write));
  for (const prompt of ['First.', 'Second.'])
    expect(await run('helper', prompt, { session_id: 'chat' })).toMatchObject({ result: 'ok', backend: name });

  expect(box.model.requests).toEqual([]);
  for (const { headers, raw, system } of model.requests) {
    expect({ authorization: headers.authorization, 'x-api-key': headers['x-api-key'] }).toEqual(login);
    expect((JSON.stringify(headers) + raw).match(/private-\w+/g)).toBeNull();
    expect(system).toContain('You help with gusto.');
  }
  expect(model.requests.at(-1).results).toHaveLength(2);
  expect(['kept.txt', 'new.txt'].map(box.has)).toEqual([false, true]);
});

test('run takes the back end as a flag, and a printed configuration names the key without holding it', async () => {
  const box = await sandbox();
  const endpoint = { AGENTSPAWN_KIMI_BASE_URL: box.model.url };
  box.put('helper.md', 'You help.');
  const { json } = await box.agentspawn('run helper.md Hi. --backend kimi --json', { env: endpoint });
  expect(json).toMatchObject({ backend: 'kimi', cause: 'login' });

  const env = { ...endpoint, AGENT_TYPE: 'kimi', CLI_API_KEY: 'theirs' };
  const printed = await box.agentspawn('mcp --print-config gemini', { env });
  expect(printed.json.mcpServers.agentspawn.env).toMatchObject({ AGENT_TYPE: 'kimi', CLI_API_KEY: '$CLI_API_KEY' });
  const { json: desktop } = await box.agentspawn('mcp --print-config claude-desktop', { env });
  expect(desktop.mcpServers.agentspawn.env).toMatchObject(endpoint);
  expect(JSON.stringify(desktop)).not.toContain('theirs');
});
