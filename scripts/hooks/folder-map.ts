import { readObject } from '../workspace/records.ts';
import { storePath, writeToStore } from '../workspace/store.ts';

const FILE = 'folders.json';

/** A folder's change time, then its subfolders. */
type Row = [number, ...string[]];

export interface FolderMap {
  subfoldersOf(dir: string, changedAt: number, list: () => string[]): string[];
  /** Keeps the folders that were asked about, and forgets the rest. */
  save(): void;
}

/** Remembers each folder's subfolders for as long as it is unchanged. Listing them is half the cost of a sweep. */
export function openFolderMap(workspace: string): FolderMap {
  const stored = readObject(storePath(workspace, FILE)) as Record<string, Row | undefined>;
  const present: Record<string, Row> = {};
  let hasNews = false;
  return {
    subfoldersOf(dir, changedAt, list) {
      const known = stored[dir];
      const row: Row = known?.[0] === changedAt ? known : [changedAt, ...list()];
      hasNews ||= row !== known;
      present[dir] = row;
      return row.slice(1) as string[];
    },
    save() {
      if (hasNews) writeToStore(workspace, FILE, JSON.stringify(present));
    },
  };
}
