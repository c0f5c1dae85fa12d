// Commit a163897 is released. What it stored still opens, and what scripts rely on is still there.
import { cpSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createProgram } from '../../scripts/cli/program.ts';
import { connect } from '../support/mcp.ts';
import { sandbox } from '../support/scratch.ts';
import { FAILING, respond, runCommands, SESSIONS } from './a163897/scenario.ts';
import { unpack } from './a163897/stored.ts';
import { readFixture } from './fixtures.ts';
import { findBreaks, listUsage } from './interface.ts';

const INSTALLED = '../shop/.claude/agents/greeter.md';
const released = readFixture('a163897', 'interface');

const openStored = async () => unpack(await sandbox());
const validate = async (box, args) => (await box.agentspawn(`validate ${args} --json`)).json;

function expectBothFailures({ verdict, cases }) {
  expect(verdict).toBe('no-ship');
  expect(cases.filter(({ status }) => status === 'failed')).toMatchObject(
    Object.entries(FAILING).map(([id, check]) => ({
      id,
      status: 'failed',
      failures: expect.arrayContaining([expect.stringContaining(check)]),
    })),
  );
}

test("the phases and verdicts stand, a subagent's trials run again, and every command keeps its exit code and JSON keys", async () => {
  const box = await openStored();
  const expected = [
    { name: 'greeter', phase: 'delivered', verdict: 'ship' },
    { name: 'grump', phase: 'validate', verdict: 'no-ship' },
  ].map((agent) => ({ ...agent, approved: true, suiteChanges: [], unverified: [], installs: [] }));
  expect((await box.agentspawn('status --json')).json.agents).toMatchObject(expected);

  box.model.respond = respond;
  expect(await validate(box, 'greeter --no-baseline')).toMatchObject({
    verdict: 'ship',
    warnings: expect.arrayContaining([expect.stringContaining('because a subagent now runs as a real subagent')]),
    passRate: { passed: 6, total: 6 },
    triggers: [{ picked: true }, { picked: false }],
  });
  // The triggers' trials still count, so no parent is called.
  expect(box.model.requests.filter(({ schema, inSubagent }) => !schema && !inSubagent)).toEqual([]);
  expect((await box.agentspawn('status --json')).json.agents).toMatchObject(expected);

  const { warnings, baselineCases } = await validate(box, 'greeter --case one');
  expect([baselineCases[0].status, warnings.join()]).toEqual([
    'passed',
    expect.stringContaining('because the baseline is now told the job'),
  ]);

  // The commands go on in this workspace, so that they do not pay for the same trials again.
  expect(findBreaks(released.answers, await runCommands(box))).toEqual([]);
});

test('a failure outlives a new trial that passes, and the removal of its trial', async () => {
  const box = await openStored();
  box.model.respond = (request) => (request.schema ? undefined : 'ok, please');
  expectBothFailures(await validate(box, 'grump --no-baseline --case curt,cold --fresh'));
  expect(box.model.requests.filter(({ schema }) => !schema)).toHaveLength(2);

  const other = await openStored();
  other.model.respond = box.model.respond;
  for (const { key } of readFixture('a163897', 'workspace').failures)
    rmSync(other.path(`generated-agents/grump/.agentspawn/runs/${key}`), { recursive: true });
  expectBothFailures(await validate(other, 'grump --no-baseline --case curt,cold'));
});

test('the receipt still says which files are ours, and the verdict still delivers', async () => {
  const box = await openStored();
  expect([(await box.agentspawn('deliver greeter')).code, box.has(INSTALLED)]).toEqual([0, true]);
  const { verdicts } = JSON.parse(box.read('generated-agents/greeter/evidence.json'));
  expect([(await box.agentspawn('verify greeter')).code, verdicts[0].cases.length, verdicts[0].results]).toEqual([
    0,
    6,
    undefined,
  ]);

  const other = await openStored();
  expect([(await other.agentspawn('uninstall greeter')).code, other.has(INSTALLED)]).toEqual([0, false]);
});

test("the receipt's absolute path does not lead a second checkout to the first's project", async () => {
  const box = await openStored();
  for (const dir of ['my factory', 'shop'])
    cpSync(box.path(`../${dir}`), box.path(`../copy/${dir}`), { recursive: true });
  const cwd = box.path('../copy/my factory');
  expect([(await box.agentspawn('deliver greeter', { cwd })).code, box.has(INSTALLED)]).toEqual([0, true]);
  const { data } = JSON.parse(box.read(`${cwd}/generated-agents/greeter/.agentspawn/receipt.json`));
  expect(data.installs).toEqual([{ project: '../shop', files: expect.any(Object) }]);
});

test('an MCP session goes on', async () => {
  const box = await openStored();
  const { run } = await connect(box, SESSIONS);
  expect(await run('greeter', 'Who am I?', { session_id: 'demo' })).toMatchObject({ result: 'ok', isError: false });
  expect(box.model.requests.at(-1).raw).toMatch(/My name is Ada\..*Hello, Ada\..*Who am I\?/s);
  expect(JSON.parse(box.read('.mcp-sessions/demo_greeter.json')).history).toHaveLength(2);
});

test('every command, argument and flag is still there', () => {
  const usage = listUsage(createProgram(() => undefined));
  expect(released.usage.filter((line) => !usage.includes(line))).toEqual([]);
});
