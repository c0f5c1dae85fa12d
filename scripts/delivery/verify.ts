// Holds a checkout against its evidence. It runs none of the checkout's code.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readHeldOut } from '../dataset/examples.ts';
import { listDamagedFiles, RESTORE_FILES } from '../dataset/files/store.ts';
import { hasKind } from '../dataset/rows.ts';
import { readSuite } from '../formats/suite.ts';
import type { VerifiedAgent } from '../public/results.ts';
import { type Agent, listAgents, listUsedAgents, sourceFiles } from '../workspace/agent.ts';
import { type FileDifference, hashAgentFiles, hashFiles, listDifferences } from '../workspace/checkout.ts';
import { hasFailedHere, hasNewerMarks, OLDER_VOTES, readVerdict, readVerdictStatus } from '../workspace/evidence.ts';
import {
  type Evidence,
  evidencePath,
  type HostEvidence,
  type OpenedEvidence,
  openEvidence,
} from '../workspace/evidence-file.ts';
import { listFiles } from '../workspace/files.ts';
import type { Host } from '../workspace/hosts.ts';
import { type Install, resolvePlace } from '../workspace/installs.ts';
import { isVerdictMisread, MISREAD } from '../workspace/misread.ts';
import { shortPath } from '../workspace/paths.ts';
import { validateStep } from '../workspace/phase.ts';
import { recordPath } from '../workspace/records.ts';
import { count } from '../workspace/text.ts';
import { readUninstalled } from '../workspace/uninstalled.ts';
import { hasJudgeChanged } from '../workspace/user-marks.ts';
import type { FindDefinitions } from './definitions.ts';
import type { PastDelivery } from './history.ts';
import { findLeftovers } from './leftovers.ts';
import { warnOfOlderGuard } from './older-guard.ts';
import { warnOfOlderTrials } from './older-trials.ts';
import { findListingFaults } from './plugin-listing.ts';
import { describeShadow, findShadows, listAllInstalls, listInstalledPaths } from './shadows.ts';
import { describeWithdrawal } from './standing.ts';
import { describeExams, listSummarisedExams, listWeakSpots } from './unattended.ts';
import { listUninstalledUses } from './used.ts';

export interface TrustedKeys {
  /** Where they are listed, in words. */
  place: string;
  trusted: Set<string>;
}

/** What is read once for all the agents. */
export interface VerifyContext {
  keys: TrustedKeys;
  past: PastDelivery[];
  find: FindDefinitions;
}

/** A skill's folder, or that of an agent's docs and scripts. */
const OWN_FOLDER = /^(?:[^/]+\/)?(?:skills|agent-files)\/[^/]+(?=\/)/;

/** What a host writes in a standalone agent's folder as it is used. */
const WRITTEN_IN_USE = /^\.claude\/(settings\.local\.json$|agent-memory)/;

const describeRedelivery = ({ name }: Agent): string =>
  `run \`agentspawn validate ${name}\` and \`agentspawn deliver ${name}\`, and commit the result.`;

function describeDistrust(agent: Agent, opened: OpenedEvidence, keys: TrustedKeys): string {
  const fix = describeRedelivery(agent);
  if (opened.state === 'copied')
    return `is the evidence of another agent, ${opened.evidence.agent}. To make its own, ${fix}`;
  if ('evidence' in opened)
    return `is signed by a key that is not in ${keys.place}. If you trust whoever delivered it, add the line "${opened.evidence.signer}" there. Otherwise, on a trusted machine, ${fix}`;
  return {
    missing: `is missing. Restore it from git, or ${fix}`,
    foreign: `is not agentspawn's evidence. Restore that from git, or rename this file, ${fix}`,
    newer: 'has a newer format than this agentspawn reads. Update agentspawn.',
    edited: `was edited after it was signed. Restore it from git, or ${fix}`,
  }[opened.state];
}

function distrust(agent: Agent, opened: OpenedEvidence, keys: TrustedKeys): VerifiedAgent {
  const problem = `${shortPath(evidencePath(agent))} ${describeDistrust(agent, opened, keys)}`;
  return { name: agent.name, ok: false, problems: [problem], notes: [] };
}

/** The installed files, and whatever else lies where only they should. */
function listInstalled(agent: Agent, root: string, { project, plugin, files }: Install): string[] {
  const paths = Object.keys(files);
  const hostFolders = paths.flatMap((path) => /^\.[^/]+(?=\/)/.exec(path) ?? []);
  if (project === undefined) {
    const found = [...new Set(hostFolders)].flatMap((folder) => listFiles(root, folder));
    return [...paths, '.mcp.json', ...found.filter((path) => !WRITTEN_IN_USE.test(path))];
  }
  const folders = [
    ...hostFolders.map((folder) => `${folder}/agent-files/${agent.name}`),
    ...(plugin ? [`agent-files/${agent.name}`] : []),
    ...paths.flatMap((path) => OWN_FOLDER.exec(path) ?? []),
  ];
  return [...paths, ...[...new Set(folders)].flatMap((folder) => listFiles(root, folder))];
}

function checkInstalls(agent: Agent, { installs }: Evidence): string[] {
  // The hosts of one project can share a folder.
  const byRoot = new Map<string, Install>();
  for (const install of installs) {
    const root = resolvePlace(agent, install);
    byRoot.set(root, { ...install, files: { ...byRoot.get(root)?.files, ...install.files } });
  }
  const fixes: Record<FileDifference['change'], string> = {
    edited: `was edited after delivery. Restore it with \`agentspawn deliver ${agent.name} --force\`, and make the change in the source.`,
    removed: `was installed, and is missing. Run \`agentspawn deliver ${agent.name}\`, and commit it.`,
    added: 'was added among the installed files. Remove it, or move it to the source and deliver again.',
  };
  return [...byRoot].flatMap(([root, install]) =>
    listDifferences(install.files, hashFiles(root, listInstalled(agent, root, install))).map(
      ({ path, change }) => `${shortPath(join(root, path))} ${fixes[change]}`,
    ),
  );
}

function checkListing(agent: Agent, { installs }: Evidence): string[] {
  return findListingFaults(agent, installs).map(({ message }) => message);
}

/** A plugin in a repository of its own counts as part of the checkout where it has been cloned beside it. */
function includePlugin(agent: Agent, evidence: Evidence): Evidence {
  const { installs, outsidePlugin } = evidence;
  if (!outsidePlugin || !existsSync(resolvePlace(agent, outsidePlugin))) return evidence;
  return { ...evidence, installs: [...installs, outsidePlugin], installedOutside: [] };
}

function checkFiles(agent: Agent, { files }: Evidence): string[] {
  return listDifferences(files, hashAgentFiles(agent)).map(
    ({ path, change }) =>
      `${shortPath(join(agent.dir, path))} was ${change} after delivery. Undo that, or ${describeRedelivery(agent)}`,
  );
}

/** The evidence has the hash of held-out.bin, and that has the hashes of the exam's files. */
function checkRowFiles(agent: Agent): string[] {
  const { heldOut = [], files } = readHeldOut(agent).value ?? {};
  const [first, ...others] = listDamagedFiles(agent, heldOut, files);
  const more = others.length > 0 ? `, like ${count(others.length, 'other file')}` : '';
  return first ? [`${shortPath(first)} is missing or was changed${more}. ${RESTORE_FILES}`] : [];
}

function checkVerdicts(agent: Agent, { verdicts, approval }: Evidence): string[] {
  const fix = `Fix the agent, then ${describeRedelivery(agent)}`;
  return approval.hosts.flatMap((host) => {
    const own = verdicts.find(({ environment }) => environment.backend === host);
    const verdict = own?.verdict ?? 'nothing';
    if (own && isVerdictMisread(agent, own))
      return `${shortPath(evidencePath(agent))} comes from a run in which ${MISREAD}. To test the agent, ${describeRedelivery(agent)}`;
    if (verdict !== 'ship') return `${shortPath(evidencePath(agent))} says ${verdict} on ${host}. ${fix}`;
    if (!hasFailedHere(agent, host)) return own ? checkMarks(agent, host, own) : [];
    return `${shortPath(recordPath(agent, `verdicts/${host}`))} says no-ship for these exact files. ${fix} ${describeWithdrawal(agent.name)}`;
  });
}

/** Marks can take a `ship` back, so the evidence does not stand against them until a run has counted them. */
function checkMarks(agent: Agent, host: Host, shared: HostEvidence): string[] {
  const last = readVerdict(agent, host);
  if (!hasNewerMarks(agent, shared) && !(last && hasJudgeChanged(agent, last))) return [];
  const status = readVerdictStatus(agent, host);
  if (status === 'ship') return [];
  return [
    `${shortPath(evidencePath(agent))} does not count this machine's marks since delivery, which may change its verdict. ${validateStep(agent, host, status)} If it passes, deliver it again and commit the result.`,
  ];
}

/** Evidence of an older release does not say whether a judge decided its exam, so only then is the suite read. */
function hasOlderVotes(agent: Agent, { verdicts }: Evidence): boolean {
  const exams = verdicts.flatMap(({ exam }) => exam ?? []);
  if (exams.every((exam) => exam.history)) return exams.some((exam) => exam.hasOlderVotes);
  const template = readSuite(agent).value?.examples;
  return template !== undefined && hasKind(template, 'judge');
}

/** The user's own folder differs by machine, so `status` speaks of that. A standalone agent's is checked file by file. */
function checkShadows(agent: Agent, evidence: Evidence, { find }: VerifyContext): string[] {
  const installs = listAllInstalls(evidence).filter(({ root }) => root === undefined);
  const findInCheckout: FindDefinitions = (wanted, project) => (project === undefined ? [] : find(wanted, project));
  return findShadows(agent, installs, findInCheckout).map(describeShadow);
}

/** A caller runs the installed copies of the agents that it uses, so its verdict holds only while those are intact. */
function checkUsed(caller: Agent, _: Evidence, context: VerifyContext): string[] {
  const uninstalled = listUninstalledUses(caller);
  if (uninstalled.length > 0) return uninstalled;
  return listUsedAgents(caller).flatMap((used) => {
    const opened = openEvidence(used, context.keys.trusted);
    const evidence = opened.state === 'trusted' && includePlugin(used, opened.evidence);
    const problems = evidence
      ? [checkInstalls, checkListing, checkShadows].flatMap((check) => check(used, evidence, context))
      : distrust(used, opened, context.keys).problems;
    return problems.map((problem) => `${caller.name} uses ${used.name}. ${problem}`);
  });
}

/** Files that an earlier delivery of this agent installed, and that no agent's evidence speaks for now. */
function listLeftovers(agent: Agent, { past, keys, find }: VerifyContext): string[] {
  const deliveries = past.filter((delivery) => delivery.agent.name === agent.name);
  const files = new Set(deliveries.flatMap((delivery) => findLeftovers(delivery, keys.trusted, find)));
  for (const other of files.size > 0 ? listAgents(agent.workspace) : []) {
    const opened = openEvidence(other, keys.trusted);
    if ('evidence' in opened)
      for (const file of listInstalledPaths(other, opened.evidence.installs)) files.delete(file);
  }
  return [...files];
}

function describeLeftover({ name }: Agent, file: string, why: string): string {
  return `${shortPath(file)} was installed for ${name}, ${why}. Restore that from git, or remove this file. To keep it as your own, add it back in a later change.`;
}

/** Nothing for an agent that is still in design. */
function verifyWithoutEvidence(agent: Agent, context: VerifyContext): VerifiedAgent | undefined {
  const { name } = agent;
  const leftovers = listLeftovers(agent, context);
  const hasSource = sourceFiles(agent).length > 0;
  const isUninstalled = readUninstalled(agent) !== undefined;
  if (hasSource && !isUninstalled) return distrust(agent, { state: 'missing' }, context.keys);
  if (leftovers.length > 0) {
    const why = `whose ${hasSource ? 'evidence' : 'source'} was removed`;
    return { name, ok: false, problems: leftovers.map((file) => describeLeftover(agent, file, why)), notes: [] };
  }
  const wasDelivered = isUninstalled || context.past.some((delivery) => delivery.agent.name === name);
  return wasDelivered ? { name, ok: true, problems: [], notes: [], uninstalled: true } : undefined;
}

export function verifyAgent(agent: Agent, context: VerifyContext): VerifiedAgent | undefined {
  const opened = openEvidence(agent, context.keys.trusted);
  if (opened.state === 'missing') return verifyWithoutEvidence(agent, context);
  if (opened.state !== 'trusted') return distrust(agent, opened, context.keys);
  const evidence = includePlugin(agent, opened.evidence);
  const checks = [checkVerdicts, checkFiles, checkRowFiles, checkInstalls, checkListing, checkShadows, checkUsed];
  const problems = checks.flatMap((check) => check(agent, evidence, context));
  // A shadow or an added file has been named already.
  const dropped = listLeftovers(agent, context).filter(
    (file) => !problems.some((problem) => problem.startsWith(`${shortPath(file)} `)),
  );
  problems.push(...dropped.map((file) => describeLeftover(agent, file, 'by a delivery that was replaced')));
  const notes = evidence.installedOutside.map((place) => `Its install in ${place} is not verified.`);
  notes.unshift(
    ...describeExams(listSummarisedExams(evidence.verdicts.filter(({ exam }) => exam?.commits || exam?.judged))),
  );
  notes.push(...listWeakSpots(evidence.verdicts).map((warning) => `Warning: ${warning}`));
  const overruled = evidence.verdicts.flatMap(({ findings = [] }) =>
    findings.filter(({ code }) => code === 'overruled'),
  );
  notes.push(...new Set(overruled.map(({ text }) => `Warning: ${text}`)));
  if (problems.length === 0 && evidence.verdicts.some((verdict) => hasNewerMarks(agent, verdict)))
    notes.push(
      `Warning: This machine has marks that the evidence does not count. To count them, ${describeRedelivery(agent)}`,
    );
  if (hasOlderVotes(agent, evidence)) notes.push(`Warning: ${OLDER_VOTES}`);
  notes.push(...warnOfOlderTrials(agent, evidence.verdicts).map((warning) => `Warning: ${warning}`));
  notes.push(...warnOfOlderGuard(agent.name, listInstalledPaths(agent, evidence.installs)));
  return { name: agent.name, ok: problems.length === 0, problems, notes };
}

/** The signed results of exactly the present files, if there are any. */
export function readVerifiedResults(agent: Agent, keys: TrustedKeys): (HostEvidence & { host: Host })[] {
  const opened = openEvidence(agent, keys.trusted);
  if (opened.state !== 'trusted' || checkFiles(agent, opened.evidence).length > 0) return [];
  return opened.evidence.verdicts.map((verdict) => ({ ...verdict, host: verdict.environment.backend }));
}
