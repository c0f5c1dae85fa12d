import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../backends/process.ts';

/**
 * Claude Code takes skills and agents from the folders above, up to the repository's root, and from those below
 * that git does not ignore. A repository of its own ends both. Gives a warning if none could be made.
 */
export async function initGitRepo(dir: string): Promise<string[]> {
  if (existsSync(join(dir, '.git'))) return [];
  const { code } = await run(['git', 'init', '--quiet'], {
    cwd: dir,
    env: { PATH: process.env.PATH, HOME: process.env.HOME },
  });
  return code === 0
    ? []
    : [`\`git init\` failed in ${dir}. Run it there: until then, skills from other folders load in it.`];
}
