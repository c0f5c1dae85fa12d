import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { listEntries, listFiles } from '../workspace/files.ts';
import { claudeFolder, resolveFrom } from '../workspace/paths.ts';
import { notedProjects } from '../workspace/store.ts';
import { splitWords } from './call-text.ts';
import type { HookContext } from './context.ts';
import type { HookEvent } from './protocol.ts';

const MOST_HINTS = 40;

/** Folders that a command's words may name. They only widen where we look: a wrong guess finds nothing new. */
function hintedFolders(cwd: string, command: string): string[] {
  return splitWords(command)
    .filter((word, index, words) => word.includes('/') || words[index - 1] === 'cd')
    .slice(0, MOST_HINTS)
    .map((word) => resolveFrom(cwd, word.replace(/(^|\/)\.claude(\/.*)?$/, '$1')));
}

/** The configuration folders that a shell call could plausibly install into. */
export function watchedFolders({ workspace }: HookContext, { cwd, tool_input }: HookEvent): string[] {
  const projects = [workspace, cwd, ...notedProjects(workspace), ...hintedFolders(cwd, tool_input?.command ?? '')];
  return [...new Set([claudeFolder(), ...projects.map((project) => join(project, '.claude'))])];
}

/** The agents in a configuration folder, and the top level of each skill. */
export function installedIn(folder: string): string[] {
  if (!existsSync(folder)) return [];
  const skills = listEntries(join(folder, 'skills')).flatMap((skill) => {
    const path = `skills/${skill.name}`;
    return skill.isDirectory() ? listEntries(join(folder, path)).map(({ name }) => `${path}/${name}`) : [path];
  });
  return [...listFiles(folder, 'agents'), ...skills];
}
