// A split that 225d8bf made knew no look-alikes. It counts as it did, with a warning.
import { expect, test } from 'vitest';
import { hashParts } from '../../scripts/agent/parts.ts';
import { readExamples } from '../../scripts/dataset/examples.ts';
import { listExamRows, listPracticeRows } from '../../scripts/dataset/rows.ts';
import { addRows, revealRows } from '../../scripts/dataset/split.ts';
import { readSplit, writeSplit } from '../../scripts/dataset/store.ts';
import { formatCsv } from '../../scripts/formats/csv.ts';
import { lintDesign } from '../../scripts/lint/design.ts';
import { encode } from '../../scripts/workspace/encoding.ts';
import { examFiles, LABELS, SECTION } from '../support/exam.ts';
import { openLab } from '../support/scratch.ts';

const TABLE = { columns: ['Message', 'Body', 'Queue'], input: 'Message', label: 'Queue', modelWritten: false };
const WITH_BODY = SECTION.replace('{{Message}}', '{{Message}}: {{Body}}');

const spell = (number) => `w${number}`.replace(/\d/g, (digit) => 'abcdefghij'[digit]);
const makeRows = (length, subjects, from = 0) =>
  Array.from({ length }, (_, at) => ({
    Message: [1, 2, 3, 4, 5].map((word) => spell(10 * (from + (at % subjects)) + word)).join(' '),
    Body: `body ${spell(at)}`,
    Queue: LABELS[(from + (at % subjects)) % 4],
  }));

function openOlder(practice, heldOut, section = WITH_BODY) {
  const files = {
    ...examFiles({ section }),
    'evals/examples.csv': formatCsv(TABLE.columns, practice),
    'evals/held-out.bin': encode(JSON.stringify({ format: 1, ...TABLE, heldOut, practiced: {} })),
  };
  return Object.assign(openLab({ files }), {
    respond: ({ prompt }) => (prompt.includes('body') ? 'billing' : undefined),
  });
}

function add({ agent }, rows) {
  const old = readSplit(agent);
  writeSplit(agent, old, addRows(old, { ...TABLE, rows }, 100).split);
  return readExamples(agent).value;
}

const lint = ({ agent }) =>
  lintDesign(agent)
    .findings.filter(({ rule }) => rule === 'look-alikes')
    .map(({ message }) => message);

test('30 rows with 3 subjects all count, and lint and the verdict say that they repeat', async () => {
  const lab = openOlder(makeRows(8, 2, 50), makeRows(30, 3));
  const warning = expect.stringMatching(/27 held-out rows that repeat.*--reveal/);
  expect(lint(lab)).toEqual([warning]);
  expect(listPracticeRows(readExamples(lab.agent).value)).toHaveLength(8);
  lab.approve();
  const { exam, warnings } = await lab.validate();
  expect(exam).toMatchObject({ passed: 10, total: 30 });
  expect(warnings).toContainEqual(warning);
});

test('look-alikes among the practice rows are counted, and none is quoted', () => {
  const heldOut = makeRows(24, 24);
  const practice = heldOut.slice(0, 5).map((row) => ({ ...row, Message: `Hello, ${row.Message}` }));
  const [message] = lint(openOlder(practice, heldOut));
  expect(message).toContain('5 held-out rows with a look-alike among the practice rows.');
  expect(message).not.toContain(heldOut[0].Message);
});

test('there is no warning when every row differs, or when repeats make one prompt and so count once', () => {
  expect(lint(openOlder(makeRows(8, 8, 50), makeRows(24, 24)))).toEqual([]);
  expect(lint(openOlder([], makeRows(48, 24), SECTION))).toEqual([]);
});

test('when rows are added, the old ones count as they did, and the new ones once for each input', () => {
  const heldOut = makeRows(30, 3);
  const lab = openOlder([], heldOut);
  const approve = (examples) =>
    hashParts({ suite: { gates: [], cases: [], triggers: [], dimensions: [] }, fixture: { files: [] }, examples });
  const approved = approve(readExamples(lab.agent).value);
  expect(approve(add(lab, heldOut))).toEqual(approved);

  const examples = add(lab, [...makeRows(60, 3), ...makeRows(150, 1, 7)]);
  expect(examples.heldOut).toHaveLength(210);
  expect(listExamRows(examples)).toHaveLength(31);
  expect(listExamRows(examples)).toEqual(expect.arrayContaining(heldOut));
  expect(lint(lab)).toEqual([expect.stringContaining('27 held-out rows that repeat')]);
});

test('after --reveal, 150 copies of one reply count once, with no warning', () => {
  const lab = openOlder([], makeRows(30, 3));
  const old = readSplit(lab.agent);
  writeSplit(lab.agent, old, revealRows(old));
  expect(listExamRows(add(lab, makeRows(150, 1, 7)))).toHaveLength(1);
  expect(lint(lab)).toEqual([]);
});
