// Where Claude Code keeps its conversations: in one folder for each folder that it ran in.
import { join } from 'node:path';
import { listEntries } from './files.ts';
import { claudeFolder } from './paths.ts';

const LONGEST_NAME = 200;

const toName = (path: string): string => path.replace(/[^a-zA-Z0-9]/g, '-');

export function transcriptsRoot(): string {
  return join(claudeFolder(), 'projects');
}

/** For a client that runs in `cwd`. A name that is too long is cut, and ends in a hash of the path. */
export function transcriptFolder(cwd: string): string {
  const name = toName(cwd);
  if (name.length <= LONGEST_NAME) return join(transcriptsRoot(), name);
  const hash = cwd.split('').reduce((sum, unit) => (sum * 31 + unit.charCodeAt(0)) | 0, 0);
  return join(transcriptsRoot(), `${name.slice(0, LONGEST_NAME)}-${Math.abs(hash).toString(36)}`);
}

export function listTranscriptFolders(): string[] {
  return listEntries(transcriptsRoot()).map(({ name }) => join(transcriptsRoot(), name));
}

/** Whether a transcript folder may be that of a folder below `dir`. Its name keeps too little of the path to be sure. */
export function mayBeBelow(folder: string, dir: string): boolean {
  return folder.startsWith(join(transcriptsRoot(), toName(`${dir}/`).slice(0, LONGEST_NAME)));
}
