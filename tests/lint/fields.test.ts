import { describe, expect, test } from 'vitest';
import { hashParts } from '../../scripts/agent/parts.ts';
import { lintNewDesign } from '../../scripts/lint/design.ts';
import { examFiles, rowFiles } from '../support/exam.ts';
import { openLab } from '../support/scratch.ts';

const NUMBER = 'field `total` is number `{{Total}}`';
const DATE = 'field `total` is date `{{Total}}`';

/** The cells are repeated over 40 held-out rows and 4 practice rows. */
function listFiles(checks, cells, keys = '') {
  const toRows = (kind, length) =>
    Array.from({ length }, (_, at) => ({ Message: `Invoice ${kind}${at}`, Total: cells[at % cells.length] }));
  return {
    ...examFiles({ section: `## Examples\n\n> {{Message}}\n\n- ${checks}\n`, keys: `scores: false\n${keys}` }),
    ...rowFiles(toRows('open', 4), toRows('hidden', 40), { columns: ['Message', 'Total'], label: 'Total' }),
  };
}
const lint = (...args) => lintNewDesign(openLab({ files: listFiles(...args) }).agent).findings;

describe('lint', () => {
  test.each([
    [NUMBER, ['1.283', '12,50', '']],
    [NUMBER, ['1.283', '950'], 'decimal: comma\n'],
    [NUMBER, ['["5","6"]', '7']],
    [`${NUMBER} within \`0.01\``, ['9.00', '9.01', '12.00', '15.00']],
    [DATE, ['03/04/2026', '25/12/2026']],
    [DATE, ['03/04/2026', '25/12/2026', '12/28/2026'], 'dates: day-first\n'],
    ['field `total` is `{{Total}}`', ['spam', 'not spam']],
    ['field `total` is `{{Total}}`', ['002575', '002576']],
    ['reply contains `<{{Total}}>`', ['305', '412']],
  ])('accepts %s on %j', (...args) => expect(lint(...args)).toEqual([]));

  test.each([
    [NUMBER, ['1.283', '950'], '', 'field-value', '`decimal: point` or `decimal: comma`'],
    [DATE, ['03/04/2026', '2026-12-25'], '', 'field-value', 'does not show its style'],
    [DATE, ['03/04/2026', '25/12/2026', '12/28/2026'], '', 'field-value', 'mixes styles'],
    [DATE, ['03/04/2026', '25/12/2026'], 'dates: month-first\n', 'field-value', 'say `day-first`'],
    [`${NUMBER} within \`50\``, ['9.00', '12.00', '95.00'], '', 'wrong-label-passes', 'Narrow the margin'],
    [NUMBER, ['9', '9.00'], '', 'one-label', 'in one spelling or another'],
    ['reply contains `{{Total}}`', ['305', '412'], '', 'contains-value', NUMBER],
    ['reply contains `Due: {{Total}}`', ['1/3/2026', '2/4/2026'], '', 'contains-value', DATE],
    ['field `total` is `{{Total}}`', ['9.00', '12.50'], '', 'field-as-text', NUMBER],
    [`${NUMBER}\n- field \`due\` is date \`03/04/2026\``, ['1', '2'], '', 'field-value', 'two ways'],
    [`${NUMBER}\n\nField \`a\` is \`b\``, ['1', '2'], '', 'field-as-comment', 'only a comment'],
    [`${NUMBER}\n- field \`a[\` is \`b\``, ['1', '2'], '', 'check', 'names no field'],
    [`${NUMBER}\n- reply fits schema \`a.json\``, ['1', '2'], '', 'missing-file', 'Write the JSON Schema'],
    [`${NUMBER}\n- reply fits schema \`../a.json\``, ['1', '2'], '', 'check', 'not under evals/'],
  ])('doubts %s on %j', (checks, cells, keys, rule, message) =>
    expect(lint(checks, cells, keys)).toMatchObject([{ rule, message: expect.stringContaining(message) }]),
  );

  test('counts the cells that are no number, and quotes none', () => {
    const findings = lint(NUMBER, ['1', '2', '3', '4', 'see Kestrel']);
    expect(findings).toMatchObject([{ severity: 'error', message: expect.stringContaining('in 8 held-out rows') }]);
    expect(JSON.stringify(findings)).not.toContain('Kestrel');
  });
});

describe('an exam', () => {
  function open(files, answer) {
    const lab = openLab({ files });
    lab.approve();
    lab.respond = ({ prompt }) => {
      const [, at] = /Invoice [a-z]+(\d+)/.exec(prompt) ?? [];
      return at && answer(Number(at));
    };
    return lab;
  }

  test("reads each cell in its column's style", async () => {
    const files = listFiles(NUMBER, ['1.283', '12,50', '305', '7']);
    const lab = open(files, (at) => `{"total": ${['1283', '12.5', '1305.00', '"€ 7,00"'][at % 4]}}`);
    expect(await lab.validate()).toMatchObject({ verdict: 'no-ship', exam: { passed: 30, total: 40 } });
  });

  test.each([
    [NUMBER, ['0', '0.00', '$0', '5']],
    [`${NUMBER} within \`0.01\``, ['8.99', '9.01', '9.01', '50', '8.99', '9.01', '9.01', '60']],
  ])('has the floor that one reply reaches with %s', async (checks, cells) => {
    const { exam } = await open(listFiles(checks, cells), () => `{"total": ${cells[0] === '0' ? 0 : 9}}`).validate();
    expect(exam).toMatchObject({ passed: 30, floor: 0.75 });
  });

  test('grades the same replies again when the schema changes, which needs approval', async () => {
    const files = listFiles(`${NUMBER}\n- reply fits schema \`invoice.json\``, ['1', '2']);
    const lab = open(
      { ...files, 'evals/invoice.json': '\uFEFF{"required": ["total"]}' },
      (at) => `{"total": ${(at % 2) + 1}}`,
    );
    expect((await lab.validate()).exam).toMatchObject({ passed: 40 });
    const before = hashParts(lab.load());

    lab.put('evals/invoice.json', '{"properties": {"total": {"maximum": 1}}}');
    expect(hashParts(lintNewDesign(lab.agent).value)['schema invoice.json']).not.toBe(before['schema invoice.json']);
    lab.approve();
    expect(await lab.validate()).toMatchObject({ exam: { passed: 20 }, made: { agent: 0 } });

    lab.put('evals/invoice.json', '{"total": 1}');
    expect(lintNewDesign(lab.agent).findings).toMatchObject([{ rule: 'reply-schema' }]);
  });

  test('takes any member of a list, by its value', async () => {
    const lab = open(listFiles(NUMBER, ['["5.00","6.00"]', '7']), () => '{"total": 6}');
    expect((await lab.validate()).exam).toMatchObject({ passed: 20, total: 40 });
  });

  test('tells the baseline which fields to give', async () => {
    const { run } = await open(listFiles(NUMBER, ['1', '2']), () => '{}').validate({ baseline: true });
    const baseline = run.spec.variants.find(({ role }) => role === 'baseline');
    expect(JSON.stringify(baseline.config)).toContain('- total: a number');
  });
});
