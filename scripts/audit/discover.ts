import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import type { FileFinding } from '../formats/finding.ts';
import { isLitter } from '../workspace/files.ts';
import { hasManifest, type Plugin, readPlugins } from './plugin.ts';

export const SKILL_FILE = 'SKILL.md';

/** `commands` are neither agents nor skills, and a workspace's sources are for `lint`. */
const SKIPPED = new Set(['node_modules', 'commands', 'generated-agents']);

/** A file that is, or may be meant as, an agent or a skill. */
export interface Found {
  file: string;
  /** A `stray` lies in a skills folder, but in no skill. A `page` is an agent only if its front matter says so. */
  kind: 'agent' | 'skill' | 'stray' | 'page';
  /** The folder in which its name must be unique. */
  scope: string;
  /** The root of its plugin. */
  plugin?: string;
  /** Why its plugin does not load it: a fault in the manifest, or a list that leaves it out. */
  excluded?: 'rejected' | 'unlisted';
}

type Context = Omit<Found, 'file'>;

type Part = [path: string, context: Context];

const FOLDERS = [
  ['agents', 'agent'],
  ['skills', 'stray'],
] as const;

function isFolder(dir: string, entry: Dirent): boolean {
  const path = join(dir, entry.name);
  return entry.isSymbolicLink() ? existsSync(path) && statSync(path).isDirectory() : entry.isDirectory();
}

/** What a path's own steps say about the things below it. */
function findContext(dir: string): Context {
  const steps = dir.split(sep);
  const at = steps.findLastIndex((step) => step === 'agents' || step === 'skills');
  const scope = steps.slice(0, at + 1).join(sep);
  const isLoaded = at >= 0 && (at >= steps.length - 2 || steps[at - 1] === '.claude');
  if (!isLoaded) return { kind: 'page', scope: dir };
  return {
    kind: steps[at] === 'agents' ? 'agent' : 'stray',
    scope,
    plugin: hasManifest(dirname(scope)) ? dirname(scope) : undefined,
  };
}

/** What a plugin loads, and then its default folders, for whatever its lists leave out. */
function listPluginParts(plugin: Plugin): Part[] {
  const { root, isRejected } = plugin;
  return FOLDERS.flatMap(([key, kind]) => {
    const home = join(root, key);
    const listed = plugin[key].map(
      (path): Part => [
        path,
        { kind, scope: kind === 'agent' ? home : path, plugin: root, excluded: isRejected ? 'rejected' : undefined },
      ],
    );
    const rest: Part = [home, { kind, scope: home, plugin: root, excluded: 'unlisted' }];
    return existsSync(home) ? [...listed, rest] : listed;
  });
}

function listProjectParts(dir: string): Part[] {
  return FOLDERS.flatMap(([key, kind]): Part[] => {
    const scope = join(dir, '.claude', key);
    return existsSync(scope) ? [[scope, { kind, scope }]] : [];
  });
}

/** The agents and skills at these paths, and the faults of the manifests that lead to them. */
export function survey(paths: string[]): { found: Found[]; findings: FileFinding[] } {
  const findings: FileFinding[] = [];
  const pluginRoots = new Set<string>();
  const found = new Map<string, Found>();
  const visited = new Set<string>();

  function add(file: string, context: Context): void {
    const isSkill = basename(file) === SKILL_FILE;
    const scope = isSkill && context.kind !== 'stray' ? dirname(dirname(file)) : context.scope;
    if (!found.has(file)) found.set(file, { ...context, file, scope, kind: isSkill ? 'skill' : context.kind });
  }

  function visit(path: string, context: Context): void {
    if (existsSync(path) && statSync(path).isDirectory()) walk(path, context);
    else add(path, context.kind === 'page' ? { ...context, kind: 'agent' } : context);
  }

  function visitPlugins(dir: string): void {
    const { plugins, findings: faults } = readPlugins(dir);
    const unseen = plugins.filter(({ root }) => !pluginRoots.has(root));
    for (const { root } of unseen) pluginRoots.add(root);
    findings.push(...faults, ...unseen.flatMap((plugin) => plugin.findings));
    for (const part of unseen.flatMap(listPluginParts)) visit(...part);
  }

  function walk(dir: string, context: Context, isTop = false): void {
    if (context.kind === 'page') visitPlugins(dir);
    const real = realpathSync(dir);
    if (visited.has(real)) return;
    visited.add(real);
    // There Claude Code reads every folder but node_modules, hidden ones too.
    const isInAgents = context.scope.endsWith(join('.claude', 'agents'));
    const entries = readdirSync(dir, { withFileTypes: true }).filter(
      ({ name }) => !isLitter(name) && !(isInAgents ? name === 'node_modules' : SKIPPED.has(name)),
    );
    if (entries.some(({ name }) => name === SKILL_FILE)) {
      add(join(dir, SKILL_FILE), context);
      return;
    }
    const parts = context.kind === 'page' ? listProjectParts(dir) : [];
    for (const part of parts) visit(...part);
    if (pluginRoots.has(dir) && !existsSync(join(dir, 'plugins'))) return;

    // In a folder that holds nothing else, every page is meant as an agent.
    const isPlain =
      isTop && parts.length === 0 && entries.every((entry) => !isFolder(dir, entry) || entry.name.startsWith('.'));
    for (const entry of entries) {
      const path = join(dir, entry.name);
      if (isFolder(dir, entry)) {
        const below = context.kind === 'page' ? { ...context, scope: path } : context;
        const isHome = context.kind === 'page' && ['agents', 'skills'].includes(entry.name);
        if (isInAgents || !entry.name.startsWith('.')) walk(path, isHome ? findContext(path) : below);
      } else if (/\.(md|txt)$/i.test(entry.name) || (context.kind === 'stray' && !existsSync(path))) {
        add(path, isPlain && context.kind === 'page' ? { ...context, kind: 'agent' } : context);
      }
    }
  }

  for (const path of paths) {
    if (statSync(path).isDirectory()) walk(path, findContext(path), true);
    else visit(path, findContext(dirname(path)));
  }
  return { found: [...found.values()], findings };
}

export function discover(paths: string[]): Found[] {
  return survey(paths).found;
}
