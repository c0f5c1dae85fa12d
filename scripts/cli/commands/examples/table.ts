import { realpathSync } from 'node:fs';
import { cleanTable, requirePlaceholders } from '../../../dataset/clean.ts';
import { listLabels, readInput } from '../../../dataset/columns.ts';
import { matchOlderCells } from '../../../dataset/older-cells.ts';
import { addPractisedFiles, type PractisedInputs, readPractisedInputs } from '../../../dataset/practised.ts';
import { findSeenInputs } from '../../../dataset/seen/seen.ts';
import { noteTablePath } from '../../../dataset/seen/table-paths.ts';
import { addRows, refuseMixing, type Split } from '../../../dataset/split.ts';
import { readTable } from '../../../dataset/tables/read.ts';
import { requireValid } from '../../../formats/finding.ts';
import { readSuite } from '../../../formats/suite.ts';
import { type Row, renameColumns, type Table } from '../../../formats/table.ts';
import { describeUnusedShare } from '../../../report/examples.ts';
import type { Agent } from '../../../workspace/agent.ts';
import { isInside, resolveFrom } from '../../../workspace/paths.ts';
import { count } from '../../../workspace/text.ts';
import type { Answer } from '../../answer.ts';
import { type ExamplesChange, showWarnings } from './change.ts';
import { describeUnattachedNames, type FileBatch, openFolder, openNamedFiles } from './files.ts';

export interface TableOptions {
  label?: string[];
  group?: string;
  time?: string;
  heldOut?: number;
  files?: string;
}

type OpenedRows = Pick<FileBatch, 'table' | 'warnings'> & Partial<FileBatch>;

async function openTable(
  agent: Agent,
  path: string,
  input?: string,
  known?: Row[],
): Promise<{ table: Table; warnings: string[] }> {
  const file = resolveFrom(process.cwd(), path);
  const loaded = await readTable(file, input, known);
  const table = requireValid(loaded);
  const warnings = loaded.findings.map(({ message }) => message);
  if (isInside(realpathSync(agent.dir), realpathSync(file)))
    warnings.push("The table is inside the agent's folder, where its builder can read every row. Move it out.");
  return { table, warnings };
}

export async function look(agent: Agent, path: string): Promise<Answer> {
  const { table, warnings } = await openTable(agent, path);
  const lines = [
    `${count(table.rows.length, 'row')}, with the columns: ${table.columns.join(', ')}.`,
    ...showWarnings(warnings),
    'Nothing changed. To split it, add --input <the column that the agent is given> and --label <the right answer>. If that input names files, add --files <their folder>.',
  ];
  return { json: { rows: table.rows.length, columns: table.columns, warnings }, text: lines.join('\n') };
}

/** A function of its own, so that the table as it was read is freed before the split. */
async function readBatch(
  agent: Agent,
  old: Split | undefined,
  path: string,
  input: string[] | undefined,
  options: TableOptions,
  practised: PractisedInputs,
): Promise<ReturnType<typeof cleanTable> & { rows: number; refreshed: Split | undefined }> {
  const earlier = old && [...old.practice, ...old.heldOut];
  const opened = input ? await openTable(agent, path, input[0], earlier) : openFolder(agent, path, old?.files);
  const renamed = renameColumns(opened.table, old?.columns ?? []);
  const { table: named, ...matched } = matchOlderCells(renamed, old, input ?? [], practised);
  const running = old?.heldOut.length ? old : undefined;
  const { label = running && listLabels(running), group = running?.group, time = running?.time } = options;
  const { files: folder } = options;
  const withFiles =
    input && folder !== undefined
      ? openNamedFiles(agent, named, { file: path, folder, input, label }, old?.files)
      : undefined;
  if (input && withFiles) addPractisedFiles(practised, named, withFiles.table, input);
  const { table, files, input: columns = input ?? [] }: OpenedRows = withFiles ?? { ...opened, table: named };
  const cleaned = cleanTable(table, { file: path, input: columns, label, group, time }, earlier);
  requirePlaceholders(readSuite(agent).value?.examples, table.columns);
  const ofFiles = withFiles?.warnings ?? describeUnattachedNames(named, input ?? []);
  const warnings = [...opened.warnings, ...matched.warnings, ...ofFiles, ...cleaned.warnings];
  return { ...cleaned, batch: { ...cleaned.batch, files }, rows: named.rows.length, refreshed: matched.old, warnings };
}

/** With no `input`, the path is a folder, and each of its files is a row. */
export async function splitTable(
  agent: Agent,
  old: Split | undefined,
  path: string,
  input: string[] | undefined,
  options: TableOptions,
): Promise<ExamplesChange> {
  refuseMixing(old, input && options.files === undefined ? 'table' : 'files');
  const practised = readPractisedInputs(agent, undefined);
  const read = await readBatch(agent, old, path, input, options, practised);
  const { batch, rows, duplicates, refreshed, warnings: ofTable } = read;
  noteTablePath(agent, resolveFrom(process.cwd(), path));
  const held = options.heldOut === undefined ? (old?.heldOut.map((row) => readInput(row, old)) ?? []) : [];
  const seen = held.length > 0 ? findSeenInputs(agent, held, old) : undefined;
  const { split, alreadySplit, warnings } = addRows(refreshed, batch, options.heldOut, practised, seen);
  if (options.heldOut !== undefined && alreadySplit > 0) warnings.push(describeUnusedShare(alreadySplit));
  const repeats = duplicates > 0 ? `, with ${count(duplicates, 'repeat')} of an input` : '';
  const summary = `Read ${count(rows, 'row')}${repeats}.`;
  return { split, summary, rows, duplicates, warnings: [...ofTable, ...warnings] };
}
