import { type SpawnSyncReturns, spawnSync } from 'node:child_process';
import { type Agent, BRIEF, isSourcePath, readSourceForm } from '../workspace/agent.ts';
import { Failure } from '../workspace/failure.ts';
import { isLitter } from '../workspace/files.ts';
import { requireOutput } from './git.ts';
import type { FileContent } from './source.ts';

/** Runs git as the user would, so that a partial clone can fetch what it lacks. */
function spawnAsUser(cwd: string, args: string[]): SpawnSyncReturns<Buffer> {
  // A git hook sets these, and git would then take `cwd` for the top of the checkout.
  const env = { ...process.env, GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
  return spawnSync('git', ['--no-optional-locks', ...args], { cwd, env, maxBuffer: 2 ** 30 });
}

/** Nothing when git fails or is missing. */
export function askGit(cwd: string, args: string[]): Buffer | undefined {
  const { status, stdout } = spawnAsUser(cwd, args);
  return status === 0 ? stdout : undefined;
}

export function resolveCommit(dir: string, revision: string): string {
  const exit = spawnAsUser(dir, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`]);
  if (exit.status !== 1) return requireOutput(dir, exit).toString().trim();
  throw new Failure('usage', `git knows no revision "${revision}" in ${dir}. Name a branch, a tag or a commit.`);
}

/** `path` is relative to `dir`. */
export function readCommitted(dir: string, commit: string, path: string): Buffer | undefined {
  return askGit(dir, ['cat-file', 'blob', `${commit}:./${path}`]);
}

/** The brief and the source as git holds them at a revision. This writes nothing, in the checkout or in git. */
export function readRevision(agent: Agent, revision: string): FileContent[] {
  const { dir, name } = agent;
  const form = readSourceForm(agent);
  const read = (...args: string[]): Buffer => requireOutput(dir, spawnAsUser(dir, args));
  const listing = read('ls-tree', '-r', '-z', resolveCommit(dir, revision), '--', '.');
  const files = [...listing.toString().matchAll(/100(644|755) blob (\w+)\t([^\0]+)/g)]
    .filter(([, , , path = '']) => (path === BRIEF || isSourcePath(form, path)) && !path.split('/').some(isLitter))
    .map(([, mode, id = '', path = '']) => ({
      path,
      content: read('cat-file', 'blob', id),
      executable: mode === '755',
    }));
  if (files.some(({ path }) => path === form.definition)) return files;
  throw new Failure(
    'usage',
    `${revision} does not contain the ${form.definition} of ${name}. Commit the agent's folder, or name another revision.`,
  );
}
