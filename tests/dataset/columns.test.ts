// Several input or label columns, labels that are lists, and turns that a row leaves blank.

import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decideCheck } from '../../scripts/checks/decide.ts';
import { readLabel } from '../../scripts/checks/label.ts';
import { IDLE_TURN } from '../../scripts/checks/turn-state.ts';
import { cleanTable } from '../../scripts/dataset/clean.ts';
import { readInput, splitInput } from '../../scripts/dataset/columns.ts';
import { decodeHeldOut, readExamples } from '../../scripts/dataset/examples.ts';
import { hashCell } from '../../scripts/dataset/groups.ts';
import { selectPastWork } from '../../scripts/dataset/past-work.ts';
import { listExamRows, toRowCase } from '../../scripts/dataset/rows.ts';
import { RowFinder } from '../../scripts/dataset/seen/row-finder.ts';
import { addRows } from '../../scripts/dataset/split.ts';
import { suggestChecks } from '../../scripts/dataset/suggest.ts';
import { describeUnshownLabels } from '../../scripts/dataset/unshown-labels.ts';
import { describeJsonAnswer } from '../../scripts/evals/prepare/answer-format.ts';
import { formatCsv } from '../../scripts/formats/csv.ts';
import { parseLabelList } from '../../scripts/formats/label-lists.ts';
import { fillCase } from '../../scripts/formats/placeholders.ts';
import { parseSuite } from '../../scripts/formats/suite.ts';
import { lintColumns } from '../../scripts/lint/exam-columns.ts';
import { lintLabels } from '../../scripts/lint/exam-labels.ts';
import { countVotes } from '../../scripts/lookup/vote.ts';
import { agentAt } from '../../scripts/workspace/agent.ts';
import { encode } from '../../scripts/workspace/encoding.ts';
import { hash } from '../../scripts/workspace/hash.ts';
import { examFiles, LABELS, makeRows, parseRow, rowFiles } from '../support/exam.ts';
import { putGreeter, succeed } from '../support/greeter.ts';
import { holds } from '../support/property.ts';
import { openLab, sandbox } from '../support/scratch.ts';

const sentence = (seed) =>
  hash(String(seed))
    .replace(/\d/g, (digit) => 'ghijklmnop'[digit])
    .match(/.{6}/g)
    .join(' ');
const times = (length, make) => Array.from({ length }, (_, at) => make(at));
const TICKETS = times(60, (at) => ({
  Subject: sentence(`s${at}`),
  Id: `T${at}`,
  Body: sentence(at % 30),
  Queue: LABELS[at % 4],
  Total: `${100 + at * 7}.50`,
}));
const BOTH = { input: ['Subject', 'Body'], label: ['Queue', 'Total'] };

function split(rows, names, old?, practised?) {
  const table = { columns: Object.keys(rows[0]), rows: rows.map((row, at) => ({ line: at + 2, row })) };
  const { batch, warnings } = cleanTable(table, { file: 't.csv', ...names }, old && [...old.practice, ...old.heldOut]);
  const added = addRows(old, batch, 50, practised);
  return { ...added.split, warnings: [...warnings, ...added.warnings] };
}

const readSuite = (section) => parseSuite('suite.md', `---\nformat: 1\n---\n## Examples\n${section}\n`).value;

function lint(section, examples, goal?) {
  const suite = readSuite(section);
  const exam = { suite, template: suite.examples, examples };
  return [...lintColumns(exam), ...lintLabels(exam, goal)].map(({ rule }) => rule);
}

describe('several columns', () => {
  test('the command takes every flag, and suggests a section that uses them all', async () => {
    const box = await sandbox();
    putGreeter(box);
    box.put('../t.csv', formatCsv(Object.keys(TICKETS[0]), TICKETS));
    const { stdout } = await succeed(
      box,
      'examples greeter ../t.csv --input Subject --input body --label Queue --label Total',
    );
    expect(stdout).toContain(
      '> Subject: {{Subject}}\n> Body: {{Body}}\n\n- field `queue` is `{{Queue}}`\n- field `total` is number `{{Total}}`',
    );
    expect(stdout).not.toContain('Warning');
    expect(readExamples(agentAt(box.workspace, 'greeter')).value).toMatchObject({
      inputs: BOTH.input,
      labels: BOTH.label,
    });
  });

  test('other cells never give the same input', () =>
    holds(
      fc.array(fc.string({ unit: fc.constantFrom('a', ' ', '¦', '\n'), minLength: 1 }), { minLength: 2 }),
      (cells) => {
        const inputs = cells.map((_, at) => `c${at}`);
        const row = Object.fromEntries(cells.map((cell, at) => [inputs[at], cell]));
        expect(splitInput(readInput(row, { input: 'c0', inputs }))).toEqual(cells);
      },
    ));

  test('a conflict in any label is reported, and a row with one blank cell is kept', () => {
    const rows = [
      ...TICKETS,
      { ...TICKETS[0], Total: '1.00' },
      { ...TICKETS[1], Subject: '', Body: sentence('new'), Total: '' },
    ];
    const { warnings, practice, heldOut } = split(rows, BOTH);
    expect(warnings).toEqual([
      expect.stringContaining('empty in 1 row (line 63)'),
      expect.stringContaining('same input (1 input): lines 2, 62'),
    ]);
    expect(practice.length + heldOut.length).toBe(62);
  });

  test('no row moves when the flags change places or a label is added', () => {
    const first = split(TICKETS, { ...BOTH, label: 'Queue' });
    const again = split(TICKETS, { input: ['Body', 'Subject'], label: ['Total', 'Queue'] }, first);
    expect(again).toMatchObject({ inputs: BOTH.input, heldOut: first.heldOut, practice: first.practice });
    expect(() => split(TICKETS, { input: 'Subject' }, first)).toThrow('split by the columns "Subject", "Body"');
  });

  test('a label that earlier held-out rows lack is refused', () => {
    const first = split(
      TICKETS.map(({ Total: _, ...row }) => row),
      { ...BOTH, label: 'Queue' },
    );
    expect(() => split(TICKETS.slice(0, 5), BOTH, first)).toThrow('rows with no "Total"');
  });

  test('a row that was practice under one of the columns is never held out', () => {
    const practised = new Map(TICKETS.map(({ Subject }) => [hashCell(Subject), '']));
    expect(split(TICKETS, BOTH, undefined, practised).heldOut).toEqual([]);
  });

  test('a short label beside a long one still tells look-alikes apart', () => {
    const rows = times(40, (at) => ({ Text: `${sentence('bill')} ${at}`, Note: sentence(at), Total: `${at}.50` }));
    expect(listExamRows(split(rows, { input: 'Text', label: ['Note', 'Total'] }))).toHaveLength(20);
  });

  test('a row is seen by a cell of its own, and not by one that practice rows have', () => {
    const [row, other] = [TICKETS[0], TICKETS[30]];
    const examples = { ...split(TICKETS, BOTH), heldOut: [row], practice: [other] };
    const find = (text) => [...new RowFinder(examples).findInputs(text).keys()];
    expect(find(`I read: ${row.Subject}`)).toEqual([readInput(row, examples)]);
    expect(find(formatCsv(examples.columns, [other]))).toEqual([]);
  });

  const ASK = '> {{Subject}} {{Body}}\n';
  const TOTAL = '- field `total` is number `{{Total}}`';
  test.each([
    [`${ASK}- field \`queue\` is \`{{Queue}}\`\n${TOTAL}`, []],
    [`> {{Subject}}\n- field \`queue\` is \`{{Queue}}\`\n${TOTAL}`, ['column']],
    [`${ASK}- reply is \`{{Queue}}\``, ['label-unchecked']],
    [`> {{Subject}} {{Body}} {{Total}}\n- field \`queue\` is \`{{Queue}}\`\n${TOTAL}`, ['label-given']],
    [`${ASK}- reply matches \`^({{Queue}}|billing)$\`\n- reply contains \`<{{Total}}>\``, ['wrong-label-passes']],
  ])('lint of %j', (section, rules) => expect(lint(section, split(TICKETS, BOTH))).toEqual(rules));

  test('lint warns of one label that needs no skill', () => {
    const examples = split(
      TICKETS.map((row, at) => ({ ...row, Queue: at % 20 ? 'ok' : 'fraud' })),
      BOTH,
    );
    expect(lint(`${ASK}- field \`queue\` is \`{{Queue}}\`\n${TOTAL}`, examples, 85)).toEqual(['lopsided-label']);
  });

  test('the baseline is told the fields', () => {
    const { examples: template } = readSuite(`${ASK}- field \`queue\` is \`{{Queue}}\`\n${TOTAL}`);
    expect(describeJsonAnswer(template, split(TICKETS, BOTH))).toContain(
      '- queue: one of "account", "billing", "returns", "shipping"\n- total: a number',
    );
  });

  test.each([
    ['{"is_spam": "no", "urgent": "yes"}', 1],
    ['**Is spam:** yes\n**Urgent:** no', 2],
    ['{"is_spam": "no", "urgent": null}', 3],
    ['yes and no', -1],
  ])('the reply %j is read label by label', (reply, place) => {
    const pairs = [
      ['no', 'no'],
      ['no', 'yes'],
      ['yes', 'no'],
      ['no', ''],
    ];
    const labels = pairs.map(([spam, Urgent]) => JSON.stringify({ 'Is spam': spam, Urgent }));
    expect(readLabel(reply, labels)).toBe(labels[place]);
  });

  test('the exam counts a row that is right in every label, and so does its floor', async () => {
    const rows = makeRows('hidden', 40).map((row, at) => ({ ...row, Urgent: at < 20 ? 'yes' : 'no' }));
    const section =
      '## Examples\n\n> {{Message}}\n\n- field `queue` is `{{Queue}}`\n- field `urgent` is `{{Urgent}}`\n';
    const columns = { columns: ['Message', 'Queue', 'Urgent'], labels: ['Queue', 'Urgent'] };
    const lab = openLab({ files: { ...examFiles({ section }), ...rowFiles([], rows, columns) } });
    lab.respond = ({ prompt }) => parseRow(prompt) && JSON.stringify({ queue: parseRow(prompt).label, urgent: 'no' });
    const { exam } = await lab.validate();
    expect(exam).toMatchObject({ passed: 20, total: 40, floor: 5 / 40, balanced: 0.5 });
    expect(exam.confusion).toContainEqual({
      expected: '{"Queue":"billing","Urgent":"yes"}',
      got: '{"Queue":"billing","Urgent":"no"}',
      count: 5,
    });
  });
});

describe('a list', () => {
  const LIST = '["billing","returns"]';
  const fill = (check, Queue = LIST) =>
    fillCase(readSuite(`> Go\n- ${check}`).examples, { Queue }, ['Queue']).turns[0].checks[0];

  test('has the members that were written, and numbers keep their digits', () => {
    holds(fc.uniqueArray(fc.string().map((text) => `<${text}>`)), (members) => {
      expect(parseLabelList(JSON.stringify(members, null, 1))).toEqual(members);
    });
    expect(['[12.50, null]', '[urgent] call', '[["a"]]'].map(parseLabelList)).toEqual([
      ['12.50'],
      undefined,
      undefined,
    ]);
  });

  test.each([
    ['reply is `{{Queue}}`', 'returns', LIST],
    ['reply matches `^Queue: {{Queue}}$`', 'Queue: returns', 'Queue: s'],
    ['field `queue` is `{{Queue}}`', '{"queue":"returns"}', '{"queue":"account"}'],
    ['reply lacks `{{Queue}}`', 'account', 'returns'],
  ])('%s takes %s', (check, right, wrong) => {
    const decide = (reply) => decideCheck(fill(check), { ...IDLE_TURN, reply }).passed;
    expect({ right: decide(right), wrong: decide(wrong) }).toEqual({ right: true, wrong: false });
  });

  test('a judge is told of the choice, and a command is tried with each member', () => {
    expect(fill('judge: It names {{Queue}}.').args).toEqual(['It names any one of "billing" or "returns".']);
    const run = (list) =>
      execFileSync('sh', ['-c', fill('run `test {{Queue}} = returns # why` succeeds', list).args[0]]);
    expect(() => run(LIST)).not.toThrow();
    expect(() => run('["billing","account"]')).toThrow();
  });

  test('is announced, spelt as the other labels, and no conflict with one of its members', () => {
    const rows = [...TICKETS, { ...TICKETS[0], Queue: '["Billing","returns"]' }];
    const { warnings, practice, heldOut } = split(rows, { input: 'Subject', label: 'Queue' });
    expect(warnings).toEqual([expect.stringContaining('a list in 1 row (line 62)')]);
    expect([...practice, ...heldOut].map(({ Queue }) => Queue)).toContain(LIST);
  });

  test('stays text in a split that an earlier release made', () => {
    const row = { Message: 'Hi', Queue: LIST };
    const stored = { format: 1, columns: Object.keys(row), input: 'Message', label: 'Queue', modelWritten: false };
    const { value } = decodeHeldOut(
      'f',
      encode(Buffer.from(JSON.stringify({ ...stored, practiced: {}, heldOut: [row] }))),
    );
    const template = readSuite('> {{Message}}\n- reply is `{{Queue}}`').examples;
    expect(toRowCase({ template, examples: value } as never, row).filled.turns[0].checks[0].args).toEqual([LIST]);
  });

  test('is looked up as one answer among others, and votes for each', () => {
    const practice = [LIST, 'returns', 'billing', 'returns'].map((Queue, at) => ({ Message: sentence(at), Queue }));
    const { rows } = selectPastWork(
      { columns: ['Message', 'Queue'], input: 'Message', label: 'Queue', practice, heldOut: [], modelWritten: false },
      2,
    );
    expect(rows[0]).toMatchObject({ answer: 'billing', alsoRight: ['returns'] });
    expect(countVotes(rows.slice(0, 2).map((row) => ({ ...row, similarity: 1 })))).toBe('returns');
  });

  test('an agent that always gives a member of most lists does not ship', async () => {
    const rows = makeRows('hidden', 40).map((row, at) => ({
      ...row,
      Queue: at < 4 ? row.Queue : JSON.stringify([LABELS[1 + (at % 3)], 'billing']),
    }));
    const lab = openLab({ files: { ...examFiles(), ...rowFiles(makeRows('open', 20), rows) } });
    lab.respond = ({ prompt }) => parseRow(prompt) && 'billing';
    expect(await lab.validate()).toMatchObject({
      verdict: 'no-ship',
      exam: { passed: 37, floor: 37 / 40, balanced: 0.4 },
    });
  });
});

describe('a blank turn', () => {
  const fill = (section, row) =>
    fillCase(readSuite(section).examples, row).turns.map(({ prompt, checks }) => [
      prompt,
      ...checks.map(({ text }) => text),
    ]);
  const ROW = { First: 'Hi', Second: '', Queue: 'billing', Later: '' };

  test('is not sent, and its own checks go with it', () => {
    const section = '> {{First}}\n- reply is `{{Queue}}`\n\n> {{Second}}\n- reply is `{{Later}}`\n- judge: It thanks.';
    expect(fill(section, ROW)).toEqual([['Hi', 'reply is `{{Queue}}`']]);
    expect(fill(section, { ...ROW, Second: 'More' })).toHaveLength(2);
  });

  test('hands on the only check of the label', () => {
    const section = '> {{First}}\n- reply lacks `sorry`\n\n> {{Second}}\n- reply is `{{Queue}}`';
    expect(fill(section, ROW)).toEqual([['Hi', 'reply lacks `sorry`', 'reply is `{{Queue}}`']]);
  });
});

test('a label that only the exam has is announced, and named unless it has one row', () => {
  const examples = split(TICKETS, { input: 'Subject', label: 'Queue' });
  expect(describeUnshownLabels(examples)).toEqual([]);
  const rare = ['legal', 'press', 'press'].map((Queue, at) => ({ ...TICKETS[at], Queue }));
  expect(describeUnshownLabels({ ...examples, heldOut: [...examples.heldOut, ...rare] })).toEqual([
    expect.stringContaining('2 labels in "Queue" that no practice row has (3 rows), such as "press". '),
  ]);
});

test.each([
  [(at) => LABELS[at % 4], 'reply is `{{Right answer}}`'],
  [(at) => String(at % 5), 'reply is `{{Right answer}}`'],
  [(at) => `00${2500 + at}`, 'reply is `{{Right answer}}`'],
  [(at) => sentence(at % 3), 'judge: The reply says in substance: {{Right answer}}'],
  [(at) => `We have refunded order ${at} today.`, 'judge: The reply says in substance: {{Right answer}}'],
  [(at) => `$1,${100 + at}.50`, 'field `right_answer` is number `{{Right answer}}`'],
  [(at) => `${1 + (at % 28)}.03.2026`, 'field `right_answer` is date `{{Right answer}}`'],
])('the suggested check suits the column (%#)', (toCell, check) => {
  const practice = times(40, (at) => ({ 'Right answer': toCell(at) }));
  expect(suggestChecks({ label: 'Right answer', practice, heldOut: [] } as never)).toEqual([check]);
});
