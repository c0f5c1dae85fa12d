// One agent, every route: what reaches the model from a trial, from real use, from `run` and from the MCP server.
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { LOOKUP_CALL } from '../../scripts/lookup/names.ts';
import { converse, delegate, skill } from '../support/conversation.ts';
import { answerRows, lookupExamFiles } from '../support/exam.ts';
import { definitionOf, PROMPT, succeed, UNSCORED } from '../support/greeter.ts';
import { connect } from '../support/mcp.ts';
import { play } from '../support/model.ts';
import { openLabIn, sandbox } from '../support/scratch.ts';
import { LOAD, skillOf } from '../support/skill.ts';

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

// A user's agent differs from a project's only in where it is installed, which a test of `lookup` below covers.
test.each(['project', 'standalone'])('a %s agent is the same on every route', async (target) => {
  const box = await sandbox();
  const isSubagent = target !== 'standalone';
  const shop = box.path('../shop');
  const elsewhere = box.path('../elsewhere');
  for (const dir of [shop, elsewhere]) mkdirSync(dir);
  const brief = { target, model: 'sonnet', tools: ['Read', 'Grep'], ...(target === 'project' && { projects: [shop] }) };
  await openLabIn(box, { brief, files: FILES, suite: UNSCORED }).validate();
  await succeed(box, 'deliver greeter');
  await box.agentspawn('validate greeter --case one --trials 1 --no-baseline');
  const trial = summarise(box.model.requests.at(-1));
  expect(trial).toMatchObject({
    isInstructed: true,
    skill: isSubagent ? { loaded: true } : { listed: true },
    model: expect.stringContaining('sonnet'),
    effort: 'low',
    inSubagent: isSubagent,
  });
  expect(box.model.requests).toHaveLength(1);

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
  const file = `${shop}/.claude/agents/greeter.md`;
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

describe('with `lookup`', () => {
  const ROW = `It's "$(touch gone)" about my kettle`;
  const OTHER_ROW = 'Still no lamp !`touch gone`';
  const LOOK_UP = { tool: LOOKUP_CALL, input: { text: ROW } };
  const CASE = `## Case row\n\n> ${ROW}\n\n- reply contains \`ok\`\n`;
  const TRY_CASE = 'validate greeter --case row --trials 1 --no-baseline --fresh --json';
  const listBlocks = ({ raw }) => raw.match(/<similar_examples>.*?<\/similar_examples>/g) ?? [];
  const see = (request) => ({ ...summarise(request), rows: listBlocks(request) });

  /** Its verdict comes from memory, and its one trial on the real client from the test. */
  async function deliver(brief, { more = CASE, files = {}, ...options } = {}) {
    const box = await sandbox();
    const shop = box.path('../shop');
    mkdirSync(`${shop}/below`, { recursive: true });
    await box.run(['git', 'init', '-q'], { cwd: shop });
    const keys = { tools: [], ...(brief.target === 'project' && { projects: [shop] }), ...brief };
    const lab = openLabIn(box, { ...options, files: { ...files, ...lookupExamFiles({ brief: keys, more }) } });
    const answer = answerRows(() => true);
    lab.respond = (call) => {
      const reply = answer(call) ?? 'ok';
      return brief.kind === 'skill' ? { reply, calls: [LOAD] } : reply;
    };
    await lab.validate({ baseline: false });
    return { box, shop, said: (await succeed(box, 'deliver greeter')).stdout };
  }

  async function capture(box, route) {
    const before = box.model.requests.length;
    await route();
    return box.model.requests.slice(before).map(see);
  }

  test('a project subagent gets its rows with the task, or else from its tool', async () => {
    const { box, shop, said } = await deliver({ target: 'project' });
    expect(said).toContain('In a folder that is not trusted, it says that it answered without past examples.');
    const { run } = await connect(box);
    const served = await capture(box, () => run('greeter', ROW, { cwd: box.root }));
    expect(served).toMatchObject([
      { tools: [LOOKUP_CALL], rows: [expect.stringContaining('Charged twice for a kettle')] },
    ]);
    const [{ rows }] = served;
    const file = `${shop}/.claude/agents/greeter.md`;

    const inUntrusted = await converse(box, { cwd: shop, bypass: false }).say(TASK, [delegate('greeter', ROW)]);
    expect(inUntrusted.requests.filter(({ inSubagent }) => inSubagent).map(see)).toMatchObject([
      { tools: [], rows: [], system: expect.stringContaining('I answered without past examples') },
    ]);
    box.trust(shop);
    const inRoot = await converse(box, { cwd: shop, bypass: false }).say(TASK, [delegate('greeter', ROW)]);
    expect(inRoot.requests.filter(({ inSubagent }) => inSubagent).map(see)).toEqual(served);
    const below = converse(box, { cwd: `${shop}/below`, bypass: false });
    const { requests, denials } = await below.say(TASK, [delegate('greeter', ROW)], [LOOK_UP]);
    expect(requests.filter(({ inSubagent }) => inSubagent).map(listBlocks)).toEqual([[], rows]);
    expect(denials).toEqual([]);

    box.model.respond = (request) => play({ [ROW]: [LOOK_UP, 'billing'] }, request);
    const readOnly = ['run', file, ROW, '--permission', 'read-only', '--json'];
    const [first, second] = await capture(box, async () =>
      expect((await succeed(box, readOnly, { cwd: box.root })).json).not.toHaveProperty('warnings'),
    );
    expect(first).toEqual(served[0]);
    expect(second.rows).toEqual([...rows, ...rows]);
    expect(await capture(box, () => box.agentspawn(TRY_CASE))).toEqual([first, second]);
    expect(readdirSync(shop).sort()).toEqual(['.claude', '.git', 'below']);

    box.put(`${shop}/.claude/agent-files/greeter/lookup/examples.index`, 'damaged');
    const damaged = await converse(box, { cwd: shop, bypass: false }).say(TASK, [delegate('greeter', ROW)]);
    expect(damaged.results).toEqual([expect.stringMatching(/^.{0,40}The lookup of past work failed\. It needs/)]);
  });

  test("a user's subagent gets them in any folder, past its guard, on the oldest client", async () => {
    const files = { 'agent.md': definitionOf('greeter', { disallowedTools: 'mcp__*', permissionMode: 'plan' }) };
    const { box, shop } = await deliver({ target: 'user', tools: ['Bash(git log *)'] }, { files });
    box.useOlderClient();
    const conversation = converse(box, { cwd: `${shop}/below`, bypass: false });
    const { requests } = await conversation.say(TASK, [delegate('greeter', ROW)], [LOOK_UP]);
    const rows = expect.stringContaining('Charged twice for a kettle');
    expect(requests.filter(({ inSubagent }) => inSubagent).map(listBlocks)).toEqual([[rows], [rows, rows]]);
  });

  test('a standalone agent gets them once with each task, and a trial without them has no result', async () => {
    const { box } = await deliver({ target: 'standalone' });
    const cwd = box.path('generated-agents/greeter');
    const inRun = await capture(box, () => succeed(box, ['run', 'greeter', ROW, '--cwd', cwd]));
    expect(inRun).toMatchObject([{ tools: [], rows: [expect.stringContaining('Charged twice for a kettle')] }]);
    const conversation = converse(box, { cwd, bypass: false });
    expect((await conversation.say(ROW)).requests.map(listBlocks)).toEqual([inRun[0].rows]);
    expect((await conversation.say(OTHER_ROW)).requests.map(listBlocks)).toEqual([
      [...inRun[0].rows, expect.stringContaining('Where is my lamp')],
    ]);
    expect(await capture(box, () => box.agentspawn(TRY_CASE))).toEqual(inRun);

    rmSync(`${box.root}/bin/node`);
    box.put('../bin/node', '#!/bin/sh\necho Crashed. >&2; exit 1\n', 0o755);
    const { stdout } = await box.run([process.execPath, box.bin, ...TRY_CASE.split(' ')]);
    expect(JSON.parse(stdout)).toMatchObject({
      verdict: 'incomplete',
      errors: [{ message: 'The lookup of past work failed. Crashed.' }],
    });
  });

  test('a skill gets them when it is called, or else from its helper', async () => {
    const { box, shop, said } = await deliver({ kind: 'skill', target: 'project' }, skillOf());
    expect(said).toContain('Skill(greeter-similar-examples)');
    const steps = [skill('greeter', ROW), skill('greeter-similar-examples', OTHER_ROW)];
    box.model.respond = (request) => steps[request.messages.filter(({ role }) => role === 'assistant').length];
    const trial = (await capture(box, () => box.agentspawn(TRY_CASE))).map(({ rows }) => rows);
    const [own, other] = ['Charged twice for a kettle', 'Where is my lamp'].map((row) => expect.stringContaining(row));
    expect(trial).toEqual([[], [own], [own, other]]);

    box.trust(shop);
    const inRoot = await converse(box, { cwd: shop, bypass: false }).say(ROW, steps);
    expect(inRoot.requests.map(listBlocks)).toEqual(trial);
    const args = ['--allowedTools=Skill(greeter-similar-examples)'];
    const below = await converse(box, { cwd: `${shop}/below`, bypass: false, args }).say(ROW, steps);
    expect(below.requests.map(listBlocks)).toEqual([[], [], [other]]);
    expect(below.requests.at(-1).raw).toContain('touch gone');
    expect(readdirSync(`${shop}/below`)).toEqual([]);
  });
});
