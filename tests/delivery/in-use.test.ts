import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { converse, delegate, read, skill } from '../support/conversation.ts';
import { definitionOf, succeed, UNSCORED } from '../support/greeter.ts';
import { git } from '../support/pack.ts';
import { openLabIn, sandbox } from '../support/scratch.ts';

const hooks = {
  PreToolUse: [{ matcher: 'Grep', hooks: [{ type: 'command', command: 'sh ${AGENT_DIR}/scripts/guard.sh' }] }],
};
const FILES = {
  'agent.md': definitionOf('greeter', { hooks }, 'The words are in <${AGENT_DIR}/docs/words.md>.'),
  'docs/words.md': 'Say ahoy.',
  'skills/wave/SKILL.md': '---\nname: wave\ndescription: Use to wave.\n---\nWave with both hands.\n',
  'scripts/guard.sh': 'echo "The guard says no." >&2; exit 2\n',
};

const USING = [
  (request) => read(/The words are in <(.*?)>/.exec(request.raw)[1]),
  { tool: 'Grep', input: { pattern: 'x' } },
];

async function deliver(brief) {
  const box = await sandbox({ pack: true });
  mkdirSync(box.path('../shop'));
  await openLabIn(box, { brief: { tools: ['Read', 'Grep'], ...brief }, files: FILES, suite: UNSCORED }).validate();
  await succeed(box, 'deliver greeter');
  return box;
}

/** With the factory gone, and no permission bypassed. */
async function expectToWork(box, cwd, steps, inSubagent?) {
  rmSync(box.workspace, { recursive: true });
  box.trust(cwd);
  const chat = converse(box, { cwd, bypass: false, args: ['--allowedTools', 'Skill,Grep'] });
  const sent = (await chat.say('Greet me.', steps, inSubagent)).requests.map(({ raw }) => raw).join('\n');
  for (const text of ['Wave with both hands.', 'Say ahoy.', 'The guard says no.']) expect(sent).toContain(text);
}

test("a project agent's skill, knowledge and hook work in a teammate's clone", async () => {
  const box = await deliver({ target: 'project', projects: ['../shop'] });
  const [shop, clone] = ['../shop', "../a teammate's clone"].map(box.path);
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Add an agent'], ['clone', '.', clone]])
    git(shop, ...args);
  rmSync(shop, { recursive: true });
  await expectToWork(box, clone, [delegate('greeter')], USING);
});

test("a user-level agent's work in any folder, with no prompt to read its own files", async () => {
  const box = await deliver({ target: 'user' });
  await expectToWork(box, box.path('../shop'), [delegate('greeter')], USING);
});

test("a standalone agent's work in a folder that was moved", async () => {
  const box = await deliver({ target: 'standalone' });
  const moved = box.path('../moved here');
  renameSync(box.path('generated-agents/greeter'), moved);
  await expectToWork(box, moved, [skill('wave'), ...USING]);
});
