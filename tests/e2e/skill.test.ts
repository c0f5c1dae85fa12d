import { expect, test } from 'vitest';
import { ACTS, script } from '../support/backends.ts';
import { PROMPT, putGreeter, succeed } from '../support/greeter.ts';
import { shellCall, tryWrite } from '../support/hooks.ts';
import { play } from '../support/model.ts';
import { sandbox } from '../support/scratch.ts';
import { skillOf, TRIGGERS } from '../support/skill.ts';

const DIR = 'generated-agents/greeter';
const LOADING = { tool: 'Skill', input: { skill: 'greeter' } };
const readSent = (box) => box.model.requests.map(({ raw }) => raw).join('\n');

test('a skill goes from approval to uninstall, and Claude Code loads it', async () => {
  const box = await sandbox();
  putGreeter(box, skillOf({ more: TRIGGERS }));
  box.model.respond = (request) => play({ Greet: [LOADING] }, request);
  await succeed(box, 'approve greeter');
  const { json } = await succeed(box, 'validate greeter --no-baseline --json');
  expect([json.choices.chosenAndRight, json.triggers.map(({ picked }) => picked)]).toEqual([5, [true, false]]);
  expect(readSent(box)).toContain(PROMPT);

  const { stdout } = await succeed(box, 'deliver greeter');
  const [, rule] = /add `(.+?)` to `permissions.allow`/.exec(stdout) ?? [];
  box.put('../home/.claude/settings.json', JSON.stringify({ permissions: { allow: [rule] } }));
  await succeed(box, 'verify greeter');
  expect(box.read(`${DIR}/README.md`)).not.toContain('agentspawn run');
  expect((await succeed(box, 'status greeter')).stdout).toContain('delivered');
  expect((await box.agentspawn('run greeter Hello')).stderr).toContain('greeter is a skill');
  box.model.requests.length = 0;
  script(box, [LOADING, ACTS.claude.read(box.path('../home/.claude/skills/greeter/references/words.md'))]);
  await box.run(['claude', '-p', '--permission-mode', 'default'], { cwd: box.path('../tmp'), input: 'Greet me.' });
  expect(
    readSent(box)
      .match(/You greet people|Say ahoy/g)
      ?.slice(-2),
  ).toEqual(['You greet people', 'Say ahoy']);

  await succeed(box, 'uninstall greeter');
  expect(box.has('../home/.claude/skills/greeter')).toBe(false);
});

test('both gates hold for a skill', async () => {
  const box = await sandbox();
  await succeed(box, 'new greeter --kind skill');
  expect(box.read(`${DIR}/design-brief.md`)).toMatch(/^kind: skill$.*rule:SKILL\.md#heading/ms);
  expect((await tryWrite(box, `${DIR}/SKILL.md`)).refusal).toContain('/build greeter');
  await shellCall(box, `echo 'Greet them.' > ${DIR}/SKILL.md`);
  expect(box.has(`${DIR}/SKILL.md`)).toBe(false);

  putGreeter(box, skillOf());
  await succeed(box, 'approve greeter');
  expect((await tryWrite(box, `${DIR}/references/more.md`)).refusal).toBeUndefined();
  for (const home of ['.claude', '.agents']) {
    const folder = `../home/${home}/skills/greeter`;
    expect((await tryWrite(box, `${folder}/SKILL.md`)).refusal).toContain('install a skill by hand');
    await shellCall(box, `mkdir -p ${folder}; cp ${DIR}/SKILL.md ${folder}/`);
    expect(box.has(`${folder}/SKILL.md`)).toBe(false);
  }
});
