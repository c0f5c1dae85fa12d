// One agent, every route: what reaches the model from a trial, from real use, from `run` and from the MCP server.
import { mkdirSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { converse, delegate } from '../support/conversation.ts';
import { definitionOf, PROMPT, passGreeter, succeed, UNSCORED } from '../support/greeter.ts';
import { connect } from '../support/mcp.ts';
import { openLabIn, sandbox } from '../support/scratch.ts';

const TASK = 'Greet number one.';
const FILES = {
  'agent.md': definitionOf('greeter', { model: 'sonnet', effort: 'low', maxTurns: 3 }),
  'skills/wave/SKILL.md': '---\nname: wave\ndescription: Use to wave.\n---\nWave with both hands.\n',
};

/** A system prompt's first line is for billing. Its section on memory is a difference that the report states. */
function summarise({ system, tools, raw, model, body, inSubagent }) {
  return {
    system: system.replace(/^x-anthropic-billing-header.*\n/, '').replace(/^# Memory\n.*?^(?=# Environment)/ms, ''),
    tools: tools.toSorted(),
    isInstructed: raw.includes(PROMPT),
    skill: { loaded: raw.includes('both hands'), listed: raw.includes('Use to wave.') },
    ...{ model, effort: body.output_config?.effort, inSubagent },
  };
}

test.each(['project', 'user', 'standalone'])('a %s agent is the same on every route', async (target) => {
  const box = await sandbox();
  const isSubagent = target !== 'standalone';
  const shop = box.path('../shop');
  const elsewhere = box.path('../elsewhere');
  for (const dir of [shop, elsewhere]) mkdirSync(dir);
  const brief = { target, model: 'sonnet', tools: ['Read', 'Grep'], ...(target === 'project' && { projects: [shop] }) };
  await passGreeter(box, { brief, files: FILES, suite: UNSCORED });
  const trial = summarise(box.model.requests.at(-1));
  expect(trial).toMatchObject({
    isInstructed: true,
    skill: isSubagent ? { loaded: true } : { listed: true },
    model: expect.stringContaining('sonnet'),
    effort: 'low',
    inSubagent: isSubagent,
  });
  expect(box.model.requests).toHaveLength(5);
  await succeed(box, 'deliver greeter');

  const capture = async (route) => {
    const before = box.model.requests.length;
    await route();
    expect(box.model.requests).toHaveLength(before + 1);
    return summarise(box.model.requests.at(-1));
  };
  const { run } = await connect(box);
  expect(await capture(() => run('greeter', TASK, { cwd: elsewhere }))).toEqual(trial);
  expect(await capture(() => succeed(box, ['run', 'greeter', TASK, '--cwd', elsewhere]))).toEqual(trial);
  expect(readdirSync(elsewhere)).toEqual([]);

  const cwd = isSubagent ? shop : box.path('generated-agents/greeter');
  box.trust(cwd);
  const { requests } = await converse(box, { cwd, bypass: false }).say(TASK, isSubagent ? [delegate('greeter')] : []);
  const real = summarise(requests.find(({ inSubagent }) => inSubagent === isSubagent));
  if (!isSubagent) {
    expect({ ...real, tools: real.tools.filter((tool) => tool !== 'ToolSearch') }).toEqual(trial);
    return;
  }
  expect(real).toEqual(trial);
  expect(await capture(() => succeed(box, ['run', 'greeter', TASK], { cwd: shop }))).toEqual(trial);
  const file = `${target === 'user' ? box.home : shop}/.claude/agents/greeter.md`;
  expect(await capture(() => succeed(box, ['run', file, TASK], { cwd: elsewhere }))).toEqual(trial);
});

test('a standalone agent with no tools has its instructions in a trial and in `run`', async () => {
  const box = await sandbox();
  await openLabIn(box, { brief: { target: 'standalone', tools: [] }, suite: UNSCORED }).validate();
  await succeed(box, 'deliver greeter');
  await box.agentspawn('validate greeter --case one --trials 1 --no-baseline');
  await succeed(box, ['run', 'greeter', TASK]);
  expect(box.model.requests.map(summarise)).toMatchObject(Array(2).fill({ isInstructed: true, tools: [] }));
});
