import { expect, test } from 'vitest';
import { bash, converse, delegate, edit, read, skill, write } from '../support/conversation.ts';
import { briefOf, definitionOf, PROMPT, passGreeter, succeed, suiteOf, UNSCORED } from '../support/greeter.ts';
import { sandbox } from '../support/scratch.ts';

const DIR = 'generated-agents/greeter';
const INSTALLED = '../home/.claude/agents/greeter.md';
const evaluate = (flags = '') => bash(`agentspawn validate greeter --no-baseline ${flags}`.trim());
const change = (box, path, from, to) => [read(box.path(`${DIR}/${path}`)), edit(box.path(`${DIR}/${path}`), from, to)];
const DELIVER = [bash('agentspawn deliver greeter')];

async function delivered() {
  const box = await sandbox({ pack: true });
  await passGreeter(box, { suite: UNSCORED });
  await succeed(box, 'deliver greeter');
  return { box, chat: converse(box, { bypass: false }) };
}

test('a hand-written agent is audited, imported, measured before approval, and then replaced with a backup', async () => {
  const box = await sandbox({ pack: true });
  const original = definitionOf('greeter', { tools: 'Read, Bash(ls *)', skills: ['wave'] });
  box.put('../shop/.claude/agents/greeter.md', original);
  box.put('../shop/.claude/skills/wave/SKILL.md', definitionOf('wave', {}, 'Wave with both hands.'));
  const fill = (path, text) => [read(box.path(`${DIR}/${path}`)), write(box.path(`${DIR}/${path}`), text)];
  const chat = converse(box, { bypass: false });
  const steps = [
    skill('audit'),
    bash('agentspawn audit ../shop'),
    bash('agentspawn import ../shop/.claude/agents/greeter.md'),
    ...fill('design-brief.md', briefOf('greeter', { target: 'project', projects: ['../shop'] })),
    ...fill('evals/test-cases.md', suiteOf(UNSCORED)),
    delegate('evaluator'),
    ...change(box, 'agent.md', 'Read, Bash(ls *)', 'Read'),
  ];
  const audited = await chat.say('Are my agents in ../shop any good?', steps, [evaluate()]);
  expect(audited.requests[0].raw).toContain('the `audit` skill');
  expect(audited.results.join('\n')).toMatch(
    /wide-permission.*Copied.*To fix before delivery.*greeter: ship.*cannot be edited yet/s,
  );
  const trial = box.model.requests.find(({ system }) => system.includes(PROMPT));
  expect(trial).toMatchObject({ tools: ['Read'], raw: expect.stringContaining('both hands') });
  expect(box.read('../shop/.claude/agents/greeter.md')).toBe(original);
  expect((await chat.say('/deliver greeter')).requests).toEqual([]);

  await chat.say(
    '/build greeter',
    [...change(box, 'agent.md', 'Read, Bash(ls *)', 'Read'), delegate('evaluator')],
    [evaluate()],
  );
  const { results, shown } = await chat.say('/deliver greeter', DELIVER);
  expect(shown).toContain('You released greeter.');
  expect(results[0]).toContain('the original that it was imported from');
  expect(box.read(/Backup: (.*)/.exec(results[0])[1])).toBe(original);
  expect(box.read('../shop/.claude/agents/greeter.md')).toContain('greeter-wave');
  expect(box.has('../shop/.claude/skills/wave')).toBe(false);

  await chat.say('Uninstall it.', [bash('agentspawn uninstall greeter')]);
  expect(box.read('../shop/.claude/agents/greeter.md')).toBe(original);
  expect(box.has('../shop/.claude/skills/wave/SKILL.md')).toBe(true);
});

test('a mistake in use becomes a case that fails, is fixed, and is delivered with no new /build', async () => {
  const { box, chat } = await delivered();
  const key = `sk-${'a1'.repeat(12)}`;
  const shop = box.path(`${box.put('../shop/a.txt', '')}/..`);
  await converse(box, { cwd: shop }).say(
    'Greet her.',
    [delegate('greeter', `Greet Zoë. Her key is ${key}`)],
    ['Hello, Zoe.'],
  );
  box.model.respond = ({ schema, raw, system }) =>
    !schema && raw.includes('Greet Zoë') ? `Hello, ${system.includes('Keep accents') ? 'Zoë' : 'Zoe'}.` : undefined;

  const steps = [
    skill('improve'),
    bash("agentspawn regress greeter --from ../shop --id accents --check 'reply contains `Zoë`'"),
    delegate('evaluator'),
    ...change(box, 'agent.md', PROMPT, `${PROMPT} Keep accents in names.`),
    delegate('evaluator'),
  ];
  const { results, denials } = await chat.say('The greeter got a name wrong in ../shop.', steps, [
    evaluate('--case accents'),
    'It fails.',
    evaluate(),
  ]);
  expect(results.join('\n')).toMatch(
    /was:\n +Hello, Zoe\.\n\n.*api-key: sk-a….*Case accents failed.*greeter: ship.*Since it shipped: no case changed\. Also: accents new \(passed\)/s,
  );
  expect([denials, box.read(`${DIR}/evals/test-cases.md`).includes(key)]).toEqual([[], false]);
  await chat.say('/deliver greeter', DELIVER);
  expect(box.read(INSTALLED)).toContain('Keep accents');
});
