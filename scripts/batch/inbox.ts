// The files that a batch works on: all of a folder, or those that a table's rows name.
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { createFileMatcher } from '../dataset/files/match.ts';
import { FILE_NAME } from '../dataset/files/types.ts';
import { type ListedDocument, listDocuments } from '../documents/list.ts';
import { findColumn, type Row, type Table } from '../formats/table.ts';
import { Failure } from '../workspace/failure.ts';
import { hashFile } from '../workspace/hash.ts';
import { shortPath } from '../workspace/paths.ts';
import { isOutputPath, isWrittenOutput } from './journal.ts';

export interface InboxFile {
  /** From the folder. */
  name: string;
  path: string;
  hash: string;
}

export interface Inbox {
  /** The column that names a row's file. */
  column: string;
  /** Whether the prompt holds the file's text in place of its name. */
  givesText: boolean;
  /** Throws the reason why a row has no file that can be read. */
  findFile(row: Row): InboxFile;
}

export type InboxRows = Omit<Inbox, 'givesText'> & { table: Table };

const FAULTS = {
  missing: 'The folder has no such file. Correct the cell, or add the file.',
  ambiguous: 'Several files have this name. Write its path from the folder, with the ending.',
  outside: 'This path leads out of the folder. Put the file into it.',
};

/** An output may lie among its inputs, and is none of them. */
function listInputFiles(folder: string, out: string): ListedDocument[] {
  const isOutput = (file: string): boolean => isOutputPath(out, file) || isWrittenOutput(file);
  return listDocuments(folder).filter(({ path }) => !/\.(csv|xlsx)$/i.test(path) || !isOutput(join(folder, path)));
}

function pickColumn(table: Table, named: string[], findPath: (cell: string) => string | undefined): string {
  const scored = table.columns.map((column) => {
    const paths = table.rows.map(({ row }) => findPath(row[column] ?? ''));
    return { column, paths: paths.join('\0'), score: paths.filter(Boolean).length };
  });
  const most = Math.max(...scored.map(({ score }) => score));
  if (most === 0)
    throw new Failure('usage', 'No cell of the table names a file in that folder. Check the path after --files.');
  const best = scored.filter(({ score }) => score === most);
  const inPrompt = best.filter(({ column }) => findColumn(named, column));
  const [first, ...others] = inPrompt.length > 0 ? inPrompt : best;
  const rival = others.find(({ paths }) => paths !== first?.paths);
  if (first && !rival) return first.column;
  throw new Failure(
    'usage',
    `The columns "${first?.column}" and "${rival?.column}" both name files, and a row gets one. Name only that one in --prompt.`,
  );
}

/** Without a table, each file is a row. `named` are the prompt's columns, which settle a doubt about the files' column. */
export function openInbox(folder: string, out: string, table?: Table, named: string[] = []): InboxRows {
  const listed = new Map(listInputFiles(folder, out).map((document) => [document.path, document]));
  if (listed.size === 0) throw new Failure('usage', `${shortPath(folder)} holds no files. Put the new work there.`);
  const matchCell = createFileMatcher([folder, realpathSync(folder)], [...listed.keys()]);
  const match: typeof matchCell = (cell) => (listed.has(cell) ? { path: cell } : matchCell(cell));
  const column = table ? pickColumn(table, named, (cell) => Object(match(cell)).path) : FILE_NAME;
  return {
    column,
    table: table ?? {
      columns: [column],
      rows: [...listed.keys()].map((path, at) => ({ line: at + 1, row: { [column]: path } })),
    },
    findFile(row) {
      const found = match(row[column] ?? '');
      if ('fault' in found) throw new Error(FAULTS[found.fault]);
      const { problem } = listed.get(found.path) ?? {};
      if (problem) throw new Error(problem);
      const path = join(folder, found.path);
      const hash = hashFile(path);
      if (!hash) throw new Error(FAULTS.missing);
      return { name: found.path, path, hash };
    },
  };
}
