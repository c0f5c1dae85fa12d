// The table of a split whose rows have files: the user's own with `--files`, or one made from a folder.
import { realpathSync } from 'node:fs';
import { requireColumn } from '../../../dataset/clean.ts';
import { readCell } from '../../../dataset/columns.ts';
import { attachFiles, type TableWithFiles, tabulateFolder } from '../../../dataset/files/attach.ts';
import { FILE_ID, type RowFiles } from '../../../dataset/files/types.ts';
import { noteTablePath } from '../../../dataset/seen/table-paths.ts';
import { findColumn, type Table } from '../../../formats/table.ts';
import { type Agent, HELD_OUT, PRACTICE } from '../../../workspace/agent.ts';
import { isInside, resolveFrom } from '../../../workspace/paths.ts';

/** `input` has the file's id in place of its name. */
export interface FileBatch extends TableWithFiles {
  input: string[];
}

const DOCUMENT_NAME = /^.{1,250}\.(pdf|png|jpe?g|gif|webp|docx|eml|txt)$/i;

/** For a table that is split without `--files`. It is no error, since a fixture or a repository may have the files. */
export function describeUnattachedNames({ columns, rows }: Table, input: string[]): string[] {
  return input
    .flatMap((name) => findColumn(columns, name) ?? [])
    .filter((column) => rows.filter(({ row }) => DOCUMENT_NAME.test(readCell(row, column))).length * 2 > rows.length)
    .map(
      (column) =>
        `"${column}" holds names of files, and the agent gets only the name. To give it each file, move ${PRACTICE} and ${HELD_OUT} out of its folder, and split again with --files <their folder>.`,
    );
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
