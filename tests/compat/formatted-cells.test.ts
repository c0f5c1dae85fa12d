// The fixture is a workbook from openpyxl, and what 225d8bf's `examples --input Order` (or `At`) `--label Code` made of it.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { splitTable } from '../../scripts/cli/commands/examples/table.ts';
import { notePractisedInputs } from '../../scripts/dataset/practised.ts';
import { toRowCase } from '../../scripts/dataset/rows.ts';
import { readSplit, writeSplit } from '../../scripts/dataset/store.ts';
import { parseSuite } from '../../scripts/formats/suite.ts';
import { suiteOf } from '../support/greeter.ts';
import { openLab } from '../support/scratch.ts';
import { readFixture } from './fixtures.ts';

const { workbook, splits } = readFixture('225d8bf', 'formatted-cells');

function openSplit(input) {
  const { practice, heldOut } = splits[input];
  const lab = openLab({
    files: { 'evals/examples.csv': practice, 'evals/held-out.bin': Buffer.from(heldOut, 'base64') },
  });
  const table = lab.put('orders.xlsx', Buffer.from(workbook, 'base64'));
  const split = (old) => splitTable(lab.agent, old, table, [input], { label: ['Code'], heldOut: 100 });
  return { agent: lab.agent, old: readSplit(lab.agent), split };
}

test.each(['Order', 'At'])('rows split by %s keep their side, and their other cells are read anew', async (input) => {
  const { agent, old, split } = openSplit(input);
  const first = await split(old);
  for (const side of ['practice', 'heldOut']) {
    expect(first.split[side].map((row) => row[input])).toEqual(old[side].map((row) => row[input]));
    for (const row of first.split[side])
      expect(row).toMatchObject({
        Code: expect.stringMatching(/^0042[01]$/),
        Total: expect.stringMatching(/^1,\d{3}\.50$/),
      });
  }
  expect(first.warnings).toContainEqual(expect.stringContaining('24 rows that it split'));
  writeSplit(agent, old, first.split);
  expect((await split(readSplit(agent))).split).toEqual(first.split);
});

test('the agent is given such an input as it is shown, since its label and checks are read so', async () => {
  const { agent, old, split } = openSplit('Order');
  writeSplit(agent, old, (await split(old)).split);
  const examples = readSplit(agent);
  const more = '## Examples\n\n> Order {{Order}}\n\n- reply is `{{Code}}`\n';
  const template = parseSuite('suite.md', suiteOf({ more })).value.examples;
  for (const row of old.heldOut)
    expect(toRowCase({ template, examples }, row)).toMatchObject({
      input: row.Order,
      filled: { turns: [{ prompt: `Order 00${row.Order}` }] },
    });
});

test('after the split is deleted, its practice rows are practice again, as they are shown', async () => {
  const { agent, old, split } = openSplit('Order');
  notePractisedInputs(agent, old);
  for (const file of ['examples.csv', 'held-out.bin']) rmSync(join(agent.dir, 'evals', file));
  const { practice } = (await split(undefined)).split;
  expect(practice.map(({ Order }) => Order)).toEqual(
    expect.arrayContaining(old.practice.map(({ Order }) => `00${Order}`)),
  );
});
