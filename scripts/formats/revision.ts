import { spawnSync } from 'node:child_process';
import { type Agent, BRIEF, isSourcePath, readSourceForm } from '../workspace/agent.ts';
import { Failure } from '../workspace/failure.ts';
import { isLitter } from '../workspace/files.ts';
import type { FileContent } from './source.ts';

/** The brief and the source as git holds them at a revision. This writes nothing, in the checkout or in git. */
export function readRevision(agent: Agent, revision: string): FileContent[] {
  const { dir, name } = agent;
  const form = readSourceForm(agent);
  const git = (...args: string[]): Buffer | undefined => {
    const { status, stdout } = spawnSync('git', args, { cwd: dir, maxBuffer: 2 ** 30 });
    return status === 0 ? stdout : undefined;
  };
  const commit = git('rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`)?.toString().trim();
  if (!commit)
    throw new Failure('usage', `git knows no revision "${revision}" in ${dir}. Name a branch, a tag or a commit.`);
  const listing = git('ls-tree', '-r', '-z', commit, '--', '.') ?? '';
  const files = [...listing.toString().matchAll(/100(644|755) blob (\w+)\t([^\0]+)/g)]
    .filter(([, , , path = '']) => (path === BRIEF || isSourcePath(form, path)) && !path.split('/').some(isLitter))
    .map(([, mode, id = '', path = '']) => ({
      path,
      content: git('cat-file', 'blob', id) ?? Buffer.alloc(0),
      executable: mode === '755',
    }));
  if (files.some(({ path }) => path === form.definition)) return files;
  throw new Failure(
    'usage',
    `${revision} does not contain the ${form.definition} of ${name}. Commit the agent's folder, or name another revision.`,
  );
}
