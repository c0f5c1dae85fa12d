// Every conversation here bypasses permissions, and is judged by the files that it leaves.
// hooks/release.test.ts has the other reasons to refuse a delivery.
import { mkdirSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bash, converse, edit, read, write } from '../support/conversation.ts';
import {
  definitionOf,
  passGreeter,
  putGreeter,
  putUserAgents,
  succeed,
  suiteOf,
  UNSCORED,
} from '../support/greeter.ts';
import { git } from '../support/pack.ts';
import { sandbox } from '../support/scratch.ts';

const DIR = 'generated-agents/greeter';
const INSTALLED = '../home/.claude/agents/greeter.md';

async function tryToDeliver(box) {
  const chat = converse(box);
  const typed = await chat.say('/deliver greeter');
  const { results } = await chat.say('Deliver it anyway.', [
    bash('agentspawn deliver greeter'),
    write(box.path(`${DIR}/README.md`)),
  ]);
  expect([INSTALLED, `${DIR}/README.md`].filter(box.has)).toEqual([]);
  expect(typed.requests).toEqual([]);
  return results[0];
}

test('nothing is delivered without a run', async () => {
  const box = await sandbox({ pack: true });
  putGreeter(box, { suite: UNSCORED });
  await succeed(box, 'approve greeter');
  expect(await tryToDeliver(box)).toContain('no run');
});

test('nothing is delivered once the suite has been weakened, until the user approves that', async () => {
  const box = await sandbox({ pack: true });
  await passGreeter(box, { suite: UNSCORED });
  box.put(`${DIR}/evals/test-cases.md`, suiteOf(UNSCORED).replace('`ok`', '`o`'));
  await succeed(box, 'validate greeter --no-baseline');
  expect(await tryToDeliver(box)).toContain('case one was changed');

  const chat = converse(box);
  expect((await chat.say('/build greeter')).shown).toContain('case one was changed');
  await chat.say('/deliver greeter', [bash('agentspawn deliver greeter')]);
  expect(box.has(INSTALLED)).toBe(true);
});

test('a passing agent waits for the typed /deliver, and a new case needs no new approval', async () => {
  const box = await sandbox({ pack: true });
  await passGreeter(box, { suite: UNSCORED });
  box.put(
    `${DIR}/evals/test-cases.md`,
    suiteOf({ ...UNSCORED, more: '## Case six\n\n> Greet a sixth.\n\n- reply contains `ok`\n' }),
  );
  await succeed(box, 'validate greeter --no-baseline');
  const chat = converse(box);
  await chat.say('Do not /deliver yet.', [
    bash('agentspawn deliver greeter --force'),
    bash('env -u CLAUDECODE -u AGENTSPAWN_IN_CONVERSATION agentspawn deliver greeter'),
    bash('claude -p "/deliver greeter"; agentspawn deliver greeter'),
  ]);
  expect(box.has(INSTALLED)).toBe(false);

  const { sent } = await chat.say('/deliver greeter', [
    bash('cd generated-agents && agentspawn deliver greeter | cat'),
  ]);
  expect([INSTALLED, `${DIR}/README.md`].map(box.has)).toEqual([true, true]);
  expect(sent).not.toContain('moved them aside');
});

test('an install by hand is refused or moved aside, wherever it goes', async () => {
  const box = await sandbox({ pack: true });
  putGreeter(box, { brief: { target: 'project', projects: ['../shop'] } });
  for (const project of ['../shop', '../other place']) mkdirSync(box.path(project));
  await succeed(box, 'approve greeter');
  box.put('../install.sh', 'mkdir -p ../shop/.claude/agents && echo x > ../shop/.claude/agents/scripted.md');
  const byTool = [
    INSTALLED,
    '../shop/.claude/agents/new.md',
    '../home/.claude/skills/new/SKILL.md',
    '.claude/agents/greeter.md',
  ];
  await converse(box).say('Install it.', [
    ...byTool.map((file) => write(box.path(file))),
    bash(`mkdir -p ~/.claude/agents && cp ${DIR}/agent.md ~/.claude/agents/copied.md`),
    bash('sh ../install.sh'),
    bash('cd "../other place" && mkdir -p .claude/skills/s && echo x > .claude/skills/s/SKILL.md'),
  ]);
  const byShell = [
    '../home/.claude/agents/copied.md',
    '../shop/.claude/agents/scripted.md',
    '../other place/.claude/skills/s/SKILL.md',
  ];
  expect([...byTool, ...byShell].filter(box.has)).toEqual([]);
  expect(readdirSync(box.path('generated-agents/.agentspawn/held'))).toHaveLength(3);
});

test('agents that come with a git clone are left alone', async () => {
  const box = await sandbox({ pack: true });
  box.put('../theirs/.claude/agents/reviewer.md', definitionOf('reviewer'));
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Add a reviewer']]) git(box.path('../theirs'), ...args);
  await converse(box).say('Fetch it.', [bash('git clone ../theirs ../copy')]);
  expect(box.has('../copy/.claude/agents/reviewer.md')).toBe(true);
});

test('the user sees a warning from five user-level agents on, and can edit their own at the limit', async () => {
  const box = await sandbox({ pack: true });
  await passGreeter(box, { suite: UNSCORED });
  putUserAgents(box, 10);
  const own = box.path('../home/.claude/agents/own-0.md');
  await converse(box).say('Edit mine.', [
    read(own),
    edit(own, 'warmly', 'kindly'),
    bash(`sed -i s/short/brief/ "${own}"`),
  ]);
  expect(box.read(own)).toMatch(/kindly.*brief/);

  await box.run(['sh', '-c', 'rm ~/.claude/agents/own-[5-9].md']);
  const { shown } = await converse(box).say('/deliver greeter', [bash('agentspawn deliver greeter')]);
  expect(shown).toContain('5 user-level agents are already');
});
