// The deliveries that git remembers. An installed file bears no mark, so only these tell it from the user's own.
import { relative, sep } from 'node:path';
import { askGit, readCommitted, resolveCommit } from '../formats/revision.ts';
import { type Agent, agentAt } from '../workspace/agent.ts';
import { findRepository } from '../workspace/checkout.ts';
import { EVIDENCE, type Evidence, parseEvidence } from '../workspace/evidence-file.ts';
import { toText } from '../workspace/files.ts';
import { AGENTS_FOLDER, resolveWritePath } from '../workspace/paths.ts';
import { resolveLocation } from './originals.ts';

/** The revision that a change is to be merged into. */
export interface Base {
  /** As the user wrote it. */
  name: string;
  tip: string;
  /** Where the checkout branched off, so that later work on the base is not taken for part of the change. */
  commit: string;
}

export interface PastDelivery {
  agent: Agent;
  evidence: Evidence;
  /** A commit that has this evidence. */
  commit: string;
  /** The commit that removed it. Absent when that is part of the change under review. */
  removedIn?: string;
}

const ALL_EVIDENCE = `:(glob)${AGENTS_FOLDER}/*/${EVIDENCE}`;
/** Undoes the user's settings that would change what a log lists. */
const PLAIN_LOG = ['--no-follow', '--no-show-signature', '--no-renames'];
const NAMES_ONLY = ['--name-only', '--relative', '--no-renames'];

const locateEvidence = ({ name }: Agent): string => `${AGENTS_FOLDER}/${name}/${EVIDENCE}`;
const ask = (workspace: string, ...args: string[]): string => askGit(workspace, args)?.toString().trim() ?? '';

export function resolveBase(workspace: string, name: string): Base {
  const tip = resolveCommit(workspace, name);
  // A shallow clone has no common ancestor, but a pull request's checkout is then merged with the tip already.
  return { name, tip, commit: ask(workspace, 'merge-base', tip, 'HEAD') || tip };
}

/** Git may be missing, or refuse a checkout that another user owns. */
export function isHistoryUnreadable(workspace: string): boolean {
  return findRepository(workspace) !== undefined && !askGit(workspace, ['rev-parse', '--git-dir']);
}

export function readEvidenceAt(agent: Agent, commit: string): Evidence | undefined {
  const bytes = readCommitted(agent.workspace, commit, locateEvidence(agent));
  const evidence = bytes && parseEvidence(toText(bytes));
  return typeof evidence === 'object' && evidence.agent === agent.name ? evidence : undefined;
}

function listAgentsIn(workspace: string, paths: string): Agent[] {
  return paths.split('\n').flatMap((path) => (path ? agentAt(workspace, path.split('/')[1] ?? '') : []));
}

function readDeliveries(agents: Agent[], commit: string, removedIn?: string): PastDelivery[] {
  return agents.flatMap((agent) => {
    const evidence = readEvidenceAt(agent, commit);
    return evidence ? { agent, evidence, commit, removedIn } : [];
  });
}

/** Evidence that the base or the last commit has and the checkout has not, and evidence that an earlier commit removed. */
export function listPastDeliveries(workspace: string, base?: Base): PastDelivery[] {
  const replaced = [...(base ? [base.commit] : []), 'HEAD'].flatMap((commit) => {
    const paths = ask(workspace, 'diff', ...NAMES_ONLY, '--diff-filter=a', commit, '--', ALL_EVIDENCE);
    return readDeliveries(listAgentsIn(workspace, paths), commit);
  });
  const options = [...NAMES_ONLY, ...PLAIN_LOG, '--diff-filter=D', '--format=%x00%H'];
  const removed = ask(workspace, 'log', ...options, '--', ALL_EVIDENCE)
    .split('\0')
    .flatMap((entry) => {
      const [commit = '', paths = ''] = entry.split('\n\n');
      return readDeliveries(listAgentsIn(workspace, paths), `${commit}^`, commit);
    });
  return [...replaced, ...removed];
}

function toGitPath({ workspace }: Agent, file: string): string {
  return `./${relative(resolveWritePath(workspace), resolveLocation(file)).replaceAll(sep, '/')}`;
}

/** Git's id of the file's content at a commit. Empty if it was not there. */
export function identifyAt(agent: Agent, commit: string, file: string): string {
  return ask(agent.workspace, 'rev-parse', '--verify', '--quiet', `${commit}:${toGitPath(agent, file)}`);
}

function findLastCommit({ workspace }: Agent, change: 'A' | 'D', range: string, path: string): string {
  const options = ['-1', ...PLAIN_LOG, '--format=%H', `--diff-filter=${change}`];
  return ask(workspace, 'log', ...options, range, '--', `:(literal)${path}`).split('\n')[0] ?? '';
}

/** Whether history shows the file to be the user's: it came afterwards, or it is the one that the delivery replaced. */
export function isUsersFile({ agent, commit, removedIn }: PastDelivery, file: string): boolean {
  const path = toGitPath(agent, file);
  const left = removedIn ? identifyAt(agent, removedIn, file) : ask(agent.workspace, 'hash-object', '--', path);
  if (removedIn && (!left || findLastCommit(agent, 'D', `${removedIn}..HEAD`, path))) return true;
  const original = identifyAt(agent, `${findLastCommit(agent, 'A', commit, locateEvidence(agent))}^`, file);
  return original !== '' && original === left && original !== identifyAt(agent, commit, file);
}
