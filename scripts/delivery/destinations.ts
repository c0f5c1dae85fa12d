import { realpathSync, statSync } from 'node:fs';
import { rulesAbove } from '../backends/claude.ts';
import type { Built } from '../lint/agent.ts';
import { renderForClaude } from '../render/claude.ts';
import { Failure } from '../workspace/failure.ts';
import { ifPresent } from '../workspace/files.ts';
import { claudeFolder, isInside, resolveFrom } from '../workspace/paths.ts';
import type { Destination } from './plan.ts';

function projectFolders({ agent, brief }: Built): string[] {
  const folders = brief.projects.map((project) => resolveFrom(agent.workspace, project));
  const missing = folders.filter((folder) => !ifPresent(() => statSync(folder))?.isDirectory());
  if (missing.length > 0) {
    throw new Failure(
      'no',
      `There is no project folder ${missing.join(' or ')}. Create it, or mend \`projects\` in the brief. Nothing was written.`,
    );
  }
  return [...new Set(folders.map((folder) => realpathSync(folder)))];
}

/** Everything that the brief's target installs, and where. */
export function destinationsOf(built: Built): Destination[] {
  const { target } = built.brief;
  if (target === 'project')
    return projectFolders(built).map((root) => ({ root, files: renderForClaude(built, { target }) }));
  if (target === 'user')
    return [{ root: claudeFolder(), files: renderForClaude(built, { target, home: claudeFolder() }) }];
  const workspace = realpathSync(built.agent.workspace);
  const outerRules = rulesAbove(realpathSync(built.agent.dir)).filter((file) => isInside(workspace, file));
  return [{ root: built.agent.dir, files: renderForClaude(built, { target, outerRules }) }];
}
