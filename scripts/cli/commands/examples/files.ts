// The table of a split whose rows have files: the user's own with `--files`, or one made from a folder.
import { realpathSync } from 'node:fs';
import { requireColumn } from '../../../dataset/clean.ts';
import { attachFiles, type TableWithFiles, tabulateFolder } from '../../../dataset/files/attach.ts';
import { FILE_ID, type RowFiles } from '../../../dataset/files/types.ts';
import { noteTablePath } from '../../../dataset/seen/table-paths.ts';
import type { Table } from '../../../formats/table.ts';
import type { Agent } from '../../../workspace/agent.ts';
import { isInside, resolveFrom } from '../../../workspace/paths.ts';

/** `input` has the file's id in place of its name. */
export interface FileBatch extends TableWithFiles {
  input: string[];
}

function noteFolder(
  agent: Agent,
  folder: string,
  { warnings, ...attached }: TableWithFiles,
  others: string[],
): FileBatch {
  noteTablePath(agent, folder);
  const inside = "The files are inside the agent's folder, where its builder can read them all. Move them out.";
  return {
    ...attached,
    input: [FILE_ID, ...others.filter((column) => column !== attached.files.column)],
    warnings: isInside(realpathSync(agent.dir), realpathSync(folder)) ? [...warnings, inside] : warnings,
  };
}

export function openFolder(agent: Agent, path: string, earlier?: RowFiles): FileBatch {
  const folder = resolveFrom(process.cwd(), path);
  return noteFolder(agent, folder, tabulateFolder(agent, folder, earlier), []);
}

export function openNamedFiles(
  agent: Agent,
  table: Table,
  names: { file: string; folder: string; input: string[]; label?: string[] },
  earlier?: RowFiles,
): FileBatch {
  const folder = resolveFrom(process.cwd(), names.folder);
  const inputs = names.input.map((name) => requireColumn(table.columns, name, '--input'));
  const labels = (names.label ?? []).map((name) => requireColumn(table.columns, name, '--label'));
  return noteFolder(
    agent,
    folder,
    attachFiles(agent, table, { file: names.file, inputs, labels }, folder, earlier),
    inputs,
  );
}
