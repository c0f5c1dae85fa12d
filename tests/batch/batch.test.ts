import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkTemplate, runBatch } from '../../scripts/batch/batch.ts';
import { BatchJournal } from '../../scripts/batch/journal.ts';
import { parseCsv } from '../../scripts/formats/csv.ts';
import { put } from '../support/pack.ts';
import { openLab, sandbox } from '../support/scratch.ts';

const parse = (text) => parseCsv('t.csv', Buffer.from(text), 'Id').value;
const TABLE = parse('Id,Message,Status\n1,one,-5\n2,=two {{Id}},open\n3,three,open\n4,,open\n5,one,open\n');

function open() {
  const out = join(openLab().root, 'answers.csv');
  const asked = [];
  async function run({ respond = () => ({}), identity = 'a', table = TABLE, ...limits } = {}) {
    asked.length = 0;
    const ask = async (prompt) => ({
      reply: prompt.toUpperCase(),
      usage: { inputTokens: 1, outputTokens: 1, costUsd: 1 },
      ...respond(prompt, asked.push(prompt)),
    });
    const options = { concurrency: 1, maxCost: 20, timeout: 1, signal: new AbortController().signal, ...limits };
    return runBatch({ table, template: '{{message}}', identity, ask }, new BatchJournal(out), options);
  }
  return { out, asked, run, cells: () => parse(readFileSync(out, 'utf8')).rows.map(({ row }) => Object.values(row)) };
}

test('every row comes back in order with its columns, a failed one is marked, and only that one runs again', async () => {
  const { run, cells, asked, out } = open();
  const respond = (prompt) => (prompt === 'three' ? { fault: { cause: 'failed', message: 'A 400.' } } : {});
  expect(await run({ respond, concurrency: 3 })).toMatchObject({ rows: 5, answered: 3, failed: 2 });
  expect(readFileSync(out, 'utf8')).toContain('"Status","answer","agent_status","error"');
  expect(cells()).toEqual([
    ['1', 'one', '-5', 'ONE', 'answered', ''],
    ['2', "'=two {{Id}}", 'open', "'=TWO {{ID}}", 'answered', ''],
    ['3', 'three', 'open', '', 'failed', 'A 400.'],
    ['4', '', 'open', '', 'failed', expect.stringContaining('The prompt is empty')],
    ['5', 'one', 'open', 'ONE', 'answered', ''],
  ]);
  await run({ table: { ...TABLE, rows: TABLE.rows.toReversed() } });
  expect(asked).toEqual(['three']);
  await run({ identity: 'another agent' });
  expect(asked).toHaveLength(4);
});

test('the cost cap and a bad login stop it, and drop no row', async () => {
  const { run, cells } = open();
  expect(await run({ maxCost: 2 })).toMatchObject({
    answered: 2,
    calls: 2,
    stopped: expect.stringContaining('--max-cost'),
  });
  expect(await run({ respond: () => ({ fault: { cause: 'login', message: '401' } }) })).toMatchObject({
    answered: 2,
    calls: 1,
  });
  expect(cells().map((row) => row[4])).toEqual(['answered', 'answered', 'failed', 'not run', 'not run']);
});

test('an output that was edited is not overwritten, and a prompt must name a column', async () => {
  const { run, out } = open();
  await run();
  put(out, 'My notes.');
  await expect(run()).rejects.toThrow('Move it away');
  expect(readFileSync(out, 'utf8')).toBe('My notes.');
  expect(() => checkTemplate('{{Body}}', TABLE)).toThrow('no column "Body"');
  expect(() => checkTemplate('Hello', TABLE)).toThrow('{{Message}}');
});

test('with the real claude, rows run at once, and a killed run goes on where it was', async () => {
  const box = await sandbox();
  box.put('echo.md', 'You repeat the number.');
  box.put('in.csv', `Id;Message\r\n${[1, 2, 3, 4].map((id) => `${id};Row <${id}>\r\n`).join('')}`);
  const args = ['run', 'echo.md', '--each', 'in.csv', '--prompt', '{{Message}}', '--out', 'out.csv', '--json'];
  const idIn = ({ raw }) => /Row <(\d)>/.exec(raw)[1];
  box.model.respond = (request) => ({ text: `Got ${idIn(request)}`, delay: idIn(request) === '1' ? 60_000 : 0 });
  const { child, done } = box.start([box.bin, ...args, '--concurrency', '2']);
  child.stderr.on('data', (line) => line.includes('[3/4]') && child.kill('SIGKILL'));
  await done;

  box.model.respond = (request) => `Got ${idIn(request)}`;
  expect(await box.agentspawn(args)).toMatchObject({
    code: 0,
    json: { answered: 4, calls: 1 },
    stderr: expect.stringContaining('are billed to the API key'),
  });
  expect(parse(box.read('out.csv')).rows.map(({ row }) => row.answer)).toEqual(['Got 1', 'Got 2', 'Got 3', 'Got 4']);
  expect((await box.agentspawn(args.with(7, 'in.csv'))).code).toBe(2);
});
