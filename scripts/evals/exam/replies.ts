// Makes a case of each row that a rate may count, and finds out whether this machine has a reply to it that stands.

import { createGroupNamer, listGroupColumns } from '../../dataset/by-columns.ts';
import { createSharer } from '../../dataset/memory.ts';
import { type ExamDesign, listExamRows, listPracticeRows, listRowCases, type RowCase } from '../../dataset/rows.ts';
import { findExposedInputs } from '../../dataset/seen/seen.ts';
import { mergeRows } from '../../dataset/taken.ts';
import type { Agent } from '../../workspace/agent.ts';
import type { Dependencies } from '../dependencies.ts';
import { readCells } from '../evaluate.ts';
import type { BrokenGate } from '../findings.ts';
import { decideCase } from '../policy/cases.ts';
import { wasMisread } from '../policy/misread.ts';
import { type CaseSource, toRowCases } from '../prepare/cases.ts';
import type { Case, Spec, Variant } from '../types.ts';
import { readOlderAttempts } from './history.ts';
import { nameVersion } from './names.ts';
import { findBrokenGate, type RowKey, toRowKey } from './results.ts';

/** An exam may have 100,000 rows, and most of what is built for one is needed only briefly. */
const ROWS_AT_ONCE = 500;

export interface ExamSetting extends Pick<Spec, 'judgeModel'> {
  design: ExamDesign;
  source: CaseSource;
  agent: Variant;
}

export interface ExamRow {
  row: RowCase;
  testCase: Case;
  key: RowKey;
  isHeldOut: boolean;
  isSeen: boolean;
  /** When the trial that decides it ended, if this machine has one. */
  answeredAt?: number;
  /** An earlier release misread a reply to it. */
  wasMisread: boolean;
  /** It counts whether the row does or not. */
  brokenGate?: BrokenGate;
}

/** An older release noted no taken rows. Those that it revealed are among the practice rows, and their trials tell which. */
function listOlderRows({ design, agent }: ExamSetting, present: RowCase[], { storages }: Dependencies): RowCase[] {
  if (!readOlderAttempts(storages).some(({ version }) => version === nameVersion(agent))) return [];
  const ids = new Set(present.map(({ filled }) => filled.id));
  return listRowCases(design, listPracticeRows(design.examples)).filter(({ filled }) => !ids.has(filled.id));
}

/** Rows that have the same label differ in little but their prompts, so the rest is kept once. */
function* listCaseBatches({ source, design }: ExamSetting, rows: RowCase[]): Generator<Case[]> {
  const share = createSharer();
  for (let from = 0; from < rows.length; from += ROWS_AT_ONCE) {
    const cases = toRowCases(source, design, rows.slice(from, from + ROWS_AT_ONCE), 'exam');
    for (const testCase of cases) {
      const { start, checks, expectations } = testCase;
      testCase.start = share(start, { commit: start.repository?.commit, files: start.files, mocks: start.mocks });
      testCase.checks = share(checks);
      testCase.expectations = share(expectations);
    }
    yield cases;
  }
}

/**
 * A reply stands if its row was seen only later. But a trial's files are part of the rate, so a row in them was within
 * reach when it was answered, as under an older release that did not open workbooks.
 */
function dropExposedReplies(agent: Agent, { examples }: ExamDesign, rows: ExamRow[]): void {
  const inputs = rows.map(({ row }) => row.input);
  const exposed = findExposedInputs(agent, inputs, examples);
  for (const examRow of rows) if (exposed.has(examRow.row.input)) examRow.answeredAt = undefined;
}

export async function readRows(
  owner: Agent,
  exam: ExamSetting,
  taken: RowCase[],
  isSeen: (input: string) => boolean,
  dependencies: Dependencies,
): Promise<ExamRow[]> {
  const { design, agent, judgeModel } = exam;
  const { present, past } = mergeRows(design, listRowCases(design, listExamRows(design.examples)), taken);
  const rows = [...present, ...past, ...(taken.length === 0 ? listOlderRows(exam, present, dependencies) : [])];
  const outdated = new Set(taken);
  const share = createSharer();
  const nameGroups = createGroupNamer(
    design,
    listGroupColumns(exam.source.suite, design.examples),
    rows.map(({ row }) => row),
  );
  const all: ExamRow[] = [];
  const doubtful: ExamRow[] = [];
  for (const cases of listCaseBatches(exam, rows)) {
    const assignments = cases.map(({ id }) => ({ variant: agent.label, case: id, required: 1, wanted: 0 }));
    const { cells } = await readCells({ variants: [agent], cases, assignments, judgeModel }, dependencies);
    for (const { testCase, contexts } of cells) {
      const row = rows[all.length] as RowCase;
      const isHeldOut = all.length < present.length;
      const result = decideCase(testCase, contexts);
      const answeredAt = result.trials[0]?.trial.endedAt;
      const key = toRowKey(testCase, judgeModel);
      key.answer &&= share(key.answer);
      key.grading = share(key.grading);
      const groups = nameGroups(row.row);
      if (groups) key.groups = share(groups);
      if (outdated.has(row)) key.isOutdated = true;
      const brokenGate = findBrokenGate(result);
      const examRow = {
        row,
        testCase,
        key,
        isHeldOut,
        isSeen: !isHeldOut || isSeen(row.input),
        answeredAt,
        wasMisread: contexts.some(wasMisread),
        brokenGate,
      };
      all.push(examRow);
      if (examRow.isSeen && answeredAt !== undefined) doubtful.push(examRow);
    }
  }
  dropExposedReplies(owner, design, doubtful);
  return all;
}
