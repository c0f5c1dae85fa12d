import type { Fixture } from '../agent/fixture.ts';
import type { Repository } from '../agent/repository.ts';
import { isFieldCheck } from '../checks/values.ts';
import { listChoiceColumns } from '../dataset/columns.ts';
import type { Row } from '../dataset/examples.ts';
import { sampleRows } from '../dataset/rows.ts';
import { listSettingTexts } from '../formats/case-settings.ts';
import type { Check } from '../formats/checks.ts';
import { error, type FileFinding, warning } from '../formats/finding.ts';
import { fillCase, listAskedTurns, RowError } from '../formats/placeholders.ts';
import { describeIdlePass, passesOnSilence, type SuiteCase } from '../formats/suite-sections.ts';
import { hashValue } from '../workspace/hash.ts';
import { count } from '../workspace/text.ts';
import { type Exam, listUsedColumns } from './exam-columns.ts';
import { createIdleGrader, passesWhenIdle } from './starting-files.ts';

const IDLE =
  'The section would pass even if the agent said and did nothing, as when a cell is empty. Add a check that an empty reply fails, such as ``reply matches `\\S` ``.';

/** Rows that agree in these columns fare the same, so one stands for all. */
function groupRows(rows: Row[], columns: string[], template: SuiteCase): { row: Row; size: number }[] {
  const groups = new Map<string, { row: Row; size: number }>();
  for (const row of rows) {
    const key = hashValue([
      columns.map((column) => row[column]),
      listAskedTurns(template, row).map(({ place }) => place),
    ]);
    const group = groups.get(key) ?? { row, size: 0 };
    group.size++;
    groups.set(key, group);
  }
  return [...groups.values()];
}

/** How many rows have each fault. */
function countFaults(
  { template, examples }: Exam,
  rows: Row[],
  fixture: Fixture,
  repository?: Repository,
): Map<string, number> {
  const checks = template.turns.flatMap((turn) => turn.checks);
  const readsFiles = checks.some(({ kind }) => kind.startsWith('file-'));
  const columns = listUsedColumns(examples, [
    ...checks.filter(({ kind }) => kind !== 'judge' && kind !== 'expect').flatMap(({ args }) => args),
    ...listSettingTexts(template),
    ...(readsFiles ? Object.entries(template.files).flat() : Object.keys(template.files)),
  ]);
  const passesIdle = createIdleGrader(fixture);
  const findFault = (row: Row): string | undefined => {
    try {
      const filled = fillCase(template, row, listChoiceColumns(examples));
      const isIdle = passesWhenIdle(
        filled,
        filled.ref && readsFiles ? createIdleGrader(fixture, repository?.openAt(filled.ref)) : passesIdle,
      );
      return isIdle ? IDLE : undefined;
    } catch (cause) {
      // A regex's own error would quote the cell.
      const fault = cause instanceof RowError ? cause.message : 'A check cannot be decided once it is filled in.';
      return `${fault} Change the section, or fix the table and split it again.`;
    }
  };
  const faults = new Map<string, number>();
  for (const { row, size } of groupRows(rows, columns, template)) {
    const fault = findFault(row);
    if (fault) faults.set(fault, (faults.get(fault) ?? 0) + size);
  }
  return faults;
}

function findEmptyCells({ suite: { file }, template, examples }: Exam, rows: Row[]): FileFinding[] {
  // For a field, an empty cell is an answer: that there is no such value.
  const checks = template.turns.flatMap((turn) => turn.checks).filter((check) => !isFieldCheck(check));
  const applies = (check: Check, row: Row): boolean =>
    listAskedTurns(template, row).some((turn) => turn.checks.includes(check));
  return checks.flatMap((check) =>
    listUsedColumns(examples, check.args).flatMap((column) => {
      const { line } = check;
      const { length } = rows.filter((row) => !row[column]?.trim() && applies(check, row));
      const message = `\`{{${column}}}\` is empty in ${count(length, 'row')}, where this check may always pass or always fail. Fill those cells, or check another column.`;
      return length > 0 ? [warning({ file, line }, 'empty-cell', message)] : [];
    }),
  );
}

/** Rows that cannot fill the section, or that an idle agent passes. They are counted, never shown. */
export function lintRows(exam: Exam, fixture: Fixture, repository?: Repository): FileFinding[] {
  const { suite, template, examples } = exam;
  // The parser has already reported that.
  if (passesOnSilence(template)) return [];
  // Every held-out row has to be run. Of a large table's practice rows, few ever are.
  const rows = [...examples.heldOut, ...sampleRows(examples.practice)];
  const place = { file: suite.file, line: template.line };
  const faults = [...countFaults(exam, rows, fixture, repository)].map(([fault, size]) => {
    const isAlwaysIdle = fault === IDLE && size === rows.length;
    const message = isAlwaysIdle
      ? describeIdlePass('`## Examples`')
      : `In ${size} of ${count(rows.length, 'row')}: ${fault}`;
    return error(place, fault === IDLE ? 'only-negative' : 'examples', message);
  });
  return faults.length > 0 ? faults : findEmptyCells(exam, rows);
}
