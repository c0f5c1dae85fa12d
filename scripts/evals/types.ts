// The whole model of an evaluation:
//
//   variants × cases ── run ──> trials ── grade ──> grades ──> Run ──> verdict, comparison, HTML, JSON, JUnit
//
// All of it but `Grader` and the dependencies is plain JSON.

import type { Cause, Fault, ToolCall, Usage } from '../backends/backend.ts';
import type { AgentOptions } from '../formats/agent-options.ts';
import type { Check } from '../formats/checks.ts';
import type { Dimension, SuiteCase } from '../formats/suite.ts';
import type { Host } from '../workspace/hosts.ts';
import type { Executor } from './run/executor.ts';
import type { Scheduler } from './run/scheduler.ts';
import type { BlobStore } from './store/blobs.ts';
import type { Changes, Tree } from './tree.ts';

/** A check as it applies to one turn of a case. */
export interface CaseCheck extends Pick<Check, 'kind' | 'args' | 'text'> {
  /** Comes from what the check says and its turn, so no other edit to the suite changes it. */
  id: string;
  /** From 1. */
  turn: number;
  gate?: string;
}

/** A dimension that the judge scores from 1 to 5. Its grades are stored under `check`. */
export interface ScoredDimension extends Dimension {
  check: string;
}

/** What a good answer holds. It guides the scores, and fails nothing. */
export interface Expectation {
  id: string;
  turn: number;
  goodAnswer: string;
}

/** One task, with what must hold of the answer. */
export interface Case {
  id: string;
  kind: SuiteCase['kind'] | 'trigger';
  /** The user's messages. */
  turns: string[];
  /** Laid over the fixture. */
  files: Tree;
  /** Each mocked server's tools and replies, as `SERVER.json`. They lie outside the trial's folder. */
  mocks?: Tree;
  checks: CaseCheck[];
  dimensions: ScoredDimension[];
  expectations: Expectation[];
  /** For a trigger: the conversation ends when it picks this agent, or after this many other calls. */
  stopAt?: { agent: string; calls: number };
}

/** One way to do the tasks: the agent, the baseline, or the agent with something changed. */
export interface Variant {
  label: string;
  /** A hash of all that decides its behaviour. Variants with the same identity share their trials. */
  identity: string;
  backend: Host;
  /** The model that will answer, with aliases and defaults resolved. Absent when the CLI does not say. */
  modelName?: string;
  /** That name with the user's settings for it, such as "effort low". A trial counts only on the same. */
  model?: string;
  defaultEndpoint: boolean;
  /** False when the CLI reports no cost, or prices another provider's endpoint by its own list. */
  costKnown: boolean;
  /** What is installed in the trial's folder. */
  files: Tree;
  config: AgentOptions;
  /** The skill among `files` that the conversation has to choose. */
  skill?: string;
}

export interface TrialTurn {
  prompt: string;
  reply: string;
  /** All that the agent said, the reply included. */
  texts: string[];
  calls: ToolCall[];
  changes: Changes;
  /** An error ended the turn half way. */
  cutOff?: boolean;
  /** Why the model gave no answer: it refused, said nothing, or ran on to a limit. */
  unanswered?: string;
}

export interface TrialEnvironment {
  /** The one that answered, and the one that the variant had resolved. */
  model?: string;
  resolvedModel?: string;
  cliVersion?: string;
  /** How the way of running such a trial has changed since, if it has. */
  outdated?: string;
  defaultEndpoint: boolean;
  /** The agent had a shell, and the sandbox held it. */
  sandbox?: boolean;
}

/** One conversation of a variant on a case. It never changes once written. */
export interface Trial {
  id: string;
  /** Names the variant's identity and the case's prompts, files and mocks. Checks are no part of it. */
  key: string;
  /** The variant's identity, and the case's id. */
  variant: string;
  case: string;
  /** `lost`: its record is gone, and only the copy of its bad grades is left. */
  status: 'completed' | 'errored' | 'lost';
  error?: Fault;
  turns: TrialTurn[];
  usage: Usage;
  environment: TrialEnvironment;
  /** In ms since 1970. Trials count in this order. */
  endedAt: number;
  /** The time that the agent took, without the wait for a free slot. */
  seconds?: number;
  /** It ran before the case had its last turns, and counts only for its failures. This is never stored. */
  isShorter?: boolean;
  /** It comes from evidence.json, so its turns are on another machine. `picked` is for a trigger. */
  remote?: { picked?: boolean };
}

export interface JudgeReason {
  reason: string;
  quote: string;
  /** False when the judge's quote is nowhere in the trial. */
  quoteFound: boolean;
}

export interface Vote extends JudgeReason {
  pass: boolean;
}

/** What one check, or one dimension, came to in one trial. Grades are only ever added. */
export interface Grade extends Partial<JudgeReason> {
  trial: string;
  check: string;
  /** `open`: there is no result yet, and `reason` may say why. */
  status: 'passed' | 'failed' | 'scored' | 'open';
  /** The score. */
  value?: number;
  /** The ids of the expectations that the judge knew when it scored. */
  expectations?: string[];
  /** The judge's votes so far. */
  votes?: Vote[];
  /** The model that was asked for, and the one that answered. */
  judge?: { asked: string; model?: string };
  /** The check's glob matched no file, so it could not fail. */
  matchedNothing?: boolean;
  /** Whether a `run` check ran in the sandbox. */
  sandbox?: boolean;
  /** Of the judge's call. The first grade of a call carries it all. */
  usage?: Usage;
}

/** A trial with all that is needed to read it. */
export interface TrialContext {
  fixture: Tree;
  variant: Variant;
  testCase: Case;
  trial: Trial;
  grades: Grade[];
}

export interface Services {
  executor: Executor;
  scheduler: Scheduler;
  blobs: BlobStore;
  judgeModel?: string;
}

/** Gives the next grades that a trial lacks, or none when it has all that this grader can give. */
export type Grader = (context: TrialContext, services: Services) => Promise<Grade[]>;

/** One variant on one case, by label and id. */
export interface Assignment {
  variant: string;
  case: string;
  /** The trials that it takes to have a result. */
  required: number;
  /** The trials that it should have after this run. With 0, what is stored is read and nothing is called. */
  wanted: number;
}

export interface Spec {
  variants: Variant[];
  cases: Case[];
  /** The files that every case starts with. */
  fixture: Tree;
  /** In the order of their importance, in case the budget runs out. */
  assignments: Assignment[];
  /** Run the wanted trials anew. They add to the stored ones. */
  fresh?: boolean;
  judgeModel?: string;
}

export interface Run<S extends Spec = Spec> {
  spec: S;
  /** For each assignment: the key of its trials, and how many it should have by now. */
  planned: { key: string; trials: number }[];
  /** Stored and new alike. */
  trials: Trial[];
  grades: Grade[];
  /** The text of the files that trials changed, before and after, by hash. */
  texts: Record<string, string>;
  /** What this run itself called and spent. */
  calls: number;
  usage: Usage;
  /** A call was cut off in mid-request, so it spent more than that. */
  usageIncomplete: boolean;
  errors: { variant: string; case: string; cause: Cause; message: string }[];
  /** Why it ended early. */
  stopped?: string;
  stoppedBy?: Cause;
}
