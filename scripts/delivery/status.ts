import { join } from 'node:path';
import { measureDrift, type RefDrift } from '../agent/drift.ts';
import { readRepository } from '../agent/repository.ts';
import { readExamples } from '../dataset/examples.ts';
import { type FileFinding, isError } from '../formats/finding.ts';
import { readReviewDates } from '../formats/review-dates.ts';
import { readSuite } from '../formats/suite.ts';
import { lintAgent } from '../lint/agent.ts';
import { lintDesign } from '../lint/design.ts';
import { type Agent, sourceFiles } from '../workspace/agent.ts';
import {
  installedFiles,
  readApproval,
  readReceipt,
  readVerdict,
  readVerdictStatus,
  type Status,
} from '../workspace/evidence.ts';
import type { Host } from '../workspace/hosts.ts';
import { type Progress, readProgress } from '../workspace/phase.ts';
import { readRecord } from '../workspace/records.ts';
import { unknown } from '../workspace/shape.ts';
import { count } from '../workspace/text.ts';
import { weakenedParts } from './approval.ts';
import { openDefinitions } from './definitions.ts';
import { isInstalledWithoutInstructions } from './missing-instructions.ts';
import { presentHash } from './plan.ts';
import { findListingFaults } from './plugin-listing.ts';
import { findShadows, type Shadow } from './shadows.ts';
import { type HostExam, listEveryTime, listSummarisedExams, listWeakSpots } from './unattended.ts';
import { listUsedFaults } from './used.ts';

export interface AgentStatus extends Progress {
  name: string;
  approved: boolean;
  /** The first host's that is not `ship`, or else `ship`. */
  verdict: Status;
  verdicts: Partial<Record<Host, Status>>;
  /** The exams that it took as it is now, where a verdict alone would say too little of them. */
  exams?: HostExam[];
  /** The checks and groups that are clearly under the goal, if there are any. */
  weakSpots?: string[];
  /** How many cases passed in all their trials, for each host that had several. */
  everyTime?: string[];
  /** Approved parts of the suite that were changed since. */
  suiteChanges: string[];
  /** Records that were made on another machine, or edited. */
  unverified: string[];
  expiredFacts: { file: string; line: number; month: string }[];
  installs: { file: string; state: 'edited' | 'removed' }[];
  /** Files that a host may load in place of the installed ones. */
  shadows: Shadow[];
  /** Whether any version is installed. */
  installed: boolean;
  /** Whether the installed settings hide the agent's CLAUDE.md. */
  uninstructed: boolean;
}

function expiredFacts(agent: Agent): AgentStatus['expiredFacts'] {
  return sourceFiles(agent)
    .filter((path) => /\.(md|txt)$/.test(path))
    .map((path) => join(agent.dir, path))
    .flatMap((file) =>
      readReviewDates(file).flatMap(({ line, month, expired }) => (expired ? [{ file, line, month }] : [])),
    );
}

function alteredInstalls(installed: Map<string, string>): AgentStatus['installs'] {
  return [...installed].flatMap(([file, ours]) => {
    const present = presentHash(file);
    return present === ours ? [] : [{ file, state: present ? 'edited' : 'removed' } as const];
  });
}

/** The way out of an exam that has too few rows, which no further run would finish. */
function findExamObstacle(agent: Agent, hosts: Host[], findings: FileFinding[]): string | undefined {
  const stuck = hosts
    .flatMap((host) => (readVerdictStatus(agent, host) === 'incomplete' && readVerdict(agent, host)) || [])
    .find(({ exam }) => exam?.isTooSmall);
  return stuck?.reasons.join(' ') ?? findings.find(({ rule }) => rule === 'file-too-new')?.message;
}

/** Adds what the hooks cannot know, since they do not parse the brief or the suite. */
function exactProgress(agent: Agent, hosts: Host[], suiteChanges: string[], missingInstructions: boolean): Progress {
  if (suiteChanges.length > 0) {
    const next = `The approved suite was changed: undo that, or the user types /build ${agent.name}.`;
    return { phase: 'design', next, awaits: 'build' };
  }
  const progress = readProgress(agent);
  if (progress.phase === 'delivered' && missingInstructions)
    return {
      phase: 'validate',
      next: `Run \`agentspawn validate ${agent.name}\`; then the user types /deliver ${agent.name}.`,
    };
  const isBuilt = progress.phase === 'validate' || progress.phase === 'deliver';
  if (!isBuilt && progress.awaits !== 'build') return progress;
  const { findings } = (isBuilt ? lintAgent : lintDesign)(agent);
  const errors = findings.filter(isError).length;
  if (errors === 0) {
    const obstacle = progress.phase === 'validate' && findExamObstacle(agent, hosts, findings);
    return obstacle ? { ...progress, next: obstacle } : progress;
  }
  const fix = `Fix the ${count(errors, 'error')} that \`agentspawn lint ${agent.name}\` shows`;
  return isBuilt
    ? { phase: 'build', next: `${fix}, then validate.` }
    : { ...progress, next: `${fix}; then the user types /build ${agent.name}.` };
}

/** Apart from `readStatus`, which a gate waits for, since this asks git. */
export function readDrift(agent: Agent): RefDrift | undefined {
  const suite = readSuite(agent).value;
  const repository = suite && readRepository(agent, suite).value;
  return repository && measureDrift({ repository, examples: readExamples(agent).value });
}

export function readStatus(agent: Agent, find = openDefinitions()): AgentStatus {
  const approved = readApproval(agent);
  const hosts: Host[] = 'approval' in approved ? approved.approval.hosts : ['claude'];
  const statuses = hosts.map((host) => [host, readVerdictStatus(agent, host)] as const);
  const [, verdict] = statuses.find(([, status]) => status !== 'ship') ?? ['claude', 'ship'];
  const suiteChanges = approved.state === 'approved' ? weakenedParts(agent, approved.approval) : [];
  const installed = installedFiles(agent);
  const installs = readReceipt(agent)?.installs ?? [];
  const missingInstructions = isInstalledWithoutInstructions(agent, installed);
  const current = statuses.flatMap(([host, status]) => (status === 'stale' ? [] : (readVerdict(agent, host) ?? [])));
  const weakSpots = listWeakSpots(current);
  const everyTime = listEveryTime(current);
  const progress = exactProgress(agent, hosts, suiteChanges, missingInstructions);
  const [usedFault] = ['deliver', 'delivered'].includes(progress.phase) ? listUsedFaults(agent, installs, find) : [];
  return {
    name: agent.name,
    ...(usedFault ? { phase: 'deliver', next: usedFault } : progress),
    approved: approved.state === 'approved',
    verdict,
    verdicts: Object.fromEntries(statuses),
    exams: listSummarisedExams(current),
    ...(weakSpots.length > 0 && { weakSpots }),
    ...(everyTime.length > 0 && { everyTime }),
    suiteChanges,
    unverified: ['approval', 'receipt'].filter((record) => readRecord(agent, record, unknown).state === 'unverified'),
    expiredFacts: expiredFacts(agent),
    installs: [
      ...alteredInstalls(installed),
      ...findListingFaults(agent, installs).map(({ file, state }) => ({ file, state })),
    ],
    shadows: findShadows(agent, installs, find),
    installed: installed.size > 0,
    uninstructed: missingInstructions,
  };
}
