import { type SpawnSyncReturns, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { dirname } from 'node:path';
import { Failure } from '../workspace/failure.ts';
import { oneLine } from '../workspace/text.ts';

export interface CommittedFile {
  /** Git's id of its content. */
  id: string;
  kind: 'file' | 'executable' | 'link' | 'submodule';
}

/** The repository in `dir` as it stood at one commit. */
export interface Snapshot {
  dir: string;
  commit: string;
  files: Map<string, CommittedFile>;
}

/** As many as Linux follows. */
export const MAX_LINK_HOPS = 40;

/** How a user tells git whose repositories are safe to read. */
const USER_SETTINGS = /^(PATH|HOME|XDG_CONFIG_HOME|SUDO_UID|GIT_CONFIG_(GLOBAL|(NO)?SYSTEM|COUNT|(KEY|VALUE)_\d+))$/;

/** No GIT_DIR of a calling hook, no replaced objects, and no download into a partial clone. */
export function buildGitEnvironment(dir: string): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => USER_SETTINGS.test(name));
  const git = { GIT_CEILING_DIRECTORIES: dirname(dir), GIT_NO_REPLACE_OBJECTS: '1', GIT_NO_LAZY_FETCH: '1' };
  return { ...Object.fromEntries(kept), ...git };
}

/** Git could not answer. Its own words hold the cause, and often the fix. */
export class GitFailure extends Failure {
  /** Whether there is no repository at all, rather than one that git cannot read. */
  readonly isAbsent: boolean;

  constructor(dir: string, stderr: string) {
    const reason = oneLine(stderr.replace(/^(fatal|error): /gm, '')).replace(/\.$/, '') || 'it was killed';
    // For another user's repository, git ends with the command to run.
    const fix = reason.includes('safe.directory') ? '' : '. Fix that, until `git fsck` passes there.';
    const isAbsent = reason.startsWith('not a git repository (or any');
    const absent = `There is no git repository at ${dir}. Run \`git init\`, and commit the files.`;
    super('usage', isAbsent ? absent : `git cannot read ${dir}: ${reason}${fix}`);
    this.isAbsent = isAbsent;
  }
}

/** What git printed, or else why it could not. */
export function requireOutput(dir: string, { status, stdout, stderr, error }: SpawnSyncReturns<Buffer>): Buffer {
  if (status === 0) return stdout;
  if (error && status === null) throw new Failure('usage', `Reading ${dir} needs git. ${error.message}`);
  throw new GitFailure(dir, String(stderr));
}

function spawnGit(dir: string, args: string[], input = ''): SpawnSyncReturns<Buffer> {
  const env = buildGitEnvironment(dir);
  return spawnSync('git', ['-C', dir, ...args], { env, input, maxBuffer: Number.POSITIVE_INFINITY });
}

/** What git prints about the repository in `dir`. */
export function readGit(dir: string, args: string[], input?: string): Buffer {
  return requireOutput(dir, spawnGit(dir, args, input));
}

/** The same for a question that git can answer with no, which gives nothing. */
export function queryGit(dir: string, args: string[]): Buffer | undefined {
  const exit = spawnGit(dir, args);
  return exit.status === 1 ? undefined : requireOutput(dir, exit);
}

export function findCommit(dir: string, name: string): string | undefined {
  const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`];
  return queryGit(dir, args)?.toString().trim();
}

/** The contents of these blobs, in one call. */
export function readBlobs(dir: string, ids: string[]): Buffer[] {
  if (ids.length === 0) return [];
  const output = readGit(dir, ['cat-file', '--batch'], `${ids.join('\n')}\n`);
  let end = -1;
  return ids.map((id) => {
    const start = output.indexOf('\n', end + 1) + 1;
    const [, type, size] = output.toString('utf8', end + 1, start).split(' ');
    if (type !== 'blob') throw new Failure('unfinished', `${dir} no longer has the object ${id}. Fetch it again.`);
    end = start + Number(size);
    return output.subarray(start, end);
  });
}

/** Those of the ids that the repository has no commit for. */
export function listMissingCommits(dir: string, ids: string[]): string[] {
  const types = String(
    readGit(dir, ['cat-file', '--batch-check=%(objecttype)'], ids.map((id) => `${id}\n`).join('')),
  ).split('\n');
  return ids.filter((_, at) => types[at] !== 'commit');
}

/** The commits that `ref` has and `since` lacks. */
export function listCommitsSince(dir: string, ref: string, since: string): Set<string> {
  return new Set(String(readGit(dir, ['rev-list', ref, `^${since}`, '--'])).match(/\w+/g));
}

const KINDS = { '100644': 'file', '100755': 'executable', '120000': 'link', '160000': 'submodule' } as const;

export function toCommittedFile(mode: string, id: string): CommittedFile {
  return { id, kind: KINDS[mode as keyof typeof KINDS] };
}

export function listCommittedFiles(dir: string, commit: string): Snapshot['files'] {
  const listing = String(readGit(dir, ['ls-tree', '-r', '-z', '--full-tree', commit]));
  const lines = [...listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g)];
  return new Map(lines.map(([, mode = '', id = '', path = '']) => [path, toCommittedFile(mode, id)]));
}

/** A repository's hash function shows in the length of any of its ids. */
export function nameObjectFormat(anyId: string): string {
  return anyId.length === 64 ? 'sha256' : 'sha1';
}

export function hashBlob(content: Buffer, format: string): string {
  return createHash(format).update(`blob ${content.length}\0`).update(content).digest('hex');
}
