// The records that this machine seals for an agent.
import type { Agent } from './agent.ts';
import { HOSTS, type Host } from './hosts.ts';
import { hasAbsoluteRoot, type Install, migrateInstalls } from './installs.ts';
import { readVerified } from './records.ts';
import { array, boolean, literal, nullable, number, object, optional, record, string, unknown } from './shape.ts';

export type Verdict = 'ship' | 'no-ship' | 'incomplete';

/** What the user agreed to by typing /build. */
export interface Approval {
  brief: string;
  /** A hash for each part of the suite and each fixture file, by a label that the user can read. */
  parts: Record<string, string>;
  /** A hash for each hook, script and command that the source had. Absent from an earlier version's, which covers all. */
  code?: Record<string, string>;
  /** Copied from the brief for the hooks, which cannot read YAML. */
  projects: string[];
  hosts: Host[];
  /** The version of lint's rules that the suite met. The first version recorded none. */
  rules?: number;
  /** The hash of the approval that evidence.json held at the time. Evidence with any other came later. */
  supersedes?: string;
}

export interface CaseSummary {
  id: string;
  status: 'passed' | 'failed' | 'incomplete';
  /** The mean over dimensions. */
  score: number;
  /** Of one trial, without its judge. */
  costUsd: number;
}

/** Rises when a change to how agents are set up makes some earlier verdicts untrue. */
export const SETUP = 3;

export interface Environment {
  backend: Host;
  cliVersions: string[];
  models: string[];
  /** The one that the CLI said it would use, with the user's settings for it. Earlier releases noted none. */
  resolvedModel?: string;
  judgeModels: string[];
  defaultEndpoint: boolean;
  /** True when the sandbox held the shell and the `run` checks of every trial that counts. */
  sandbox?: boolean;
  /** The `SETUP` of its trials. The first set-up recorded none. */
  setup?: number;
}

interface StoredRate {
  passed: number;
  total: number;
  /** The 95% interval, as fractions. */
  low: number;
  high: number;
}

interface StoredCheck {
  check: string;
  passed: number;
  total: number;
}

interface StoredGroup extends Omit<StoredCheck, 'check'> {
  column: string;
  value: string;
  checks?: StoredCheck[];
}

interface StoredAttempt {
  passed: number | null;
  total: number | null;
  /** The rate by the user's marks. */
  corrected?: number;
}

/** The judge against the user's marks, and the rate that they correct. */
interface StoredCalibration extends Pick<StoredRate, 'low' | 'high'> {
  marks: number;
  agreed: number;
  tooLenient: number;
  tooHarsh: number;
  rate: number;
}

/** The totals of an exam. */
export interface ExamTotals extends StoredRate {
  /** In percent. */
  goal: number;
  attempts: number;
  /** An older release noted none of these four. Its own attempts have `null` for their totals. */
  history?: StoredAttempt[];
  floor?: number;
  balanced?: number;
  hasOlderVotes?: boolean;
  /** It has too few rows for a verdict. */
  isTooSmall?: boolean;
  seen: number;
  modelWritten: boolean;
  /** A model decided rows. */
  judged?: boolean;
  calibration?: StoredCalibration;
  /** The verdict waits for the user's marks. */
  awaitsMarks?: boolean;
  /** When the last mark that it knows was made, in ms since 1970. */
  markedAt?: number;
  baselineRate?: number;
  /** With `lookup` and labels: the rows that need no person, those that do, and the rate of the vote alone. */
  unattended?: StoredRate & { share: StoredRate };
  flagged?: StoredRate;
  withoutModel?: number;
  confusion: { expected: string; got: string; count: number }[];
  /** An older release noted neither. */
  checks?: StoredCheck[];
  groups?: StoredGroup[];
  /** For an exam from git history, as `validate --json` has them. Only the sentence is read back. */
  commits?: unknown;
  perTask?: unknown;
  /** All that in a sentence. */
  summary: string;
}

export const NO_EXAM =
  'Accuracy on new work is unknown: there is no exam. The suite tests only the cases that it was built on.';

export const OLDER_VOTES =
  "An older agentspawn judged this exam, and voted again only on rows that failed, so its rate may be too high. Validate on the machine that took it, to count each row's first vote.";

/** A warning of `validate`: the code of its finding, and its sentence. */
export interface StoredWarning {
  code: string;
  text: string;
}

/** The part of a verdict that holds on any machine. */
export interface PortableVerdict {
  verdict: Verdict;
  environment: Environment;
  cases: CaseSummary[];
  /** In words, for the delivered README. */
  passRate: string;
  everyTime?: string;
  baseline?: string;
  exam?: ExamTotals;
  /** The `--model` of the run, if it had one. */
  model?: string;
  /** Read it with `readWarnings`, since an older release stored none. */
  findings?: StoredWarning[];
  /** The "Since it shipped" line, where this version did worse than the delivered one. */
  worseThanShipped?: string;
  /** When the last mark on a practice row or the suite that it took into account was made, in ms since 1970. */
  marksUntil?: number;
}

export interface VerdictRecord extends PortableVerdict {
  reasons: string[];
  warnings: string[];
  fingerprint: string;
  source: string;
  /** The `--judge-model` and `--user-model` of the run, by which `review` finds its replies. */
  judgeModel?: string;
  userModel?: string;
  /** It is `incomplete` only because the exam was left for later. */
  isExamToCome?: boolean;
  /** Empty where the verdict comes from evidence.json. */
  at: string;
}

export function describeOtherModel(model: string): string {
  return `The agent was tested with --model ${model}, but it inherits its model, so once installed it may run on one that was never tested. To ship what was tested, write \`model: ${model}\` in the brief.`;
}

/** What the user asked for by typing /deliver. */
export interface Release {
  fingerprint: string;
}

export interface Receipt {
  fingerprint: string;
  /** Of the brief and the source alone, so that a new case does not make it another agent. */
  identity: string;
  at: string;
  installs: Install[];
  /** Hashes of the README.md and MAINTENANCE.md that we wrote, by name. */
  manuals: Record<string, string>;
  /** The imported originals that it took the place of. */
  replaced?: HashedFile[];
  /** Of the evidence that this delivery left. Evidence with any other came later. */
  signature?: string;
  /** Only where the receipt comes from evidence.json: the installs that a clone does not bring. */
  notInstalled?: string[];
}

/** The path is absolute, or relative to the workspace. */
export interface HashedFile {
  file: string;
  hash: string;
}

/** An agent or skill that `agentspawn import` brought in. */
export interface Import {
  /** Hashes of the copies, by path in the agent's folder. */
  copies: Record<string, string>;
  original: HashedFile;
  /** The original skills, with hashes by path. The first release recorded none. */
  skills?: { dir: string; files: Record<string, string> }[];
  /** For an instruction file, as the brief's `as-of`. */
  asOf?: string;
  /** When an earlier text was imported: the hash that the original had by then. */
  newerHash?: string;
}

const HASHES = record(string);
const HOST = literal(...HOSTS);

export const APPROVAL = object<Approval>({
  brief: string,
  parts: HASHES,
  code: optional(HASHES),
  projects: array(string),
  hosts: array(HOST),
  rules: optional(number),
  supersedes: optional(string),
});

const CHECKS = optional(array(object<StoredCheck>({ check: string, passed: number, total: number })));
const RATE_FIELDS = { passed: number, total: number, low: number, high: number };

export const VERDICT_FIELDS = {
  verdict: literal('ship', 'no-ship', 'incomplete'),
  environment: object<Environment>({
    backend: HOST,
    cliVersions: array(string),
    models: array(string),
    resolvedModel: optional(string),
    judgeModels: array(string),
    defaultEndpoint: boolean,
    sandbox: optional(boolean),
    setup: optional(number),
  }),
  cases: array(
    object<CaseSummary>({
      id: string,
      status: literal('passed', 'failed', 'incomplete'),
      score: number,
      costUsd: number,
    }),
  ),
  passRate: string,
  everyTime: optional(string),
  baseline: optional(string),
  exam: optional(
    object<ExamTotals>({
      ...RATE_FIELDS,
      goal: number,
      attempts: number,
      seen: number,
      history: optional(
        array(
          object<StoredAttempt>({ passed: nullable(number), total: nullable(number), corrected: optional(number) }),
        ),
      ),
      floor: optional(number),
      balanced: optional(number),
      hasOlderVotes: optional(boolean),
      isTooSmall: optional(boolean),
      modelWritten: boolean,
      judged: optional(boolean),
      calibration: optional(
        object<StoredCalibration>({
          marks: number,
          agreed: number,
          tooLenient: number,
          tooHarsh: number,
          rate: number,
          low: number,
          high: number,
        }),
      ),
      awaitsMarks: optional(boolean),
      markedAt: optional(number),
      baselineRate: optional(number),
      unattended: optional(object({ ...RATE_FIELDS, share: object(RATE_FIELDS) })),
      flagged: optional(object(RATE_FIELDS)),
      withoutModel: optional(number),
      confusion: array(object({ expected: string, got: string, count: number })),
      checks: CHECKS,
      groups: optional(
        array(object<StoredGroup>({ column: string, value: string, passed: number, total: number, checks: CHECKS })),
      ),
      commits: optional(unknown),
      perTask: optional(unknown),
      summary: string,
    }),
  ),
  model: optional(string),
  findings: optional(array(object<StoredWarning>({ code: string, text: string }))),
  worseThanShipped: optional(string),
  marksUntil: optional(number),
};

export const VERDICT = object<VerdictRecord>({
  ...VERDICT_FIELDS,
  reasons: array(string),
  warnings: array(string),
  fingerprint: string,
  source: string,
  judgeModel: optional(string),
  userModel: optional(string),
  isExamToCome: optional(boolean),
  at: string,
});

export const RELEASE = object<Release>({ fingerprint: string });

/** `at` is that of the verdict that they belong to. */
export const RESULTS = object({ at: string, results: unknown });

export const INSTALL = object<Install>({
  project: optional(string),
  host: optional(HOST),
  root: optional(string),
  plugin: optional(string),
  files: HASHES,
});

const HASHED_FILE = object<HashedFile>({ file: string, hash: string });

export const RECEIPT = object<Receipt>({
  fingerprint: string,
  identity: string,
  at: string,
  installs: array(INSTALL),
  manuals: HASHES,
  replaced: optional(array(HASHED_FILE)),
  signature: optional(string),
  notInstalled: optional(array(string)),
});

export const IMPORT = object<Import>({
  copies: HASHES,
  original: HASHED_FILE,
  skills: optional(array(object({ dir: string, files: HASHES }))),
  asOf: optional(string),
  newerHash: optional(string),
});

export function readLocalReceipt(agent: Agent): Receipt | undefined {
  const receipt = readVerified(agent, 'receipt', RECEIPT);
  if (!receipt?.installs.some(hasAbsoluteRoot)) return receipt;
  const approval = readVerified(agent, 'approval', APPROVAL) ?? { projects: [], hosts: [] };
  return { ...receipt, installs: migrateInstalls(agent, receipt.installs, approval) };
}

/** An older release stored only sentences. These are the two that it marked by their beginning. */
const OLDER_WARNINGS = { 'wrong-trigger': 'Trigger:', 'dropped-failures': 'This same agent failed' };

export function readWarnings({ findings, warnings }: VerdictRecord): StoredWarning[] {
  const findCode = (text: string): string =>
    Object.entries(OLDER_WARNINGS).find(([, start]) => text.startsWith(start))?.[0] ?? 'other';
  return findings ?? warnings.map((text) => ({ code: findCode(text), text }));
}
