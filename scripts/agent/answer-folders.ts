import { findRepository } from '../workspace/checkout.ts';
import { resolveFrom } from '../workspace/paths.ts';
import type { LoadedAgent } from './load.ts';

/**
 * The user's folders in which the table of an exam is likely to lie, for the sandbox to hide. The checkout around a
 * folder goes with it, since its history has the same files.
 */
export function listAnswerFolders({ agent: { workspace }, brief, repository }: LoadedAgent): string[] {
  const projects = brief.projects.map((project) => resolveFrom(workspace, project));
  const folders = [workspace, ...projects, ...(repository ? [repository.dir] : [])];
  return [...new Set([...folders, ...folders.flatMap((folder) => findRepository(folder) ?? [])])];
}
