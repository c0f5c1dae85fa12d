// The files in which an agent's builder may have met a held-out row.

import { realpathSync, statSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { leavesFolder } from '../../formats/checks.ts';
import { MOCKS } from '../../formats/mocks.ts';
import { readSuite } from '../../formats/suite.ts';
import { LOOKUP_FILES } from '../../lookup/types.ts';
import {
  type Agent,
  BRIEF,
  isRowFilesPath,
  listLentFiles,
  listUsedAgents,
  PRACTICE,
  sourceFiles,
} from '../../workspace/agent.ts';
import { ifPresent, listEntries, listFiles } from '../../workspace/files.ts';
import { HOSTS } from '../../workspace/hosts.ts';
import { AGENTS_FOLDER, foldersUpFrom, PROGRAM_FOLDER } from '../../workspace/paths.ts';
import { storePath } from '../../workspace/store.ts';
import { listTranscriptFolders, mayBeBelow, transcriptFolder } from '../../workspace/transcripts.ts';
import { HELD_OUT } from '../examples.ts';

const isFile = (path: string): boolean => ifPresent(() => statSync(path))?.isFile() ?? false;

const listBelow = (dir: string): string[] => listFiles(dir).map((path) => join(dir, path));

function listOwnFiles({ name: agent, dir }: Agent): string[] {
  // A standalone agent's past rows are installed in its own folder. They come from examples.csv, which is searched.
  const installed = HOSTS.flatMap((host) =>
    Object.values(LOOKUP_FILES).map((name) => join(dir, `.${host}`, 'agent-files', agent, 'lookup', name)),
  );
  return listEntries(dir)
    .filter(({ name }) => name !== PROGRAM_FOLDER && name !== '.git')
    .flatMap(({ name }) => [join(dir, name), ...listBelow(join(dir, name))])
    .filter((file) => file !== join(dir, HELD_OUT) && !installed.includes(file))
    .filter((file) => !isRowFilesPath(relative(dir, file)));
}

/** An agent that it uses was built on its own files, so a row that stands there is not new to the two together. */
export function listAgentFiles(agent: Agent): string[] {
  const files = [agent, ...listUsedAgents(agent)].flatMap(listOwnFiles);
  return [...files, join(agent.workspace, AGENTS_FOLDER, 'MEMORY.md')].filter(isFile);
}

/** Their past rows are left out, since a trial gets none that is like a held-out one. */
export function listUsedTrialFiles(agent: Agent): string[] {
  return listUsedAgents(agent).flatMap((used) =>
    listLentFiles(used)
      .filter((path) => ![BRIEF, PRACTICE, HELD_OUT].includes(path))
      .map((path) => join(used.dir, path)),
  );
}

/** Those of the agent's files that its trials are given: the source, the mocks and the fixture, and what it uses. */
export function listTrialFiles(agent: Agent): string[] {
  const fixture = readSuite(agent).value?.fixture?.path;
  const folders = [MOCKS, ...(fixture && !leavesFolder(fixture) ? [join('evals', fixture)] : [])];
  const source = sourceFiles(agent).map((path) => join(agent.dir, path));
  return [
    ...source,
    ...listUsedTrialFiles(agent),
    ...folders.flatMap((folder) => listBelow(join(agent.dir, folder))),
  ].filter(isFile);
}

/** Claude Code's folders of records for the workspace, and for the folders in it and above it. */
function listProjects(workspace: string): string[] {
  const paths = [workspace, realpathSync(workspace)];
  const above = paths.flatMap(foldersUpFrom).map(transcriptFolder);
  return listTranscriptFolders().filter(
    (folder) => above.includes(folder) || paths.some((path) => mayBeBelow(folder, path)),
  );
}

/** Each conversation's files: `ID.jsonl`, and in `ID/` its subagents' records and its large tool results. */
export function listConversations(workspace: string): string[][] {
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
