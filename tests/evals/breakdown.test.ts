import { describe, expect, test } from 'vitest';
import { listGroupColumns } from '../../scripts/dataset/by-columns.ts';
import { planDelivery } from '../../scripts/delivery/deliver.ts';
import { readStatus } from '../../scripts/delivery/status.ts';
import { findWeakSpots, summariseBreakdown } from '../../scripts/evals/results/breakdown.ts';
import { nameCheck, tabulateBreakdown } from '../../scripts/formats/breakdown.ts';
import { describeWeakSpots } from '../../scripts/report/breakdown.ts';
import { renderComparisonPage } from '../../scripts/report/html/comparison-page.ts';
import { renderJunit } from '../../scripts/report/junit.ts';
import { renderPage } from '../../scripts/report/page.ts';
import { renderComparisonSummary, renderValidationSummary } from '../../scripts/report/summary.ts';
import { decode } from '../../scripts/workspace/encoding.ts';
import { examFiles, makeRows, parseRow, rowFiles } from '../support/exam.ts';
import { memoryStorages } from '../support/memory.ts';
import { openLab } from '../support/scratch.ts';
import { IN_PROJECT, openTeam } from '../support/team.ts';

const MOOD = 'reply contains `{{Mood}}`';
const QUEUE = 'reply matches `^{{Queue}},`';
const SECTION = `## Examples\n\n> {{Message}}\n\n- ${MOOD}\n- ${QUEUE}\n`;

const findMood = (number) => ['calm', 'cross', 'hurried'][number % 3];
const findType = (number) => (number < 6 ? 'fax' : number < 10 ? 'call' : 'mail');

function putTogether({
  by = 'type',
  section = SECTION,
  typeOf = (number, _kind) => findType(number),
  brief = {},
} = {}) {
  const widen = (kind) =>
    makeRows(kind, 40).map((row, number) => ({ ...row, Mood: findMood(number), Type: typeOf(number, kind) }));
  return {
    ...examFiles({ section, brief, keys: `scores: false\nby: [${by}]\n` }),
    ...rowFiles(widen('open'), widen('hidden'), { columns: ['Message', 'Queue', 'Mood', 'Type'] }),
  };
}

/** Right but for the mood of every fax. */
function misreadFaxes({ prompt }) {
  const row = parseRow(prompt);
  return row && `${row.label}, ${row.number < 6 ? 'sleepy' : findMood(row.number)}`;
}

const openRouter = (options?) => Object.assign(openLab({ files: putTogether(options) }), { respond: misreadFaxes });
const WEAK = 'Clearly under the goal of 85%: reply contains "<Mood>": on rows with Type "fax" 0 of 6.';

describe('an exam', () => {
  test('counts every check of every row, and each group of five or more', async () => {
    const { exam, verdict } = await openRouter().validate();
    expect(verdict).toBe('ship');
    const checks = (mood, total) => [
      { check: MOOD, passed: mood, total },
      { check: QUEUE, passed: total, total },
    ];
    expect(exam.checks).toEqual(checks(34, 40));
    expect(exam.groups).toEqual([
      { column: 'Type', value: 'fax', passed: 0, total: 6, checks: checks(0, 6) },
      { column: 'Type', value: 'mail', passed: 30, total: 30, checks: checks(30, 30) },
    ]);
  });

  test('does not blame the label for a row that is wrong only in another field', async () => {
    const { exam, text } = await openRouter().validate();
    const wrong = exam.confusion.filter(({ expected, got }) => got !== expected);
    expect([...new Set(wrong.map(({ got }) => got))]).toEqual(['(right label, another check failed)']);
    expect(text).not.toContain('something else');
  });

  test('names what is clearly under the goal in every view, and again from the evidence alone', async () => {
    const team = openTeam();
    const author = team.join('author', { files: putTogether({ brief: IN_PROJECT }), brief: IN_PROJECT });
    Object.assign(author, { respond: misreadFaxes }).approve();
    const { text, run, warnings, exam } = await author.validate();
    expect(text.split('\n')[2]).toBe(WEAK);
    expect(text).toMatch(/rows with Type "fax" +0 of 6 +reply contains "<Mood>": 0 of 6\n/);
    expect(warnings).toContain(WEAK);
    expect(planDelivery(author.agent).warnings).toContain(WEAK);
    const summary = renderValidationSummary(run).text;
    expect(summary.split('\n\n')[2]).toBe(`\` ${WEAK} \``);
    expect(summary).toContain('| ` rows with Type "fax" ` | 0 of 6 |');
    for (const view of [renderPage(run, ''), renderJunit(run)]) expect(view).toContain('Clearly under the goal');
    expect(renderPage(run, '')).toContain('Where does it go wrong?');
    await author.deliver();
    author.commit();
    expect(author.read('README.md')).toContain('reply contains "\\<Mood\\>": on rows with Type "fax" 0 of 6');

    const [{ exam: totals, results }] = JSON.parse(author.read('evidence.json')).verdicts;
    expect(totals).toMatchObject({ checks: exam.checks, groups: exam.groups });
    expect(String(decode(Buffer.from(results.exam.rows, 'base64')))).not.toContain('Parcel');
    expect(author.status().weakSpots).toEqual([WEAK]);
    expect(JSON.stringify(await author.verify())).toContain('Clearly under the goal');

    author.storages = memoryStorages();
    expect(await author.validate()).toMatchObject({ calls: 0, exam: { checks: exam.checks, groups: exam.groups } });
    author.editSuite((suite) => suite.replace('by: [type]', 'by: [type, Mood]'));
    const regrouped = await author.validate();
    expect(regrouped.calls).toBe(0);
    expect(regrouped.exam.groups).toContainEqual(expect.objectContaining({ value: 'calm', passed: 12, total: 14 }));
  });

  test('counts a row that hung against each of its checks', async () => {
    const lab = openRouter();
    const hang = { calls: [{ name: 'Read' }], fault: { cause: 'timeout', message: 'No answer.' } };
    lab.respond = (turn) => (parseRow(turn.prompt)?.number === 20 ? hang : misreadFaxes(turn));
    expect((await lab.validate()).exam.checks).toMatchObject([
      { passed: 33, total: 40 },
      { passed: 39, total: 40 },
    ]);
  });

  test('asks the judge about a row that code has already failed, and tells turns apart', async () => {
    const lab = openRouter({ section: `${SECTION}- judge: It is polite.\n\n> Again: {{Message}}\n\n- ${MOOD}\n` });
    expect((await lab.validate()).exam.checks.slice(2)).toEqual([
      { check: 'judge: It is polite.', passed: 40, total: 40 },
      { check: `turn 2: ${MOOD}`, passed: 34, total: 40 },
    ]);
  });

  const LONG = 'Zanzibar called again about the parcel that went to her neighbour';
  test.for([
    ['a long one', LONG, SECTION, '(held-out value 1)'],
    [
      'one that the agent is given',
      'Zanzibar',
      SECTION.replace('{{Message}}', '{{Message}} {{Type}}'),
      '(held-out value 1)',
    ],
    ['a short category', 'telex', SECTION, 'telex'],
  ])('of the values that only held-out rows have, names %s as it may', async ([, value, section, shown]) => {
    const typeOf = (number, kind) =>
      kind === 'hidden' && number < 6 ? value : number === 7 ? `Zanzibar${kind}` : 'mail';
    const { exam, text, run } = await openRouter({ section, typeOf }).validate();
    expect(exam.groups.map((group) => group.value).sort()).toEqual([shown, 'mail'].sort());
    const rows = String(decode(Buffer.from(run.sharedExam.rows, 'base64')));
    for (const view of [text, JSON.stringify(exam), rows]) expect(view).not.toContain('Zanzibar');
  });

  test('takes other spellings of a value for one group, and blanks for another', async () => {
    const typeOf = (number) => (number < 6 ? '' : number % 2 ? 'Mail' : 'mail ');
    const { exam, text } = await openRouter({ typeOf }).validate();
    expect(exam.groups).toMatchObject([
      { value: '', total: 6 },
      { value: 'mail', total: 34 },
    ]);
    expect(text).toContain('on rows with no Type 0 of 6');
  });
});

test('`by:` must name a column, and only removing one needs approval again', () => {
  expect(() => openRouter({ by: 'Kind' }).approve()).toThrow('"Kind" names no column');
  const lab = openRouter();
  lab.approve();
  lab.editSuite((suite) => suite.replace('by: [type]', 'by: [type, Mood]'));
  expect(readStatus(lab.agent).suiteChanges).toEqual([]);
  lab.editSuite((suite) => suite.replace('by: [type, Mood]', 'by: [Mood]'));
  expect(readStatus(lab.agent).suiteChanges).toEqual(['the grouping by type was removed']);
});

test('rows with files are grouped by their type without being asked', () => {
  const columns = ['File', 'file type'];
  expect(listGroupColumns({}, { columns, files: { column: 'File', stored: {} } })).toEqual(['file type']);
  expect(listGroupColumns({}, { columns })).toEqual([]);
});

describe('the rates', () => {
  const repeat = (amount, row) => Array.from({ length: amount }, () => row);

  test('have no check where a row from older evidence lacks the detail', () => {
    const rows = [...repeat(9, { passed: true, checks: { a: true } }), { passed: false }];
    expect(summariseBreakdown(rows, [])).toEqual({});
  });

  test('leave out a check that is gone, and a result that is still open', () => {
    const rows = [
      { passed: false, checks: { a: false, b: null } },
      { passed: true, checks: { a: true, b: true } },
      { passed: false, checks: { a: false, gone: false }, isOutdated: true },
    ];
    expect(summariseBreakdown(rows, []).checks).toEqual([
      { check: 'a', passed: 1, total: 3 },
      { check: 'b', passed: 1, total: 1 },
    ]);
  });

  const DATE = 'field `date` is date `{{Date}}`';
  const TOTAL = 'field `total` is number `{{Total}}`';
  const toRow = (type, date, total = true) => ({
    passed: date && total,
    checks: { [DATE]: date, [TOTAL]: total },
    groups: { 'file type': type },
  });
  function describeRows(rows, goal = 85) {
    const spots = findWeakSpots({ ...summariseBreakdown(rows, ['file type']), total: rows.length, goal });
    return spots.length > 0 ? describeWeakSpots({ goal, spots, checks: [DATE, TOTAL] }) : undefined;
  }

  test('say how many rows are in groups too small for one', () => {
    const rows = [...repeat(20, toRow('PDF', true)), ...repeat(3, toRow('PNG', false))];
    expect(tabulateBreakdown(summariseBreakdown(rows, ['file type']), rows.length).at(-1).rows).toEqual([
      ['PDF files', '20 of 20', ''],
      ['rows with a rarer file type', 'no rate for 3 rows', ''],
    ]);
  });

  test('name the field and the type of file', () => {
    const rows = [
      ...repeat(6, toRow('PNG', false)),
      ...repeat(2, toRow('PDF', false)),
      ...repeat(14, toRow('PDF', true)),
    ];
    expect(describeRows(rows)).toBe('Clearly under the goal of 85%: date: 14 of 22; on PNG files 0 of 6.');
  });

  test('name a group whose misses are spread over the checks', () => {
    const spread = [
      ...repeat(2, toRow('PNG', false)),
      ...repeat(2, toRow('PNG', true, false)),
      ...repeat(4, toRow('PNG', true)),
    ];
    expect(describeRows([...spread, ...repeat(40, toRow('PDF', true))])).toContain(
      'all checks together: on PNG files 4 of 8',
    );
  });

  test('name nothing that chance could explain, or that is always right', () => {
    expect(
      describeRows([toRow('PNG', false), ...repeat(4, toRow('PNG', true)), ...repeat(20, toRow('PDF', true))]),
    ).toBeUndefined();
    for (let rows = 5; rows < 40; rows++) expect(describeRows(repeat(rows, toRow('PNG', true)), 100)).toBeUndefined();
  });

  test('tell two checks of one field apart', () => {
    const all = [{ check: DATE }, { check: 'field `date` is `x`' }];
    expect(nameCheck(DATE, all)).toBe('field "date" is date "<Date>"');
  });
});

describe('on the practice rows', () => {
  test('a miss shows the check that failed, and not the label that was right', async () => {
    const { text, practice } = await openRouter().practise();
    expect(text).toContain('Expected a reply that contains "calm". The reply was "billing, sleepy".');
    expect(text).not.toMatch(/expected "billing"|\{\{/);
    expect(text).toMatch(/rows with Type "fax" +0 of 6/);
    expect(practice.checks[0]).toEqual({ check: MOOD, passed: 34, total: 40 });
    expect(practice.misses[0].checks).toEqual([
      { check: MOOD, message: 'Expected a reply that contains "calm". The reply was "billing, sleepy".' },
    ]);
  });

  test('a wrong field shows with its right value and the one that came, and so the proposer gets it', async () => {
    const lab = openRouter({
      section: '## Examples\n\n> {{Message}}\n\n- field `queue` is `{{Queue}}`\n- field `mood` is `{{Mood}}`\n',
    });
    lab.respond = (turn) => {
      const [queue, mood] = misreadFaxes(turn)?.split(', ') ?? [];
      return queue && JSON.stringify({ queue, mood });
    };
    const { text, practice } = await lab.practise();
    expect(text).toMatch(/queue +40 of 40\n +mood +34 of 40/);
    expect(text).toContain('question"\n  Expected the field "mood" to be "calm". The field "mood" was "sleepy".\n');
    expect(practice.misses[0].checks).toMatchObject([{ expected: 'calm', got: 'sleepy' }]);
    const asked = [];
    lab.propose = (document) => asked.push(document) && { edits: [], why: 'Nothing.' };
    await lab.tune({ rounds: 1 });
    expect(asked[0].misses[0].failedChecks).toMatchObject([
      { expected: expect.stringMatching(/^(calm|cross|hurried)$/), got: 'sleepy' },
    ]);
  });

  test('`compare` has each check and group for both versions', async () => {
    const lab = openRouter();
    lab.respond = (turn) =>
      turn.variant.label === 'current'
        ? misreadFaxes(turn)
        : misreadFaxes(turn)?.replace('sleepy', 'calm cross hurried');
    const { text, variants, run } = await lab.compare({ with: ['model:haiku'] });
    expect(variants.map(({ checks }) => checks[0].passed)).toEqual([34, 40]);
    expect(variants.map(({ groups }) => groups[0].passed)).toEqual([0, 6]);
    expect(text).toMatch(/reply contains "<Mood>", on rows with Type "fax" +0 of 6 +6 of 6/);
    expect(renderComparisonSummary(run).text).toContain('| ` reply contains "<Mood>" ` | 34 of 40 | 40 of 40 |');
    expect(renderComparisonPage(run, '')).toContain('34 of 40');
  });

  test("`tune` tells its proposer the check that failed, with the row's value", async () => {
    const lab = openRouter();
    const asked = [];
    lab.propose = (document) => asked.push(document) && { edits: [], why: 'Nothing.' };
    await lab.tune({ rounds: 1 });
    expect(asked[0].misses[0].failedChecks).toEqual([
      {
        check: expect.stringMatching(/^reply contains `(calm|cross|hurried)`$/),
        reason: expect.stringContaining('sleepy'),
      },
    ]);
  });
});
