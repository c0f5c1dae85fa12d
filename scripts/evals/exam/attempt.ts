import type { Agent } from '../../workspace/agent.ts';
import { hashValue } from '../../workspace/hash.ts';
import type { Cell } from '../cells.ts';
import type { Storages } from '../dependencies.ts';
import { decideCase } from '../policy/cases.ts';
import type { Variant } from '../types.ts';
import {
  type Attempt,
  forgetAttempt,
  type Lineage,
  namePlace,
  openAttempt,
  type ReviewOutcome,
  ROWS_NAMED,
  readHistory,
} from './history.ts';
import { hashInput } from './log.ts';
import { nameVersion } from './names.ts';
import type { RowKey, RowResult } from './results.ts';
import { type ExamRun, type ExamSpec, listRowKeys } from './spec.ts';

function hashRows(rate: string, rows: (RowKey & { passed?: boolean })[]): string {
  return hashValue([rate, rows.map(({ input, grading, passed }) => `${input} ${grading} ${passed}`).sort()]).slice(
    0,
    16,
  );
}

/** The attempt under way. Its totals go into the history as its rows finish, so that a kill cannot hide it. */
export class CurrentAttempt {
  private readonly lineage: Lineage;
  private readonly noteProgress: ReturnType<typeof openAttempt>;
  private readonly decided = new Set<string>();
  private readonly counted: Set<string>;
  private readonly note: Parameters<typeof openAttempt>[1];
  private passed = 0;

  constructor(
    agent: Agent,
    exam: ExamRun,
    private readonly spec: ExamSpec,
    private readonly storages: Storages,
  ) {
    const { practice, heldOut, input } = exam.design.examples;
    const place = namePlace(agent);
    const version = nameVersion(spec.variants[0] as Variant);
    let inputs: Set<string> | undefined;
    const hasInput = (digest: string): boolean => {
      inputs ??= new Set([...practice, ...heldOut].map((row) => hashInput(row[input] ?? '')));
      return inputs.has(digest);
    };
    this.counted = new Set(spec.rows.map(({ testCase }) => testCase.id));
    this.lineage = { place, version, hasInput };
    const own = spec.rows.map(({ row }) => hashInput(row.input));
    const id = hashRows(spec.rate, listRowKeys(spec));
    const isAnswered = spec.rows.some(({ answeredAt }) => answeredAt !== undefined);
    // Replies that were misread were no attempt, so this one takes their place.
    const replacesMisread = !isAnswered && spec.rows.some(({ wasMisread }) => wasMisread);
    if (replacesMisread) forgetAttempt(storages.records, id);
    this.note = {
      id,
      version,
      place,
      goal: exam.design.goal,
      inputs: own.sort().slice(0, ROWS_NAMED),
      isResumed: replacesMisread || (spec.taken.length === 0 && isAnswered),
    };
    this.noteProgress = openAttempt(storages.records, this.note);
  }

  start(stored: RowResult[]): void {
    for (const { id, passed } of stored) this.add(id, passed);
  }

  finishRow({ variant, testCase, contexts }: Cell): void {
    const { status } = decideCase(testCase, contexts);
    if (variant.role !== 'agent' || status === 'incomplete' || !this.counted.has(testCase.id)) return;
    this.add(testCase.id, status === 'passed');
    this.noteProgress({ passed: this.passed, total: this.decided.size });
  }

  /** Reading an earlier attempt's results again is no attempt, even when new rows are waiting. */
  finish(rows: RowResult[]): void {
    const results = hashRows(this.spec.rate, rows);
    if (this.readHistory().some((earlier) => earlier.results === results)) return;
    this.noteProgress({ passed: rows.filter(({ passed }) => passed).length, total: rows.length, results });
  }

  noteReviews(rows: RowResult[], outcomes: Omit<ReviewOutcome, 'of'>[]): void {
    const history = this.readHistory();
    const known = new Set(history.map(({ id }) => id));
    const tried = new Set(history.map(({ review }) => review?.id));
    const totals = { passed: rows.filter(({ passed }) => passed).length, total: rows.length };
    // Under another judge, only the marks that stand make a new attempt.
    for (const outcome of outcomes.filter((own) => own === outcomes.at(-1) || !tried.has(own.id))) {
      const id = hashValue([this.note.id, outcome.id]).slice(0, 16);
      const review = { ...outcome, of: this.note.id };
      if (!known.has(id))
        openAttempt(this.storages.records, { ...this.note, id, review, rate: this.spec.rate })(totals);
    }
  }

  readHistory(): Attempt[] {
    return readHistory(this.storages, this.spec.evidence.history, this.lineage);
  }

  private add(id: string, hasPassed: boolean): void {
    if (!this.decided.has(id)) this.passed += Number(hasPassed);
    this.decided.add(id);
  }
}
