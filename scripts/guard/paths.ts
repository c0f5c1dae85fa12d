// Path scopes are gitignore patterns, as in Claude Code: `//x` is absolute, `~/x` is in the home, the rest in the project.
import { relative, resolve, sep } from 'node:path';
import ignore from 'ignore';
import { isInside, resolveWritePath } from '../workspace/paths.ts';
import type { GuardedCall, GuardFolders } from './types.ts';

interface Anchored {
  base: string;
  pattern: string;
}

/** A call's path, which may start with `~/`. */
export function resolveCallPath(path: string, { cwd, home }: Pick<GuardFolders, 'cwd' | 'home'>): string {
  return /^~(\/|$)/.test(path) ? resolve(home, `.${path.slice(1)}`) : resolve(cwd, path);
}

/** The file of a file tool, or the folder where a search starts. */
export function findCallPath({ tool, input, folders }: GuardedCall): string {
  const path = resolveCallPath(String(input.file_path ?? input.notebook_path ?? input.path ?? ''), folders);
  if (tool !== 'Glob') return path;
  return resolveCallPath(String(input.pattern).replace(/[^/]*[*?[{].*/s, ''), { ...folders, cwd: path });
}

/** `*.{md,txt}` is two scopes. */
function expandBraces(scope: string): string[] {
  const [, before, choices, after] = /^(.*?)(?<!\\)\{([^{}]*,[^{}]*)\}(.*)$/s.exec(scope) ?? [];
  return choices?.split(',').flatMap((choice) => expandBraces(before + choice + after)) ?? [scope];
}

/** Moves the pattern's leading folders into the base, where `..` and links can be resolved. */
function descend(base: string, pattern: string): Anchored {
  const [folders = ''] = /^(?:(?:[^*?[\\/]|\\.)*(?:\/|$))*/.exec(pattern) ?? [];
  const rest = pattern.slice(folders.length);
  return { base: resolve(base, `./${folders.replace(/\\(.)/g, '$1')}`), pattern: rest ? `/${rest}` : '**' };
}

function anchorOutside(scope: string, { project, home }: GuardFolders): Anchored | undefined {
  if (scope.startsWith('//')) return descend(sep, scope.slice(2));
  if (scope.startsWith('~/')) return descend(home, scope.slice(2));
  return scope.startsWith('../') ? descend(project, scope) : undefined;
}

/** `docs/**` covers the folder itself too, so that a search of it is covered. */
function covers({ base, pattern }: Anchored, path: string, ignoreCase: boolean): boolean {
  const fold = (text: string): string => (ignoreCase ? text.toLowerCase() : text);
  if (!isInside(fold(base), fold(path))) return false;
  const route = relative(fold(base), fold(path)).replaceAll(sep, '/');
  if (route === '') return /^\/?\*\*$/.test(pattern);
  const whole = pattern.replace(/(?<=.)\/(\*\*)?$/, '').replace(/^[#!]/, '\\$&');
  return ignore({ ignoreCase, allowRelativePaths: true }).add(whole).ignores(route);
}

/** Only where the path really leads counts, so a link does not widen a scope. */
export function allowsPath(scopes: string, path: string, folders: GuardFolders): boolean {
  return expandBraces(scopes).some((scope) => {
    const inProject = { base: folders.project, pattern: /\/./.test(scope) ? scope.replace(/^(\.?\/)?/, '/') : scope };
    const { base, pattern } = anchorOutside(scope, folders) ?? inProject;
    return covers({ base: resolveWritePath(base), pattern }, resolveWritePath(path), false);
  });
}

/** A denied name or single folder is denied at any depth, in any letter case, and through any link. */
export function deniesPath(scopes: string, path: string, folders: GuardFolders): boolean {
  const { project, start, cwd } = folders;
  const anchors = expandBraces(scopes).flatMap((scope) => {
    const pattern = scope.replace(/^\.\//, '');
    const bases = new Set(scope.startsWith('/') ? [project, start] : [project, start, cwd]);
    return anchorOutside(scope, folders) ?? [...bases].flatMap((base) => [{ base, pattern }, descend(base, pattern)]);
  });
  const real = resolveWritePath(path);
  return anchors.some(
    ({ base, pattern }) =>
      covers({ base, pattern }, path, true) || covers({ base: resolveWritePath(base), pattern }, real, true),
  );
}
