import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { readVersion } from '../../scripts/batch/version.ts';
import { writeAgentFiles } from '../../scripts/runner/agent-files.ts';
import { pathEntry } from '../../scripts/runner/installed.ts';
import { configureRun } from '../../scripts/runner/run-config.ts';
import { readSettings } from '../../scripts/runner/settings.ts';
import { put } from '../support/pack.ts';
import { openLab } from '../support/scratch.ts';

/** The CLI is not started here, so the test says what its default model is. */
function identify(agent, cwd, { resolved = 'a', ...overrides } = {}) {
  const config = configureRun(agent, readSettings(process.env), overrides);
  return readVersion({ ...config, backend: { ...config.backend, resolveModel: async () => resolved } }, '', cwd);
}

test.for(['user', 'standalone'])("a delivered %s agent's docs are part of its version", async (target) => {
  const lab = openLab({ brief: { target, tools: ['Read'] }, files: { 'docs/policy.md': '30 days' } });
  for (const backend of ['claude', 'codex']) {
    const before = await identify(writeAgentFiles(lab.agent), lab.root, { backend });
    expect((await identify(writeAgentFiles(lab.agent), lab.root, { backend })).identity).toBe(before.identity);
    lab.put('docs/policy.md', `14 days on ${backend}`);
    expect((await identify(writeAgentFiles(lab.agent), lab.root, { backend })).identity).not.toBe(before.identity);
    expect(before.isUnchanged()).toBe(false);
  }
});

test("so is all that the CLI gives an agent file, but for the user's login and approvals", async () => {
  const { root } = openLab();
  const file = join(root, '.claude/agents/echo.md');
  const hook = `{ Stop: [{ hooks: [{ type: command, command: 'sh "$CLAUDE_PROJECT_DIR"/check.sh >> log' }] }] }`;
  put(file, `---\nname: echo\ndescription: Echoes.\nhooks: ${hook}\n---\nEcho.`);
  const read = async (how) => (await identify(await pathEntry(file, root).load(), root, how)).identity;
  const seen = new Set();
  const expectNew = async (what, how) => {
    const identity = await read(how);
    expect(seen.has(identity), what).toBe(false);
    seen.add(identity);
  };
  await expectNew('first');
  for (const how of [{ model: 'haiku' }, { backend: 'gemini' }, { resolved: 'b' }]) await expectNew(how, how);
  for (const [path, text] of [
    ['.claude/agent-files/echo/docs/policy.md', '30 days'],
    ['.claude/skills/refund/SKILL.md', 'Refund.'],
    ['CLAUDE.md', 'See @style.md.'],
    ['style.md', 'Be brief.'],
    ['check.sh', 'true'],
    ['.claude/settings.json', '{"effortLevel":"low"}'],
  ]) {
    put(join(root, path), text);
    await expectNew(path);
  }
  for (const name of ['AGENT_EFFORT', 'MAX_THINKING_TOKENS', 'ANTHROPIC_BASE_URL']) {
    vi.stubEnv(name, 'other');
    await expectNew(name);
  }
  vi.stubEnv('ANTHROPIC_API_KEY', 'renewed');
  put(join(root, '.claude/settings.local.json'), '{"permissions":{"allow":["Bash(ls)"]}}');
  put(join(root, 'log'), 'A line.');
  expect(await read()).toBe([...seen].at(-1));
});
