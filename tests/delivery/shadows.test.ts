import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { planDelivery } from '../../scripts/delivery/deliver.ts';
import { parseDefinedName } from '../../scripts/formats/defined-name.ts';
import { converse } from '../support/conversation.ts';
import { definitionOf, EQUIPPED, PROMPT, succeed, UNSCORED } from '../support/greeter.ts';
import { put } from '../support/pack.ts';
import { openLabIn, sandbox } from '../support/scratch.ts';
import { IN_PROJECT, openTeam } from '../support/team.ts';

const HOME = '../ada-home';
const SKILL = 'greeter-wave';
const copyOf = (name, path) => (path.endsWith('.toml') ? `"name" = '${name}'\n` : definitionOf(name));

async function ship(brief) {
  const ada = openTeam().join('ada', { brief, files: EQUIPPED, suite: UNSCORED });
  ada.approve();
  for (const backend of brief.hosts ?? ['claude']) await ada.validate({ backend });
  await ada.deliver();
  ada.commit();
  return ada;
}

/** Each row is a path, the name inside that file, and whether it is a shadow. */
function expectShadows(ada, rows) {
  for (const [path, name] of rows) put(join(ada.root, path), copyOf(name, path));
  const shadows = rows.flatMap(([path, , isShadow]) => (isShadow ? path : [])).sort();
  const listNamed = (sentences) =>
    sentences.flatMap((text) => /^(\S+) is also named/.exec(text)?.[1] ?? []).map((file) => relative(ada.root, file));
  expect({
    status: ada
      .status()
      .shadows.map(({ file }) => relative(ada.root, file))
      .sort(),
    deliver: listNamed(planDelivery(ada.agent).warnings).sort(),
    verify: listNamed(ada.verify().json.agents[0].problems).sort(),
  }).toEqual({ status: shadows, deliver: shadows, verify: shadows.filter((path) => !path.startsWith(HOME)) });
}

test('whatever a host may load under the name of a project agent or its skill is named', async () => {
  const ada = await ship({ ...IN_PROJECT, hosts: ['claude', 'codex', 'gemini'] });
  put(join(ada.root, '.gitignore'), 'dist\n');
  mkdirSync(join(ada.root, 'linked'));
  symlinkSync('../.claude', join(ada.root, 'linked/.claude'));
  symlinkSync('.', join(ada.root, '.claude/agents/loop'));
  symlinkSync('gone', join(ada.root, '.claude/agents/broken.md'));
  expect(ada.verify().exit).toBe('fine');
  rmSync(join(ada.root, 'linked'), { recursive: true });
  expectShadows(ada, [
    ['.claude/agents/greeter_BACKUP.md', 'greeter', true],
    ['.claude/agents/.old/commands/._a.md', 'greeter', true],
    ['api/v2/.claude/agents/a.md', 'greeter', true],
    ['.claude/agents/mine/greeter.md', 'mine', false],
    ['.claude/agents/greeter.md.bak', 'greeter', false],
    ['dist/.claude/agents/greeter.md', 'greeter', false],
    ['generated-agents/greeter/notes/.claude/agents/greeter.md', 'greeter', false],
    [`${HOME}/.claude/agents/greeter.md`, 'greeter', false],
    ['.claude/skills/copy/SKILL.md', SKILL, true],
    [`api/.claude/skills/${SKILL}/SKILL.md`, 'other', true],
    [`${HOME}/.claude/skills/${SKILL}/SKILL.md`, SKILL, true],
    [`.claude/commands/${SKILL}.md`, SKILL, false],
    ['.codex/agents/old/a.toml', 'greeter', true],
    ['.codex/skills/old/a/SKILL.md', SKILL, true],
    [`${HOME}/.agents/skills/a/SKILL.md`, SKILL, true],
    ['.agents/skills/a/SKILL.md', SKILL, true],
    ['.gemini/agents/a.md', 'greeter', true],
    ['.gemini/agents/_a.md', 'greeter', false],
    [`${HOME}/.gemini/skills/a/SKILL.md`, SKILL, false],
    ['.cursor/agents/greeter.md', 'greeter', false],
  ]);
});

test('a name is read as the client reads it, also beside a line that is not strict YAML', () => {
  expect(parseDefinedName('a.md', '---\nname: "greeter" # old\ndescription: Use when: asked\n---\nHi.')).toBe(
    'greeter',
  );
});

test("a project's agent shadows the user's, also where there is no git", async () => {
  const ada = await ship({ target: 'user' });
  rmSync(join(ada.root, '.git'), { recursive: true });
  expectShadows(ada, [
    ['.claude/agents/greeter.md', 'greeter', true],
    ['api/.claude/agents/a.md', 'greeter', true],
    ['node_modules/a/.claude/agents/a.md', 'greeter', false],
    [`${HOME}/.claude/agents/a.md`, 'greeter', true],
    [`.claude/skills/${SKILL}/SKILL.md`, SKILL, false],
  ]);
});

test('the real client loads those copies, and run does not', async () => {
  const box = await sandbox();
  await box.run(['git', 'init', '-q']);
  const lab = openLabIn(box, { brief: IN_PROJECT, files: EQUIPPED, suite: UNSCORED });
  await lab.validate();
  await succeed(box, 'deliver greeter');
  const putCopy = (path, name, mark) => box.put(path, definitionOf(name, { description: mark }, 'COPY'));
  putCopy('api/.claude/agents/.old/a.md', 'greeter', 'NESTED');
  putCopy(`../home/.claude/skills/${SKILL}/SKILL.md`, SKILL, 'PERSONAL');
  putCopy(`api/.claude/commands/${SKILL}.md`, SKILL, 'COMMAND');
  const cwd = box.path('api');
  const { sent } = await converse(box, { cwd }).say('Hello.');
  expect([...new Set(sent.match(/NESTED|PERSONAL|COMMAND/g))].sort()).toEqual(['NESTED', 'PERSONAL']);
  expect(await box.agentspawn('status --check')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('.old/a.md is also named "greeter"'),
  });

  await succeed(box, 'run greeter Hi.', { cwd });
  const { raw } = box.model.requests.at(-1);
  expect([PROMPT, 'both hands', 'COPY'].filter((text) => raw.includes(text))).toEqual([PROMPT, 'both hands']);
});
