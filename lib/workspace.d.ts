// @generated from scripts/public/workspace.ts by `npm run compile`. Do not edit.
// What a caller of the library can ask for. `npm run compile` copies this folder to lib/ as the package's
// declarations, so it holds only types, and imports nothing from the rest of the source.
import type { CustomGrader, Graded } from './grading.js';
import type {
  AllResult,
  ComparePlanResult,
  CompareResult,
  PracticeResult,
  RunResult,
  TuneResult,
  ValidatePlanResult,
  ValidateResult,
  VerifyResult,
} from './results.js';

/** Each method works as its command would if it were started in `dir`. Nothing is read until one is called. */
export type OpenWorkspace = (dir: string) => Workspace;

/** A method's options are the flags of its command, in camel case. */
export interface Workspace {
  validate(
    name: string,
    options: ValidateParams & { dryRun: true; practice?: boolean },
  ): Promise<Printable<ValidatePlanResult>>;
  validate(name: string, options: ValidateParams & { practice: true }): Promise<Printable<PracticeResult & Graded>>;
  validate(name: string, options?: ValidateParams): Promise<Printable<ValidateResult & Graded>>;
  compare(name: string, options: CompareParams & { dryRun: true }): Promise<Printable<ComparePlanResult>>;
  compare(name: string, options: CompareParams): Promise<Printable<CompareResult>>;
  /** `validate --all` and `compare --all`. */
  validateAll(options: ValidateAllParams & { dryRun: true }): Promise<PrintableAll<ValidatePlanResult>>;
  validateAll(options?: ValidateAllParams): Promise<PrintableAll<ValidateResult>>;
  compareAll(options: CompareParams & { dryRun: true }): Promise<PrintableAll<ComparePlanResult>>;
  compareAll(options?: CompareParams): Promise<PrintableAll<CompareResult>>;
  tune(name: string, options?: TuneParams): Promise<Printable<TuneResult>>;
  run(agent: string, prompt: string, options?: RunParams): Promise<Printable<RunResult>>;
  verify(name?: string, options?: VerifyParams): Promise<Printable<VerifyResult>>;
}

/** `terminal` is how the command would have ended. It is not enumerable, so the JSON of a result leaves it out. */
export type Printable<T, Exit = 'fine' | 'no' | 'unfinished'> = T & { readonly terminal: { text: string; exit: Exit } };

/** One agent's bad input rejects nothing, and ends as `usage`. */
export type PrintableAll<Result> = Printable<AllResult<Result>, 'fine' | WorkspaceError['kind']>;

/** What every method rejects with. The kinds stand for the exit codes 1, 2 and 3. */
export interface WorkspaceError extends Error {
  kind: 'no' | 'usage' | 'unfinished';
  /** The keys that `--json` prints beside `error`. */
  details: object;
}

export interface CallParams {
  signal?: AbortSignal;
  /** Something to know before the result, such as who pays for the calls. */
  onNotice?(line: string): void;
  /** The work is waiting, for the API or for another command. */
  onWait?(line: string): void;
}

export interface EvaluationParams extends CallParams {
  backend?: 'claude' | 'codex' | 'gemini' | 'cursor';
  concurrency?: number;
  judgeModel?: string;
  /** The model that plays a simulated user. */
  userModel?: string;
  /** In US dollars. */
  maxCost?: number;
  /** Seconds for one turn. */
  timeout?: number;
  allowRun?: boolean;
  sandbox?: boolean;
  /** Before each round of work, with the number of steps in it. */
  onStart?(steps: number): void;
  onStep?(step: FinishedStep): void;
}

export interface FinishedStep {
  label: string;
  /** A row of the exam is only ever `done` or `errored`. */
  status: 'passed' | 'failed' | 'errored' | 'done';
  error?: string;
  /** False for the baseline, which is expected to fail. */
  isTallied: boolean;
}

export interface ValidateParams extends EvaluationParams {
  trials?: number;
  case?: string[];
  model?: string;
  baseline?: boolean;
  exam?: boolean;
  fresh?: boolean;
  /** Part `index` of `count`, from 1. */
  shard?: { index: number; count: number };
  junit?: string;
  summary?: string;
  /** A git revision to compare the results and the tests with. */
  base?: string;
  graders?: CustomGrader[];
}

export type ValidateAllParams = Omit<ValidateParams, 'case' | 'graders'>;

export interface CompareParams extends EvaluationParams {
  with?: string[];
  ablate?: boolean;
  summary?: string;
  failIfWorse?: boolean;
}

export interface TuneParams extends EvaluationParams {
  rounds?: number;
  proposerModel?: string;
  apply?: boolean;
}

export interface RunParams extends CallParams {
  backend?:
    | 'claude'
    | 'codex'
    | 'gemini'
    | 'cursor'
    | 'glm'
    | 'kimi'
    | 'opencode'
    | 'grok'
    | 'antigravity'
    | 'command-code';
  permission?: 'read-only' | 'safe-edit' | 'yolo';
  model?: string;
  cwd?: string;
  session?: string;
  /** Seconds for the whole run. */
  timeout?: number;
}

export interface VerifyParams extends CallParams {
  keys?: string;
  /** A git revision, whose keys are trusted and with which each agent is compared. */
  base?: string;
  summary?: string;
}
