import { expect, test } from 'vitest';
import { bash } from '../support/conversation.ts';
import { definitionOf, PROMPT, putGreeter, succeed } from '../support/greeter.ts';
import { play } from '../support/model.ts';
import { createRepository } from '../support/repository.ts';
import { openLab, sandbox } from '../support/scratch.ts';

const PLAIN = 'scores: false\nbaseline: plain\n';

test.for([
  ['claude', 'user'],
  ['claude', 'standalone'],
  ['codex', 'user'],
  ['gemini', 'standalone'],
  ['cursor', 'user'],
])('on %s, the plain baseline of a %s agent has its tools and nothing else of it', async ([backend, target]) => {
  const lab = openLab({ brief: { hosts: [backend], target }, suite: { keys: PLAIN } });
  const { run, warnings } = await lab.validate({ backend, baseline: true });
  const [agent, baseline] = run.spec.variants;
  expect(baseline.files).toEqual({});
  expect(JSON.parse(JSON.stringify(baseline.config))).toEqual({ tools: agent.config.tools });
  expect(warnings).toContainEqual(expect.stringContaining('so the plain CLI may be enough'));
  const compared = await lab.compare({ backend, with: ['baseline'] });
  expect(compared.run.spec.variants[1].identity).toBe(baseline.identity);
});

test('`baseline: plain` conflicts with a Baseline section', () => {
  const lab = openLab({ suite: { keys: PLAIN, more: '## Baseline\n\n> Greet.' } });
  expect(lab.load).toThrow('Remove one of the two');
});

test("the real CLI's plain baseline has the repository's instructions, and the agent's model and limits", async () => {
  const box = await sandbox();
  const repository = createRepository(box.path('../shop'));
  const ref = repository.commit('Start', { 'CLAUDE.md': 'Prices are in groats.\n' });
  putGreeter(box, {
    brief: { tools: ['Read', 'Bash'] },
    suite: { keys: `${PLAIN}repo: ../shop\nref: "${ref}"\n` },
    files: { 'agent.md': definitionOf('greeter', { model: 'haiku', disallowedTools: 'Bash(touch *)' }) },
  });
  box.model.respond = (request) => play({ 'Greet number one': [bash('touch made')] }, request);
  await succeed(box, 'approve greeter');
  const { json } = await box.agentspawn('validate greeter --case one --json');
  expect(json.errors).toEqual([]);
  const asked = box.model.requests.filter(({ raw }) => raw.includes('Greet number one'));
  const own = asked.findLast(({ raw }) => raw.includes(PROMPT));
  const plain = asked.findLast(({ raw }) => !raw.includes(PROMPT));
  expect(plain.raw).toContain('Prices are in groats.');
  expect(plain.raw).not.toContain('Greets people.');
  expect(plain.inSubagent).toBeFalsy();
  expect(plain.body.model).toBe(own.body.model);
  expect(plain.body.tools.map(({ name }) => name).filter((name) => !name.startsWith('Deferred'))).toEqual([
    'Bash',
    'Read',
  ]);
  expect(plain.raw).toContain('Bash(touch *)');
});
