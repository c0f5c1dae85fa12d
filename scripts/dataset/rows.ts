import { foldText } from '../checks/text.ts';
import type { Brief } from '../formats/brief.ts';
import { listReplyTexts } from '../formats/mocks.ts';
import { fillCase, fillText, listPlaceholders, RowError } from '../formats/placeholders.ts';
import type { Gate, Suite, SuiteCase } from '../formats/suite.ts';
import { findColumn } from '../formats/table.ts';
import { hashValue } from '../workspace/hash.ts';
import { listChoiceColumns, listLabels, listRightAnswers, readAnswer, readInput } from './columns.ts';
import type { Examples, Families, Row } from './examples.ts';
import { findRowFile } from './files/row-file.ts';
import type { RowFile } from './files/types.ts';
import { countLabels, groupBy, groupByInput, hashRow, readCell } from './groups.ts';
import { createSharer } from './memory.ts';

/** With more distinct values than this, a label column holds answers and not classes. */
const MOST_LABELS = 200;
/** Enough to judge a column by. A table may have a hundred times as many. */
const SAMPLE_ROWS = 2000;

/** A row of the table as a case. */
export interface RowCase {
  /** The `## Examples` section, filled in with the row. */
  filled: SuiteCase;
  row: Row;
  input: string;
  /** The label, or else what a model-written row expects. */
  expected?: string;
  file?: RowFile;
}

/** A suite with an `## Examples` section, its rows and its goal. */
export interface ExamDesign {
  template: SuiteCase;
  examples: Examples;
  goal: number;
}

export function findExam({
  suite,
  examples,
  brief,
}: {
  suite: Suite;
  examples?: Examples;
  brief: Brief;
}): ExamDesign | undefined {
  return suite.examples && examples && brief.goal !== undefined
    ? { template: suite.examples, examples, goal: brief.goal }
    : undefined;
}

export const hasKind = ({ turns }: SuiteCase, ...kinds: string[]): boolean =>
  turns.some(({ checks }) => checks.some(({ kind }) => kinds.includes(kind)));

/** A section whose checks code decides costs no judge, so a gate's `judge:` is then left to the suite. */
export function listRowGates({ gates }: Suite, template: SuiteCase): Gate[] {
  const isJudged = hasKind(template, 'judge', 'expect');
  return gates.map(({ id, checks }) => ({
    id,
    checks: checks.filter(({ kind }) => isJudged || (kind !== 'judge' && kind !== 'expect')),
  }));
}

/** An input's older rows are stored before any that it gained later. */
function listOlderRows(rows: Row[], examples: Examples): Row[] {
  const { olderRows = {} } = examples;
  if (Object.keys(olderRows).length === 0) return [];
  return [...groupByInput(rows, examples)].flatMap(([key, same]) => same.slice(0, olderRows[key] ?? 0));
}

/**
 * One row for each family. New rows are stored after the old ones, so the first row of a family stays its first.
 * Rows from before there were families count apart, unless the `template` makes the same case of them.
 */
function listCounted(rows: Row[], examples: Examples, families: Families = {}, template?: SuiteCase): Row[] {
  const findFamily = (row: Row): string => {
    const key = hashRow(row, examples);
    return families[key] ?? key;
  };
  const { columns } = examples;
  const used = template
    ? [...listLabels(examples), ...listPlaceholders(template).map((name) => findColumn(columns, name))]
    : columns;
  const older = listOlderRows(rows, examples);
  const olderCases = groupBy(older, (row) => hashValue(used.map((column) => readCell(row, column))));
  const olderCounted = new Set([...olderCases.values()].map((same) => same.at(-1)));
  const counted = new Set(older.map(findFamily));
  return rows.filter((row) => {
    const family = findFamily(row);
    if (counted.has(family)) return olderCounted.has(row);
    counted.add(family);
    return true;
  });
}

/** The held-out rows that the exam counts: one for each family of repeats and look-alikes. */
export function listExamRows(examples: Examples, template?: SuiteCase): Row[] {
  return listCounted(examples.heldOut, examples, examples.heldOutFamilies, template);
}

/** The practice rows that count, in the same way. */
export function listPracticeRows(examples: Examples, template?: SuiteCase): Row[] {
  return listCounted(examples.practice, examples, examples.practiceFamilies, template);
}

/** The commits that each row names. None when the section names none, or a column that the rows lack. */
export function fillCommits({ ref, solution }: SuiteCase, rows: Row[]): Pick<SuiteCase, 'ref' | 'solution'>[] {
  if (!ref && !solution) return [];
  try {
    return rows.map((row) => ({ ref: ref && fillText(ref, row), solution: solution && fillText(solution, row) }));
  } catch (cause) {
    if (cause instanceof RowError) return [];
    throw cause;
  }
}

/** What tells tasks of the same wording apart: where each starts and which commit or file it is about. */
export function listTaskCommits(
  { history, files }: Examples,
  { filled, input }: Pick<RowCase, 'filled' | 'input'>,
): string[] {
  return [...(filled.ref ? [filled.ref] : []), ...(history || files ? [input] : [])];
}

/** Stored trials are found by the id, so its hash must stay as it is. */
export function toRowCase({ template, examples }: ExamDesign, row: Row): RowCase {
  const input = readInput(row, examples);
  const shown = readCell(examples.shownInputs ?? {}, input);
  const filled = fillCase(template, shown ? { ...row, [examples.input]: shown } : row, listChoiceColumns(examples));
  const expected = examples.label ? readAnswer(row, examples) || undefined : row.expect;
  const prompts = filled.turns.map(({ prompt }) => prompt);
  const commits = listTaskCommits(examples, { filled, input });
  const more = [...listReplyTexts(filled.mocks), ...commits, ...(filled.user ? [filled.user] : [])];
  const id = `row-${hashValue([prompts, filled.files, expected, ...more]).slice(0, 16)}`;
  const file = findRowFile(row, examples.files);
  return { filled: { ...filled, id, kind: 'representative' }, row, input, expected, ...(file && { file }) };
}

/** Rows that make the same case count once: twenty copies of a ticket are not twenty pieces of evidence. */
export function listRowCases(design: ExamDesign, rows: Row[]): RowCase[] {
  const share = createSharer();
  const cases = new Map<string, RowCase>();
  for (const row of rows) {
    const rowCase = toRowCase(design, row);
    rowCase.filled.files = share(rowCase.filled.files);
    for (const turn of rowCase.filled.turns) turn.checks = share(turn.checks);
    cases.set(rowCase.filled.id, rowCase);
  }
  return [...cases.values()];
}

/**
 * The labels that may be named anywhere. One that only a single held-out row has would give that row's answer away,
 * and so would a column of free text.
 */
export function listKnownLabels(examples: Examples): string[] {
  const { label, practice, heldOut } = examples;
  if (!label) return [];
  const open = new Set(practice.flatMap((row) => listRightAnswers(row, examples)));
  const hidden = countLabels(heldOut.flatMap((row) => listRightAnswers(row, examples)));
  const distinct = new Set([...open, ...hidden.keys()]);
  if (distinct.size > Math.min(MOST_LABELS, (practice.length + heldOut.length) / 2)) return [];
  const known = [...distinct].filter((value) => open.has(value) || hidden.get(value) !== 1);
  return known.filter((value) => foldText(value).trim() !== '').sort();
}

/** All the rows of a small table, and evenly spaced ones of a large one. */
export function sampleRows(rows: Row[]): Row[] {
  if (rows.length <= SAMPLE_ROWS) return rows;
  return Array.from({ length: SAMPLE_ROWS }, (_, at) => rows[Math.floor((at * rows.length) / SAMPLE_ROWS)] as Row);
}
