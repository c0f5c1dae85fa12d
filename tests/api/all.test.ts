import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import * as dependencies from '../../scripts/api/dependencies.ts';
import { status } from '../../scripts/cli/commands/status.ts';
import { createProgram } from '../../scripts/cli/program.ts';
import { deliver, planDelivery } from '../../scripts/delivery/deliver.ts';
import { compare as compareVersions } from '../../scripts/evals/compare/compare.ts';
import { hasModelChanged } from '../../scripts/evals/tested-model.ts';
import { Endpoints } from '../../scripts/executor/endpoints.ts';
import { openWorkspace } from '../../scripts/index.ts';
import { invokeAs } from '../../scripts/workspace/invocation.ts';
import { DEFAULTS } from '../../scripts/workspace/options.ts';
import { answerRows, examFiles } from '../support/exam.ts';
import { briefOf, definitionOf, PROMPT, UNSCORED } from '../support/greeter.ts';
import { createLab } from '../support/lab.ts';
import { put } from '../support/pack.ts';
import { openLab } from '../support/scratch.ts';

const QUICK = { baseline: false };

/** The real commands, with labs in place of the CLIs. `failing[name]` are the cases that it gets wrong on the model `new`. */
function openTeam(failing, options = {}) {
  const [first, ...others] = Object.keys(failing);
  const lab = openLab({ name: first, suite: UNSCORED, ...options });
  const { root } = lab;
  const team = [lab, ...others.map((name) => createLab(root, { name, suite: UNSCORED, ...options }))];
  for (const own of team) {
    own.respond = ({ variant, prompt }) =>
      variant.model === 'new' && failing[own.agent.name].some((id) => prompt.includes(id)) ? 'no' : 'ok';
  }
  const findLab = ({ name }) => team.find(({ agent }) => agent.name === name);
  vi.spyOn(dependencies, 'openDependencies').mockImplementation(({ agent }) => findLab(agent).dependencies());
  vi.spyOn(Endpoints.prototype, 'read').mockResolvedValue({ defaultEndpoint: true, costKnown: true });
  onTestFinished(() => vi.restoreAllMocks());
  return {
    root,
    team,
    ...openWorkspace(root),
    countCalls: () => team.flatMap(({ calls }) => calls).length,
    changeDefault(model) {
      for (const own of team) own.defaultModel = model;
    },
    status: (flags) => invokeAs({ folder: root, command: 'status', onWait() {} }, () => status(undefined, flags)),
  };
}

const TEAM = { able: [], bent: ['one'], crooked: ['one', 'two', 'three'] };
const listChanges = ({ agents }) => agents.map(({ name, changes }) => `${name}: ${changes[0]?.conclusion}`);
const WORST_FIRST = ['crooked: worse', 'bent: worse', 'able: no clear change'];

test('when the default model changes, status, compare and validate all say so, worst first', async () => {
  const { validateAll, compareAll, compare, changeDefault, status, countCalls } = openTeam(TEAM);
  expect((await validateAll(QUICK)).terminal).toMatchObject({
    exit: 'fine',
    text: expect.stringMatching(/^3 of 3 agents passed/),
  });
  expect((await status({ checkModel: true })).exit).toBe('fine');
  expect(await compareAll()).toMatchObject({ agents: [], skipped: { length: 3 }, terminal: { exit: 'fine' } });

  changeDefault('new');
  expect(await status({ checkModel: true })).toMatchObject({
    exit: 'no',
    text: expect.stringContaining('tested on default-model, but new would answer now'),
  });
  const plan = await compareAll({ dryRun: true });
  expect(plan.estimate).toEqual({ calls: 15, costUsd: expect.closeTo(0.15), unpriced: 0 });
  expect(countCalls()).toBe(15);

  const told = [];
  const compared = await compareAll({ failIfWorse: true, onNotice: (line) => told.push([line, countCalls()]) });
  expect(told[0]).toEqual([expect.stringContaining('15 calls, for about $0.15'), 15]);
  expect(listChanges(compared)).toEqual(WORST_FIRST);
  expect(compared).toMatchObject({ calls: 15, terminal: { exit: 'no' } });
  expect(compared.terminal.text).toMatch(
    /^2 of 3 agents got worse: crooked, bent\.\n.*\n +crooked +2 of 5 +worse +new against default-model +3 broken/,
  );
  expect((await compare('crooked', { with: ['tested'] })).terminal.text).toContain('would not ship');

  // The second run must still know the earlier model, though the first has replaced its verdicts.
  for (const _ of [1, 2]) {
    const validated = await validateAll(QUICK);
    expect(listChanges(validated)).toEqual(WORST_FIRST);
    expect(validated).toMatchObject({
      calls: 0,
      agents: [{ verdict: 'no-ship', exitCode: 1 }, { verdict: 'no-ship' }, { verdict: 'ship', exitCode: 0 }],
      terminal: { exit: 'no' },
    });
  }
  expect((await status({ checkModel: true })).exit).toBe('fine');
});

test('a model that is only tried is the one said to be worse, and no verdict changes', async () => {
  const { validateAll, compareAll, compare, team } = openTeam(TEAM);
  await validateAll(QUICK);
  const compared = await compareAll({ with: ['model:new'] });
  expect(listChanges(compared)).toEqual(WORST_FIRST);
  expect(compared.agents[0]).toMatchObject({ variants: { length: 2 }, changes: [{ of: 'model:new', broken: 3 }] });
  expect((await compare('bent', { with: ['model:new'] })).terminal.text).toContain('Do not use model:new');
  expect(listChanges(await validateAll({ ...QUICK, model: 'new' }))).toEqual(WORST_FIRST);
  expect(team.map((lab) => lab.standing())).toEqual(['ship', 'ship', 'ship']);
});

test('an edited agent is set against its delivered version', async () => {
  const { validateAll, team } = openTeam({ able: [] });
  const [lab] = team;
  lab.approve();
  await validateAll(QUICK);
  await deliver(planDelivery(lab.agent));
  lab.put('agent.md', `${lab.read('agent.md')}Be curt.\n`);
  lab.respond = () => 'no';
  expect((await validateAll({ ...QUICK, dryRun: true })).estimate.costUsd).toBeCloseTo(0.05);
  expect((await validateAll(QUICK)).agents[0].changes).toMatchObject([{ against: 'shipped', conclusion: 'worse' }]);
});

test('rows that the earlier model never took are not passed off as unchanged', async () => {
  const { validateAll, compareAll, compare, changeDefault, team } = openTeam(
    { greeter: [] },
    { files: examFiles({ heldOut: 20 }) },
  );
  team[0].respond = answerRows(({ number }, { model }) => model !== 'new' || number >= 10);
  await validateAll(QUICK);
  changeDefault('new');
  const compared = await compareAll();
  expect(listChanges(compared)).toEqual(['greeter: unknown']);
  const advice = 'misses 10 tasks that default-model never took';
  expect(compared.terminal.text).toMatch(/^1 of 1 agent could not be compared in full: greeter\./);
  expect(compared.terminal.text).toContain(advice);
  expect(compared.terminal.text).not.toContain('did not finish');
  expect(compared).toMatchObject({ agents: [{ exitCode: 3 }], terminal: { exit: 'unfinished' } });
  expect((await compareAll({ failIfWorse: true })).terminal.exit).toBe('unfinished');
  expect((await compare('greeter', { with: ['tested'] })).terminal.exit).toBe('unfinished');
  expect((await compare('greeter', { with: ['tested'] })).terminal.text.split('\n')[0]).toContain(advice);
  expect(listChanges(await compareAll({ with: ['model:default-model'] }))).toEqual(['greeter: better']);
});

test('each exam is planned, left for later or taken, and no held-out row is shown', async () => {
  const { validateAll, team, root } = openTeam({ able: [], bent: [] }, { files: examFiles({ heldOut: 20 }) });
  for (const lab of team) lab.put('design-brief.md', briefOf(lab.agent.name, { goal: 85 }));
  team[0].respond = answerRows(() => true);
  team[1].respond = answerRows(({ number }) => number >= 10);
  expect((await validateAll({ ...QUICK, dryRun: true })).estimate.calls).toBe(50);
  const early = await validateAll({ ...QUICK, exam: false });
  expect(early).toMatchObject({ calls: 10, terminal: { exit: 'unfinished' } });
  expect(early.terminal.text).toMatch(
    /^2 of 2 agents passed so far\. The exam, and so the verdict, is still to come for able, bent\.\n.*\n +able +tests passed, exam to come/,
  );
  const taken = await validateAll({ ...QUICK, summary: 'all.md', junit: 'all.xml' });
  expect(taken).toMatchObject({
    calls: 40,
    agents: [
      { name: 'bent', verdict: 'no-ship', exam: { passed: 10, total: 20, attempts: 1 } },
      { name: 'able', verdict: 'ship', exam: { passed: 20, total: 20, attempts: 1 } },
    ],
    terminal: { exit: 'no', text: expect.stringMatching(/^1 of 2 agents passed\.\n/) },
  });
  const files = ['all.md', 'all.xml'].map((file) => readFileSync(join(root, file), 'utf8'));
  expect([JSON.stringify(taken), taken.terminal.text, ...files].join()).not.toMatch(/hidden\d/);
});

test('the plan of a practice run has one line for all its rows', async () => {
  const { validate } = openTeam({ greeter: [] }, { files: examFiles({ heldOut: 20 }) });
  const { planned, terminal } = await validate('greeter', { practice: true, dryRun: true });
  const rows = planned.length;
  expect(rows).toBeGreaterThan(1);
  expect(terminal.text).toBe(`${rows} practice rows: ${rows} agent\n${rows} calls planned: ${rows} agent.`);
});

test('a coordinator that an agent under it broke is not blamed on the model', async () => {
  const { validateAll, changeDefault, team } = openTeam({ labeler: [], boss: [] });
  const [labeler, boss] = team;
  boss.put('design-brief.md', briefOf('boss', { uses: ['labeler'], tools: ['Agent(labeler)'] }));
  const findBoss = async () => (await validateAll(QUICK)).agents.find(({ name }) => name === 'boss');
  await findBoss();
  changeDefault('new');
  expect((await findBoss()).changes).toMatchObject([{ against: 'default-model' }]);
  labeler.put('agent.md', `${labeler.read('agent.md')}Be curt.\n`);
  boss.respond = () => 'no';
  expect(await findBoss()).toMatchObject({ verdict: 'no-ship', changes: [] });
});

test('an agent that loses to a rival has not "got worse", and a failing one is not just kept', async () => {
  const { compareAll, compare, team } = openTeam({ able: [] });
  team[0].respond = ({ variant, prompt }) => (variant.label !== 'baseline' && prompt.includes('two') ? 'no' : 'ok');
  expect((await compareAll({ with: ['baseline'] })).terminal.text).toMatch(/^1 of 1 agent did worse than another/);
  expect((await compare('able', { with: ['model:new'] })).terminal.text).toMatch(/^Fix current: it fails test cases/);
});

test('all agents share the slots and the budget', async () => {
  const { validateAll, team, countCalls } = openTeam(TEAM);
  const busy = { now: 0, most: 0 };
  for (const lab of team)
    lab.respond = async () => {
      busy.most = Math.max(busy.most, ++busy.now);
      await setImmediate();
      busy.now--;
      return 'ok';
    };
  const stopped = await validateAll({ ...QUICK, concurrency: 2, maxCost: 0.065 });
  expect(busy.most).toBe(2);
  expect(countCalls()).toBeLessThanOrEqual(8);
  expect(stopped).toMatchObject({
    calls: countCalls(),
    estimate: { calls: 15, unpriced: 15 },
    agents: [{ verdict: 'incomplete' }, { verdict: 'incomplete' }, { verdict: 'ship' }],
    terminal: { exit: 'unfinished', text: expect.stringContaining('--max-cost of $0.065') },
  });
  expect((await validateAll(QUICK)).terminal.exit).toBe('fine');
  expect(countCalls()).toBe(15);
});

test('a run that was cut short has not tested the new model, and shows no agent as unchanged', async () => {
  const { validateAll, changeDefault, status } = openTeam({ able: [] });
  await validateAll(QUICK);
  changeDefault('new');
  expect(listChanges(await validateAll({ ...QUICK, concurrency: 1, maxCost: 0.015 }))).toEqual(['able: unknown']);
  expect((await status({ checkModel: true })).exit).toBe('no');
});

test('a broken agent stops no other, and one summary and one JUnit file hold them all', async () => {
  const { validateAll, team, root } = openTeam({ able: [], bent: [], crashing: [], lost: [] });
  const [able, bent, crashing, lost] = team;
  await lost.validate();
  rmSync(join(lost.agent.dir, 'agent.md'));
  bent.put('design-brief.md', '---\nname: [\n---\n');
  crashing.respond = () => Promise.reject(new Error('<b>@everyone</b>'));
  createLab(root, { name: 'draft', source: false });
  team.push(createLab(root, { name: 'other', brief: { hosts: ['codex'] } }));

  const result = await validateAll({ ...QUICK, summary: 'all.md', junit: 'all.xml' });
  expect(result).toMatchObject({
    agents: [
      { name: 'bent', exitCode: 2, error: expect.stringContaining('design-brief.md') },
      { name: 'lost', exitCode: 2 },
      { name: 'crashing', exitCode: 3 },
      { name: 'able', verdict: 'ship' },
    ],
    skipped: [{ name: 'draft' }, { name: 'other' }],
    terminal: { exit: 'usage' },
  });
  const summary = readFileSync(join(root, 'all.md'), 'utf8');
  expect(summary.match(/<!-- agentspawn summary/g)).toHaveLength(1);
  expect(summary).toContain('| ` able ` | ship |');
  expect(summary.replace(/` .*? `/g, '')).not.toContain('@everyone');
  expect(readFileSync(join(root, 'all.xml'), 'utf8').match(/<testsuite |<error /g)).toHaveLength(4 + 3);

  able.put('agent.md', `${able.read('agent.md')}Be curt.\n`);
  able.respond = () => 'no';
  expect((await validateAll(QUICK)).terminal.exit).toBe('no');
});

test('a check of no agent, or of nothing, is no success', async () => {
  const { validateAll, compareAll } = openTeam({ able: [] });
  await expect(validateAll({ backend: 'codex' })).rejects.toMatchObject({
    kind: 'usage',
    message: expect.stringContaining('no built agent'),
  });
  await expect(validateAll({ case: ['one'] })).rejects.toThrow('is for one agent');
  expect(await compareAll()).toMatchObject({ agents: [{ exitCode: 3 }], terminal: { exit: 'unfinished' } });
});

test.each([
  [{ models: ['a'] }, { model: 'a[1m], effort low', modelName: 'a[1m]' }, false],
  [{ models: ['a'] }, { model: 'b', modelName: 'b' }, true],
  [{ models: ['a'], resolvedModel: 'a' }, { model: 'a, effort low', modelName: 'a' }, true],
  [{ models: ['a'], resolvedModel: 'a' }, {}, null],
  [{ models: [] }, { model: 'a', modelName: 'a' }, null],
])('from %j to %j, whether the model changed is %s', (environment, now, changed) => {
  expect(hasModelChanged(environment, now)).toBe(changed);
});

test('file: tries a rival prompt as people save it, and takes nothing from its front matter', async () => {
  const { compare, team, root } = openTeam({ able: [] });
  const seen = new Map();
  team[0].respond = ({ variant, instructions }) => seen.set(variant.label, instructions) && 'ok';
  put(join(root, 'rival.md'), '\uFEFF---\r\ntools: Bash\r\n---\r\nSay hello.\r\n');
  await compare('able', { with: ['file:rival.md'] });
  expect(seen.get('file:rival.md')).toBe(seen.get('current').replace(PROMPT, 'Say hello.'));
  put(join(root, 'empty.md'), '\n');
  await expect(compare('able', { with: ['file:empty.md'] })).rejects.toThrow('empty.md:1: It holds no prompt');
  for (const path of ['gone.md', '.'])
    await expect(compare('able', { with: [`file:${path}`] })).rejects.toThrow('There is no file');
});

test("a command in a skill's rival file needs consent, as one in the skill does", async () => {
  const lab = openLab({
    suite: UNSCORED,
    source: false,
    brief: { kind: 'skill' },
    files: { 'SKILL.md': definitionOf('greeter') },
  });
  lab.approve();
  const file = join(lab.root, 'rival.md');
  put(file, 'It is !`date` now. Say hello.\n');
  const options = { ...DEFAULTS, with: [`file:${file}`], signal: new AbortController().signal, onNotice: () => {} };
  const compared = compareVersions(lab.load(), options, lab.dependencies()).then(() => 'ran');
  await expect(compared).rejects.toThrow('a command in SKILL.md: date');
});

test('--help puts every command under a job', () => {
  const help = createProgram(() => undefined).helpInformation();
  expect(help).toMatch(/Set up:\n {2}init.*Build an agent:\n {2}new.*Test and improve it:\n {2}validate/s);
  expect(help).not.toContain('Commands:');
});
