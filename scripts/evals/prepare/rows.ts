import { type ExamDesign, hasKind, listRowCases, listRowGates } from '../../dataset/rows.ts';
import type { Suite } from '../../formats/suite.ts';
import type { Row } from '../../formats/table.ts';
import type { BlobStore } from '../store/blobs.ts';
import type { Case } from '../types.ts';
import { listScoredDimensions, toCase } from './cases.ts';

export interface PreparedRow {
  testCase: Case;
  input: string;
  expected?: string;
}

export function toRowCases(suite: Suite, design: ExamDesign, rows: Row[], blobs: BlobStore): PreparedRow[] {
  const gates = listRowGates(suite, design.template);
  // Without scores, a row that has only `expect:` could not be wrong.
  const dimensions = hasKind(design.template, 'expect') ? listScoredDimensions({ ...suite, scores: true }) : [];
  return listRowCases(design, rows).map(({ filled, input, expected }) => ({
    testCase: toCase(filled, { ...suite, gates }, dimensions, blobs),
    input,
    expected,
  }));
}
