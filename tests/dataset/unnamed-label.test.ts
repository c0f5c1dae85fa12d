// A table that was split without --label, and is then split again with it.
import { expect, test } from 'vitest';
import { cleanTable } from '../../scripts/dataset/clean.ts';
import { readExamples } from '../../scripts/dataset/examples.ts';
import { listExamRows } from '../../scripts/dataset/rows.ts';
import { addRows } from '../../scripts/dataset/split.ts';
import { formatCsv } from '../../scripts/formats/csv.ts';
import { lintDesign } from '../../scripts/lint/design.ts';
import { agentAt } from '../../scripts/workspace/agent.ts';
import { hash } from '../../scripts/workspace/hash.ts';
import { putGreeter, succeed } from '../support/greeter.ts';
import { sandbox } from '../support/scratch.ts';

const sentence = (at) =>
  hash(String(at))
    .replace(/\d/g, (digit) => 'ghijklmnop'[digit])
    .match(/.{6}/g)
    .join(' ');
const ROWS = Array.from({ length: 60 }, (_, at) => ({
  Message: sentence(at),
  Queue: at % 10 ? 'fine' : 'fraud',
  Due: `day ${at % 3}`,
  Note: at % 2 ? 'late' : '',
  Currency: 'USD',
}));
const COLUMNS = Object.keys(ROWS[0]);

function split(old, rows, label?) {
  const table = { columns: COLUMNS, rows: rows.map((row, at) => ({ line: at + 2, row })) };
  const earlier = old && [...old.practice, ...old.heldOut];
  return addRows(old, cleanTable(table, { file: 't.csv', input: 'Message', label }, earlier).batch, 50).split;
}

test.for([
  ['reply is `{{queue}}`', '`{{Queue}}`'],
  ['reply is `{{Currency}} {{Note}} {{Queue}} {{Due}}`', '`{{Currency}}`, `{{Note}}`, `{{Queue}}`, `{{Due}}`'],
])('the command that lint gives for %s names the label, and moves no row', async ([check, named]) => {
  const box = await sandbox();
  putGreeter(box, { brief: { goal: 85 }, suite: { more: `## Examples\n> {{Message}}\n- ${check}\n` } });
  box.put('../t.csv', formatCsv(COLUMNS, ROWS));
  await succeed(box, 'examples greeter ../t.csv --input Message');
  const agent = agentAt(box.workspace, 'greeter');
  const { practice, heldOut } = readExamples(agent).value;
  const listErrors = () => lintDesign(agent).findings.filter(({ severity }) => severity === 'error');
  expect(listErrors()).toMatchObject([{ rule: 'label-unnamed', message: expect.stringContaining(named) }]);

  const [, command] = /`agentspawn (.*?)`/.exec(listErrors()[0].message);
  expect((await succeed(box, `${command.replace('<table>', '../t.csv')} --json`)).json.warnings).toEqual([]);
  expect(readExamples(agent).value).toMatchObject({ label: 'Queue', practice, heldOut });
  expect(listErrors()).toEqual([]);
});

test('look-alikes go on counting once', () => {
  const rows = ROWS.flatMap((row) => ['Hi', 'Hello'].map((word) => ({ ...row, Message: `${word}, ${row.Message}` })));
  const first = split(undefined, rows);
  expect(listExamRows(first)).toHaveLength(first.heldOut.length / 2);
  expect(listExamRows(split(first, rows, 'Queue'))).toEqual(listExamRows(first));
});

test('the stored rows get the most common spelling of each label', () => {
  const first = split(undefined, ROWS);
  const odd = first.heldOut.findLast(({ Queue }) => Queue === 'fine').Message;
  const rows = ROWS.map((row) => (row.Message === odd ? { ...row, Queue: 'FINE' } : row));
  const { practice, heldOut } = split(split(undefined, rows), rows, 'Queue');
  expect(new Set([...practice, ...heldOut].map(({ Queue }) => Queue))).toEqual(new Set(['fine', 'fraud']));
});
