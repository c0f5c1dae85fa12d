// What the library returns: the keys that each command prints with --json.

export interface TokenUsage {
  inputTokens: number;
  outputTokens: number;
  costUsd: number;
}

export interface CallCost {
  /** False when the CLI reports no cost, or another provider sets the price. */
  known: boolean;
  /** By this call alone. */
  spent: TokenUsage;
}

/** `low` and `high` bound the 95% interval of the share that passed. */
export interface PassRate {
  passed: number;
  total: number;
  low: number;
  high: number;
}

export interface LabelMixUp {
  expected: string;
  got: string;
  count: number;
}

/** How often a conversation chose a skill. */
export interface SkillChoices {
  chosenAndRight: number;
  chosenAndWrong: number;
  notChosen: number;
}

export interface CaseReport {
  id: string;
  kind: string;
  status: 'passed' | 'failed' | 'incomplete';
  flaky: boolean;
  missing: number;
  scores: Record<string, number>;
  failures: string[];
  trials: {
    status: 'passed' | 'failed' | 'errored';
    chosen?: boolean;
    failed: { text: string; turn: number; gate?: string; reason?: string; quote?: string }[];
    scores: { dimension: string; score: number; reason: string; quote: string }[];
    usage: TokenUsage;
    error?: string;
    transcript: string;
  }[];
}

/** The mean for one task, without the judge, the set-up and the checks. */
export interface MeanTaskCost {
  /** Absent where the price is not known. */
  costUsd?: number;
  tokens: number;
  seconds?: number;
}

export interface CheckReport {
  /** As `## Examples` spells it. After the first turn, it starts with "turn 2: " or the like. */
  check: string;
  passed: number;
  total: number;
}

/** Five rows or more that have `value` in `column`. */
export interface GroupReport {
  column: string;
  value: string;
  passed: number;
  total: number;
  /** Present when the rows have several checks. */
  checks?: CheckReport[];
}

export interface RowsReport {
  /** A model decided some of the results. */
  judged?: boolean;
  /** Absent for a rate that rests on older evidence. */
  checks?: CheckReport[];
  /** By the columns under `by:`, and by `file type` for rows that have files. */
  groups?: GroupReport[];
}

/** A judge against the user's marks. */
export interface JudgeAgreement {
  marks: number;
  agreed: number;
  /** Passed by the judge and marked bad, and the other way round. */
  tooLenient: number;
  tooHarsh: number;
}

export interface ExamReport extends PassRate, RowsReport {
  /** Like `passed`, `low` and `high`, it is never corrected. */
  rate: number;
  judged: boolean;
  /** Once the whole sample is marked: the corrected rate with its 95% interval, which then decides the verdict. */
  calibration?: JudgeAgreement & { rate: number; low: number; high: number };
  /** For a judged exam. `later` is of the marks beyond the sample. */
  review?: { sample: number; marked: number; later?: JudgeAgreement };
  /** For an exam from git history, or one that a model judged: the sentences that the other views lead with. */
  summary?: string;
  commits?: {
    host: string;
    /** Absent when the baseline is a short prompt. */
    baseline?: 'as-it-comes' | 'without-instructions';
    lastReadable: string;
    /** The builder read this many files as they stand after this many of the fixes that count. */
    builderRead: { files: number; fixes: number };
  };
  /** With a simulated user: the rows that `turns` cut short, and those in which it wrote nothing, if any. */
  cutShort?: number;
  silentUser?: number;
  /** For tasks in a repository. */
  perTask?: { agent?: MeanTaskCost; baseline?: MeanTaskCost };
  /** In percent. */
  goal: number;
  attempts: number;
  /** Every attempt, oldest first. One that an older release made has `null` for its totals. */
  history: { passed: number | null; total: number | null; corrected?: number }[];
  /** The share that giving the commonest answer every time gets. */
  floor: number;
  /** The mean of each label's rate. The goal applies to it too when the floor reaches the goal. */
  balanced?: number;
  seen: number;
  missing: number;
  modelWritten: boolean;
  confusion: LabelMixUp[];
  /** On the rows where both have a result. */
  baseline?: PassRate & { rate: number; wins: number; losses: number; p: number };
  /** With `lookup` and labels: the rows whose answer agrees with the vote of the nearest past rows. `share` is of all rows. */
  unattended?: PassRate & { share: PassRate };
  /** The other rows, which need a person. */
  flagged?: PassRate;
  /** The share that the vote alone gets right. */
  withoutModel?: number;
  /** That vote against the agent. The wins and the conclusion are the agent's. */
  vote?: PassRate & Pick<VersionDifference, 'conclusion' | 'moreRows'> & { wins: number; losses: number; p: number };
  /** The first rows that broke a gate. They count as seen from then on. */
  broken: { gate: string; check: string; input: string; reply: string }[];
  choices?: SkillChoices;
}

/** One version against another, on the tasks that both have a result for. */
export interface VersionDifference {
  conclusion: 'better' | 'worse' | 'unclear';
  fixed: string[];
  broken: string[];
  scoredHigher?: string[];
  scoredLower?: string[];
  /** Gates that only this version breaks on a task, and those that only the other does. They outrank any gain. */
  gatesBroken: { gate: string; task: string }[];
  gatesFixed: { gate: string; task: string }[];
  p?: number;
  /** When unclear: about how many more tasks would tell. */
  moreRows?: number;
}

export interface ValidateResult {
  name: string;
  verdict: 'ship' | 'no-ship' | 'incomplete';
  reasons: string[];
  warnings: string[];
  /** The same two lists as data. */
  findings: Record<'reasons' | 'warnings', { code: string; params: object }[]>;
  passRate: PassRate;
  /** pass^k: of the cases with `trials` trials or more, those that passed in all. `single` counts each trial. */
  everyTime?: { trials: number; passed: number; total: number; single: { passed: number; total: number } };
  cases: CaseReport[];
  baselineCases: CaseReport[];
  flaky: string[];
  exam?: ExamReport;
  baseline?: {
    cases: { id: string; outcome: 'win' | 'loss' | 'tie'; agent: number; baseline: number }[];
    wins: number;
    losses: number;
    ties: number;
    p: number;
    conclusion: string;
  };
  /** `picked` is null until the trigger has been tried. */
  triggers: { prompt: string; should: boolean; picked: boolean | null }[];
  sinceShipped?: { id: string; change: string }[];
  againstShipped?: VersionDifference & { total: number };
  environment: {
    backend: string;
    cliVersions: string[];
    models: string[];
    /** The one that the CLI said it would use, with the user's settings for it. */
    resolvedModel?: string;
    judgeModels: string[];
    defaultEndpoint: boolean;
    sandbox?: boolean;
  };
  choices?: SkillChoices;
  unusedTools: string[];
  errors: { case: string; message: string }[];
  calls: number;
  /** False when another model was tried, which leaves the agent's verdict as it was. */
  recorded: boolean;
  /** How trials differ from the installed agent's use. */
  differences: string[];
  report: string;
  cost: CallCost & { complete: boolean; total: TokenUsage };
  /** Only with `base`. */
  sinceBase?: BaseChanges;
}

export interface CallError {
  variant: string;
  case: string;
  cause: string;
  message: string;
}

export interface PracticeResult {
  name: string;
  practice: RowsReport & {
    passed: number;
    total: number;
    missing: number;
    misses: {
      input: string;
      expected?: string;
      got: string;
      chosen?: boolean;
      failed: string[];
      /** The same checks. `message` says what was expected and what came, and a field has both as values too. */
      checks: { check: string; message: string; expected?: string; got?: string }[];
      /** Each `run` check that failed, with the end of its output. */
      commands: { command: string; output: string }[];
      transcript: string;
    }[];
    confusion: LabelMixUp[];
    choices?: SkillChoices;
  };
  calls: number;
  errors: CallError[];
  cost: CallCost;
}

/** `user` is there when one is simulated. Such a conversation counts at its longest. */
export type PlannedCalls = Record<'agent' | 'baseline' | 'judge' | 'trigger', number> & { user?: number };

export interface ValidatePlanResult {
  name: string;
  dryRun: true;
  calls: PlannedCalls & { total: number };
  planned: (PlannedCalls & { job: string })[];
  /** Present when the exam has too few rows to be taken. */
  warnings?: string[];
}

/** Its `checks` and `groups` are those of the practice rows. */
export interface VariantReport extends PassRate, RowsReport, VersionDifference {
  label: string;
  model?: string;
  missing: number;
  everyTime?: ValidateResult['everyTime'];
  /** The tasks that both it and `current` have a result for. */
  paired: number;
  /** The conclusion, said of `current` against this variant. */
  current?: VersionDifference['conclusion'];
  /** The side that passes the whole suite, where the other fails a case and so would not ship. */
  alonePassesSuite?: 'current' | 'variant';
  costKnown: boolean;
  costPerTask: number;
  tokensPerTask: number;
  secondsPerTask: number;
}

export interface CompareResult {
  name: string;
  variants: VariantReport[];
  /** The practice rows, by the id of their task. */
  rows: Record<string, { input: string; expected?: string }>;
  report: string;
  calls: number;
  errors: CallError[];
  cost: CallCost;
}

export interface ComparePlanResult {
  name: string;
  dryRun: true;
  /** By variant. */
  calls: Record<string, number>;
}

export interface TuneRound {
  round: number;
  edits: { file: string; old: string; new: string }[];
  why: string;
  /** Why it was not kept. */
  reason?: string;
  rate?: number;
}

export interface TuneResult {
  name: string;
  before?: number;
  after?: number;
  /** A model decided those rates. */
  judged?: boolean;
  diff: string;
  kept: TuneRound[];
  rejected: TuneRound[];
  applied: boolean;
  backups: string[];
  error?: string;
  calls: number;
  report: string;
  cost: CallCost;
}

export interface RunResult {
  result: string;
  agent: string;
  exit_code: number;
  /** In ms. */
  execution_time: number;
  status: 'success' | 'error';
  backend: string;
  /** With `lookup` and labels: whether the answer differs from the vote of the nearest past rows. */
  needs_person?: boolean;
  warnings?: string[];
}

/** What changed since the revision of `base`. */
export interface BaseChanges {
  base: string;
  /** The ids of cases, for each host that has results on both sides. */
  results: {
    host: string;
    fixed: string[];
    broken: string[];
    scoredHigher: string[];
    scoredLower: string[];
    added: { id: string; status: 'passed' | 'failed' | 'incomplete' }[];
    noResult: string[];
    /** The rates, as fractions. */
    exam?: { before: number; after: number; judged?: boolean };
  }[];
  /** The changes to the tests that could let a worse agent pass. */
  weakened: string[];
}

export interface VerifiedAgent {
  name: string;
  ok: boolean;
  /** Each names a file and the fix. */
  problems: string[];
  /** What was not verified, and warnings. */
  notes: string[];
  /** It was delivered once, and none of its installed files is left. */
  uninstalled?: boolean;
  /** With `base`, for an agent whose folder has changed since. */
  sinceBase?: BaseChanges;
}

export interface VerifyResult {
  ok: boolean;
  agents: VerifiedAgent[];
  /** The agents that are still in design. */
  skipped: string[];
  error?: string;
}

/** What the planned calls would cost at the prices of earlier runs. */
export interface CostEstimate {
  calls: number;
  /** Without the calls of `unpriced`. */
  costUsd: number;
  /** The calls for which no price is known. */
  unpriced: number;
}

/** How the version `of` does against another. `worse` is a clear loss, or the loss of a passing suite or verdict. */
export interface AgentChange {
  of: string;
  against: string;
  conclusion: 'worse' | 'may be worse' | 'unknown' | 'no clear change' | 'better';
  /** Of the `total` tasks that have a result on both sides. */
  broken: number;
  fixed: number;
  total: number;
  /** The rates, as fractions. */
  exam?: { before: number; after: number; judged?: boolean };
}

/** An agent that could not be checked has `error` in place of the usual keys. */
export type AgentEntry<Result> = { name: string; exitCode: number } & (
  | (Result & { estimate: CostEstimate; changes?: AgentChange[] })
  | { error: string }
);

export interface AllResult<Result> {
  dryRun?: true;
  /** Worst first. */
  agents: AgentEntry<Result>[];
  skipped: { name: string; reason: string }[];
  /** Made before the first call. */
  estimate: CostEstimate;
  calls: number;
  cost: CallCost;
}
