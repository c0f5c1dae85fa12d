import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { strFromU8, unzipSync } from 'fflate';
import { expect, test } from 'vitest';
import { readFields } from '../../scripts/batch/fields.ts';
import { formatOutput, losesAnswers } from '../../scripts/batch/output.ts';
import { readTable } from '../../scripts/dataset/tables/read.ts';
import { put } from '../support/pack.ts';
import { openLab } from '../support/scratch.ts';

const answered = (answer, row = { Id: '007', Total: '=1+1' }) => ({ row, answer, status: 'answered', error: '' });

async function write(name, rows) {
  const out = join(openLab().root, name);
  put(out, await formatOutput(out, ['Id', 'Total'], rows));
  return { out, table: (await readTable(out, 'Id')).value };
}

test.for(['out.csv', 'out.xlsx'])('JSON answers become columns of %s, with their digits', async (name) => {
  const { table } = await write(name, [
    answered('{"total": 12.50, "status": "paid", "to": {"no": 9007199254740993}, "to.no": null, "tags": ["a", 1.0]}'),
    answered('Here it is:\n```json\n{"items": [{"name": "bell"}, {"name": "pump"}], "total": "002575"}\n```'),
    answered('I cannot read it.'),
  ]);
  expect(table.columns.join()).toBe(
    'Id,Total,answer,status,error,agent_total,agent_status,to.no,["to.no"],tags,items[0].name,items[1].name',
  );
  expect(table.rows.map(({ row }) => row)).toMatchObject([
    { Id: '007', agent_total: '12.50', status: 'answered', 'to.no': '9007199254740993', tags: '["a",1.0]' },
    { agent_total: '002575', 'items[1].name': 'pump', tags: '' },
    { answer: 'I cannot read it.', agent_total: '' },
  ]);
});

test('no field moves or renames a column that the output has without fields', async () => {
  const head = async (answer) =>
    String(await formatOutput('out.csv', ['Id', 'Total'], [answered(answer)], true))
      .replaceAll('"', '')
      .trim()
      .split(/\r?\n/)[0];
  expect(await head('Prose.')).toBe('Id,Total,answer,status,error,needs_person');
  expect(await head('{"1": 1, "needs_person": 2, "answer": 3}')).toBe(
    'Id,Total,answer,status,error,needs_person,1,agent_needs_person,agent_answer',
  );
});

test('long lists stay in one cell each, so that they push no field out', () => {
  const items = Array.from({ length: 300 }, (_, n) => ({ n }));
  const { names, cells } = readFields([JSON.stringify({ items, total: 5 })]);
  expect(names).toEqual(['items', 'total']);
  expect(JSON.parse(cells[0].get('items'))).toEqual(items);
});

test('a formula stays text, as a key or as a value', async () => {
  const rows = [answered('{"=A1": "@SUM(1)"}')];
  expect((await write('out.csv', rows)).table.rows[0].row).toMatchObject({ Total: "'=1+1", "'=A1": "'@SUM(1)" });
  const { out, table } = await write('out.xlsx', rows);
  expect(table.rows[0].row).toMatchObject({ Total: '=1+1', '=A1': '@SUM(1)' });
  expect(strFromU8(unzipSync(readFileSync(out))['xl/worksheets/sheet1.xml'])).not.toMatch(/<f\b/);
});

test("an answer that is too long for a workbook's cell goes on in the next column", async () => {
  const answer = `${'a'.repeat(32_766)}😀${'b'.repeat(9)}`;
  const { row } = (await write('out.xlsx', [answered(answer)])).table.rows[0];
  expect(row['answer (2)']).toBe('😀bbbbbbbbb');
  expect(row.answer + row['answer (2)']).toBe(answer);
});

test.for(['out.csv', 'out.xlsx'])('an answer that %s would lose is noticed, whatever its fields', async (name) => {
  const { out } = await write(name, [answered('{"a": 1}')]);
  expect(await losesAnswers(out, ['Id', 'Total'], [answered('{"b": 2, "c": 3}')])).toBe(false);
  expect(await losesAnswers(out, ['Id', 'Total'], [{ ...answered(''), status: 'failed' }])).toBe(true);
});
