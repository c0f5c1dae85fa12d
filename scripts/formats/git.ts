import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { dirname } from 'node:path';
import { Failure } from '../workspace/failure.ts';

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

/** No GIT_DIR of a calling hook, no replaced objects, and no download into a partial clone. */
export function buildGitEnvironment(dir: string): NodeJS.ProcessEnv {
  const { PATH, HOME, XDG_CONFIG_HOME } = process.env;
  const git = { GIT_CEILING_DIRECTORIES: dirname(dir), GIT_NO_REPLACE_OBJECTS: '1', GIT_NO_LAZY_FETCH: '1' };
  return { PATH, HOME, XDG_CONFIG_HOME, ...git };
}

/** Asks git about the repository in `dir`. Nothing when it answers with an error. */
export function queryGit(dir: string, args: string[], input = ''): Buffer | undefined {
  const env = buildGitEnvironment(dir);
  const { status, stdout, error } = spawnSync('git', ['-C', dir, ...args], {
    env,
    input,
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  if (error && status === null) throw new Failure('usage', `A suite with \`repo:\` needs git. ${error.message}`);
  return status === 0 ? stdout : undefined;
}

/** The contents of these blobs, in one call. */
export function readBlobs(dir: string, ids: string[]): Buffer[] {
  if (ids.length === 0) return [];
  const output = queryGit(dir, ['cat-file', '--batch'], `${ids.join('\n')}\n`) ?? Buffer.alloc(0);
  let end = -1;
  return ids.map((id) => {
    const start = output.indexOf('\n', end + 1) + 1;
    const [, type, size] = output.toString('utf8', end + 1, start).split(' ');
    if (type !== 'blob') throw new Failure('unfinished', `${dir} no longer has the object ${id}. Fetch it again.`);
    end = start + Number(size);
    return output.subarray(start, end);
  });
}

/** A repository's hash function shows in the length of any of its ids. */
export function nameObjectFormat(anyId: string): string {
  return anyId.length === 64 ? 'sha256' : 'sha1';
}

export function hashBlob(content: Buffer, format: string): string {
  return createHash(format).update(`blob ${content.length}\0`).update(content).digest('hex');
}
