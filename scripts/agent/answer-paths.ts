import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listTablePaths } from '../dataset/seen/table-paths.ts';
import { findRepository } from '../workspace/checkout.ts';
import { resolveFrom } from '../workspace/paths.ts';
import type { LoadedAgent } from './load.ts';

/**
 * The user's folders in which the table of an exam is likely to lie, for the sandbox to hide. The checkout around a
 * folder goes with it, since its history has the same files.
 */
function listAnswerFolders({ agent: { workspace }, brief, repository }: LoadedAgent): string[] {
  const projects = brief.projects.map((project) => resolveFrom(workspace, project));
  const folders = [workspace, ...projects, ...(repository ? [repository.dir] : [])];
  return [...new Set([...folders, ...folders.flatMap((folder) => findRepository(folder) ?? [])])];
}

/** Those folders, and the tables that were split. Of a checkout around such a table, only the history goes with it. */
export function listAnswerPaths(loaded: LoadedAgent): string[] {
  const tables = listTablePaths(loaded.agent);
  const folders = tables.map((table) => dirname(table)).filter((folder) => existsSync(folder));
  const checkouts = folders.flatMap((folder) => findRepository(folder) ?? []);
  return [...listAnswerFolders(loaded), ...tables, ...checkouts.map((checkout) => join(checkout, '.git'))];
}
