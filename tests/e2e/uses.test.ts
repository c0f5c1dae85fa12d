// A coordinator and what it uses, in the real Claude Code.
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { deliver, planDelivery } from '../../scripts/delivery/deliver.ts';
import { bash, converse, delegate, read, skill } from '../support/conversation.ts';
import { answerRows, lookupExamFiles, makeRows, PAST_ROWS, rowFiles } from '../support/exam.ts';
import { definitionOf, UNSCORED } from '../support/greeter.ts';
import { openLabIn, sandbox } from '../support/scratch.ts';

const MOCK = { tools: [{ name: 'find', replies: [{ reply: 'Ticket 7 is open.' }] }] };

async function build(target) {
  const box = await sandbox();
  const place = target === 'plugin' ? { target, plugin: 'acme' } : {};
  const prefix = target === 'plugin' ? 'acme:' : '';
  const labeler = openLabIn(box, {
    name: 'labeler',
    files: {
      ...lookupExamFiles({
        brief: { tools: ['Read', 'Bash(echo *)', 'mcp__tracker__find'], name: 'labeler', ...place },
      }),
      'agent.md': definitionOf('labeler', {}, `You label. See \${AGENT_DIR}/docs/labels.md.`),
      'docs/labels.md': 'Refunds are billing.',
      'evals/mocks/tracker.yaml': stringify(MOCK),
      ...rowFiles(PAST_ROWS, makeRows('hidden', 40)),
    },
  });
  const tone = openLabIn(box, {
    name: 'tone',
    suite: UNSCORED,
    source: false,
    brief: { kind: 'skill', tools: [], ...place },
    files: { 'SKILL.md': definitionOf('tone', {}, 'Write like a pirate.') },
  });
  const tools = [`Agent(${prefix}labeler)`, `Skill(${prefix}tone)`, 'Bash(pwd)'];
  const greeter = openLabIn(box, { suite: UNSCORED, brief: { target, ...place, tools, uses: ['labeler', 'tone'] } });
  labeler.respond = answerRows(() => true);
  tone.respond = () => ({ reply: 'ok', calls: [{ name: 'Skill', input: { skill: `${prefix}tone` } }] });
  return { box, prefix, labs: [labeler, tone, greeter] };
}

const isLabeler = ({ raw }) => raw.includes('You label.');

function chooseStep(prefix, request) {
  const [, docs] = /See ([^"]+labels\.md)/.exec(request.raw) ?? [];
  const steps = isLabeler(request)
    ? [read(docs), bash('echo mine'), bash('touch made'), { tool: 'mcp__tracker__find', input: {} }]
    : [delegate(`${prefix}labeler`, 'Help with a billing matter'), bash('echo theirs'), skill(`${prefix}tone`)];
  return steps[request.results.length] ?? 'ok';
}

const findLastOfEach = (requests) => ({
  labeler: requests.findLast(isLabeler),
  greeter: requests.findLast((one) => !isLabeler(one)),
});

/** Runs the command, and gives the last request of each agent. */
async function play(box, prefix, args) {
  const start = box.model.requests.length;
  box.model.respond = (request) => chooseStep(prefix, request);
  const result = await box.agentspawn(args);
  return { ...result, ...findLastOfEach(box.model.requests.slice(start)) };
}

async function deliverEach(labs) {
  for (const lab of labs) {
    await lab.validate();
    await deliver(planDelivery(lab.agent));
  }
}

function expectOwnSetups({ labeler, greeter, stdout = '', stderr = '' }) {
  expect(labeler?.raw, stdout + stderr).toContain('Help with billing');
  expect(labeler.results.slice(0, 3)).toEqual(
    ['Refunds are billing.', 'mine', 'This agent is limited to Bash(echo *)'].map((text) =>
      expect.stringContaining(text),
    ),
  );
  expect(greeter.results[1]).toContain('This agent is limited to Bash(pwd)');
  expect(greeter.raw).toContain('Write like a pirate.');
}

test.each(['user', 'plugin'])('the trial of a %s agent has what it uses, each with its own setup', async (target) => {
  const { box, prefix } = await build(target);
  const trial = await play(box, prefix, 'validate greeter --case one --no-baseline');
  expectOwnSetups(trial);
  expect(trial.labeler.results[3]).toContain('Ticket 7 is open.');
});

test('so has the run of a standalone agent, whose own tools are fewer', async () => {
  const { box, prefix, labs } = await build('standalone');
  await deliverEach(labs);
  const run = await play(box, prefix, ['run', 'greeter', 'Greet me.']);
  expectOwnSetups(run);
  // The run has no mock, and the server is declared nowhere.
  expect(run.stderr).toContain('calls to Bash, mcp__tracker__find were denied');
});

test('so has an installed one, when an ordinary conversation calls it', async () => {
  const { box, prefix, labs } = await build('user');
  await deliverEach(labs);
  box.put('../shop/.keep', '');
  const steps = Array(20).fill((request) => chooseStep(prefix, request));
  const chat = converse(box, { cwd: box.path('../shop') });
  const { requests } = await chat.say('Greet me.', [delegate('greeter', 'Greet.')], steps);
  expectOwnSetups(findLastOfEach(requests.filter(({ inSubagent }) => inSubagent)));
});
