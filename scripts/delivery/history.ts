// The deliveries that git remembers. An installed file bears no mark, so only these tell it from the user's own.
import { relative, sep } from 'node:path';
import { parseBrief } from '../formats/brief.ts';
import { readCommittedEntry } from '../formats/committed-file.ts';
import { askGit, readCommitted, resolveCommit } from '../formats/revision.ts';
import { type Agent, agentAt, BRIEF } from '../workspace/agent.ts';
import { findRepository } from '../workspace/checkout.ts';
import { EVIDENCE, type Evidence, parseEvidence } from '../workspace/evidence-file.ts';
import { toText } from '../workspace/files.ts';
import type { Install } from '../workspace/installs.ts';
import { AGENTS_FOLDER, resolveWritePath } from '../workspace/paths.ts';
import { UNINSTALLED } from '../workspace/uninstalled.ts';
import { resolveLocation } from './originals.ts';

/** The revision that a change is to be merged into. */
export interface Base {
  /** As the user wrote it. */
  name: string;
  tip: string;
  /** Where the checkout branched off, so that later work on the base is not taken for part of the change. */
  commit: string;
}

export interface PastDelivery extends Pick<Evidence, 'installs' | 'signature'> {
  agent: Agent;
  /** The file that shows the delivery, by its path in the workspace. */
  proof: string;
  /** A commit that has that file. */
  commit: string;
  /** The commit that removed it. Absent when that is part of the change under review. */
  removedIn?: string;
}

/** The first release wrote no evidence, but only a delivery writes this manual. */
const PROOFS = [EVIDENCE, 'MAINTENANCE.md'].map((file) => `:(glob)${AGENTS_FOLDER}/*/${file}`);
/** Undoes the user's settings that would change what a log lists. */
const PLAIN_LOG = ['--no-follow', '--no-show-signature', '--no-renames'];
const NAMES_ONLY = ['--name-only', '--relative', '--no-renames'];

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
  const bytes = readCommitted(agent.workspace, commit, `${AGENTS_FOLDER}/${agent.name}/${EVIDENCE}`);
  const evidence = bytes && parseEvidence(toText(bytes));
  return typeof evidence === 'object' && evidence.agent === agent.name ? evidence : undefined;
}

/** Without evidence, the brief says where the agent went. */
function readFirstReleaseInstalls(agent: Agent, commit: string): Install[] | undefined {
  const read = (path: string): Buffer | undefined => readCommitted(agent.workspace, commit, `${AGENTS_FOLDER}/${path}`);
  if (read(`${agent.name}/${EVIDENCE}`) || read(`${UNINSTALLED}/${agent.name}.json`)) return undefined;
  const bytes = read(`${agent.name}/${BRIEF}`);
  const brief = bytes && parseBrief(BRIEF, toText(bytes), agent.name).value;
  if (brief?.target !== 'project') return undefined;
  const paths = brief.hosts.map((host) => `.${host}/agents/${agent.name}.${host === 'codex' ? 'toml' : 'md'}`);
  return brief.projects.map((project) => ({ project, files: Object.fromEntries(paths.map((path) => [path, ''])) }));
}

/** `proofs` has a path on each line. */
function readDeliveries(workspace: string, proofs: string, commit: string, removedIn?: string): PastDelivery[] {
  return proofs.split('\n').flatMap((proof) => {
    const [, name, file] = proof.split('/');
    if (!name) return [];
    const agent = agentAt(workspace, name);
    const evidence = file === EVIDENCE ? readEvidenceAt(agent, commit) : undefined;
    const installs = file === EVIDENCE ? evidence?.installs : readFirstReleaseInstalls(agent, commit);
    return installs ? { agent, installs, signature: evidence?.signature ?? '', proof, commit, removedIn } : [];
  });
}

/** Evidence that the base or the last commit has and the checkout has not, and evidence that an earlier commit removed. */
export function listPastDeliveries(workspace: string, base?: Base): PastDelivery[] {
  const replaced = [...(base ? [base.commit] : []), 'HEAD'].flatMap((commit) => {
    const paths = ask(workspace, 'diff', ...NAMES_ONLY, '--diff-filter=a', commit, '--', ...PROOFS);
    return readDeliveries(workspace, paths, commit);
  });
  const options = [...NAMES_ONLY, ...PLAIN_LOG, '--diff-filter=D', '--format=%x00%H'];
  const removed = ask(workspace, 'log', ...options, '--', ...PROOFS)
    .split('\0')
    .flatMap((entry) => {
      const [commit = '', paths = ''] = entry.split('\n\n');
      return readDeliveries(workspace, paths, `${commit}^`, commit);
    });
  const all = [...replaced, ...removed];
  // A manual also outlives an uninstall, so it counts only for an agent that never had evidence.
  const signed = new Set(all.filter(({ signature }) => signature).map(({ agent }) => agent.name));
  return all.filter(({ agent, signature }) => signature || !signed.has(agent.name));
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

/** What git held in an installed file's place before the evidence of its delivery was committed. */
export function readBeforeDelivery(agent: Agent, file: string): ReturnType<typeof readCommittedEntry> {
  const delivery = findLastCommit(agent, 'A', 'HEAD', `${AGENTS_FOLDER}/${agent.name}/${EVIDENCE}`);
  return delivery ? readCommittedEntry(agent.workspace, `${delivery}^`, toGitPath(agent, file)) : undefined;
}

/** Whether history shows the file to be the user's: it came afterwards, or it is the one that the delivery replaced. */
export function isUsersFile({ agent, proof, commit, removedIn }: PastDelivery, file: string): boolean {
  const path = toGitPath(agent, file);
  const left = removedIn ? identifyAt(agent, removedIn, file) : ask(agent.workspace, 'hash-object', '--', path);
  if (removedIn && (!left || findLastCommit(agent, 'D', `${removedIn}..HEAD`, path))) return true;
  const original = identifyAt(agent, `${findLastCommit(agent, 'A', commit, proof)}^`, file);
  return original !== '' && original === left && original !== identifyAt(agent, commit, file);
}
