import { join } from 'node:path';
import { type Agent, briefHash, fingerprint } from './agent.ts';
import { HOSTS, type Host } from './hosts.ts';
import { hasAbsoluteRoot, type Install, migrateInstalls, resolvePlace } from './installs.ts';
import { resolveFrom } from './paths.ts';
import { readRecord, readVerified, writeRecord } from './records.ts';
import { array, boolean, literal, number, object, optional, record, string } from './shape.ts';
import { noteProject } from './store.ts';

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
}

export interface CaseSummary {
  id: string;
  status: 'passed' | 'failed' | 'incomplete';
  /** The mean over dimensions. */
  score: number;
  /** Of one trial, without its judge. */
  costUsd: number;
}

export interface Environment {
  backend: Host;
  cliVersions: string[];
  models: string[];
  judgeModels: string[];
  defaultEndpoint: boolean;
  /** True when the sandbox held the shell and the `run` checks of every trial that counts. */
  sandbox?: boolean;
}

/** The totals of an exam. */
export interface ExamTotals {
  passed: number;
  total: number;
  /** The 95% interval, as fractions. */
  low: number;
  high: number;
  /** In percent. */
  goal: number;
  attempts: number;
  seen: number;
  modelWritten: boolean;
  baselineRate?: number;
  confusion: { expected: string; got: string; count: number }[];
  /** All that in a sentence. */
  summary: string;
}

export const NO_EXAM =
  'Accuracy on new work is unknown: there is no exam. The suite only shows that the cases it was built on pass.';

export interface VerdictRecord {
  verdict: Verdict;
  reasons: string[];
  warnings: string[];
  environment: Environment;
  cases: CaseSummary[];
  /** In words, for the delivered README. */
  passRate: string;
  baseline?: string;
  exam?: ExamTotals;
  /** The "Since it shipped" line, where this version did worse than the delivered one. */
  worseThanShipped?: string;
  fingerprint: string;
  source: string;
  /** The `--model` of the run, if it had one. */
  model?: string;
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
}

/** An agent that `agentspawn import` brought in. */
export interface Import {
  /** Hashes of the copies, by path in the agent's folder. */
  copies: Record<string, string>;
  original: { file: string; hash: string };
}

const HASHES = record(string);
const HOST = literal(...HOSTS);

const APPROVAL = object<Approval>({
  brief: string,
  parts: HASHES,
  code: optional(HASHES),
  projects: array(string),
  hosts: array(HOST),
});

const VERDICT = object<VerdictRecord>({
  verdict: literal('ship', 'no-ship', 'incomplete'),
  reasons: array(string),
  warnings: array(string),
  environment: object<Environment>({
    backend: HOST,
    cliVersions: array(string),
    models: array(string),
    judgeModels: array(string),
    defaultEndpoint: boolean,
    sandbox: optional(boolean),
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
  baseline: optional(string),
  worseThanShipped: optional(string),
  exam: optional(
    object<ExamTotals>({
      ...{ passed: number, total: number, low: number, high: number, goal: number, attempts: number, seen: number },
      modelWritten: boolean,
      baselineRate: optional(number),
      confusion: array(object({ expected: string, got: string, count: number })),
      summary: string,
    }),
  ),
  fingerprint: string,
  source: string,
  model: optional(string),
  at: string,
});

const RELEASE = object<Release>({ fingerprint: string });

const RECEIPT = object<Receipt>({
  fingerprint: string,
  identity: string,
  at: string,
  installs: array(
    object<Install>({ project: optional(string), host: optional(HOST), root: optional(string), files: HASHES }),
  ),
  manuals: HASHES,
});

const IMPORT = object<Import>({ copies: HASHES, original: object({ file: string, hash: string }) });

export type Approved =
  | { state: 'approved'; approval: Approval }
  | { state: 'brief-edited'; approval: Approval }
  | { state: 'missing' | 'unverified' };

export function readApproval(agent: Agent): Approved {
  const stored = readRecord(agent, 'approval', APPROVAL);
  if (stored.state !== 'verified') return { state: stored.state };
  return { state: stored.data.brief === briefHash(agent) ? 'approved' : 'brief-edited', approval: stored.data };
}

export const NOT_APPROVED = {
  missing: 'the user has not approved its brief',
  unverified: 'its approval was not sealed on this machine',
  'brief-edited': 'its brief was edited after the user approved it',
} as const;

export function recordApproval(agent: Agent, approval: Approval): void {
  // Only the approval that this replaces can tell a dropped project from another checkout's.
  if (readVerified(agent, 'receipt', RECEIPT)?.installs.some(hasAbsoluteRoot))
    writeRecord(agent, 'receipt', { ...readReceipt(agent) });
  writeRecord(agent, 'approval', { ...approval, at: new Date().toISOString() });
  for (const project of approval.projects) noteProject(agent.workspace, resolveFrom(agent.workspace, project));
}

/** The verdict of the last run on a host, which may be stale. */
export function readVerdict(agent: Agent, host: Host): VerdictRecord | undefined {
  return readVerified(agent, `verdicts/${host}`, VERDICT);
}

/** The verdict with which the agent was last delivered. */
export function readShipped(agent: Agent, host: Host): VerdictRecord | undefined {
  return readVerified(agent, `shipped/${host}`, VERDICT);
}

export type Standing = Verdict | 'stale' | 'unverified' | null;

export function readStanding(agent: Agent, host: Host): Standing {
  const stored = readRecord(agent, `verdicts/${host}`, VERDICT);
  if (stored.state === 'missing') return null;
  if (stored.state === 'unverified') return 'unverified';
  return stored.data.fingerprint === fingerprint(agent) ? stored.data.verdict : 'stale';
}

export function recordRelease(agent: Agent, release: Release): void {
  writeRecord(agent, 'release', { ...release, at: new Date().toISOString() });
}

export function isReleased(agent: Agent): boolean {
  const release = readVerified(agent, 'release', RELEASE);
  return release !== undefined && release.fingerprint === fingerprint(agent);
}

export function readReceipt(agent: Agent): Receipt | undefined {
  const receipt = readVerified(agent, 'receipt', RECEIPT);
  if (!receipt?.installs.some(hasAbsoluteRoot)) return receipt;
  const approval = readVerified(agent, 'approval', APPROVAL) ?? { projects: [], hosts: [] };
  return { ...receipt, installs: migrateInstalls(agent, receipt.installs, approval) };
}

export function readImport(agent: Agent): Import | undefined {
  return readVerified(agent, 'import', IMPORT);
}

/** The hash that was installed at each absolute path. */
export function installedFiles(agent: Agent): Map<string, string> {
  const installs = readReceipt(agent)?.installs ?? [];
  return new Map(
    installs.flatMap((install) => {
      const root = resolvePlace(agent, install);
      return Object.entries(install.files).map(([path, hash]) => [join(root, path), hash] as const);
    }),
  );
}
