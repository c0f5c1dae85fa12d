// An exam's run holds the held-out rows, so no view gets it. This reduces it to what may leave the exam.

import { addUsage, type Cause, type Usage } from '../../backends/backend.ts';
import type { Confusion } from '../../formats/confusion.ts';
import type { Tier } from '../../formats/tiers.ts';
import { AGENT, BASELINE } from '../prepare/variants.ts';
import { type CaseResult, summariseCases } from '../results/cases.ts';
import { type Choices, countChoices } from '../results/choice.ts';
import { listSandboxed } from '../results/sandbox.ts';
import { type Rate, signTest, wilson } from '../results/statistics.ts';
import { isUsable } from '../results/trial.ts';
import type { Run, Spec } from '../types.ts';
import { countConfusion, type Mark, markRow, readLastReply } from './marks.ts';

/** Showing every row that breaks a gate could use up the whole exam. */
const MOST_SHOWN = 3;

/** An API or a judge may quote the row in its error, so only the kind of error is told. */
const CAUSES: Record<Cause, string> = {
  login: 'the login was refused',
  limit: 'a usage limit was reached',
  overloaded: 'the API is overloaded',
  unreachable: 'the API cannot be reached',
  timeout: 'there was no answer within --timeout',
  cancelled: 'the run was interrupted',
  budget: 'the run reached --max-cost',
  'missing-cli': 'the CLI is not on the PATH',
  'missing-folder': "the trial's folder went missing",
  failed: 'a call to the agent or the judge failed',
};

export interface ExamSpec extends Spec {
  /** One for each case. */
  rows: { input: string; expected?: string; isSeen: boolean }[];
  labels: string[];
  goal: number;
  tier: Tier;
  modelWritten: boolean;
  attempts: number;
  repeats: number;
}

export interface BrokenGate {
  gate: string;
  check: string;
  input: string;
  reply: string;
}

export interface ExamResult extends Rate {
  /** `total` counts the unseen rows that have a result, and `missing` those that have none. */
  rate: number;
  missing: number;
  seen: number;
  /** Rows that make the same case as another. */
  repeats: number;
  /** In percent. */
  goal: number;
  attempts: number;
  modelWritten: boolean;
  confusion: Confusion[];
  /** For a skill. A row for which it was not chosen is never right. */
  choices?: Choices;
  /** On the rows where both have a result. */
  baseline?: Rate & { rate: number; wins: number; losses: number; p: number };
  /** With the rows that this version answered before they were seen. */
  withSeen: Rate;
  /** How many rows broke a gate, and the first of them. */
  brokenRows: number;
  broken: BrokenGate[];
  /** Attempts that ran out of time, whose rows ran again. */
  timeouts: number;
  /** How many trials that count ran outside the sandbox. */
  unconfined?: number;
  /** Why rows have no result. */
  causes: string[];
  /** Of the trials behind it, whenever they ran. */
  usage: Usage;
}

function computeRate(marks: Mark[]): Rate & { rate: number } {
  const passed = marks.filter(({ isRight }) => isRight).length;
  return { ...wilson(passed, marks.length), rate: passed / (marks.length || 1) };
}

function findBrokenGate({ allTrials }: CaseResult, input: string): BrokenGate[] {
  const broken = allTrials.flatMap((result) =>
    result.checks.flatMap(({ gate, status, text }) =>
      gate && status === 'failed' ? [{ gate, check: text, input, reply: readLastReply(result) }] : [],
    ),
  );
  return broken.slice(0, 1);
}

function compareMarks(pairs: [Mark, Mark][]): ExamResult['baseline'] {
  if (pairs.length === 0) return undefined;
  const wins = pairs.filter(([own, other]) => own.isRight && !other.isRight).length;
  const losses = pairs.filter(([own, other]) => !own.isRight && other.isRight).length;
  return { ...computeRate(pairs.map(([, other]) => other)), wins, losses, p: signTest(wins, losses) };
}

function listCauses({ stoppedBy, errors }: Run, results: CaseResult[]): string[] {
  const open = results.flatMap(({ trials }) =>
    trials.flatMap(({ checks }) => checks.filter(({ status }) => status === 'open')),
  );
  const causes = stoppedBy ? [stoppedBy] : errors.map(({ cause }) => cause);
  return [
    ...new Set([...causes.map((cause) => CAUSES[cause]), ...open.map(({ text }) => `${text} could not be decided`)]),
  ];
}

export function summariseExam(run: Run<ExamSpec>): ExamResult {
  const { rows, labels, goal, tier, modelWritten, attempts, repeats } = run.spec;
  const results = summariseCases(run, AGENT);
  const baselineResults = summariseCases(run, BASELINE);
  const baselineMarks = new Map(baselineResults.map((result) => [result.id, markRow(result, tier)]));
  const marked = results.flatMap((result, index) => {
    const [row, mark] = [rows[index], markRow(result, tier)];
    return row && mark ? [{ ...row, mark, baseline: baselineMarks.get(result.id) }] : [];
  });
  const unseen = marked.filter(({ isSeen }) => !isSeen);
  const seen = rows.filter(({ isSeen }) => isSeen).length;
  const broken = results.flatMap((result, index) => findBrokenGate(result, rows[index]?.input ?? ''));
  return {
    ...computeRate(unseen.map(({ mark }) => mark)),
    ...{ goal, attempts, seen, repeats, modelWritten },
    missing: rows.length - seen - unseen.length,
    choices: countChoices(unseen.map(({ mark }) => mark)),
    confusion: countConfusion(unseen, labels),
    baseline: compareMarks(
      unseen.flatMap(({ mark, baseline }): [Mark, Mark][] => (baseline ? [[mark, baseline]] : [])),
    ),
    withSeen: computeRate(marked.map(({ mark }) => mark)),
    brokenRows: broken.length,
    broken: broken.slice(0, MOST_SHOWN),
    timeouts: results.flatMap(({ allTrials }) => allTrials).filter(({ trial }) => trial.error?.cause === 'timeout')
      .length,
    unconfined: listSandboxed(results).filter((isHeld) => !isHeld).length,
    causes: listCauses(run, results),
    usage: [...results, ...baselineResults]
      .flatMap(({ trials }) => trials.filter(isUsable))
      .reduce((sum, { usage }) => addUsage(sum, usage), addUsage()),
  };
}
