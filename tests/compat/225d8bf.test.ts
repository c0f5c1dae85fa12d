// Commit 225d8bf is released. What it delivered still verifies, and nothing that it stored is paid for again.
import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createProgram } from '../../scripts/cli/program.ts';
import { succeed } from '../support/greeter.ts';
import { git } from '../support/pack.ts';
import { sandbox } from '../support/scratch.ts';
import { NAMES, runCommands, validationOf } from './225d8bf/scenario.ts';
import { unpack, unpackClone } from './225d8bf/stored.ts';
import { readFixture } from './fixtures.ts';
import { findBreaks, listUsage } from './interface.ts';

const { results } = readFixture('225d8bf', 'workspace');
const released = readFixture('225d8bf', 'interface');

/** The replier is left out, because two of its rows passed only on the judge's second and third votes. */
const UNCHANGED = NAMES.filter((name) => name !== 'replier');

const pickTotals = ({ passed, total }) => ({ passed, total });

function pickFigures({ verdict, passRate, exam }) {
  const figures = { verdict, passRate: pickTotals(passRate) };
  if (!exam) return figures;
  const baseline = exam.baseline ? { baseline: pickTotals(exam.baseline) } : {};
  return { ...figures, exam: { ...pickTotals(exam), attempts: exam.attempts, ...baseline } };
}

describe.for([
  { who: "the author's workspace", open: unpack, judged: 18 },
  // The evidence holds no votes, so its totals stand.
  { who: "a teammate's clone", open: unpackClone, judged: 20 },
])('$who', ({ open, judged }) => {
  test('verifies, warns that its mocks checked no arguments, has every agent as delivered, and passes lint', async () => {
    const box = open(await sandbox());
    const names = NAMES.toSorted();
    const { agents } = (await succeed(box, 'verify --json')).json;
    expect(agents).toMatchObject(names.map((name) => ({ name, ok: true, problems: [] })));
    expect(agents[names.indexOf('on-call')].notes).toContainEqual(expect.stringContaining('before mocks checked'));
    expect((await succeed(box, 'status --check --json')).json.agents).toMatchObject(
      names.map((name) => ({ name, phase: 'delivered', verdict: 'ship', approved: true })),
    );
    for (const name of NAMES) await succeed(box, `lint ${name}`);
  });

  test('validates each agent with no call and the released figures, and still verifies', async () => {
    const box = open(await sandbox());
    for (const name of UNCHANGED)
      expect((await succeed(box, `${validationOf(name)} --json`)).json, name).toMatchObject(pickFigures(results[name]));
    expect(box.model.requests).toHaveLength(0);
    await succeed(box, 'verify');
  });

  test('validates an agent whose judge voted again on failures with no call, and warns until first votes count', async () => {
    const box = open(await sandbox());
    const warning = expect.stringContaining('voted again only on rows that failed');
    expect((await succeed(box, 'verify replier --json')).json.agents).toMatchObject([{ ok: true, notes: [warning] }]);
    const { json } = await box.agentspawn(`${validationOf('replier')} --json`);
    expect(json.exam).toMatchObject({ passed: judged, total: 20, attempts: 1 });
    expect(json.findings.warnings.some(({ code }) => code === 'exam-older-votes')).toBe(judged === 20);
    expect(box.model.requests).toHaveLength(0);
  });
});

test('its first replies stand when they are revealed, and when the records beside the agent are removed', async () => {
  const box = unpack(await sandbox());
  const history = [
    { passed: null, total: null },
    { passed: 18, total: 20 },
  ];
  await succeed(box, 'examples router --reveal');
  for (const _ of [1, 2]) {
    const { json } = await succeed(box, 'validate router --no-baseline --json');
    expect(json).toMatchObject({ exam: { passed: 18, total: 20, history }, calls: 0 });
    rmSync(box.path('generated-agents/router/.agentspawn'), { recursive: true });
  }
});

test("a teammate's delivery changes no committed file, but for a guard, which it renews", async () => {
  const box = unpackClone(await sandbox());
  for (const name of NAMES.filter((other) => other !== 'on-call')) await succeed(box, `deliver ${name}`);
  expect(git(box.workspace, 'status', '--porcelain')).toBe('');
  const { stdout, stderr } = await succeed(box, 'deliver on-call');
  expect(stdout + stderr).toContain('needs Node.js');
  expect(box.has('.claude/agent-files/on-call/guard.cjs')).toBe(true);
});

test('every command, argument and flag is still there', () => {
  const usage = listUsage(createProgram(() => undefined));
  expect(released.usage.filter((line) => !usage.includes(line))).toEqual([]);
});

test('every command keeps its exit code and its JSON keys', async () => {
  expect(findBreaks(released.answers, await runCommands(unpack(await sandbox())))).toEqual([]);
});
