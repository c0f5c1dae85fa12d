// The whole model of an evaluation:
//
//   cases × variants ── run ──> trials ── grade ──> grades ── policy ──> results and findings ──> report/
//
// All of it is plain JSON.

import type { JudgeSource } from '../agent/judge-sources.ts';
import type { Cause, Fault, ToolCall, Usage } from '../backends/backend.ts';
import type { AgentOptions } from '../formats/agent-options.ts';
import type { Check } from '../formats/checks.ts';
import type { SimulatedUser } from '../formats/simulated-user.ts';
import type { Dimension, Setup, SuiteCase } from '../formats/suite.ts';
import type { Host } from '../workspace/hosts.ts';
import type { Changes, Entry, Tree } from './tree.ts';

/** A check as it applies to one turn of a case. */
export interface CaseCheck extends Pick<Check, 'kind' | 'args' | 'alternatives' | 'text' | 'style' | 'schema'> {
  /** Comes from what the check says and its turn, so no other edit to the suite changes it. */
  id: string;
  /** From 1. */
  turn: number;
  /** It waits for the end of a simulated conversation, and covers all the turns from `turn` on. */
  toEnd?: true;
  gate?: string;
}

/** A dimension that the judge scores from 1 to 5. Its grades are stored under `check`. */
export interface ScoredDimension extends Dimension {
  check: string;
  /** The lowest score that is good enough. */
  least: number;
}

/** What a good answer holds. It guides the scores, and fails nothing. */
export interface Expectation {
  id: string;
  turn: number;
  toEnd?: true;
  goodAnswer: string;
}

/** A reply to a practice row that the user marked, cut to length. */
export interface JudgeExample {
  /** The reply's id, and the hash of its row's input. */
  id: string;
  row: string;
  /** When it was marked, in ms since 1970. */
  at: number;
  conversation: { user: string; assistant: string }[];
  mark: 'good' | 'bad';
  note: string;
}

/** The examples that the judge is shown for one row, and their hash. */
export interface JudgeLessons {
  examples: Pick<JudgeExample, 'conversation' | 'mark' | 'note'>[];
  version: string;
}

/** The user's own answer to one `judge:` check of the suite, for one reply. */
export interface Ruling {
  /** Names the reply and the check: see `nameJudgedReply`. */
  id: string;
  trial: string;
  case: string;
  check: string;
  passed: boolean;
  reason: string;
}

export interface JudgeMarks {
  examples: JudgeExample[];
  rulings: Ruling[];
  /** When the last such mark was made or taken back, in ms since 1970. */
  until?: number;
}

/** A repository at one commit. */
export interface Checkout {
  dir: string;
  commit: string;
  /** The files that no trial gets. */
  withheld: string[];
  /** Each link's path and target. */
  links: [string, string][];
}

/** What a trial finds when it begins. */
export interface Start {
  repository?: Checkout;
  /** The repository's files and the fixture's. The cases of a suite share this object. */
  fixture: Tree;
  /** The case's own, laid over the fixture. */
  files: Tree;
  /** Each mocked server's tools and replies, as `SERVER.json`. They lie outside the trial's folder. */
  mocks?: Tree;
  /** Runs on these files before the agent does. What it makes is no change of the agent's. */
  setup?: Setup;
}

/** What `run` checks never take from the agent. */
export interface Hidden {
  globs: string[];
  /** The case's own files that only checks get. */
  files: Tree;
}

export interface Simulation extends SimulatedUser {
  /** The one that is asked to play the user. */
  model: string;
}

/** One task, with all that is needed to run it and to grade the answer. */
export interface Case {
  id: string;
  /** The suite's cases must always hold. The others are rows of past work, and give a rate. */
  split: 'suite' | 'practice' | 'exam';
  kind: SuiteCase['kind'] | 'trigger';
  /** The written messages, and who carries on after them. */
  user: { turns: string[]; simulated?: Simulation };
  start: Start;
  /** The one of `start.files` that a row is about. An image has no text. */
  file?: { path: string; text?: Entry; excerpt?: string };
  hidden?: Hidden;
  /** What a commit that does the task changes in the starting files. */
  solution?: Changes;
  /** In seconds, for the set-up and for each `run` check. */
  commandTimeout?: number;
  /** The suite was approved while a claim to be done, beside `run` checks that pass at the start, was still allowed. */
  isIdleExcused?: boolean;
  checks: CaseCheck[];
  dimensions: ScoredDimension[];
  expectations: Expectation[];
  /** The documents that the judge is shown. They are part of the ids of its checks and dimensions. */
  sources?: JudgeSource[];
  /** Only for a row that is judged. */
  lessons?: JudgeLessons;
  /** Only in the suite. */
  rulings?: Ruling[];
  /**
   * For a row: its input and its right answer. Where that is a list, `accepted` has each answer that is right.
   * `task` is for a row whose input says nothing to a reader, as a commit's id does.
   * `groups` is for a practice row: its value in each column by which results are grouped.
   */
  metadata: { input?: string; expected?: string; accepted?: string[]; task?: string; groups?: Record<string, string> };
  /** For a trigger: the conversation ends when it picks this agent, or after this many other calls. */
  stopAt?: { agent: string; calls: number };
}

/** An ordinary conversation, with the repository's own instructions or without them. */
export type PlainCli = 'as-it-comes' | 'without-instructions';

/** One way to do the tasks: the agent, the baseline, or the agent with something changed. */
export interface Variant {
  label: string;
  /** The `parent` is the conversation that should pick the agent. A `rival` is another version of it. */
  role: 'agent' | 'baseline' | 'parent' | 'rival';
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
  /** For a baseline that is given no prompt. */
  plain?: PlainCli;
  /** The skill among `files` that the conversation has to choose. */
  skill?: string;
  /** Only for an instruction file: the repository's other ones that it names, which its trials get too. */
  companions?: string[];
  /** The folder among `files` that holds the past rows which it looks up. */
  lookup?: string;
  /** With `lookup`, a hash of all but those rows. An exam's rate outlasts more of them. */
  identityWithoutRows?: string;
  /** By the id of a case, the places of the past rows that would give its answer away. Its trials go without them. */
  skipped?: Record<string, number[]>;
  /** The same for the agents that it uses, by the folder of their past rows. */
  usedSkipped?: Record<string, Record<string, number[]>>;
}

export interface TrialTurn {
  prompt: string;
  /** A simulated user wrote the prompt. */
  simulated?: boolean;
  reply: string;
  /** All that the agent said, the reply included. */
  texts: string[];
  calls: ToolCall[];
  changes: Changes;
  /** An error ended the turn half way. */
  cutOff?: boolean;
  /** Why the model gave no answer: it refused, said nothing, or ran on to a limit. */
  unanswered?: string;
  /** How often it was shown past rows. Those look-ups are not among `calls`. */
  lookups?: number;
}

export interface TrialEnvironment {
  /** The one that answered, and the one that the variant had resolved. */
  model?: string;
  resolvedModel?: string;
  /** The one that was asked to play the user. */
  userModel?: string;
  cliVersion?: string;
  /** The `SETUP` under which it ran, from 3 on. */
  setup?: number;
  /** How the way of running such a trial has changed since, if it has. */
  outdated?: string;
  defaultEndpoint: boolean;
  /** The agent had a shell, and the sandbox held it. */
  sandbox?: boolean;
}

/** What the nearest past rows said of a row's task, and what follows for the reply. */
export interface TrialVote {
  /** Absent when no row was similar, or two labels tied. */
  label?: string;
  needsPerson: boolean;
}

/** Tells one set of installed past rows from another, and says how many they were. */
export interface PastRowsStamp {
  hash: string;
  rows: number;
}

/** A simulated user's part in a trial. */
export interface TrialUser {
  usage: Usage;
  /** It had more to say when the case's `turns` were used up. */
  wasCut?: boolean;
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
  /** The agent's own. */
  usage: Usage;
  user?: TrialUser;
  environment: TrialEnvironment;
  /** In ms since 1970. Trials count in this order. */
  endedAt: number;
  /** The time that the agent took, without the wait for a free slot. */
  seconds?: number;
  /** For a row, when the variant looks up rows that have labels. */
  vote?: TrialVote;
  /** For a row of the exam, whose reply outlasts the past rows that it was given with. */
  pastRows?: PastRowsStamp;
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

/** Why a check has no result. */
export type GradeError = 'not-found' | 'timeout' | 'overflow' | 'sandbox' | 'passes-idle' | 'unobserved' | 'crashed';

export interface GradeAuthor {
  grader: string;
  /** For the judge, the model that was asked for. For a `run` check, `COMMAND_VERSION`. */
  version?: string;
  /** The model that answered. */
  model?: string;
  /** The version of the examples that the judge was shown. */
  lessons?: string;
}

/** What one check, or one dimension, came to in one trial. Grades are only ever added. */
export interface Grade extends Partial<JudgeReason> {
  trial: string;
  check: string;
  by: GradeAuthor;
  /** `open`: there is no result, because of an `error` or because more votes are due. */
  status: 'passed' | 'failed' | 'scored' | 'open';
  /** A score or a measurement. 0 is a value like any other. */
  value?: number;
  error?: GradeError;
  /** For a field that is wrong: the right value, and the reply's if it had the field. */
  expected?: string;
  got?: string;
  /** The ids of the expectations that the judge knew when it scored. */
  expectations?: string[];
  /** The judge's votes so far. */
  votes?: Vote[];
  /** The check's glob matched no file, so it could not fail. */
  matchedNothing?: boolean;
  /** The tests and scripts that a `run` check passed with, and that the agent had changed. */
  editedTests?: string[];
  /** The solution's files, other than tests, that a `run` check passed with in place of the agent's. */
  supplied?: string[];
  /** The case's commands all succeed at the start. Either another check asks for the work, or the case passes without it. */
  idle?: 'guards' | 'passes';
  /** The judge was shown the diff of a file that is too long to show whole. */
  sawLongEdit?: boolean;
  /** Whether a `run` check ran in the sandbox. */
  sandbox?: boolean;
  /** Of the judge's call. The first grade of a call carries it all. */
  usage?: Usage;
}

/** One variant on one case. `key` names its trials. */
export interface CellAddress {
  key: string;
  variant: Variant;
  testCase: Case;
}

export interface TrialRecord {
  trial: Trial;
  grades: Grade[];
}

/** A trial with all that is needed to grade it, wherever it ran. */
export interface TrialContext extends TrialRecord {
  variant: Variant;
  testCase: Case;
}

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
  /** In the order of their importance, in case the budget runs out. */
  assignments: Assignment[];
  /** Run the wanted trials anew. They add to the stored ones. */
  fresh?: boolean;
  judgeModel?: string;
}

/** What a command called and spent. */
export interface Spending {
  calls: number;
  usage: Usage;
  /** A call was cut off in mid-request, so it spent more than that. */
  usageIncomplete: boolean;
}

export interface Run<S extends Spec = Spec> extends Spending {
  spec: S;
  /** For each assignment: the key of its trials, and how many it should have by now. */
  planned: { key: string; trials: number }[];
  /** Stored and new alike. */
  trials: Trial[];
  grades: Grade[];
  /** What reports show of the files that trials changed: see `collectTexts`. */
  texts: Record<string, string>;
  errors: { variant: string; case: string; cause: Cause; message: string }[];
  /** Why it ended early. */
  stopped?: string;
  stoppedBy?: Cause;
  /** A sentence for each CLI on which the self-test could not be run. */
  untested?: string[];
}
