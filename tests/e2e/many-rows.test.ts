import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { MANY_ROWS } from '../../scripts/backends/pool.ts';
import { formatCsv } from '../../scripts/formats/csv.ts';
import { examFiles, makeRows, parseRow } from '../support/exam.ts';
import { definitionOf, putGreeter } from '../support/greeter.ts';
import { sandbox } from '../support/scratch.ts';

const listProcesses = (requests) => new Set(requests.map(({ headers }) => headers['x-claude-code-session-id']));

async function expectNothingLeft({ env }) {
  await vi.waitFor(() => {
    expect(execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' })).not.toContain(env.TMPDIR);
    expect(readdirSync(env.TMPDIR).filter((name) => name.startsWith('agentspawn'))).toEqual([]);
  }, 30_000);
}

test("an exam's rows share a process, and a kill loses only the row in flight and leaves nothing", async () => {
  const box = await sandbox();
  putGreeter(box, { files: examFiles({ heldOut: MANY_ROWS + 10 }) });
  const args = 'validate greeter --no-baseline --concurrency 1 --json'.split(' ');
  const rows = [];
  const killed = box.start([box.bin, ...args]);
  box.model.respond = (request) => {
    if (!parseRow(request.raw)) return 'ok';
    if (rows.push(request) !== 5) return parseRow(request.raw).label;
    killed.child.kill('SIGKILL');
    return { text: 'Late.', delay: 600_000 };
  };
  await killed.done;
  await expectNothingLeft(box);

  const { json } = await box.agentspawn(args);
  expect(json).toMatchObject({ exam: { passed: MANY_ROWS + 10 } });
  expect(rows.length).toBeLessThanOrEqual(MANY_ROWS + 12);
  expect(listProcesses(rows).size).toBe(2);
  expect(rows.filter(({ raw }) => raw.match(/Parcel hidden/g).length > 1)).toEqual([]);
  await expectNothingLeft(box);
});

test('the rows of `run --each` share a process, but for one that a command would change', async () => {
  const box = await sandbox();
  const rows = [...makeRows('new', MANY_ROWS), { Message: 'Parcel new99 raises a billing question: @rows.csv' }];
  box.put('rows.csv', formatCsv(['Message'], rows));
  box.put('.claude/agents/sorter.md', definitionOf('sorter', { tools: 'Read' }));
  box.model.respond = ({ raw }) => `Answer ${parseRow(raw).number}`;
  const { json } = await box.agentspawn(
    'run sorter --each rows.csv --prompt {{Message}} --out out.csv --concurrency 1 --json',
  );
  const { requests } = box.model;
  expect(json).toMatchObject({ answered: rows.length, cost: { spent: { outputTokens: rows.length * 10 } } });
  expect(box.read('out.csv')).toMatch(/new7 raises.*Answer 7\b/);
  expect(listProcesses(requests).size).toBe(2);
  expect(requests.at(-1).raw).not.toContain('new7');
  await expectNothingLeft(box);
});
