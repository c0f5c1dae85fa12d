import { join } from 'node:path';
import { run } from '../backends/process.ts';
import { GitFailure, queryGit } from '../formats/git.ts';
import { type Agent, BRIEF } from '../workspace/agent.ts';
import { findRepository, isRepositoryRoot } from '../workspace/checkout.ts';
import { shortPath } from '../workspace/paths.ts';
import { oneLine, shellWord } from '../workspace/text.ts';

/**
 * Claude Code takes skills and agents from the folders above, up to the repository's root, and from those below
 * that git does not ignore. A repository of its own ends both. Gives a warning if none could be made.
 */
export async function initGitRepo(dir: string): Promise<string[]> {
  if (isRepositoryRoot(dir)) return [];
  const { code, stderr } = await run(['git', 'init', '--quiet'], {
    cwd: dir,
    env: { PATH: process.env.PATH, HOME: process.env.HOME },
  });
  return code === 0
    ? []
    : [
        `\`git init\` failed in ${dir} (${oneLine(stderr)}). Run it there: until then, skills from other folders load in it.`,
      ];
}

/** The agent is installed by now, so a repository that git cannot read is only worth a word. */
function adviseOrExplain(advise: () => string[]): string[] {
  try {
    return advise();
  } catch (failure) {
    if (failure instanceof GitFailure) return failure.isAbsent ? [] : [failure.message];
    throw failure;
  }
}

/** `git add` takes a nested repository for a submodule, and commits none of its files, unless it tracks one already. */
export function warnIfUntracked({ workspace, dir }: Agent): string[] {
  const repository = findRepository(workspace);
  const brief = join(dir, BRIEF);
  if (!repository) return [];
  return adviseOrExplain(() => {
    if (queryGit(repository, ['check-ignore', brief]) || queryGit(repository, ['ls-files', brief])?.length) return [];
    return [
      `The agent's folder is a repository of its own. To commit its files in ${repository}, first run \`git update-index --add ${shellWord(shortPath(brief))}\`.`,
    ];
  });
}

export function adviseOnSharing({ workspace, dir }: Agent): string {
  const repository = findRepository(workspace);
  const [advice = 'For a team, commit generated-agents/ and the installed files.'] = adviseOrExplain(() =>
    repository && queryGit(repository, ['check-ignore', join(dir, BRIEF)])
      ? ['Git ignores this folder; docs/team.md says how to share it with a team.']
      : [],
  );
  return advice;
}
