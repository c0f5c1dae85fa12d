// Where a receipt says that files went. It names no checkout and no home, so a copy of it speaks only of the copy.
import { existsSync } from 'node:fs';
import { isAbsolute, relative } from 'node:path';
import { type Agent, agentAt } from './agent.ts';
import { HOSTS, type Host, hostFolder } from './hosts.ts';
import { findWorkspace, isInside, resolveFrom, resolveWritePath } from './paths.ts';
import { recordPath } from './records.ts';

/** It has one of `project`, `host` and `root`. */
export interface InstallPlace {
  /** Relative to the workspace, unless the brief names a folder outside it by `~/` or in full. */
  project?: string;
  /** That host's folder in the user's home. */
  host?: Host;
  /** `.` for the agent's own folder. An earlier version put every other folder here, as an absolute path. */
  root?: string;
  /** With it, `project` is the folder of the plugin that has this name. */
  plugin?: string;
}

export interface Install extends InstallPlace {
  /** Hashes by path below the place. */
  files: Record<string, string>;
}

export function resolvePlace(agent: Agent, { project, host }: InstallPlace): string {
  if (host) return hostFolder(host);
  return project === undefined ? agent.dir : resolveWritePath(resolveFrom(agent.workspace, project));
}

/** The place of a project of the brief. */
export function placeProject(agent: Agent, project: string): InstallPlace {
  const workspace = resolveWritePath(agent.workspace);
  const folder = resolvePlace(agent, { project });
  return { project: isInside(workspace, folder) ? relative(workspace, folder) || '.' : project };
}

/** The other workspace that `folder` lies in, if that has delivered this agent too. */
export function findOtherCheckout(agent: Agent, folder: string): string | undefined {
  const workspace = findWorkspace(resolveWritePath(folder));
  if (!workspace || workspace === resolveWritePath(agent.workspace)) return undefined;
  const twin = agentAt(workspace, agent.name);
  const isOther = resolveWritePath(twin.dir) !== resolveWritePath(agent.dir);
  return isOther && existsSync(recordPath(twin, 'receipt')) ? workspace : undefined;
}

export const hasAbsoluteRoot = ({ root }: InstallPlace): boolean => isAbsolute(root ?? '');

/**
 * An absolute root is ours only if the approved brief leads to it from here, or it lies in this workspace. Any other
 * is where this workspace was copied or moved from, and its hashes pass to the projects that no root accounts for.
 */
export function migrateInstalls(
  agent: Agent,
  installs: Install[],
  { projects, hosts }: { projects: string[]; hosts: Host[] },
): Install[] {
  const locate = (project: string): string => resolvePlace(agent, { project });
  const reachable = projects.filter((project) => !findOtherCheckout(agent, locate(project)));
  const unaccounted = reachable.filter((project) => !installs.some(({ root }) => root === locate(project)));
  const findPlaces = ({ root = '.', files }: Install, index: number): InstallPlace[] => {
    if (root === '.') return [{ root }];
    if (Object.keys(files).some((path) => path.startsWith('agents/'))) {
      const host = HOSTS.find((candidate) => hostFolder(candidate) === root) ?? hosts[index];
      return host ? [{ host }] : [];
    }
    const isInWorkspace = findWorkspace(root) === resolveWritePath(agent.workspace);
    const own = reachable.find((project) => locate(project) === root) ?? (isInWorkspace ? root : undefined);
    return (own === undefined ? unaccounted : [own]).map((project) => placeProject(agent, project));
  };
  return installs.flatMap((install, index) =>
    findPlaces(install, index).map((place) => ({ ...place, files: install.files })),
  );
}
