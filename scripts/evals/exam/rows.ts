import { foldText } from '../../checks/text.ts';
import type { Design } from '../../formats/agent.ts';
import type { Examples, Row } from '../../formats/examples.ts';
import { listReplyTexts } from '../../formats/mocks.ts';
import { fillCase } from '../../formats/placeholders.ts';
import type { Gate, Suite, Case as SuiteCase } from '../../formats/suite.ts';
import { hashValue } from '../../workspace/hash.ts';
import { listScoredDimensions, toCase } from '../prepare/cases.ts';
import type { BlobStore } from '../store/blobs.ts';
import type { Case } from '../types.ts';

/** With more distinct values than this, a label column holds answers and not classes. */
const MOST_LABELS = 200;

/** A row of the table as a case. */
export interface RowCase {
  testCase: Case;
  input: string;
  /** The label, or else what a model-written row expects. */
  expected?: string;
}

/** A suite with an `## Examples` section, its rows and its goal. */
export interface ExamDesign {
  template: SuiteCase;
  examples: Examples;
  goal: number;
}

export function findExam({ suite, examples, brief }: Design): ExamDesign | undefined {
  return suite.examples && examples && brief.goal !== undefined
    ? { template: suite.examples, examples, goal: brief.goal }
    : undefined;
}

const hasKind = ({ turns }: SuiteCase, ...kinds: string[]): boolean =>
  turns.some(({ checks }) => checks.some(({ kind }) => kinds.includes(kind)));

/** A section whose checks code decides costs no judge, so a gate's `judge:` is then left to the suite. */
export function listRowGates({ gates }: Suite, template: SuiteCase): Gate[] {
  const isJudged = hasKind(template, 'judge', 'expect');
  return gates.map(({ id, checks }) => ({
    id,
    checks: checks.filter(({ kind }) => isJudged || (kind !== 'judge' && kind !== 'expect')),
  }));
}

/** Rows that make the same case count once: twenty copies of a ticket are not twenty pieces of evidence. */
export function toRowCases(suite: Suite, { template, examples }: ExamDesign, rows: Row[], blobs: BlobStore): RowCase[] {
  const gates = listRowGates(suite, template);
  // Without scores, a row that has only `expect:` could not be wrong.
  const dimensions = hasKind(template, 'expect') ? listScoredDimensions({ ...suite, scores: true }) : [];
  const cases = rows.map((row): [string, RowCase] => {
    const filled = fillCase(template, row);
    const expected = examples.label ? row[examples.label] : row.expect;
    const prompts = filled.turns.map(({ prompt }) => prompt);
    const id = `row-${hashValue([prompts, filled.files, expected, ...listReplyTexts(filled.mocks)]).slice(0, 16)}`;
    const testCase = toCase({ ...filled, id, kind: 'representative' }, { ...suite, gates }, dimensions, blobs);
    return [id, { testCase, input: row[examples.input] ?? '', expected }];
  });
  return [...new Map(cases).values()];
}

/**
 * The labels that may be named anywhere. One that only a single held-out row has would give that row's answer away,
 * and so would a column of free text.
 */
export function listKnownLabels({ label, practice, heldOut }: Examples): string[] {
  if (!label) return [];
  const [open = [], hidden = []] = [practice, heldOut].map((rows) => rows.map((row) => row[label] ?? ''));
  const distinct = new Set([...open, ...hidden]);
  if (distinct.size > Math.min(MOST_LABELS, (open.length + hidden.length) / 2)) return [];
  const known = [...distinct].filter(
    (value) => open.includes(value) || hidden.indexOf(value) !== hidden.lastIndexOf(value),
  );
  return known.filter((value) => foldText(value).trim() !== '').sort();
}
