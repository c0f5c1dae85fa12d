import { join, relative, resolve } from 'node:path';

export interface Places {
  root: string;
  /** The agent's folders, below the root. */
  folders: string[];
  /** Where `claude` was started. */
  start: string;
  cwd: string;
}

/** Where a path really is, if it names one of the agent's files. */
export function locateOwnFile(path: string, { root, folders, start, cwd }: Places): string | undefined {
  const own = [root, cwd, start]
    .map((base) => relative(base, resolve(cwd, path)).replaceAll('\\', '/'))
    .find((rest) => folders.some((folder) => `${rest}/`.startsWith(`${folder}/`)));
  return own && join(root, own);
}

/** A pattern could leave its folder by `..`, by `.*` or by an alternative in braces. */
export function staysInside(pattern: string): boolean {
  return !/\.\.|\/\.[^/]*[*?[]|[{,][/~]/.test(pattern);
}
