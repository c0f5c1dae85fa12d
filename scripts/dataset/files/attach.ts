// Makes a table whose rows have files. A message about a row gives its line, since a name may be held out too.
import { realpathSync } from 'node:fs';
import { type ListedDocument, listDocuments } from '../../documents/list.ts';
import { findColumn, type Table } from '../../formats/table.ts';
import type { Agent } from '../../workspace/agent.ts';
import { Failure } from '../../workspace/failure.ts';
import { isInside, shortPath } from '../../workspace/paths.ts';
import { count } from '../../workspace/text.ts';
import { listSome } from '../clean.ts';
import { groupBy, readCell } from '../groups.ts';
import { type IngestedFile, ingestFile } from './ingest.ts';
import { createFileMatcher, type FileMatch } from './match.ts';
import { FILE_ID, FILE_NAME, FILE_TYPE, type RowFiles } from './types.ts';

export interface TableWithFiles {
  table: Table;
  files: RowFiles;
  warnings: string[];
}

/** The table's columns, as it spells them. */
export interface FileTableNames {
  file: string;
  inputs: string[];
  labels: string[];
}

type Entry = Table['rows'][number];

const nameLines = (entries: { line: number }[]): string => listSome(entries.map(({ line }) => line));

function describeMismatch(fault: Extract<FileMatch, { fault: string }>['fault'], folder: string): string {
  return {
    missing: `No file in ${folder} has this name. Correct the cell, or add the file.`,
    ambiguous: `Two files or more in ${folder} fit this name. Write the path from that folder, with its ending.`,
    outside: `This path leads out of ${folder}. Copy the file in, and write its path from that folder.`,
  }[fault];
}

function refuseFaults(file: string, faults: { line: number; problem: string }[]): void {
  const messages = [...groupBy(faults, ({ problem }) => problem)].map(([problem, [first, ...others]]) => {
    const more =
      others.length > 0 ? ` The same goes for ${count(others.length, 'more line')}: ${nameLines(others)}.` : '';
    return `${file}:${first?.line}: ${problem}${more}`;
  });
  if (messages.length > 0) throw new Failure('usage', messages.join('\n'));
}

function attach(
  { line, row }: Entry,
  column: string,
  { id, path, type }: Extract<IngestedFile, { id: string }>,
): Entry {
  return { line, row: { ...row, [column]: path, [FILE_TYPE]: type, [FILE_ID]: id } };
}

/** Of several inputs, the file's is the one that names the most files. */
function findFileColumn({ rows }: Table, inputs: string[], match: (cell: string) => FileMatch): string {
  const found = inputs.map((input) => rows.filter(({ row }) => 'path' in match(readCell(row, input))).length);
  return inputs[found.indexOf(Math.max(...found))] as string;
}

/** `earlier` are the files that the split has already. */
export function attachFiles(
  agent: Agent,
  table: Table,
  { file, inputs, labels }: FileTableNames,
  folder: string,
  earlier?: RowFiles,
): TableWithFiles {
  const taken = [FILE_TYPE, FILE_ID].flatMap((name) => findColumn(table.columns, name) ?? []);
  if (taken.length > 0)
    throw new Failure(
      'usage',
      `${file}:1: With --files, the column "${taken[0]}" is added for you. Rename the table's own.`,
    );
  const documents = new Map(listDocuments(folder).map((document) => [document.path, document]));
  const match = createFileMatcher([folder, realpathSync(folder)], [...documents.keys()]);
  const column = findFileColumn(table, inputs, match);
  const unnamed = table.rows.filter(({ row }) => !readCell(row, column));
  // A row with no answer is left out later, so its file is not needed.
  const unanswered = table.rows.filter(
    ({ row }) => readCell(row, column) && labels.length > 0 && labels.every((label) => !readCell(row, label)),
  );
  const skipped = new Set([...unnamed, ...unanswered]);
  const matched = table.rows.flatMap((entry) =>
    skipped.has(entry) ? [] : { entry, ...match(readCell(entry.row, column)) },
  );
  refuseFaults(
    file,
    matched.flatMap(({ entry: { line }, ...found }) => {
      const problem =
        'fault' in found ? describeMismatch(found.fault, shortPath(folder)) : documents.get(found.path)?.problem;
      return problem ? { line, problem } : [];
    }),
  );

  const stored = { ...earlier?.stored };
  const faults: { line: number; problem: string }[] = [];
  const rows = unanswered.map((entry) => attach(entry, column, { id: `line ${entry.line}`, path: '', type: '' }));
  for (const [path, same] of groupBy(matched, (found) => ('path' in found ? found.path : ''))) {
    const ingested = ingestFile(agent, folder, documents.get(path) as ListedDocument, stored);
    const entries = same.map(({ entry }) => entry);
    if ('problem' in ingested) {
      faults.push(...entries.map(({ line }) => ({ line, ...ingested })));
      continue;
    }
    rows.push(...entries.map((entry) => attach(entry, column, ingested)));
    const own = stored[ingested.id];
    const lines = entries.map(({ row }) => table.columns.map((name) => row[name]).join(','));
    if (own && labels.length > 0) stored[ingested.id] = { ...own, traces: [...new Set([...own.traces, ...lines])] };
  }
  refuseFaults(file, faults);
  return {
    table: { columns: [...table.columns, FILE_TYPE, FILE_ID], rows: rows.sort((a, b) => a.line - b.line) },
    files: { column, stored },
    warnings:
      unnamed.length > 0
        ? [`Left out ${count(unnamed.length, 'row')} with no file, by line: ${nameLines(unnamed)}.`]
        : [],
  };
}

const isTable = ({ path }: ListedDocument): boolean => /\.([ct]sv|jsonl|ndjson)$/i.test(path);
const STRAY_TABLE =
  'A table among documents may hold their answers. If it does, split the table, with --input <its column of file names> --files <this folder>.';

/** A row for each file. One that is left out is no row, so it can be named. */
export function tabulateFolder(agent: Agent, folder: string, earlier?: RowFiles): TableWithFiles {
  const documents = listDocuments(folder);
  if (isInside(realpathSync(folder), realpathSync(agent.dir)))
    throw new Failure('usage', `${shortPath(folder)} holds the agent itself. Name a folder that has only past work.`);
  const stored = { ...earlier?.stored };
  const column = earlier?.column ?? FILE_NAME;
  const rows: Entry[] = [];
  const leftOut: { path: string; problem: string }[] = [];
  const areTablesStray = documents.filter(isTable).length * 2 < documents.length;
  for (const document of documents) {
    const ingested: IngestedFile =
      areTablesStray && isTable(document) ? { problem: STRAY_TABLE } : ingestFile(agent, folder, document, stored);
    if ('problem' in ingested) leftOut.push({ path: document.path, ...ingested });
    else rows.push(attach({ line: rows.length + 1, row: {} }, column, ingested));
  }
  const warnings = [...groupBy(leftOut, ({ problem }) => problem)].map(
    ([problem, same]) => `Left out ${listSome(same.map(({ path }) => JSON.stringify(path)))}. ${problem}`,
  );
  if (rows.length === 0)
    throw new Failure('usage', [`${shortPath(folder)} has no file that an agent can read.`, ...warnings].join('\n'));
  return { table: { columns: [column, FILE_TYPE, FILE_ID], rows }, files: { column, stored }, warnings };
}
