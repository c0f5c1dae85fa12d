// Rows whose `run` checks cannot tell finished work from none. No reply has a part in finding them.
import { FEWEST_ROWS } from '../../dataset/examples.ts';
import { nameProof } from '../grade/proof.ts';
import { findStartCheck } from '../policy/start-check.ts';
import type { ProofStore } from '../store/proofs.ts';
import type { Variant } from '../types.ts';
import type { ExamRow } from './replies.ts';

/** The first failure makes the verdict `incomplete`, so that the user can correct the suite. It may also be a fluke. */
const MOST_FAILURES = 2;

/** Those that the exam goes without. When too few others are left, the fault is the suite's, and all are tried again. */
export function findUnprovedRows(rows: ExamRow[], { config }: Variant, proofs: ProofStore): Set<ExamRow> {
  const failures = rows.map(({ testCase }) =>
    findStartCheck(testCase) ? proofs.read(nameProof(testCase, config.network)).failures : 0,
  );
  if (failures.filter((amount) => amount === 0).length < FEWEST_ROWS) return new Set();
  return new Set(rows.filter((_, index) => (failures[index] ?? 0) >= MOST_FAILURES));
}
