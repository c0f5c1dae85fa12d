import { formatMatches } from './format.ts';
import { LOOKUP_TOOL, ROWS_OPENING } from './names.ts';
import { openLookupFolder } from './search.ts';
import type { Lookup } from './types.ts';

/** From a task to what the model reads. It throws an error whose message is for the user. */
export type FindRows = (text: string) => string;

/** The files are read at the first search, so that a server with damaged ones still starts and can say so. */
export function createRowFinder(folder: string): FindRows {
  let lookup: Lookup | undefined;
  return (text) => {
    try {
      lookup ??= openLookupFolder(folder);
      return `${ROWS_OPENING}\n${formatMatches(lookup.search(text))}\n</${LOOKUP_TOOL}>`;
    } catch (error) {
      const fix = 'Restore them from git, or deliver the agent again.';
      throw new Error(`The past rows in ${folder} cannot be read. ${fix} (${(error as Error).message})`);
    }
  };
}
