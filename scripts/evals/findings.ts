// All that an evaluation can conclude or warn of, as data. report/findings.ts has the words for each.

import type { RefDrift } from '../agent/drift.ts';
import type { Cause } from '../backends/backend.ts';
import type { SplitFlaws } from '../dataset/older-split.ts';
import type { StrayLabels } from '../dataset/stray-labels.ts';
import type { Tier } from '../formats/tiers.ts';
import type { Setting } from './policy/cases.ts';
import type { RowFault } from './policy/errors.ts';
import type { WeakSpot } from './results/breakdown.ts';
import type { Shard } from './shards.ts';
import type { GradeError } from './types.ts';

/** Of `total` rows, how many the vote got right with the past rows of their replies, and with today's. */
export interface VoteCounts {
  total: number;
  before: number;
  after: number;
}

export interface FailedCheck {
  /** The check's id, and the suite's words for it. */
  id: string;
  text: string;
  gate?: string;
  /** Only for a case with several turns. */
  turn?: number;
  /** The trial's record is gone, or it ran before the case had more turns. */
  lost?: 'record' | 'shorter';
  /** Only where that is not today's. */
  setting?: Setting;
}

export interface BrokenGate {
  gate: string;
  check: string;
  input: string;
  /** Shown in place of an input that is a commit's id. */
  task?: string;
  reply: string;
}

/** Why rows have no result: calls ended in an error, or a check could not be decided. */
export type MissingCause = { cause: Cause } | { check: string; error?: GradeError };

/** Something that happened in a case. */
export interface InCase {
  what: string;
  case: string;
}

/** The sets of cases that must each meet the bar for scores. */
export type CaseSet = 'present' | 'approved' | 'earlier';

type Empty = Record<string, never>;

export interface FindingParams {
  // Why the verdict is what it is.
  'case-failed': { case: string; checks: FailedCheck[] };
  'low-scores': {
    set: CaseSet;
    met: number;
    total: number;
    percent: number;
    least: number;
    dimension?: string;
    /** The dimensions on which the suite asks for more than `least`. */
    raised?: { dimension: string; least: number }[];
    below: string[];
  };
  'missing-trials': { trials: number; cases: string[] };
  'suite-passed': { cases: number; tier: Tier; isScored: boolean };
  'under-way': Empty;
  /** In the words of a CLI, an API or a grader. */
  error: { message: string };
  'exam-gate': BrokenGate;
  'exam-gates-hidden': { rows: number; shown: number };
  'exam-below-goal': { passed: number; total: number; missing: number; goal: number; judged?: true };
  'exam-interval': { low: number; goal: number };
  'exam-balanced': { floor: number; balanced: number; goal: number; isInterval: boolean };
  'exam-goal-too-low': { floor: number; goal: number; labels: number };
  'exam-idle-floor': { floor: number; goal: number };
  'exam-too-few': { agent: string; rows: number; leftOut: number; areCommits?: true };
  'exam-file-too-new': { agent: string; rows: number; predated: number; command?: string };
  'exam-missing': { rows: number; causes: MissingCause[] };
  'exam-lifted': { agent: string; goal: number };
  'exam-rows-worse': { agent: string; goal: number; isWorse: boolean } & VoteCounts;
  'exam-unmarked': {
    agent: string;
    marked: number;
    sample: number;
    why: 'brief' | 'contradicted' | 'reopened' | 'lenient';
    isElsewhere?: true;
  };
  'exam-corrected': { share: number; goal: number; isInterval: boolean };
  'exam-passed': { goal: number; by?: 'judge' | 'marks' };

  // Warnings about the exam.
  'exam-weak-spots': { goal: number; spots: WeakSpot[]; checks: string[]; judged?: true };
  'exam-baseline-level': { wins: number; losses: number; isPlain?: true };
  'exam-baseline-guessing': Empty;
  'exam-vote-level': { wins: number; losses: number; isWorse: boolean; moreRows?: number };
  'exam-goal-lowered': { from: number; to: number };
  'exam-overused': { attempts: number };
  'exam-faults': { fault: RowFault; rows: number };
  'exam-skipped-lookup': { rows: number; total: number };
  'exam-conversations-cut': { rows: number; total: number };
  'exam-no-conversation': Empty;
  'exam-silent-user': { rows: number; total: number };
  'exam-retried': { cause: Cause; tries: number };
  'exam-dropped-misses': { rows: number; misses: number; lift: number };
  'exam-rows-added': { replies: number; total: number; added: number; installed: number; vote?: VoteCounts };
  'stray-labels': StrayLabels;
  'exam-past-rows': { rows: number };
  'exam-removed': { history: { passed: number | null; total: number | null }[] };
  'exam-outdated': { rows: number };
  'exam-older-votes': Empty;
  'exam-look-alikes': SplitFlaws;
  'exam-unproved': { rows: number };
  'exam-idle-rows': { rows: number };
  'exam-edited-tests': { rows: number };
  'exam-supplied-files': { rows: number };
  'exam-seen': { rows: number; areCommits?: true };
  'exam-predated': { rows: number };
  'judge-examples': { examples: number };
  'exam-gate-unjudged': { gate: string };

  // Warnings about the suite and the run.
  shard: Shard;
  overruled: { case: string; check: string; gate?: string; passed: boolean; reason: string };
  'overruled-without-reason': { agent: string; cases: string[] };
  flaky: { cases: string[] };
  'dropped-failures': { cases: string[] };
  'denied-calls': { calls: (InCase & { tool: string })[] };
  'unanswered-calls': { calls: InCase[] };
  'rejected-calls': { calls: InCase[] };
  'unmatched-glob': { check: string; gate?: string; case: string };
  'edited-tests': { files: InCase[] };
  'supplied-files': { files: InCase[] };
  'idle-commands': { cases: string[] };
  'idle-cases': { cases: string[] };
  'near-misses': { checks: InCase[] };
  'shallow-globs': { missed: { glob: string; path: string }[] };
  'conversations-cut': { cases: string[] };
  'silent-user': { cases: string[] };
  'unfinished-tries': { cases: string[] };
  'unfinished-changes': { files: InCase[] };
  'other-settings': { settings: Setting[] };
  'judged-on-part': { cases: string[] };
  'outdated-trials': { reasons: string[] };
  'remote-trials': { cases: string[] };
  'baseline-losses': { cases: string[] };
  'baseline-level': { noun: string; isPlain?: true };
  'skipped-lookup': { trials: number; total: number };
  'not-chosen': { cases: string[] };
  'wrong-trigger': { noun: string; prompt: string; should: boolean };
  'lint-doubts': { rules: string[] };
  'ref-behind': { agent: string } & RefDrift;
  'custom-endpoint': Empty;
  /** In the words of the self-test, which could not be run. */
  'untested-cli': { message: string };
  'other-model': { model: string; recorded: boolean };
  'forced-model': { model?: string };
  /** In the words of the back end that cannot keep the limit. */
  unenforced: { message: string };
  stale: Empty;

  // Why `tune` did not keep an edit.
  'edit-other-file': { file: string };
  'edit-judge-source': { file: string };
  'edit-does-not-apply': { file: string; old: string; times: number };
  'edit-empty': Empty;
  'edit-pastes-rows': Empty;
  'edit-not-prose': Empty;
  'edit-fails-lint': { message: string };
  'edit-breaks-gate': { gate: string };
  'edit-breaks-cases': { cases: string[] };
  'edit-breaks-trigger': { prompt: string; should: boolean };
  'edit-no-better-at-first': { total: number };
  'edit-no-clear-gain': { fixed: number; broken: number; total: number };
}

export type FindingCode = keyof FindingParams;

export type Finding = { [Code in FindingCode]: { code: Code; params: FindingParams[Code] } }[FindingCode];

export function finding<Code extends FindingCode>(code: Code, params: FindingParams[Code]): Finding {
  return { code, params } as Finding;
}

/** The finding, if the condition holds. */
export function findingIf<Code extends FindingCode>(
  holds: unknown,
  code: Code,
  params: FindingParams[Code],
): Finding[] {
  return holds ? [finding(code, params)] : [];
}
