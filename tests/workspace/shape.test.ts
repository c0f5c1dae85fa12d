import { mkdirSync, mkdtempSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { agentAt, fingerprint } from '../../scripts/workspace/agent.ts';
import { openRecord, sealRecord } from '../../scripts/workspace/records.ts';
import * as shape from '../../scripts/workspace/shape.ts';

const RUN = shape.object({
  verdict: shape.literal('ship', 'no-ship'),
  model: shape.optional(shape.string),
  cases: shape.array(shape.object({ score: shape.nullable(shape.number) })),
  passed: shape.record(shape.boolean),
});
const run = { verdict: 'ship', cases: [{ score: 1 }, { score: null }], passed: { a: true } };

function scratchAgent() {
  const root = mkdtempSync(join(tmpdir(), 'agentspawn-shape-'));
  vi.stubEnv('XDG_STATE_HOME', root);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    vi.useRealTimers();
    rmSync(root, { recursive: true });
  });
  return agentAt(root, 'greeter');
}

test.for([
  [run, undefined],
  [{ ...run, later: 1 }, undefined],
  [[], 'the value should be an object, but is []'],
  [{ ...run, verdict: 'yes' }, 'verdict should be "ship" or "no-ship", but is "yes"'],
  [{ ...run, model: null }, 'model should be text, but is null'],
  [{ ...run, cases: [{ score: 1 }, {}] }, 'cases[1].score should be a number, but is missing'],
  [{ ...run, cases: {} }, 'cases should be a list, but is {}'],
  [{ ...run, passed: { a: 1 } }, 'passed.a should be true or false, but is 1'],
])('a mismatch names its path: %j', ([value, message]) => {
  expect(shape.findMismatch(RUN, value)).toBe(message);
});

test('a record of another shape is an error if it is sealed, and unverified if it is not', () => {
  const agent = scratchAgent();
  const open = (text) => openRecord(agent, 'run', text, RUN);
  expect(open(sealRecord(agent, 'run', run))).toEqual({ state: 'verified', data: run });
  const odd = sealRecord(agent, 'run', { ...run, cases: 7 });
  expect(() => open(odd)).toThrow(/run\.json cannot be read: cases should be a list, but is 7\..*Update agentspawn/);
  for (const text of [odd.replace('"cases": 7', '"cases": 8'), sealRecord(agent, 'other', run), '', 'null'])
    expect(open(text)).toEqual({ state: 'unverified' });
});

test('the fingerprint sees an edit that keeps the size and the modification time of a cached file', async () => {
  const agent = scratchAgent();
  mkdirSync(join(agent.dir, 'evals'), { recursive: true });
  const write = (text) => {
    writeFileSync(join(agent.dir, 'evals/data.txt'), text);
    utimesSync(join(agent.dir, 'evals/data.txt'), 1, 1);
  };
  write('one');
  const before = fingerprint(agent);
  vi.setSystemTime(Date.now() + 60_000);
  expect([fingerprint(agent), fingerprint(agent)]).toEqual([before, before]);
  await new Promise((resolve) => setTimeout(resolve, 20));
  write('two');
  expect(fingerprint(agent)).not.toBe(before);
});
