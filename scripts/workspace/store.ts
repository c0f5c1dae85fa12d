import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { listEntries, readText, writeAtomic } from './files.ts';
import { hash } from './hash.ts';
import { AGENTS_FOLDER, PROGRAM_FOLDER } from './paths.ts';

/** What the program keeps for a workspace as a whole. */
export function storePath(workspace: string, ...parts: string[]): string {
  return join(workspace, AGENTS_FOLDER, PROGRAM_FOLDER, ...parts);
}

/** The store ignores itself, since as a plugin it lies in the user's own repository. */
export function writeToStore(workspace: string, path: string, content: string | Buffer): void {
  if (!existsSync(storePath(workspace, '.gitignore'))) writeAtomic(storePath(workspace, '.gitignore'), '*\n');
  writeAtomic(storePath(workspace, path), content, 0o600);
}

/** Saves the check after each shell call from reading every agent's approval to learn where to look. */
export function noteProject(workspace: string, project: string): void {
  writeToStore(workspace, `projects/${hash(project).slice(0, 16)}`, project);
}

export function notedProjects(workspace: string): string[] {
  const folder = storePath(workspace, 'projects');
  return listEntries(folder).flatMap(({ name }) => readText(join(folder, name)) ?? []);
}
