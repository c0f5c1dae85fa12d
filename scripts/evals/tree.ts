export interface Entry {
  hash: string;
  /** A `folder` is an empty one. Any other is implied by its files. */
  kind: 'file' | 'executable' | 'link' | 'folder';
}

/** A folder's content, by path. */
export type Tree = Record<string, Entry>;

/** What a turn did to a tree. `null` is a removal. */
export type Changes = Record<string, Entry | null>;

/** Later layers win. */
export function mergeLayers(layers: Changes[]): Tree {
  const entries = new Map(layers.flatMap((layer) => Object.entries(layer)));
  return Object.fromEntries([...entries].filter(([, entry]) => entry)) as Tree;
}

/** What turns the one tree into the other. */
export function diffTrees(before: Tree, after: Tree): Changes {
  const differs = (path: string): boolean =>
    before[path]?.hash !== after[path]?.hash || before[path]?.kind !== after[path]?.kind;
  return Object.fromEntries(
    Object.keys({ ...before, ...after }).flatMap((path) => (differs(path) ? [[path, after[path] ?? null]] : [])),
  );
}

/** As `mergeLayers(layers)[path]`, without copying a large fixture. */
export function findEntry(layers: Changes[], path: string): Entry | undefined {
  return layers.findLast((layer) => Object.hasOwn(layer, path))?.[path] ?? undefined;
}

/** `a` and `a/b` for `a/b/c`. */
export function listFolders(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
