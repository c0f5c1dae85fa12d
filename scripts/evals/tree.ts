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

/** As `mergeLayers(layers)[path]`, without copying a large fixture. */
export function findEntry(layers: Changes[], path: string): Entry | undefined {
  return layers.findLast((layer) => Object.hasOwn(layer, path))?.[path] ?? undefined;
}
