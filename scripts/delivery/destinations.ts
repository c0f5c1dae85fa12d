import { realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { LoadedAgent } from '../agent/load.ts';
import { rulesAbove } from '../backends/claude.ts';
import { requireValid } from '../formats/finding.ts';
import { readPluginName } from '../formats/plugin.ts';
import type { Placement } from '../render/blueprint.ts';
import { configureAgent } from '../render/config.ts';
import { Failure } from '../workspace/failure.ts';
import { ifPresent } from '../workspace/files.ts';
import { type Host, hostFolder } from '../workspace/hosts.ts';
import { findOtherCheckout, type InstallPlace, placeProject, resolvePlace } from '../workspace/installs.ts';
import { isPackFolder } from '../workspace/pack-folder.ts';
import { AGENTS_FOLDER, isInside, resolveFrom, resolveWritePath } from '../workspace/paths.ts';
import type { Destination } from './plan.ts';

function placeProjects({ agent, brief }: LoadedAgent): InstallPlace[] {
  const folders = brief.projects.map((project) => resolveFrom(agent.workspace, project));
  const missing = folders.filter((folder) => !ifPresent(() => statSync(folder))?.isDirectory());
  if (missing.length > 0) {
    throw new Failure(
      'no',
      `There is no project folder ${missing.join(' or ')}. Create it, or fix \`projects\` in the brief. Nothing was written.`,
    );
  }
  for (const folder of folders) {
    const other = findOtherCheckout(agent, folder);
    if (!other) continue;
    throw new Failure(
      'no',
      `The project ${folder} is in another checkout, ${other}, which has delivered ${agent.name} too. Deliver there, or make \`projects\` in the brief relative to the workspace. Nothing was written.`,
    );
  }
  const places = brief.projects.map((project) => placeProject(agent, project));
  return [...new Map(places.map((place) => [resolvePlace(agent, place), place])).values()];
}

/** Only the last folder is created, so that a mistyped path does not become a plugin. */
function placePlugin({ agent, brief }: LoadedAgent): Required<Pick<InstallPlace, 'project' | 'plugin'>> {
  const { plugin: written = '' } = brief;
  const { project = written } = placeProject(agent, written);
  const folder = resolvePlace(agent, { project });
  const isFolder = (path: string): boolean | undefined => ifPresent(() => statSync(path))?.isDirectory();
  const other = findOtherCheckout(agent, folder);
  const obstacles: [unknown, string][] = [
    [!isFolder(dirname(folder)), `There is no folder ${dirname(folder)} to create the plugin in.`],
    [isFolder(folder) === false, `${folder} is a file.`],
    [isPackFolder(folder), `${folder} is agentspawn itself.`],
    [
      isInside(resolveWritePath(join(agent.workspace, AGENTS_FOLDER)), folder),
      `${folder} is among the agents' sources.`,
    ],
    [other, `${folder} is in another checkout, ${other}, which has delivered ${agent.name} too.`],
  ];
  const [, obstacle] = obstacles.find(([applies]) => applies) ?? [];
  if (obstacle) throw new Failure('no', `${obstacle} Fix \`plugin\` in the brief. Nothing was written.`);
  return { project, plugin: requireValid(readPluginName(agent, written), 'no') };
}

function findPlacements(loaded: LoadedAgent, host: Host): { place: InstallPlace; placement: Placement }[] {
  const { target } = loaded.brief;
  if (target === 'project') return placeProjects(loaded).map((place) => ({ place, placement: { target } }));
  if (target === 'user') return [{ place: { host }, placement: { target, home: hostFolder(host) } }];
  if (target === 'plugin') {
    const place = placePlugin(loaded);
    return [{ place, placement: { target, plugin: place.plugin } }];
  }
  const workspace = realpathSync(loaded.agent.workspace);
  const outerRules = rulesAbove(realpathSync(loaded.agent.dir)).filter((file) => isInside(workspace, file));
  return [{ place: { root: '.' }, placement: { target, outerRules } }];
}

/** Everything that the brief's target installs for its hosts, and where. */
export function renderDestinations(loaded: LoadedAgent): (Destination & { place: InstallPlace })[] {
  return loaded.brief.hosts.flatMap((host) =>
    findPlacements(loaded, host).map(({ place, placement }) => ({
      place,
      root: resolvePlace(loaded.agent, place),
      files: configureAgent(loaded, host, placement).files,
    })),
  );
}
