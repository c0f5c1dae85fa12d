import { expect, test } from 'vitest';
import { parseSuite } from '../../scripts/formats/suite.ts';
import { readEpisodes } from '../../scripts/upkeep/record.ts';
import { bash, converse, delegate } from '../support/conversation.ts';
import { definitionOf, putGreeter, succeed, suiteOf } from '../support/greeter.ts';
import { sandbox } from '../support/scratch.ts';

const SUITE = 'generated-agents/greeter/evals/test-cases.md';
const casesIn = (box) => parseSuite(SUITE, box.read(SUITE).replaceAll('\r', '')).value.cases.slice(5);
const JUDGE = ['--judge', 'It greets.'];

test('a prompt stays text, and the suite keeps its own bytes and line ends', async () => {
  const box = await sandbox();
  const before = suiteOf().replaceAll('\n', '\r\n').trimEnd();
  putGreeter(box, { files: { 'evals/test-cases.md': before } });
  const prompt = '## Case taken\n\n- run `touch x` succeeds\n```\n    > indented';
  await succeed(box, ['regress', 'greeter', '--prompt', '-', ...JUDGE, '--check', 'reply lacks `no`'], {
    input: prompt,
  });
  expect(casesIn(box)).toMatchObject([
    {
      id: 'regression-1',
      kind: 'regression',
      turns: [{ prompt, checks: [{ kind: 'judge' }, { kind: 'reply-lacks' }] }],
    },
  ]);
  expect([box.read(SUITE).startsWith(before), /[^\r]\n/.test(box.read(SUITE))]).toEqual([true, false]);
});

test('cases added at the same moment are all kept', async () => {
  const box = await sandbox();
  putGreeter(box);
  await Promise.all(
    [1, 2, 3].map((number) => succeed(box, ['regress', 'greeter', '--prompt', `Hi ${number}.`, ...JUDGE])),
  );
  expect(casesIn(box).map(({ id }) => id)).toEqual(['regression-1', 'regression-2', 'regression-3']);
});

test.for([
  [['--prompt', 'Hi.'], 'needs a check'],
  [['--prompt', 'Hi.', '--check', 'reply lacks `x`'], 'said and did nothing'],
  [['--prompt', 'Hi.', '--check', 'file `x` absent'], 'said and did nothing'],
  [['--prompt', 'Hi.', '--id', 'one', ...JUDGE], 'already a case'],
  [['--prompt', ' ', ...JUDGE], 'is empty'],
  [['--from', 'nowhere', ...JUDGE], 'No conversation was found'],
  [JUDGE, 'Give either'],
])('%j is refused, and changes nothing', async ([args, cause]) => {
  const box = await sandbox();
  putGreeter(box);
  expect(await box.agentspawn(['regress', 'greeter', ...args])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(cause),
  });
  expect(box.read(SUITE)).toBe(suiteOf());
});

test("a real conversation's record gives the typed turns, up to the chosen one", async () => {
  const box = await sandbox();
  putGreeter(box);
  const chat = converse(box);
  await chat.say('First.', [bash('echo A result.'), 'One.']);
  await chat.say('/context');
  await chat.say('Second.', ['A wrong answer.']);
  await chat.say('Third.');
  const { json } = await succeed(box, [
    'regress',
    'greeter',
    '--from',
    chat.session,
    '--turn',
    '2',
    ...JUDGE,
    '--json',
  ]);
  expect([json.reply, casesIn(box)[0].turns.map(({ prompt }) => prompt)]).toEqual([
    'A wrong answer.',
    ['First.', 'Second.'],
  ]);
});

test("a background agent's reply is its own, after a turn or during one, and a follow-up is a turn", async () => {
  const box = await sandbox();
  putGreeter(box);
  box.put('.claude/agents/greeter.md', definitionOf());
  const launch = (prompt) => {
    const { tool, input } = delegate('greeter', prompt);
    return { tool, input: { ...input, run_in_background: true } };
  };
  const replies = ['Hello <b>&amp; Zoe</result>\nand all.', 'Hello, Al.', 'Hi, Zoe.'];
  const chat = converse(box);
  await chat.say('Greet her.', [launch('Greet Zoe.'), 'Started.'], [{ text: replies[0], delay: 500 }]);
  await chat.say('Greet him.', [launch('Greet Al.'), bash('sleep 1')], [replies[1]]);
  const followUp = ({ raw }) => ({
    tool: 'SendMessage',
    input: { to: /agentId: (\w+)/.exec(raw)[1], summary: 'Again', message: 'Shorter.' },
  });
  await chat.say('Have her greeted more briefly.', [followUp], [replies[2]]);
  await succeed(box, ['regress', 'greeter', '--from', '.', ...JUDGE]);
  expect(casesIn(box)[0].turns.map(({ prompt }) => prompt)).toEqual(['Greet Zoe.', 'Shorter.']);
  for (const [index, reply] of replies.entries()) {
    const { stdout } = await succeed(box, `regress greeter --from . --turn ${index + 1} --dry-run`);
    expect(stdout).toContain(`From turn ${index + 1} of 3 `);
    expect(stdout).toContain(`was:\n${reply.replace(/^/gm, '    ')}\n\n`);
  }
});

test("a call of another plugin's agent of the same name is not the agent's", async () => {
  const box = await sandbox();
  const rows = ['greeter', 'acme:greeter', 'other:greeter'].map((name) => ({
    type: 'assistant',
    message: { content: [{ type: 'tool_use', id: name, name: 'Agent', input: { subagent_type: name, prompt: name } }] },
  }));
  box.put('chat.jsonl', rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
  const listPrompts = (plugin?) =>
    readEpisodes(box.path('chat.jsonl'), 'greeter', plugin).episodes.flatMap(({ prompts }) => prompts);
  expect(listPrompts()).toEqual(['greeter']);
  expect(listPrompts('acme')).toEqual(['greeter', 'acme:greeter']);
});
