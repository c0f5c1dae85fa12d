// What is known of an agent: this machine's records, or trusted evidence.json where that is all there is or is newer.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Agent, briefHash, fingerprint, sourceHash } from './agent.ts';
import { hashAgentFiles, listDifferences } from './checkout.ts';
import { type Evidence, readTrustedEvidence } from './evidence-file.ts';
import { toReceipt, toVerdictRecord } from './evidence-records.ts';
import { hashValue } from './hash.ts';
import type { Host } from './hosts.ts';
import { hasAbsoluteRoot, resolvePlace } from './installs.ts';
import {
  APPROVAL,
  type Approval,
  IMPORT,
  type Import,
  RECEIPT,
  RELEASE,
  RESULTS,
  type Receipt,
  type Release,
  readLocalReceipt,
  VERDICT,
  type Verdict,
  type VerdictRecord,
} from './local-records.ts';
import { isVerdictMisread } from './misread.ts';
import { resolveFrom } from './paths.ts';
import { readObject, readRecord, readVerified, recordPath, writeRecord } from './records.ts';
import { array, object, optional, string } from './shape.ts';
import { noteProject } from './store.ts';
import { hasJudgeChanged, readLastMarkTime } from './user-marks.ts';

export type {
  Approval,
  CaseSummary,
  Environment,
  ExamTotals,
  Import,
  Receipt,
  StoredWarning,
  Verdict,
  VerdictRecord,
} from './local-records.ts';
export { describeOtherModel, NO_EXAM, OLDER_VOTES, readWarnings, SETUP } from './local-records.ts';

export type Approved =
  | { state: 'approved'; approval: Approval }
  | { state: 'brief-edited'; approval: Approval }
  | { state: 'missing' | 'unverified' };

function checkBrief(agent: Agent, approval: Approval): Approved {
  return { state: approval.brief === briefHash(agent) ? 'approved' : 'brief-edited', approval };
}

/** The only approval that can authorise running code. */
export function readLocalApproval(agent: Agent): Approved {
  const stored = readRecord(agent, 'approval', APPROVAL);
  return stored.state === 'verified' ? checkBrief(agent, stored.data) : { state: stored.state };
}

function isAsDelivered(agent: Agent, { files }: Evidence): boolean {
  return listDifferences(files, hashAgentFiles(agent)).length === 0;
}

export function readApproval(agent: Agent): Approved {
  const local = readLocalApproval(agent);
  const evidence = readTrustedEvidence(agent);
  if (!evidence) return local;
  const { approval } = evidence;
  const shared = checkBrief(agent, approval);
  if (!('approval' in local)) return shared;
  if (local.state !== shared.state) return local.state === 'approved' ? local : shared;
  if (hashValue(local.approval.parts) === hashValue(approval.parts)) return local;
  // Records are not committed, so an approval that was given on another branch is still here after a checkout.
  const isNewer = local.approval.supersedes === hashValue(approval) && !isAsDelivered(agent, evidence);
  return isNewer ? local : shared;
}

export const NOT_APPROVED = {
  missing: 'the user has not approved its brief',
  unverified: 'its approval was not signed on this machine',
  'brief-edited': 'its brief was edited after the user approved it',
} as const;

export function recordApproval(agent: Agent, approval: Approval): void {
  // Only the approval that this replaces can tell a dropped project from another checkout's.
  if (readVerified(agent, 'receipt', RECEIPT)?.installs.some(hasAbsoluteRoot))
    writeRecord(agent, 'receipt', { ...readLocalReceipt(agent) });
  const shared = readTrustedEvidence(agent)?.approval;
  writeRecord(agent, 'approval', {
    ...approval,
    supersedes: shared && hashValue(shared),
    at: new Date().toISOString(),
  });
  for (const project of approval.projects) noteProject(agent.workspace, resolveFrom(agent.workspace, project));
}

const nameFailure = (host: Host, source: string): string => `no-ship/${host}-${source.slice(0, 16)}`;

/** The approved cases that a source failed, by their part's label and hash. Without them, any suite may fail it. */
const FAILURE = object<{ parts?: string[][] }>({ parts: optional(array(array(string))) });

function noteFailure(agent: Agent, record: string, { cases, exam }: VerdictRecord): void {
  const approved = readApproval(agent);
  const hashes = 'approval' in approved ? approved.approval.parts : {};
  const labels = cases.filter(({ status }) => status === 'failed').map(({ id }) => `case ${id}`);
  const earlier = existsSync(recordPath(agent, record)) ? readVerified(agent, record, FAILURE)?.parts : [];
  const hasMissedGoal =
    exam !== undefined && (exam.calibration?.rate ?? exam.passed / exam.total) * 100 < exam.goal - 1e-9;
  const isKnown = earlier && !hasMissedGoal && labels.length > 0 && labels.every((label) => hashes[label]);
  const parts = isKnown ? [...earlier, ...labels.map((label) => [label, hashes[label]])] : undefined;
  writeRecord(agent, record, { parts: parts && [...new Map(parts.map((part) => [part.join(), part])).values()] });
}

/** A failure on cases that only another branch's suite has does not contradict the evidence. */
function hasFailedBefore(agent: Agent, host: Host, { approval, verdicts }: Evidence): boolean {
  const record = nameFailure(host, sourceHash(agent));
  if (!existsSync(recordPath(agent, record))) return false;
  const tested = verdicts.flatMap(({ cases }) => cases.map(({ id }) => `case ${id}`));
  const isDelivered = ([label = '', hash]: string[]): boolean =>
    tested.includes(label) && (approval.parts[label] ?? hash) === hash;
  return readVerified(agent, record, FAILURE)?.parts?.some(isDelivered) ?? true;
}

/** A `no-ship` is also noted by its source, so that evidence cannot speak for that source after a later run of another. */
export function writeVerdict(agent: Agent, record: VerdictRecord): void {
  const { verdict, source, environment } = record;
  const failure = nameFailure(environment.backend, source);
  if (verdict === 'no-ship') noteFailure(agent, failure, record);
  writeRecord(agent, `verdicts/${environment.backend}`, record);
  if (verdict === 'ship') rmSync(recordPath(agent, failure), { force: true });
}

/** Whether the last run says `no-ship` of the present files. An unsigned failure still counts, since nobody gains by forging one. */
export function hasFailedHere(agent: Agent, host: Host): boolean {
  const last: Partial<VerdictRecord> = Object(readObject(recordPath(agent, `verdicts/${host}`)).data);
  const { verdict, environment } = last;
  if (verdict !== 'no-ship' || (environment && isVerdictMisread(agent, { verdict, environment }))) return false;
  return last.fingerprint === fingerprint(agent);
}

/** The verdict of the last run on a host, which may be stale. */
export function readVerdict(agent: Agent, host: Host): VerdictRecord | undefined {
  const local = readVerified(agent, `verdicts/${host}`, VERDICT);
  const evidence = readTrustedEvidence(agent);
  if (!evidence || local?.fingerprint === fingerprint(agent)) return local;
  if (hasFailedHere(agent, host) || hasFailedBefore(agent, host, evidence)) return local;
  const shared = toVerdictRecord(agent, evidence, host);
  return shared?.fingerprint ? shared : (local ?? shared);
}

/** Evidence of a delivery that was not this machine's last. */
export function readNewerEvidence(agent: Agent): Evidence | undefined {
  const evidence = readTrustedEvidence(agent);
  return evidence && evidence.signature !== readVerified(agent, 'receipt', RECEIPT)?.signature ? evidence : undefined;
}

/** The verdict with which the agent was last delivered. */
export function readShipped(agent: Agent, host: Host): VerdictRecord | undefined {
  const evidence = readNewerEvidence(agent);
  return evidence ? toVerdictRecord(agent, evidence, host) : readVerified(agent, `shipped/${host}`, VERDICT);
}

export type Status = Verdict | 'stale' | 'unverified' | null;

/** Whether the user has marked a reply of the exam since this verdict. */
export function hasNewerMarks(agent: Agent, { exam }: Pick<VerdictRecord, 'exam'>): boolean {
  return exam !== undefined && readLastMarkTime(agent, 'exam') > (exam.markedAt ?? 0);
}

export function readVerdictStatus(agent: Agent, host: Host): Status {
  const record = readVerdict(agent, host);
  if (record && (isVerdictMisread(agent, record) || hasJudgeChanged(agent, record))) return 'stale';
  if (record && hasNewerMarks(agent, record)) return 'stale';
  if (record) return record.fingerprint === fingerprint(agent) ? record.verdict : 'stale';
  return existsSync(recordPath(agent, `verdicts/${host}`)) ? 'unverified' : null;
}

export function recordRelease(agent: Agent, release: Release): void {
  writeRecord(agent, 'release', { ...release, at: new Date().toISOString() });
}

export function isReleased(agent: Agent): boolean {
  const release = readVerified(agent, 'release', RELEASE);
  return release !== undefined && release.fingerprint === fingerprint(agent);
}

export function readReceipt(agent: Agent): Receipt | undefined {
  const local = readLocalReceipt(agent);
  const evidence = readNewerEvidence(agent);
  return evidence ? toReceipt(agent, evidence, local) : local;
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

/** The grades behind a verdict, for another machine to reuse. An earlier version recorded none. */
export function readVerdictResults(agent: Agent, { environment: { backend }, at }: VerdictRecord): unknown {
  if (!at)
    return readTrustedEvidence(agent)?.verdicts.find(({ environment }) => environment.backend === backend)?.results;
  const stored = readVerified(agent, `results/${backend}`, RESULTS);
  return stored?.at === at ? stored.results : undefined;
}
