import { appendFileSync } from 'node:fs';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { ACTS, script } from '../support/backends.ts';
import { succeed } from '../support/greeter.ts';
import { configureGemini } from '../support/logins.ts';
import { sandbox } from '../support/scratch.ts';

/** How each real CLI is given the printed configuration, is started, and names the tool. */
const CLIENTS = {
  claude: {
    register: (box, config) => box.put('../home/.claude.json', { ...JSON.parse(config), hasCompletedOnboarding: true }),
    argv: ['claude', '-p', '--allowedTools', 'mcp__agentspawn'],
    call: { tool: 'mcp__agentspawn__run_agent' },
  },
  codex: {
    register: (box, config) => appendFileSync(box.path('../home/.codex/config.toml'), `\n${config}`),
    argv: ['codex', 'exec', '--skip-git-repo-check', '-'],
    call: { tool: 'run_agent', namespace: 'mcp__agentspawn' },
  },
  gemini: {
    register: (box, config) => configureGemini(box.home, JSON.parse(config)),
    argv: ['gemini', '--skip-trust', '--approval-mode', 'yolo'],
    call: { tool: 'mcp_agentspawn_run_agent' },
  },
};

async function register(box, client, env = {}) {
  box.put('../agents/helper.md', 'You help with gusto.');
  const { stdout } = await succeed(box, `mcp --print-config ${client}`, {
    env: { AGENTS_DIR: '../agents', AGENT_TYPE: client, ...env },
  });
  CLIENTS[client].register(box, stdout);
  return { ...CLIENTS[client].call, input: { agent: 'helper', prompt: 'Help.', cwd: box.workspace } };
}

test.for(Object.keys(CLIENTS))(
  '%s calls an agent that runs on itself, and that agent does not get the tool',
  async (client) => {
    const box = await sandbox();
    script(box, [await register(box, client), 'The helper answers.']);
    expect((await box.run(CLIENTS[client].argv, { input: 'Ask the helper.' })).code).toBe(0);
    const [, inner, outer] = box.model.requests;
    expect([inner.system.includes('with gusto'), inner.raw.includes('run_agent')]).toEqual([true, false]);
    expect(outer.results.at(-1)).toContain('The helper answers.');
  },
);

test('an agent that starts Codex from its shell, which hides the environment, still cannot recurse', async () => {
  const box = await sandbox();
  const call = await register(box, 'codex');
  script(box, [ACTS.claude.shell('echo Ask. | codex exec --skip-git-repo-check -'), call]);
  await succeed(box, 'run ../agents/helper.md Go. --permission yolo');
  expect(box.model.requests.map(({ api }) => api)).toEqual(['anthropic', 'openai', 'openai', 'anthropic']);
  expect(box.model.requests[2].results[0]).toContain('cannot start another');
});

test.for(['cursor', 'claude-desktop', 'claude-code'])(
  'the configuration for %s names the workspace, and holds no key',
  async (client) => {
    const box = await sandbox();
    expect(JSON.parse((await succeed(box, `mcp --print-config ${client}`)).stdout).mcpServers.agentspawn).toEqual({
      command: process.execPath,
      args: [box.bin, 'mcp'],
      env: { AGENTSPAWN_WORKSPACE: box.workspace, PATH: box.env.PATH },
    });
  },
);

test.for([
  ['codex', (config) => parse(config).mcp_servers.agentspawn.env_vars],
  ['gemini', (config) => Object.keys(JSON.parse(config).mcpServers.agentspawn.env)],
])(
  'the configuration for %s names the variables that the back ends read, and no value',
  async ([client, listNames]) => {
    const box = await sandbox();
    const read = [
      'CODEX_API_KEY',
      'ANTHROPIC_AUTH_TOKEN',
      'CLAUDE_CODE_USE_BEDROCK',
      'AWS_PROFILE',
      'HTTPS_PROXY',
      'SCRIPTED_KEY',
    ];
    const env = Object.fromEntries([...read, 'OPENAI_API_KEY', 'GITHUB_TOKEN'].map((name) => [name, 'a-value']));
    const print = async () => (await succeed(box, `mcp --print-config ${client}`, { env })).stdout;
    const config = await print();
    expect(listNames(config)).toEqual(expect.arrayContaining(read));
    expect(config).not.toMatch(/a-value|OPENAI_API_KEY|GITHUB_TOKEN/);

    const file = '../home/.codex/config.toml';
    box.put(file, box.read(file).replace('SCRIPTED_KEY', 'OPENAI_API_KEY'));
    expect(listNames(await print())).toContain('OPENAI_API_KEY');
  },
);
