import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { isLitter } from '../workspace/files.ts';
import { readObject } from '../workspace/records.ts';

export const SKILL_FILE = 'SKILL.md';
const MANIFEST = '.claude-plugin/plugin.json';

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
}

type Context = Omit<Found, 'file'>;

const isPlugin = (dir: string): boolean => existsSync(join(dir, MANIFEST));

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
    plugin: isPlugin(dirname(scope)) ? dirname(scope) : undefined,
  };
}

/** The folders that Claude Code reads in a project or a plugin. Nothing, for any other folder. */
function listParts(dir: string): [string, Context][] {
  const roots = [...(isPlugin(dir) ? [dir] : []), ...(existsSync(join(dir, '.claude')) ? [join(dir, '.claude')] : [])];
  const manifest = readObject(join(dir, MANIFEST));
  return roots.flatMap((root) =>
    (['agents', 'skills'] as const).flatMap((key) => {
      const plugin = root === dir ? dir : undefined;
      const declared = plugin ? [manifest[key]].flat().filter((path) => typeof path === 'string') : [];
      const paths = [...(existsSync(join(root, key)) ? [key] : []), ...declared].map((path) => resolve(root, path));
      return paths.map((path): [string, Context] => [
        path,
        { kind: key === 'agents' ? 'agent' : 'stray', scope: key === 'agents' ? join(root, key) : path, plugin },
      ]);
    }),
  );
}

export function discover(paths: string[]): Found[] {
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

  function walk(dir: string, context: Context, isTop = false): void {
    const real = realpathSync(dir);
    if (visited.has(real)) return;
    visited.add(real);
    const entries = readdirSync(dir, { withFileTypes: true }).filter(
      ({ name }) => !isLitter(name) && !SKIPPED.has(name),
    );
    if (entries.some(({ name }) => name === SKILL_FILE)) {
      add(join(dir, SKILL_FILE), context);
      return;
    }
    const parts = context.kind === 'page' ? listParts(dir) : [];
    for (const part of parts) visit(...part);
    if (isPlugin(dir) && !existsSync(join(dir, 'plugins'))) return;

    // In a folder that holds nothing else, every page is meant as an agent.
    const isPlain =
      isTop && parts.length === 0 && entries.every((entry) => !isFolder(dir, entry) || entry.name.startsWith('.'));
    for (const entry of entries) {
      const path = join(dir, entry.name);
      if (isFolder(dir, entry)) {
        const isHome = context.kind === 'page' && ['agents', 'skills'].includes(entry.name);
        if (!entry.name.startsWith('.')) walk(path, isHome ? findContext(path) : context);
      } else if (/\.(md|txt)$/i.test(entry.name) || (context.kind === 'stray' && !existsSync(path))) {
        add(path, isPlain && context.kind === 'page' ? { ...context, kind: 'agent' } : context);
      }
    }
  }

  for (const path of paths) {
    if (statSync(path).isDirectory()) walk(path, findContext(path), true);
    else visit(path, findContext(dirname(path)));
  }
  return [...found.values()];
}
