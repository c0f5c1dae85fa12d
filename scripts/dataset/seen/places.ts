// The files in which an agent's builder may have met a held-out row.
import { realpathSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Agent } from '../../workspace/agent.ts';
import { ifPresent, listEntries, listFiles, readText } from '../../workspace/files.ts';
import { AGENTS_FOLDER, claudeFolder, foldersUpFrom, PROGRAM_FOLDER } from '../../workspace/paths.ts';
import { storePath } from '../../workspace/store.ts';
import { unescapeJson } from './words.ts';

const isFile = (path: string): boolean => ifPresent(() => statSync(path))?.isFile() ?? false;

const listBelow = (dir: string): string[] => listFiles(dir).map((path) => join(dir, path));

export function listAgentFiles({ dir, workspace }: Agent): string[] {
  const own = listEntries(dir)
    .filter(({ name }) => name !== PROGRAM_FOLDER && name !== '.git')
    .flatMap(({ name }) => [join(dir, name), ...listBelow(join(dir, name))])
    .filter((file) => basename(file) !== 'held-out.bin');
  return [...own, join(workspace, AGENTS_FOLDER, 'MEMORY.md')].filter(isFile);
}

/** Claude Code cuts a longer name at 200 characters, and adds a hash. */
const toProjectName = (path: string): string => path.replace(/[^a-zA-Z0-9]/g, '-').slice(0, 200);

/** Claude Code's folders of records for the workspace, and for the folders in it and above it. */
function listProjects(workspace: string): string[] {
  const paths = [workspace, realpathSync(workspace)];
  const above = paths.flatMap(foldersUpFrom).map(toProjectName);
  const inside = paths.map((path) => toProjectName(`${path}/`));
  const projects = join(claudeFolder(), 'projects');
  return listEntries(projects)
    .filter(({ name }) => above.includes(toProjectName(name)) || inside.some((prefix) => name.startsWith(prefix)))
    .map(({ name }) => join(projects, name));
}

/** Each conversation's files: `ID.jsonl`, and in `ID/` its subagents' records and its large tool results. */
function listConversations(workspace: string): string[][] {
  const conversations = new Map<string, string[]>();
  for (const dir of [...listProjects(workspace), storePath(workspace, 'conversations')]) {
    for (const { name } of listEntries(dir)) {
      const id = basename(name, '.jsonl');
      const files = [join(dir, name), ...listBelow(join(dir, name))].filter(isFile);
      conversations.set(id, [...(conversations.get(id) ?? []), ...files]);
    }
  }
  return [...conversations.values()];
}

/** The files of every conversation that names the agent. */
export function listConversationFiles({ name, workspace }: Agent): string[] {
  const mention = new RegExp(`(?<![a-z0-9-])${name}(?![a-z0-9-])`);
  const namesAgent = (file: string): boolean => {
    const text = readText(file) ?? '';
    return text.includes(name) && (mention.test(text) || mention.test(unescapeJson(text)));
  };
  return listConversations(workspace)
    .filter((files) => files.some(namesAgent))
    .flat();
}
