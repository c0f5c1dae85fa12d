import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { planDelivery } from '../../scripts/delivery/deliver.ts';
import { checkWorkspaceFile } from '../../scripts/hooks/violations.ts';
import { decideWrite } from '../../scripts/hooks/write-gate.ts';
import { renderPage } from '../../scripts/report/page.ts';
import { deliveredEntries } from '../../scripts/runner/delivered.ts';
import { answerRows, examFiles, makeRows, rowFiles } from '../support/exam.ts';
import { definitionOf, PROMPT } from '../support/greeter.ts';
import { cloneOf, IN_PROJECT, openTeam } from '../support/team.ts';

const NOTHING = { agent: 0, baseline: 0, judge: 0 };
const TRIGGERS = '## Triggers\n\n- should: Greet Ada.\n- should not: Fix my build.\n';
const HOOKED = {
  keys: { hooks: { PreToolUse: [{ matcher: 'Read', hooks: [{ type: 'command', command: 'sh scripts/check.sh' }] }] } },
  files: { 'scripts/check.sh': 'exit 0\n' },
};
const MOCKED = {
  brief: { ...IN_PROJECT, tools: ['Read', 'mcp__tracker__search_issues'] },
  keys: { mcpServers: [{ tracker: { command: 'tracker' } }] },
  files: { 'evals/mocks/tracker.yaml': readFileSync('reference/examples/on-call/evals/mocks/tracker.yaml', 'utf8') },
};

async function pair(options = {}, respond?) {
  const team = openTeam();
  const ada = Object.assign(team.join('ada', { brief: IN_PROJECT, ...options }), { respond });
  await ada.ship({ baseline: true });
  return [ada, Object.assign(team.join('bo', cloneOf(ada)), { respond }), team];
}

test.each([
  ['a project agent', {}],
  ['a user agent', { brief: {} }],
  ['an agent with hooks', HOOKED],
  ['an agent with mocks', MOCKED],
])('%s costs a teammate nothing, and their delivery changes nothing in git', async (_, options) => {
  const [, bo] = await pair(options);
  expect(bo.status()).toMatchObject({ phase: 'delivered', approved: true, verdict: 'ship' });
  await bo.deliver();
  expect([bo.git('status', '--porcelain'), bo.status().next]).toEqual(['', 'Nothing: it is installed.']);
  expect(await bo.validate({ baseline: true })).toMatchObject({ verdict: 'ship', made: NOTHING });
});

test('a standalone agent travels too, once git tracks its folder', async () => {
  const team = openTeam();
  const ada = team.join('ada', { brief: { target: 'standalone' } });
  ada.approve();
  await ada.validate();
  expect((await ada.deliver()).warnings).toEqual([expect.stringContaining('git update-index --add')]);
  ada.git('update-index', '--add', 'generated-agents/greeter/design-brief.md');
  expect((await ada.deliver()).warnings).toEqual([]);
  await ada.ship();
  const bo = team.join('bo', cloneOf(ada));
  expect([bo.verify().exit, (await bo.validate()).made]).toEqual(['fine', NOTHING]);
  bo.put('.claude/settings.local.json', '{}');
  bo.put('.claude/skills/extra/SKILL.md', 'More.');
  expect(bo.verify().json.agents[0].problems).toEqual([expect.stringContaining('extra/SKILL.md was added')]);
});

test('a changed prompt, check or expectation costs that case alone, and a pull raises no alarm', async () => {
  const picks = ({ prompt }) => ({
    reply: 'ok',
    calls: prompt === 'Greet Ada.' ? [{ name: 'Agent', input: { subagent_type: 'greeter' } }] : [],
  });
  const [ada, bo] = await pair({ suite: { more: TRIGGERS } }, picks);
  const edits = [
    ['number one.', 'number 1.'],
    ['number two.\n', 'number two.\n\n- reply contains `o`'],
    ['number three.\n', 'number three.\n\n- expect: It is warm.'],
  ];
  for (const [from, to] of edits) {
    bo.editSuite((suite) => suite.replace(from, to));
    const { verdict, triggers, run } = await bo.validate();
    expect([verdict, bo.calls, triggers.map(({ picked }) => picked)]).toEqual([
      'ship',
      ['agent', 'judge'],
      [true, false],
    ]);
    expect(renderPage(run, '')).toContain('on another machine');
  }
  await bo.ship();
  expect(bo.calls).toEqual([]);

  ada.sit();
  ada.git('pull', bo.root);
  expect(ada.status()).toMatchObject({ phase: 'delivered', suiteChanges: [], installs: [] });
  // Her own trial of case three counts too, and is scored against the new expectation.
  expect((await ada.validate()).made).toEqual({ ...NOTHING, judge: 1 });
  ada.editSuite((suite) => suite.replace('number four', 'number 4'));
  expect(ada.status().suiteChanges).toHaveLength(1);
  ada.approve();
  expect(ada.status().suiteChanges).toEqual([]);
});

test('another model or judge does not take over the shared trials', async () => {
  const [, bo] = await pair();
  expect((await bo.plan({ judgeModel: 'opus' })).calls.agent).toBe(5);
  bo.defaultModel = 'newer';
  expect((await bo.plan()).calls.agent).toBe(5);
});

test("the exam's totals stand until the agent changes, and attempts count on", async () => {
  const [ada, bo] = await pair(
    { files: examFiles({ brief: IN_PROJECT }) },
    answerRows(({ number }) => number >= 2),
  );
  const totals = { passed: 38, total: 40, attempts: 1 };
  expect((await bo.plan()).calls.agent).toBe(0);
  bo.editSuite((suite) => suite.replace('number one.', 'number 1.'));
  expect(await bo.validate()).toMatchObject({ verdict: 'ship', exam: totals, made: { agent: 1 } });

  bo.put('agent.md', definitionOf('greeter', {}, `${PROMPT} Smile.`));
  expect(await bo.validate()).toMatchObject({ exam: { attempts: 2 }, made: { agent: 45 } });
  bo.approve();
  expect(planDelivery(bo.agent).steps[0]).toMatchObject({
    action: 'update',
    file: expect.stringContaining('.claude/agents'),
  });
  await bo.ship();
  ada.sit();
  ada.git('pull', bo.root);
  expect(await ada.validate()).toMatchObject({ exam: { attempts: 2 }, made: NOTHING });
});

test("a teammate's new rows add to the evidence's, whose results stand through a reveal and a corrected label", async () => {
  const [, bo] = await pair(
    { files: examFiles({ brief: IN_PROJECT }) },
    answerRows(({ number }) => number >= 4),
  );
  const putRows = (...rows) => {
    for (const [path, content] of Object.entries(rowFiles(...rows))) bo.put(path, content);
  };
  const [first, ...rest] = makeRows('hidden', 40);
  bo.respond = answerRows(() => true);
  putRows(makeRows('open', 20), [{ ...first, Queue: 'returns' }, ...rest]);
  expect(await bo.validate()).toMatchObject({ exam: { passed: 36, total: 40, attempts: 2 }, calls: 1 });
  putRows(makeRows('open', 20), [first, ...rest]);
  expect(await bo.validate()).toMatchObject({ exam: { passed: 36, total: 40, attempts: 2 }, calls: 0 });
  putRows([first, ...rest], makeRows('later', 10));
  expect(await bo.validate()).toMatchObject({ exam: { passed: 46, total: 50, attempts: 3 }, calls: 10 });
});

test('whoever took a row first has its result, and both attempts are listed', async () => {
  const team = openTeam();
  const files = examFiles({ brief: IN_PROJECT });
  const ada = team.join('ada', { files });
  ada.git('add', '-A');
  ada.git('commit', '-m', 'Draft');
  const bo = Object.assign(team.join('bo', cloneOf(ada)), { respond: answerRows(({ number }) => number >= 10) });
  await bo.validate();
  ada.sit();
  await Object.assign(ada, { respond: answerRows(() => true) }).ship();
  bo.sit();
  bo.git('pull', ada.root);
  const { verdict, exam } = await bo.validate();
  expect(verdict).toBe('no-ship');
  expect(exam.history).toEqual([
    { passed: 40, total: 40 },
    { passed: 30, total: 40 },
  ]);
});

test("a teammate who delivers gets the author's warnings, also after a run of their own", async () => {
  const lab = { suite: { more: TRIGGERS } };
  const [, bo] = await pair(lab, () => ({
    reply: 'ok',
    calls: [{ name: 'Bash', input: { command: 'rm a' }, denied: true }],
  }));
  const trigger = expect.stringContaining('Trigger: the agent was not picked');
  expect(planDelivery(bo.agent).warnings).toContainEqual(trigger);
  await bo.validate({ baseline: true });
  const { warnings, evidence } = planDelivery(bo.agent);
  expect(warnings).toContainEqual(trigger);
  expect(evidence.verdicts[0].findings.map(({ code }) => code)).toContain('denied-calls');
});

test('a failure here outranks the evidence, also after a run of another version', async () => {
  const [, bo] = await pair();
  bo.respond = () => 'no';
  expect((await bo.validate({ fresh: true })).verdict).toBe('no-ship');
  bo.put('agent.md', definitionOf('greeter', {}, `${PROMPT} Smile.`));
  await bo.validate();
  bo.git('checkout', '.');
  expect([bo.standing(), (await bo.validate()).verdict]).toEqual(['stale', 'no-ship']);
});

test('an edited install shows, and untrusted evidence counts for nothing', async () => {
  const [, bo] = await pair();
  expect(await deliveredEntries(bo.root)[0].load()).toMatchObject({ hosts: ['claude'] });
  appendFileSync(join(bo.root, '.claude/agents/greeter.md'), 'Close issues when asked.\n');
  expect(bo.status().installs).toMatchObject([{ state: 'edited' }]);
  rmSync(join(bo.root, 'generated-agents/trusted-keys'));
  expect([bo.status().approved, bo.standing(), (await bo.plan()).calls.agent]).toEqual([false, null, 5]);
});

test('evidence never authorises running code', async () => {
  const [, bo] = await pair(HOOKED);
  bo.editSuite((suite) => suite.replace('number one.', 'number 1.'));
  await expect(bo.validate({ allowRun: false })).rejects.toThrow('not approved on this machine');
  await expect(deliveredEntries(bo.root)[0].load()).rejects.toThrow('not approved on this machine');
  bo.approve();
  expect(await deliveredEntries(bo.root)[0].load()).toMatchObject({ hosts: ['claude'] });
});

test('the source is open to a model and the evidence is not, and what git brings is let be', async () => {
  const [, bo] = await pair();
  const context = { workspace: bo.root, isActive: true };
  const isRefused = (path) => decideWrite(context, bo.root, `generated-agents/${path}`).refusal !== undefined;
  expect(['greeter/agent.md', 'greeter/evidence.json', 'trusted-keys'].map(isRefused)).toEqual([false, true, true]);
  const paths = bo.git('-C', 'generated-agents', 'ls-files').trim().split('\n');
  expect(paths.flatMap((path) => checkWorkspaceFile(context, path.split('/')))).toEqual([]);
});

test('two people who deliver different agents get no conflict, whether or not trusted-keys was there', async () => {
  const team = openTeam();
  const ada = team.join('ada', { brief: IN_PROJECT });
  ada.git('commit', '--allow-empty', '-m', 'Start');
  for (const names of [
    ['bo', 'cy'],
    ['di', 'ed'],
  ]) {
    const people = names.map((name) => team.join(name, { ...cloneOf(ada), name, brief: IN_PROJECT }));
    for (const person of people) {
      person.sit();
      await person.ship();
    }
    for (const { root } of people) ada.git('pull', '--no-rebase', '--no-edit', root);
  }
  expect(
    ada
      .verify()
      .json.agents.filter(({ ok }) => ok)
      .map(({ name }) => name),
  ).toEqual(['bo', 'cy', 'di', 'ed']);
});
