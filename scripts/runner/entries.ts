import type { Entry } from './catalog.ts';
import { deliveredEntries } from './delivered.ts';
import { folderEntries } from './files.ts';
import type { Settings } from './settings.ts';

/** The agents on offer now. They are looked up afresh for each request. */
export function entriesFor({ agentsDir, workspace }: Settings): Entry[] {
  return agentsDir ? folderEntries(agentsDir) : deliveredEntries(workspace);
}
