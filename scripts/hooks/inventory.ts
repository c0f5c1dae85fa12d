import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent, listEntries, listFiles } from '../workspace/files.ts';
import { AGENTS_FOLDER, PROGRAM_FOLDER } from '../workspace/paths.ts';
import type { Inventory } from '../workspace/shell-calls.ts';
import { listMentions } from './call-text.ts';
import type { HookEvent } from './protocol.ts';

/** In a larger workspace, listing every agent would slow each call, so only those that it names are listed. */
const MOST_AGENTS = 12;

/** The parts of an agent's folder that no gate closes, and from which a draft can be moved into one. */
export const DRAFT_FOLDERS = ['notes', `${PROGRAM_FOLDER}/held`];

const SKIPPED = new Set(['.git', 'evals', 'notes', PROGRAM_FOLDER]);

function readInodes(dir: string): Record<string, number> {
  const paths = [
    ...listEntries(dir)
      .filter(({ name }) => !SKIPPED.has(name))
      .flatMap((entry) => (entry.isDirectory() ? listFiles(dir, entry.name) : entry.name)),
    ...DRAFT_FOLDERS.flatMap((folder) => listFiles(dir, folder)),
  ];
  return Object.fromEntries(paths.map((path) => [path, ifPresent(() => lstatSync(join(dir, path)).ino) ?? 0]));
}

/** What generated-agents/ holds before a shell call. */
export function takeInventory(workspace: string, event: HookEvent): Inventory {
  const root = join(workspace, AGENTS_FOLDER);
  const names = (ifPresent(() => readdirSync(root)) ?? []).filter((name) => !name.startsWith('.'));
  const mentions = listMentions(event);
  const listed = names.length > MOST_AGENTS ? names.filter((name) => mentions.has(name)) : names;
  return { names, files: Object.fromEntries(listed.map((name) => [name, readInodes(join(root, name))])) };
}
