// Where the tables that an agent's rows came from lie. A path belongs to this machine, so no note of it is committed.
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent } from '../../workspace/agent.ts';
import { listEntries, readText, writeAtomic } from '../../workspace/files.ts';
import { hash } from '../../workspace/hash.ts';
import { examStateFolder } from '../../workspace/paths.ts';

const notesFolder = ({ name }: Agent): string => join(examStateFolder(name), 'tables');

/** Each path has a file of its own, so that two commands at once cannot lose each other's notes. */
export function noteTablePath(agent: Agent, table: string): void {
  const path = realpathSync(table);
  writeAtomic(join(notesFolder(agent), `${hash(path).slice(0, 16)}.txt`), path);
}

/** Some of these may have been removed since. */
export function listTablePaths(agent: Agent): string[] {
  const folder = notesFolder(agent);
  return listEntries(folder)
    .filter((entry) => entry.isFile() && entry.name.endsWith('.txt'))
    .flatMap(({ name }) => readText(join(folder, name)) || []);
}
