import { execFileSync } from 'node:child_process';
import { expect, test, vi } from 'vitest';
import { toRunnable } from '../../scripts/runner/files.ts';
import { pathEntry } from '../../scripts/runner/installed.ts';
import { configureRun } from '../../scripts/runner/run-config.ts';
import { connectServers } from '../../scripts/runner/servers.ts';
import { ACTS, script } from '../support/backends.ts';
import { definitionOf, succeed } from '../support/greeter.ts';
import { blueprintOf, install, SERVER, TRACKER } from '../support/install.ts';
import { openLab, sandbox } from '../support/scratch.ts';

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

test("a project's server with a relative path starts when the agent works in another folder", async () => {
  const box = await sandbox();
  box.put('.mcp.json', { mcpServers: { tracker: { command: 'cat', args: ['tracker.txt'] } } });
  box.put('tracker.txt', 'Started.');
  const file = box.put('.claude/agents/greeter.md', definitionOf('greeter', { mcpServers: ['tracker'] }));
  const agent = connectServers(await pathEntry(file, box.workspace).load(), box.workspace, box.home);
  const { command, args } = agent.native.mcpServers.tracker;
  expect(String(execFileSync(command, args, { cwd: box.home }))).toBe('Started.');
});

test('a session does not try again what the model itself failed to answer', async () => {
  const box = await sandbox();
  box.put('plain.md', 'You help.');
  await succeed(box, 'run plain.md Hi. --session s');
  box.model.respond = () => ({ text: 'a', truncated: true });
  expect((await box.agentspawn('run plain.md More. --session s')).code).toBe(3);
  expect(box.model.requests.length).toBe(1 + 4);
});

test("in a new clone, run makes the agent's granted MCP calls and no others, from any folder", async () => {
  const box = await sandbox();
  const tools = ['mcp__tracker__find', 'mcp__own__find', 'mcp__wiki'];
  const own = { command: 'node', args: ['${AGENT_DIR}/scripts/server.cjs'] };
  install(box, blueprintOf({ tools }, { mcpServers: ['tracker', 'wiki', { own }] }, { 'scripts/server.cjs': SERVER }));
  box.put('.mcp.json', { mcpServers: { tracker: TRACKER, wiki: TRACKER } });
  box.put('../home/.claude.json', { hasCompletedOnboarding: true });
  box.put('../home/.claude/settings.json', { permissions: { deny: ['mcp__wiki__close'] } });
  box.put('src/a.txt', '');
  const calls = ['tracker__find', 'own__find', 'wiki__find', 'tracker__close', 'own__close', 'wiki__close'];
  script(
    box,
    calls.map((name) => ({ tool: `mcp__${name}`, input: {} })),
  );
  await succeed(box, 'run helper Go.', { cwd: box.path('src') });
  const { results } = box.model.requests.at(-1);
  expect(calls.filter((_, index) => results[index].startsWith('Called'))).toEqual(calls.slice(0, 3));
});

const DENYING = { tools: 'Bash(git *), Write, Grep, WebSearch', disallowedTools: 'Bash(git push *), Edit(secrets/**)' };

const configureDenying = (backend, data = {}) =>
  configureRun(toRunnable({ data: { ...DENYING, ...data }, body: 'Help.' }), { permission: 'yolo', backend });

test.each(['claude', 'glm', 'kimi'])('on %s the guard holds a denied scope', (backend) => {
  openLab();
  const { turn, warnings } = configureDenying(backend);
  expect(JSON.stringify(turn.hooks)).toMatch(/git push \*.*Edit\(secrets/);
  expect(warnings).toEqual([]);
});

test.each([
  ['gemini', ['Grep', 'WebSearch'], 'Bash(git push *) cannot be refused alone'],
  ['opencode', ['Grep', 'WebSearch'], 'Edit(secrets/**) cannot be refused alone'],
  ['codex', DENYING.tools.split(', '), 'nothing but its sandbox keeps the agent from Bash(git push *)'],
  ['cursor', DENYING.tools.split(', '), 'nothing but its sandbox keeps the agent from Edit(secrets/**)'],
])('on %s a denied scope leaves %j, and the run says so', (backend, tools, warning) => {
  expect(configureDenying(backend, { maxTurns: 3 })).toMatchObject({
    turn: { tools },
    warnings: expect.arrayContaining([warning, '`maxTurns: 3`'].map((text) => expect.stringContaining(text))),
  });
});

test('an installed file keeps its denied scopes on a back end that cannot run its guard', async () => {
  const box = await sandbox();
  install(box, blueprintOf({ tools: ['Bash', 'Read'] }, { disallowedTools: "Bash(rm 'a b')" }));
  const agent = await pathEntry(box.path('.claude/agents/helper.md'), box.workspace).load();
  expect(configureRun(agent, { permission: 'yolo', backend: 'gemini' })).toMatchObject({
    turn: { tools: ['Read'] },
    warnings: expect.arrayContaining([expect.stringContaining("Bash(rm 'a b') cannot be refused alone")]),
  });
});
