import { NO_USAGE } from '../backends/backend.ts';
import { hashValue } from '../workspace/hash.ts';
import { gradeByCode } from './grade/code.ts';
import { findOpenVote } from './grade/votes.ts';
import type { Tree } from './tree.ts';
import type { Assignment, Case, Grade, Services, Spec, Trial, TrialContext, Variant } from './types.ts';

/** One variant on one case. */
export interface CellAddress {
  key: string;
  fixture: Tree;
  variant: Variant;
  testCase: Case;
}

export interface Cell extends CellAddress, Pick<Assignment, 'required' | 'wanted'> {
  /** Its trials so far. Cells with one key share this list. */
  contexts: TrialContext[];
}

export interface StoredTrial {
  trial: Trial;
  grades: Grade[];
  /** Those of `grades` that come from an older format, and have yet to be stored in today's. */
  migrated?: Grade[];
}

export interface Store {
  load(cell: CellAddress, judgeModel?: string): StoredTrial[];
  /** The turns so far of a trial under way. If the process is killed, the draft stands as an errored trial. */
  saveDraft(trial: Trial): void;
  saveTrial(trial: Trial): void;
  saveGrades(trial: Trial, grades: Grade[]): void;
}

export function toContext(
  { fixture, variant, testCase }: CellAddress,
  trial: Trial,
  grades: Grade[] = [],
): TrialContext {
  return { fixture, variant, testCase, trial, grades };
}

/** Each assignment with the variant and case that it names. */
export function resolveAssignments({
  variants,
  cases,
  assignments,
}: Spec): (Pick<Cell, 'variant' | 'testCase'> & Omit<Assignment, 'variant' | 'case'>)[] {
  const casesById = new Map(cases.map((testCase) => [testCase.id, testCase]));
  return assignments.map(({ variant: label, case: id, ...counts }) => {
    const [variant, testCase] = [variants.find((candidate) => candidate.label === label), casesById.get(id)];
    if (!variant || !testCase) throw new Error(`The spec assigns ${id} to ${label}, and lacks one of them.`);
    return { variant, testCase, ...counts };
  });
}

/** The case as it was before each of its later turns was added. */
function listBeginnings(testCase: Case): Case[] {
  return testCase.turns.slice(1).map((_, index) => {
    const length = index + 1;
    return {
      ...testCase,
      turns: testCase.turns.slice(0, length),
      checks: testCase.checks.filter(({ turn }) => turn <= length),
    };
  });
}

/** A later turn cannot change an earlier one, so what failed there still has. Scores were of the shorter conversation. */
function carryFailures({ trial, grades }: StoredTrial, address: CellAddress): TrialContext[] {
  const failed = grades.filter(({ check, status }) => status === 'failed' || findOpenVote(grades, check));
  const carried: Trial = { ...trial, key: address.key, status: 'lost', turns: [], usage: NO_USAGE, isShorter: true };
  return failed.length > 0 ? [toContext(address, carried, failed)] : [];
}

/**
 * Reads what is stored for each assignment, and decides the checks that code can and that have no grade yet.
 * Those grades are also given as `unsaved`, since this writes nothing.
 */
export function loadCells(
  spec: Spec,
  { store, ...services }: { store: Store } & Pick<Services, 'executor' | 'blobs'>,
): { cells: Cell[]; unsaved: StoredTrial[] } {
  const fixtureHash = hashValue(spec.fixture);
  const loaded = new Map<string, TrialContext[]>();
  const unsaved: StoredTrial[] = [];

  const load = (address: CellAddress): TrialContext[] =>
    store.load(address, spec.judgeModel).map(({ trial, grades, migrated = [] }) => {
      const context = toContext(address, trial, grades);
      const decided = gradeByCode(context, services);
      context.grades.push(...decided);
      if (decided.length + migrated.length > 0) unsaved.push({ trial, grades: [...migrated, ...decided] });
      return context;
    });

  const locate = (variant: Variant, testCase: Case): CellAddress => {
    const { id, files, turns, mocks } = testCase;
    const key = hashValue([variant.identity, fixtureHash, id, files, turns, ...(mocks ? [mocks] : [])]).slice(0, 24);
    return { key, fixture: spec.fixture, variant, testCase };
  };

  const cells = resolveAssignments(spec).map((assignment): Cell => {
    const { variant, testCase } = assignment;
    const address = locate(variant, testCase);
    const contexts = loaded.get(address.key) ?? [
      ...listBeginnings(testCase)
        .flatMap((shorter) => store.load(locate(variant, shorter)))
        .flatMap((stored) => carryFailures(stored, address)),
      ...load(address),
    ];
    loaded.set(address.key, contexts);
    return { ...assignment, ...address, contexts };
  });
  return { cells, unsaved };
}
