// What `deliver` writes for another host, as that host's real CLI loads it. e2e/hosts.test.ts runs the trials there.
import { expect, test } from 'vitest';
import { script } from '../support/backends.ts';
import { definitionOf, EQUIPPED, PROMPT, succeed, UNSCORED } from '../support/greeter.ts';
import { openLabIn, sandbox } from '../support/scratch.ts';
import { skillOf } from '../support/skill.ts';

const NATIVE = {
  codex: {
    argv: ['codex', 'exec', '--skip-git-repo-check', '-'],
    delegating: [
      { tool: 'spawn_agent', namespace: 'multi_agent_v1', input: { agent_type: 'greeter', message: 'Greet.' } },
      { text: 'Done.', delay: 3000 },
    ],
  },
  gemini: {
    argv: ['gemini', '--skip-trust'],
    delegating: [
      { tool: 'invoke_agent', input: { agent_name: 'greeter', prompt: 'Greet.' } },
      { tool: 'complete_task', input: { result: 'Ahoy.' } },
    ],
  },
};

const LOADED = {
  codex: { name: 'Bash', input: { command: 'cat .codex/skills/greeter/SKILL.md' }, output: definitionOf() },
  gemini: { name: 'Skill', input: { name: 'greeter' } },
};

const readRealUse = async (box) => (await succeed(box, 'review greeter --real --no-page --json')).json.real;
const readSent = (box) => box.model.requests.map(({ raw }) => raw).join('\n');

test.for([
  ['codex', 'user'],
  ['gemini', 'user'],
  ['codex', 'standalone'],
  ['gemini', 'standalone'],
])("delivery to %s (%s) needs that host's own ship, and the real CLI then loads the agent", async ([host, target]) => {
  const box = await sandbox();
  const lab = openLabIn(box, { brief: { target, hosts: ['claude', host] }, files: EQUIPPED, suite: UNSCORED });
  await lab.validate();
  expect((await box.agentspawn('deliver greeter')).stderr).toContain(`--backend ${host}`);
  await lab.validate({ backend: host });
  await succeed(box, 'deliver greeter');

  const { argv, delegating } = NATIVE[host];
  script(box, target === 'user' ? delegating : []);
  await box.run(argv, { cwd: box.path(target === 'user' ? '../tmp' : 'generated-agents/greeter'), input: 'Hello.' });
  for (const text of [PROMPT, 'both hands', ...(host === 'gemini' && target === 'user' ? ['Say ahoy.'] : [])])
    expect(readSent(box)).toContain(text);
  expect(await readRealUse(box)).toMatchObject({ runs: 1, others: 0, damagedLines: 0 });
});

test.for([
  ['codex', NATIVE.codex.argv, []],
  [
    'gemini',
    [...NATIVE.gemini.argv, '--approval-mode', 'yolo'],
    [{ tool: 'activate_skill', input: { name: 'greeter' } }],
  ],
])('%s loads a delivered skill', async ([host, argv, steps]) => {
  const box = await sandbox();
  const lab = openLabIn(box, skillOf({ brief: { hosts: [host] } }));
  lab.respond = () => ({ reply: 'ok', calls: [LOADED[host]] });
  await lab.validate({ backend: host });
  await succeed(box, 'deliver greeter');

  script(box, steps);
  await box.run(argv, { cwd: box.path('../tmp'), input: 'Use $greeter.' });
  expect(readSent(box)).toContain(PROMPT);
  expect(await readRealUse(box)).toMatchObject({ runs: 1, others: 0, damagedLines: 0 });
});
