// Files that a host could load in place of a delivered agent or skill, because they have its name.
import { join } from 'node:path';
import type { Agent } from '../workspace/agent.ts';
import { findRepository } from '../workspace/checkout.ts';
import type { Evidence } from '../workspace/evidence-file.ts';
import { HOSTS } from '../workspace/hosts.ts';
import { type Install, resolvePlace } from '../workspace/installs.ts';
import { resolveWritePath, shortPath } from '../workspace/paths.ts';
import { type Definition, type FindDefinitions, LOADING } from './definitions.ts';

export interface Shadow extends Definition {
  file: string;
}

const DEFINITION = /^(?:\.(\w+)\/)?(?:agents\/([^/]+)\.(?:md|toml)|skills\/([^/]+)\/SKILL\.md)$/;

function listDefinitions(install: Install): Definition[] {
  return Object.keys(install.files).flatMap((path) => {
    const [, folder = install.plugin ? 'claude' : install.host, agent, skill] = DEFINITION.exec(path) ?? [];
    const host = HOSTS.find((candidate) => candidate === folder);
    const name = agent ?? skill;
    return host && name ? { host, name, kind: agent ? 'agent' : 'skill' } : [];
  });
}

/** Evidence lists no file in the user's folder, but its source says which names are installed there. */
export function listAllInstalls({ agent, files, installs, installedOutside, approval }: Evidence): Install[] {
  if (!installedOutside.some((place) => place.startsWith("the user's"))) return installs;
  const skills = Object.keys(files).flatMap((path) => /^skills\/([^/]+)\/SKILL\.md$/.exec(path)?.[1] ?? []);
  const paths =
    'SKILL.md' in files
      ? [`skills/${agent}/SKILL.md`]
      : [`agents/${agent}.md`, ...skills.map((skill) => `skills/${agent}-${skill}/SKILL.md`)];
  return approval.hosts.map((host) => ({ host, files: Object.fromEntries(paths.map((path) => [path, ''])) }));
}

/** Of two files on one level, the order of the disk or of their names decides, so any second file counts. */
function findRivals(agent: Agent, install: Install, wanted: Definition, find: FindDefinitions): string[] {
  // A plugin's names are its own.
  if (install.plugin) return find({ ...wanted, isInPlugin: true }, resolvePlace(agent, install));
  const { prefers } = LOADING[wanted.host][wanted.kind];
  if (!install.host)
    return [...find(wanted, resolvePlace(agent, install)), ...(prefers === 'project' ? [] : find(wanted))];
  // Of all the projects in which the user's agent is used, only the one that holds the workspace is known.
  const project = findRepository(agent.workspace) ?? resolveWritePath(agent.workspace);
  return [...find(wanted), ...(prefers === 'user' ? [] : find(wanted, project))];
}

export function listInstalledPaths(agent: Agent, installs: Install[]): string[] {
  return installs.flatMap((install) => {
    const root = resolvePlace(agent, install);
    return Object.keys(install.files).map((path) => join(root, path));
  });
}

/** A link to an installed file is that file, and no shadow. */
export function findShadows(agent: Agent, installs: Install[], find: FindDefinitions): Shadow[] {
  const installed = listInstalledPaths(agent, installs);
  const rivals = installs
    .flatMap((install) =>
      listDefinitions(install).flatMap((wanted) =>
        findRivals(agent, install, wanted, find).map((file) => ({ ...wanted, file })),
      ),
    )
    .filter(({ file }) => !installed.includes(file));
  if (rivals.length === 0) return [];
  const own = new Set(installed.map((file) => resolveWritePath(file)));
  const foreign = rivals.filter(({ file }) => !own.has(resolveWritePath(file)));
  return [...new Map(foreign.map((shadow) => [shadow.file, shadow])).values()];
}

export function describeShadow({ file, host, kind, name }: Shadow): string {
  return `${shortPath(file)} is also named "${name}", so ${host} may load it in place of the delivered ${kind}. Remove it, or give it another name.`;
}
