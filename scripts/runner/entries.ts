import { existsSync } from 'node:fs';
import { resolveHere } from '../workspace/paths.ts';
import { type CatalogEntry, findEntry } from './catalog.ts';
import { deliveredEntries } from './delivered.ts';
import { folderEntries } from './files.ts';
import { installedEntries, pathEntry } from './installed.ts';
import type { Settings } from './settings.ts';

/** The agents on offer now. They are looked up afresh for each request. */
export function entriesFor({ agentsDir, workspace }: Settings): CatalogEntry[] {
  return agentsDir ? folderEntries(agentsDir) : deliveredEntries(workspace);
}

/** What `run` was asked for: a file, an agent on offer, or else one that is installed for work in `cwd`. It will work in `workFolder`. */
export function findRunnable(agent: string, settings: Settings, cwd: string, workFolder = cwd): CatalogEntry {
  if (/\.(md|txt)$/.test(agent) && existsSync(resolveHere(agent))) return pathEntry(resolveHere(agent), workFolder);
  const offered = entriesFor(settings);
  return findEntry(
    offered.some(({ name }) => name === agent) ? offered : [...offered, ...installedEntries(cwd, workFolder)],
    agent,
  );
}
