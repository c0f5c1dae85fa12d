import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { bash, converse, read, skill, write } from '../support/conversation.ts';
import { servePack } from '../support/git-server.ts';
import { buildGreeter } from '../support/journey.ts';
import { follow, INSTALL } from '../support/manual.ts';
import { clonePack, npmEnvironment } from '../support/pack.ts';
import { openSandbox } from '../support/sandbox.ts';

let box;

async function claude(...args) {
  const { code, stdout, stderr } = await box.run(['claude', ...args]);
  expect(code, stdout + stderr).toBe(0);
}

beforeAll(async () => {
  box = await openSandbox();
  Object.assign(box.env, npmEnvironment());
  rmSync(box.path('generated-agents'), { recursive: true });
});
afterAll(() => box.close());

test('it validates, and installs from a git URL', async () => {
  await follow(box, INSTALL.plugin, { url: await servePack(box), cwd: box.workspace });
  for (const manifest of ['plugin', 'marketplace'])
    await claude('plugin', 'validate', join(box.root, `served/agentspawn.git/.claude-plugin/${manifest}.json`));
});

test('in an unrelated project it writes nothing, says nothing and stops nothing', async () => {
  box.put('.claude/skills/build/SKILL.md', '---\ndescription: Builds the site.\n---\nRun make.\n');
  const { sent, shown } = await converse(box).say('/build now', [
    write(box.path('.claude/agents/mine.md')),
    bash('echo Text. > .claude/agents/also-mine.md'),
    { tool: 'WebSearch', input: { query: 'tea' } },
  ]);
  expect([shown, sent.includes('Run make.'), sent.includes('agentspawn: ')]).toEqual(['', true, false]);
  expect(readdirSync(box.workspace)).toEqual(['.claude']);
  expect(readdirSync(box.path('.claude/agents'))).toEqual(['also-mine.md', 'mine.md']);
  expect(box.has(join(box.home, '.local/state/agentspawn'))).toBe(false);
  rmSync(box.path('.claude'), { recursive: true });
});

test('a skill reads its rules and templates with no permission prompt', async () => {
  const inPack = (path) => (request) => read(`${/The pack's folder is `(.*?)`/.exec(request.raw)[1]}/${path}`);
  const chat = converse(box, { bypass: false, args: ['--allowedTools', 'Skill'] });
  const { results } = await chat.say('I need an agent.', [
    skill('agentspawn:classify'),
    inPack('reference/rules.md'),
    inPack('templates/agent.md'),
  ]);
  expect(results.slice(1)).toEqual([
    expect.stringContaining('Rules of the factory'),
    expect.stringContaining('{{TODO'),
  ]);
});

test("it builds and delivers an agent in the user's project, and guards only that name", async () => {
  const chat = converse(box);
  const [, built] = await buildGreeter(box, chat, { evaluator: 'agentspawn:evaluator' });
  expect(built.sent).toContain('reference/rules.md');
  const installs = ['greeter', 'mine'].map((name) => box.path(`.claude/agents/${name}.md`));
  const { results } = await chat.say('Go on.', [...installs.map((file) => write(file)), bash('agentspawn doctor')]);
  expect(installs.map(box.has)).toEqual([false, true]);
  expect(results.at(-1)).toContain('Claude Code runs them, once.');
  expect(results.at(-1)).not.toMatch(/^fail/m);
});

test('in a clone, the hooks still fire once', async () => {
  const cwd = clonePack(box.path('../clone'));
  box.trust(cwd);
  expect((await box.run(['bin/agentspawn', 'doctor'], { cwd })).stdout).toContain('Claude Code runs them, once.');
});
