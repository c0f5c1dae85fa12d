import { realpathSync, statSync } from 'node:fs';
import { rulesAbove } from '../backends/claude.ts';
import { BACKENDS } from '../backends/registry.ts';
import type { LoadedAgent } from '../formats/agent.ts';
import type { Placement } from '../render/blueprint.ts';
import { configureAgent } from '../render/config.ts';
import { Failure } from '../workspace/failure.ts';
import { ifPresent } from '../workspace/files.ts';
import type { Host } from '../workspace/hosts.ts';
import { isInside, resolveFrom } from '../workspace/paths.ts';
import type { Destination } from './plan.ts';

function projectFolders({ agent, brief }: LoadedAgent): string[] {
  const folders = brief.projects.map((project) => resolveFrom(agent.workspace, project));
  const missing = folders.filter((folder) => !ifPresent(() => statSync(folder))?.isDirectory());
  if (missing.length > 0) {
    throw new Failure(
      'no',
      `There is no project folder ${missing.join(' or ')}. Create it, or fix \`projects\` in the brief. Nothing was written.`,
    );
  }
  return [...new Set(folders.map((folder) => realpathSync(folder)))];
}

function findPlacements(loaded: LoadedAgent, host: Host): { root: string; placement: Placement }[] {
  const { target } = loaded.brief;
  if (target === 'project') return projectFolders(loaded).map((root) => ({ root, placement: { target } }));
  const home = BACKENDS[host].home();
  if (target === 'user') return [{ root: home, placement: { target, home } }];
  const workspace = realpathSync(loaded.agent.workspace);
  const outerRules = rulesAbove(realpathSync(loaded.agent.dir)).filter((file) => isInside(workspace, file));
  return [{ root: loaded.agent.dir, placement: { target, outerRules } }];
}

/** Everything that the brief's target installs for its hosts, and where. */
export function renderDestinations(loaded: LoadedAgent): Destination[] {
  return loaded.brief.hosts.flatMap((host) =>
    findPlacements(loaded, host).map(({ root, placement }) => ({
      root,
      files: configureAgent(loaded, host, placement).files,
    })),
  );
}
