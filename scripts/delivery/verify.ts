// Holds a checkout against its evidence. It starts no program.
import { join } from 'node:path';
import { hasKind } from '../dataset/rows.ts';
import { readSuite } from '../formats/suite.ts';
import { type Agent, sourceFiles } from '../workspace/agent.ts';
import { type FileDifference, hashAgentFiles, hashFiles, listDifferences } from '../workspace/checkout.ts';
import { hasFailedHere, OLDER_VOTES } from '../workspace/evidence.ts';
import { type Evidence, evidencePath, type OpenedEvidence, openEvidence } from '../workspace/evidence-file.ts';
import { listFiles } from '../workspace/files.ts';
import { type Install, resolvePlace } from '../workspace/installs.ts';
import { isVerdictMisread, MISREAD } from '../workspace/misread.ts';
import { shortPath } from '../workspace/paths.ts';
import { recordPath } from '../workspace/records.ts';
import { warnOfOlderGuard } from './older-guard.ts';

export interface Verification {
  name: string;
  ok: boolean;
  /** Each names a file and the fix. */
  problems: string[];
  /** What was not verified, and warnings. */
  notes: string[];
}

export interface TrustedKeys {
  file: string;
  trusted: Set<string>;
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
    return `is signed by a key that is not in ${shortPath(keys.file)}. If you trust whoever delivered it, add the line "${opened.evidence.signer}" there. Otherwise, on a trusted machine, ${fix}`;
  return {
    missing: `is missing. Restore it from git, or ${fix}`,
    foreign: `is not agentspawn's evidence. Restore that from git, or rename this file, ${fix}`,
    newer: 'has a newer format than this agentspawn reads. Update agentspawn.',
    edited: `was edited after it was signed. Restore it from git, or ${fix}`,
  }[opened.state];
}

/** The installed files, and whatever else lies where only they should. */
function listInstalled(agent: Agent, root: string, { project, files }: Install): string[] {
  const paths = Object.keys(files);
  const hostFolders = paths.flatMap((path) => /^\.[^/]+(?=\/)/.exec(path) ?? []);
  if (project === undefined) {
    const found = [...new Set(hostFolders)].flatMap((folder) => listFiles(root, folder));
    return [...paths, '.mcp.json', ...found.filter((path) => !WRITTEN_IN_USE.test(path))];
  }
  const folders = [
    ...hostFolders.map((folder) => `${folder}/agent-files/${agent.name}`),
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

function checkFiles(agent: Agent, { files }: Evidence): string[] {
  return listDifferences(files, hashAgentFiles(agent)).map(
    ({ path, change }) =>
      `${shortPath(join(agent.dir, path))} was ${change} after delivery. Undo that, or ${describeRedelivery(agent)}`,
  );
}

function checkVerdicts(agent: Agent, { verdicts, approval }: Evidence): string[] {
  const fix = `Fix the agent, then ${describeRedelivery(agent)}`;
  return approval.hosts.flatMap((host) => {
    const { verdict = 'nothing', environment } = verdicts.find((own) => own.environment.backend === host) ?? {};
    if (environment && isVerdictMisread(agent, environment))
      return `${shortPath(evidencePath(agent))} comes from a run in which ${MISREAD}. To test the agent, ${describeRedelivery(agent)}`;
    if (verdict !== 'ship') return `${shortPath(evidencePath(agent))} says ${verdict} on ${host}. ${fix}`;
    if (!hasFailedHere(agent, host)) return [];
    return `${shortPath(recordPath(agent, `verdicts/${host}`))} says no-ship for these exact files. ${fix}`;
  });
}

/** Evidence of an older release does not say whether a judge decided its exam, so only then is the suite read. */
function hasOlderVotes(agent: Agent, { verdicts }: Evidence): boolean {
  const exams = verdicts.flatMap(({ exam }) => exam ?? []);
  if (exams.every((exam) => exam.history)) return exams.some((exam) => exam.hasOlderVotes);
  const template = readSuite(agent).value?.examples;
  return template !== undefined && hasKind(template, 'judge');
}

/** Nothing for an agent that is still in design, which has neither source nor evidence. */
export function verifyAgent(agent: Agent, keys: TrustedKeys): Verification | undefined {
  const { name } = agent;
  const opened = openEvidence(agent, keys.trusted);
  if (opened.state === 'missing' && sourceFiles(agent).length === 0) return undefined;
  if (opened.state !== 'trusted') {
    const problem = `${shortPath(evidencePath(agent))} ${describeDistrust(agent, opened, keys)}`;
    return { name, ok: false, problems: [problem], notes: [] };
  }
  const { evidence } = opened;
  const problems = [checkVerdicts, checkFiles, checkInstalls].flatMap((check) => check(agent, evidence));
  const notes = evidence.installedOutside.map((place) => `Its install in ${place} is not verified.`);
  if (hasOlderVotes(agent, evidence)) notes.push(`Warning: ${OLDER_VOTES}`);
  const installed = evidence.installs.flatMap((install) =>
    Object.keys(install.files).map((path) => join(resolvePlace(agent, install), path)),
  );
  notes.push(...warnOfOlderGuard(name, installed));
  return { name, ok: problems.length === 0, problems, notes };
}
