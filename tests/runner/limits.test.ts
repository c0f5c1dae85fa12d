import { expect, test, vi } from 'vitest';
import { pathEntry } from '../../scripts/runner/installed.ts';
import { connectServers } from '../../scripts/runner/servers.ts';
import { ACTS, script } from '../support/backends.ts';
import { definitionOf, succeed } from '../support/greeter.ts';
import { sandbox } from '../support/scratch.ts';

test.each(['plain.md', '.claude/agents/greeter.md'])('run holds the hand-written %s to its scopes', async (path) => {
  const box = await sandbox();
  box.put(path, definitionOf('greeter', { tools: 'Bash(ls *)' }));
  box.put('keep.txt', '');
  script(box, [ACTS.claude.shell('rm keep.txt'), ACTS.claude.shell('ls .')]);
  expect((await succeed(box, `run ${path} Go.`)).stderr).toContain('calls to Bash were denied');
  expect(box.model.requests.at(-1).results).toEqual([
    expect.stringContaining('limited to Bash(ls *)'),
    expect.stringContaining('keep.txt'),
  ]);
});

test("a run gets the project's and the user's servers that the agent names, but none that the user refused", async () => {
  const box = await sandbox();
  vi.stubEnv('CLAUDE_CONFIG_DIR', box.home);
  const declare = (...names) => ({ mcpServers: Object.fromEntries(names.map((name) => [name, { command: name }])) });
  box.put('.mcp.json', declare('tracker', 'refused', 'other', 'own'));
  box.put(`${box.home}/.claude.json`, declare('wiki', 'mail'));
  box.put('.claude/settings.local.json', { disabledMcpjsonServers: ['refused'] });
  const keys = {
    tools: 'mcp__wiki__find, mcp__own__find',
    mcpServers: ['tracker', 'refused', { own: { command: 'x' } }],
  };
  const [file, cwd] = [box.put('.claude/agents/greeter.md', definitionOf('greeter', keys)), box.path('src')];
  expect(connectServers(await pathEntry(file, cwd).load(), cwd).native.mcpServers).toEqual({
    ...declare('tracker', 'wiki').mcpServers,
    own: { command: 'x' },
  });
});

test('a session does not try again what the model itself failed to answer', async () => {
  const box = await sandbox();
  box.put('plain.md', 'You help.');
  await succeed(box, 'run plain.md Hi. --session s');
  box.model.respond = () => ({ text: 'a', truncated: true });
  expect((await box.agentspawn('run plain.md More. --session s')).code).toBe(3);
  expect(box.model.requests.length).toBe(1 + 4);
});
