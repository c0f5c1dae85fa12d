import { relative } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { encodeHeldOut } from '../../scripts/dataset/examples.ts';
import { findSeenInputs } from '../../scripts/dataset/seen/seen.ts';
import { lintAgent } from '../../scripts/lint/agent.ts';
import { agentAt } from '../../scripts/workspace/agent.ts';
import { bash, converse, delegate, read } from '../support/conversation.ts';
import { definitionOf, putGreeter } from '../support/greeter.ts';
import { sandbox } from '../support/scratch.ts';

const INPUTS = ['My "gold" card\nnever came', 'The refund is late', 'Why was I charged twice?'];

async function openWorkspace() {
  const box = await sandbox();
  vi.stubEnv('CLAUDE_CONFIG_DIR', `${box.home}/.claude`);
  onTestFinished(() => void vi.unstubAllEnvs());
  putGreeter(box);
  const agent = agentAt(box.workspace, 'greeter');
  return { box, agent, findSeen: () => findSeenInputs(agent, INPUTS) };
}

test.for([
  ['generated-agents/greeter/notes/interview.md', false],
  ['generated-agents/MEMORY.md', false],
  ['generated-agents/.agentspawn/conversations/1.jsonl', true],
  ['generated-agents/greeter/.agentspawn/report.html', undefined],
  ['generated-agents/other/agent.md', undefined],
  ['tickets.csv', undefined],
])('a row in %s', async ([path, inConversation]) => {
  const { box, findSeen } = await openWorkspace();
  box.put(path, `greeter\n${INPUTS[1]}\n`);
  const expected = inConversation === undefined ? [] : [[INPUTS[1], { file: box.path(path), line: 2, inConversation }]];
  expect([...findSeen()]).toEqual(expected);
});

test.for([
  ['..', 'Build\ngreeter.', 1],
  ['generated-agents', 'Build greeter.', 1],
  ['.', 'Build greeter-two.', 0],
  ['../elsewhere', 'Build greeter.', 0],
])('a conversation in %s that says %j', async ([folder, prompt, count]) => {
  const { box, findSeen } = await openWorkspace();
  const project = box.path(folder).replace(/[^a-zA-Z0-9]/g, '-');
  box.put(`${box.home}/.claude/projects/${project}/1.jsonl`, JSON.stringify({ prompt, result: INPUTS[0] }));
  expect(findSeen().size).toBe(count);
});

test('rows that the real client reads are seen, also in a subagent or a large result', async () => {
  const { box, findSeen } = await openWorkspace();
  box.put('0.csv', 'Message,Queue\n"My ""gold"" card\nnever came",cards\n');
  box.put('1.csv', INPUTS[1]);
  box.put('2.csv', `${'filler,row\n'.repeat(3000)}${INPUTS[2]}\n${'filler,row\n'.repeat(3000)}`);
  expect(findSeen().size).toBe(0);
  const steps = [read(box.path('0.csv')), delegate('general-purpose'), bash('cat 2.csv')];
  await converse(box).say('Work on greeter.', steps, [read(box.path('1.csv'))]);
  const seen = findSeen();
  expect(INPUTS.map((input) => seen.get(input)?.file)).toEqual(
    [/\.jsonl$/, /subagents/, /tool-results/].map((path) => expect.stringMatching(path)),
  );
});

test('lint warns of held-out rows in the agent, and not of practice rows', async () => {
  const { box, agent } = await openWorkspace();
  const heldOut = INPUTS.map((Message) => ({ Message }));
  const longer = `${INPUTS[2]} It was on Monday.`;
  const stored = { columns: ['Message'], input: 'Message', heldOut, modelWritten: false, practiced: {} };
  box.put(`${agent.dir}/evals/held-out.bin`, encodeHeldOut(stored));
  box.put(`${agent.dir}/evals/examples.csv`, `Message\n${longer}\n`);
  box.put(`${agent.dir}/agent.md`, definitionOf('greeter', {}, [longer, INPUTS[1], INPUTS[0]].join('\n')));
  const findings = lintAgent(agent).findings.filter(({ rule }) => rule === 'seen-rows');
  expect(findings.map(({ file, line, message }) => `${relative(agent.dir, file)}:${line} ${message}`)).toEqual([
    expect.stringMatching(/^agent\.md:6 2 held-out rows/),
  ]);
});
