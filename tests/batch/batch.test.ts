import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { runBatch } from '../../scripts/batch/batch.ts';
import { BatchJournal, journalPath } from '../../scripts/batch/journal.ts';
import { checkTemplate } from '../../scripts/batch/wording.ts';
import { parseCsv } from '../../scripts/formats/csv.ts';
import { hash } from '../../scripts/workspace/hash.ts';
import { put } from '../support/pack.ts';
import { openLab, sandbox } from '../support/scratch.ts';

const parse = (text) => parseCsv('t.csv', Buffer.from(text), 'Id').value;
const TABLE = parse('Id,Message,Status\n1,one,-5\n2,=two {{Id}},open\n3,three,open\n4,,open\n5,one,open\n');

function open() {
  const out = join(openLab().root, 'answers.csv');
  const asked = [];
  async function run({
    respond = () => ({}),
    identity = 'a',
    isUnchanged = () => true,
    table = TABLE,
    flagsTasks = false,
    ...limits
  } = {}) {
    asked.length = 0;
    const ask = async (prompt) => ({
      reply: prompt.toUpperCase(),
      calls: [],
      usage: { inputTokens: 1, outputTokens: 1, costUsd: 1 },
      ...respond(prompt, asked.push(prompt)),
    });
    const options = { concurrency: 1, maxCost: 20, timeout: 1, signal: new AbortController().signal, ...limits };
    const batch = {
      table,
      template: '{{message}}',
      version: { identity, isUnchanged },
      cwd: dirname(out),
      ask,
      flagsTasks,
    };
    return runBatch(batch, new BatchJournal(out), options);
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

test('a row needs a person unless its answer is known not to, also when that answer is reused', async () => {
  const { run, cells, asked, out } = open();
  const flags = () => cells().map((row) => row.at(-1));
  const respond = (prompt) => ({ needsPerson: prompt === 'three' });
  expect(await run({ respond, flagsTasks: true })).toMatchObject({ answered: 4, needsPerson: 2 });
  expect(readFileSync(out, 'utf8')).toContain('"error","needs_person"');
  expect(flags()).toEqual(['no', 'no', 'yes', 'yes', 'no']);
  expect(await run({ flagsTasks: true })).toMatchObject({ needsPerson: 2 });
  expect(asked).toEqual([]);
  expect(flags()).toEqual(['no', 'no', 'yes', 'yes', 'no']);
  expect(await run({ flagsTasks: true, identity: 'b', maxCost: 1 })).toMatchObject({ partial: expect.any(String) });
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

const FULL = parse('Id,Message\n1,one\n2,two\n3,three\n');
const failing = (cause) => (prompt) => (prompt === 'one' ? { reply: 'NEW' } : { fault: { cause, message: 'No.' } });

test.for([
  ['a bad login', { respond: () => ({ fault: { cause: 'login', message: '401' } }) }],
  ['Ctrl-C', { signal: AbortSignal.abort() }],
  ['some rows failing', { respond: failing('failed') }],
  ['turns that were not observed', { respond: failing('unobserved') }],
  ['empty replies', { respond: () => ({ reply: ' \n' }) }],
  ['the cost cap', { maxCost: 1 }],
  ['an edit of the agent meanwhile', { isUnchanged: () => false }],
  ['another table', { identity: 'a', table: parse('Id,Message\n9,nine\n'), respond: failing('failed') }],
])('a finished output outlasts a run that ends with %s', async ([, how]) => {
  const { run, out, asked } = open();
  await run({ table: FULL });
  const finished = readFileSync(out, 'utf8');
  const { partial } = await run({ table: FULL, identity: 'b', ...how });
  expect(readFileSync(out, 'utf8')).toBe(finished);
  expect(partial).toBe(out.replace('.csv', '.partial.csv'));
  expect(readFileSync(partial, 'utf8')).not.toContain('THREE');

  await run({ table: FULL });
  expect(asked).toEqual([]);
  expect(existsSync(partial)).toBe(false);
});

test("the new version takes the output's place once it is whole, and the user's own files stay", async () => {
  const { run, out, cells, asked } = open();
  await run({ table: FULL });
  const own = out.replace('.csv', '.partial.csv');
  put(own, readFileSync(out));
  expect((await run({ table: FULL, identity: 'b', respond: failing('failed') })).partial).toContain('partial-2.csv');
  await run({ table: FULL, identity: 'b', respond: () => ({ reply: 'NEW' }) });
  expect(asked).toEqual(['two', 'three']);
  expect(cells().map((row) => row[2])).toEqual(['NEW', 'NEW', 'NEW']);
  expect(readFileSync(own, 'utf8')).toContain('THREE');
});

test('an older journal still vouches for its output, which outlasts a failure', async () => {
  const { run, out } = open();
  const older = '\uFEFF"Id","Message","answer","status","error"\n"1","one","OLD","answered",""\n';
  put(out, older);
  put(journalPath(out), `\n{"key":"0a-1","answer":"OLD"}\n{"written":"${hash(older)}"}`);
  await run({ table: FULL, signal: AbortSignal.abort() });
  expect(readFileSync(out, 'utf8')).toBe(older);
  expect(await run({ table: FULL })).toMatchObject({ answered: 3, partial: undefined });
});

test.for([
  { name: 'Read', input: { file_path: 'my docs/policy.md' } },
  { name: 'Read', input: { file_path: 'my docs/new.md' }, changed: 'my docs/new.md' },
  { name: 'Bash', input: { command: `sh -c "cat 'my docs/policy.md' | head"` } },
  { name: 'Bash', input: { command: 'grep -h days my*/*.md' } },
  { name: 'Bash', input: { command: 'cat late.txt' }, changed: 'late.txt' },
  { name: 'Grep', input: { pattern: 'days' }, output: 'my docs/policy.md:1:30 days' },
  { name: 'Glob', input: { pattern: '*.md', path: 'my docs' }, changed: 'my docs/new.md' },
  { name: 'Bash', input: { command: 'make' }, denied: true, changed: '.claude/settings.local.json' },
])(
  'a row runs again when what it read has changed: $name $input',
  async ({ changed = 'my docs/policy.md', ...call }) => {
    const { run, out, asked } = open();
    put(join(dirname(out), 'my docs/policy.md'), '30 days');
    await sleep(20);
    const respond = (prompt) => (prompt === 'two' ? { calls: [{ output: '', ...call }] } : {});
    await run({ table: FULL, respond });
    expect(await run({ table: FULL, respond })).toMatchObject({ answered: 3, calls: 0 });
    put(join(dirname(out), changed), '14 days');
    await run({ table: FULL });
    expect(asked).toEqual(['two']);
  },
);

test("the agent's own edits outdate no row, and another's edit during the run is marked", async () => {
  const { run, out } = open();
  const log = join(dirname(out), 'log.md');
  const calling = (name, writes) => (prompt) => {
    if (writes(prompt)) put(log, `${name} ${prompt}`);
    return { calls: [{ name, input: { file_path: log }, output: '' }] };
  };
  const editing = calling('Edit', () => true);
  await run({ table: FULL, respond: editing });
  expect(await run({ table: FULL, respond: editing })).toMatchObject({ answered: 3, calls: 0 });
  put(log, 'Corrected by the user.');
  expect(await run({ table: FULL, respond: editing })).toMatchObject({ answered: 3, calls: 3 });
  const reading = calling('Read', (prompt) => prompt === 'three');
  expect(await run({ table: FULL, identity: 'b', respond: reading })).toMatchObject({ answered: 0, failed: 3 });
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

  const finished = box.read('out.csv');
  box.put('CLAUDE.md', 'Answer in French.');
  box.model.respond = () => ({ status: 401, headers: { 'x-should-retry': 'false' } });
  expect(await box.agentspawn([...args, '--concurrency', '1'])).toMatchObject({
    code: 3,
    json: { answered: 0, partial: box.path('out.partial.csv') },
  });
  expect(box.read('out.csv')).toBe(finished);
  expect((await box.agentspawn(args.with(7, 'in.csv'))).code).toBe(2);
});
