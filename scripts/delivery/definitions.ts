// The agents and skills that each host finds in a project or in the user's folder, by name.
import { readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { parseDefinedName } from '../formats/defined-name.ts';
import { askGit } from '../formats/revision.ts';
import { findRepository, isRepositoryRoot } from '../workspace/checkout.ts';
import { readText } from '../workspace/files.ts';
import { HOSTS, type Host, hostFolder } from '../workspace/hosts.ts';
import { AGENTS_FOLDER, resolveFrom } from '../workspace/paths.ts';

/** What a host finds by the name that it defines. */
type NamedKind = 'agent' | 'skill';

export interface Loading {
  /** The paths below `agents/` or `skills/` that the host reads. */
  paths: RegExp;
  /** It also reads `.agents/`, which several hosts share. */
  isShared?: boolean;
  /** Whose definition it takes when the user and the project both have one. With `either`, it offers both. */
  prefers: 'project' | 'user' | 'either';
}

/** As the real clients behave, but for Cursor. Claude Code takes a skill over a command, so commands are not listed. */
export const LOADING: Record<Host, Record<NamedKind, Loading>> = {
  claude: {
    agent: { paths: /^(?!(.*\/)?node_modules\/).*\.md$/, prefers: 'project' },
    skill: { paths: /^[^/]+\/SKILL\.md$/, prefers: 'user' },
  },
  codex: {
    agent: { paths: /\.toml$/, prefers: 'project' },
    skill: { paths: /^([^./][^/]*\/)+SKILL\.md$/, isShared: true, prefers: 'either' },
  },
  gemini: {
    agent: { paths: /^[^_/][^/]*\.md$/, prefers: 'project' },
    skill: { paths: /^[^./][^/]*\/SKILL\.md$/, isShared: true, prefers: 'project' },
  },
  cursor: {
    agent: { paths: /\.md$/, prefers: 'project' },
    skill: { paths: /\/SKILL\.md$/, isShared: true, prefers: 'project' },
  },
};

const SHARED = '.agents';
const HOMES = [...HOSTS.map((host) => `.${host}`), SHARED];

/** A host skips what it cannot read, such as a broken link or another user's folder. */
function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Unlike `listFiles`, this follows links and keeps an editor's litter, since hosts do. */
function listLoadable(dir: string, above: string[] = []): string[] {
  const real = ifReadable(() => realpathSync(dir));
  if (!real || above.includes(real)) return [];
  return (ifReadable(() => readdirSync(dir)) ?? []).sort().flatMap((name) => {
    const stats = ifReadable(() => statSync(join(dir, name)));
    if (!stats?.isDirectory()) return stats?.isFile() ? name : [];
    return listLoadable(join(dir, name), [...above, real]).map((path) => `${name}/${path}`);
  });
}

function walkToHomes(dir: string): string[] {
  return (ifReadable(() => readdirSync(dir, { withFileTypes: true })) ?? []).flatMap((entry) => {
    const path = join(dir, entry.name);
    if (HOMES.includes(entry.name)) return path;
    const isPart = entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name) && !isRepositoryRoot(path);
    return isPart ? walkToHomes(path) : [];
  });
}

/** The hosts' folders at any depth of a repository. Git knows them without a walk, and leaves out what it ignores. */
function askForHomes(repository: string): string[] | undefined {
  const patterns = HOMES.flatMap((home) => [`:(glob)**/${home}`, `:(glob)**/${home}/**`]);
  const listed = askGit(repository, [
    'ls-files',
    '-z',
    '--cached',
    '--others',
    '--exclude-standard',
    '--',
    ...patterns,
  ]);
  if (!listed) return undefined;
  const paths = listed.toString().split('\0').filter(Boolean);
  const homes = paths.map((path) => {
    const steps = path.split('/');
    return join(repository, ...steps.slice(0, steps.findIndex((step) => HOMES.includes(step)) + 1));
  });
  return [...new Set(homes)];
}

function selectHomes(project: string, candidates: string[]): string[] {
  const below = candidates.filter((home) => home.startsWith(project + sep));
  // A workspace holds fixtures and standalone agents, in which nobody works on the project.
  const nested = below.filter((home) => !home.slice(project.length).split(sep).includes(AGENTS_FOLDER));
  return [...new Set([...HOMES.map((home) => join(project, home)), ...nested])];
}

function indexFolder(dir: string, host: Host, kind: NamedKind): Map<unknown, string[]> {
  const index = new Map<unknown, string[]>();
  for (const path of listLoadable(dir).filter((found) => LOADING[host][kind].paths.test(found))) {
    const file = join(dir, path);
    const defined = parseDefinedName(file, ifReadable(() => readText(file)) ?? '');
    const names = new Set([String(defined).trim(), ...(kind === 'skill' ? [basename(dirname(file))] : [])]);
    for (const name of names) index.set(name, [...(index.get(name) ?? []), file]);
  }
  return index;
}

export interface Definition {
  host: Host;
  kind: NamedKind;
  name: string;
}

/** The files that define a name in a project or plugin or, with none given, for the user. */
export type FindDefinitions = (wanted: Definition & { isInPlugin?: boolean }, project?: string) => string[];

/** Reads each folder once, so that one command can ask about many agents. */
export function openDefinitions(): FindDefinitions {
  const repositories = new Map<string, string[] | undefined>();
  const projects = new Map<string, string[]>();
  const folders = new Map<string, Map<unknown, string[]>>();

  function findHomes(project: string): string[] {
    const repository = findRepository(project);
    if (repository && !repositories.has(repository)) repositories.set(repository, askForHomes(repository));
    return selectHomes(project, repositories.get(repository ?? '') ?? walkToHomes(project));
  }

  function listHomes({ host, kind }: Definition, project?: string): string[] {
    const shared = LOADING[host][kind].isShared ? [SHARED] : [];
    if (project === undefined) return [hostFolder(host), ...shared.map((home) => resolveFrom('.', `~/${home}`))];
    const homes = projects.get(project) ?? findHomes(project);
    projects.set(project, homes);
    return homes.filter((home) => [`.${host}`, ...shared].includes(basename(home)));
  }

  return (wanted, project) =>
    (wanted.isInPlugin ? [String(project)] : listHomes(wanted, project)).flatMap((home) => {
      const { host, kind, name } = wanted;
      const dir = join(home, `${kind}s`);
      const index = folders.get(host + dir) ?? indexFolder(dir, host, kind);
      folders.set(host + dir, index);
      return index.get(name) ?? [];
    });
}
