import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { FileContent } from '../formats/source.ts';
import { ifPresent } from '../workspace/files.ts';
import { hash, hashFile } from '../workspace/hash.ts';

export interface Destination {
  root: string;
  files: FileContent[];
}

export interface Step {
  /**
   * `leave` is a file that we no longer install, but that someone has edited. `replace` is somebody's file that we may
   * take the place of, and `conflict` one that we may not without --force. Both are backed up first. `restore` puts
   * back a file that was replaced.
   */
  action: 'create' | 'update' | 'keep' | 'replace' | 'conflict' | 'remove' | 'leave' | 'restore';
  file: string;
  why?: string;
  content?: Buffer | string;
  executable?: boolean;
  /** `content` is the target of a link. */
  isLink?: boolean;
  /** The file that is there now is the user's own, and an uninstall gives it back. */
  isOriginal?: boolean;
  /** The file replaced one of the user's, whose backup is gone. */
  lacksBackup?: boolean;
}

/** A link or a folder is never one of ours, so it gets a word that no hash equals. */
export const NOT_A_FILE = 'not a file';

export function presentHash(file: string): string | undefined {
  const stats = ifPresent(() => lstatSync(file));
  return stats && (stats.isFile() ? hashFile(file) : NOT_A_FILE);
}

function stepFor(file: string, content: Buffer, executable: boolean, installed: string | undefined): Step {
  const present = presentHash(file);
  const step = { file, content, executable };
  if (present === undefined) return { action: 'create', ...step };
  if (present === hash(content)) {
    return { action: (lstatSync(file).mode & 0o100) > 0 === executable ? 'keep' : 'update', ...step };
  }
  if (present === installed) return { action: 'update', ...step };
  return {
    action: 'conflict',
    why: installed ? 'edited since it was delivered' : 'agentspawn did not write it',
    ...step,
  };
}

/** The steps from the hashes that were `installed` to `destinations`. With none, that is an uninstall. */
export function planSteps(installed: Map<string, string>, destinations: Destination[]): Step[] {
  const writes = destinations.flatMap(({ root, files }) =>
    files.map(({ path, content, executable = false }) => {
      const file = join(root, path);
      return stepFor(file, content, executable, installed.get(file));
    }),
  );
  const wanted = new Set(writes.map(({ file }) => file));
  const dropped = [...installed].flatMap(([file, ours]): Step[] => {
    const present = wanted.has(file) ? undefined : presentHash(file);
    if (present === undefined) return [];
    return [
      present === ours ? { action: 'remove', file } : { action: 'leave', file, why: 'edited since it was delivered' },
    ];
  });
  return [...writes, ...dropped];
}
