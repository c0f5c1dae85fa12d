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

/** The other hosts' folders are watched only when the command names them, which keeps every other call quick. */
function listOtherHostFolders(projects: string[], cwd: string, command: string): string[] {
  const names = ['.codex', '.gemini', '.agents'].filter((name) => command.includes(name));
  return names.flatMap((name) => {
    const spelled = splitWords(command).flatMap((word) =>
      word.includes(name) ? resolveFrom(cwd, word.split(name)[0] ?? '') : [],
    );
    return [resolveFrom(cwd, '~'), ...projects, ...spelled.slice(0, MOST_HINTS)].map((folder) => join(folder, name));
  });
}

/** The configuration folders that a shell call could plausibly install into. */
export function watchedFolders({ workspace }: HookContext, { cwd, tool_input }: HookEvent): string[] {
  const projects = [workspace, cwd, ...notedProjects(workspace), ...hintedFolders(cwd, tool_input?.command ?? '')];
  const others = listOtherHostFolders(projects, cwd, tool_input?.command ?? '');
  return [...new Set([claudeFolder(), ...projects.map((project) => join(project, '.claude')), ...others])];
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
