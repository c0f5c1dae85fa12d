// Writes a queue as a spreadsheet.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { noteTablePath } from '../dataset/seen/table-paths.ts';
import { readTable } from '../dataset/tables/read.ts';
import { formatCsv } from '../formats/csv.ts';
import type { Row } from '../formats/table.ts';
import type { Agent } from '../workspace/agent.ts';
import { Failure } from '../workspace/failure.ts';
import { writeAtomic } from '../workspace/files.ts';
import { AGENTS_FOLDER, isInside, resolveWritePath, shortPath } from '../workspace/paths.ts';
import { forgetExport, noteExport } from '../workspace/review-exports.ts';
import { guardValue, toInputCell, toReplyCell } from './cells.ts';
import type { ReviewQueue } from './types.ts';

const COLUMNS = ['id', 'input', 'reply', 'mark', 'note'];
const WIDTHS = [20, 60, 80, 10, 40];

export const isWorkbook = (file: string): boolean => /\.xls[xm]$/i.test(file);

/** Keeps a file that holds the exam's rows from Claude, and from the agent's trials. */
export function hideSpreadsheet(agent: Agent, file: string): void {
  noteExport(file);
  noteTablePath(agent, file);
}

/** Only an earlier export in which nobody has written may be replaced. */
async function refuseOverwrite(file: string): Promise<void> {
  if (!existsSync(file)) return;
  const { value: table, findings } = await readTable(file, 'id');
  const isExport = table?.columns.join() === COLUMNS.join() && findings.length === 0;
  if (isExport && table.rows.every(({ row }) => !row.mark && !row.note)) return;
  const what = isExport ? 'has marks or notes in it' : 'exists, and is no export of replies';
  throw new Failure('usage', `${shortPath(file)} ${what}, so it was left as it is. Give --export another name.`);
}

async function format(file: string, rows: Row[]): Promise<string | Buffer> {
  if (isWorkbook(file)) {
    const { formatWorkbook } = await import('../batch/workbook.ts');
    const records = rows.map((row) => COLUMNS.map((column) => row[column] ?? ''));
    return formatWorkbook(COLUMNS, records, { sheet: 'Replies', widths: WIDTHS, wrap: true });
  }
  const guard = (row: Row): Row => Object.fromEntries(COLUMNS.map((name) => [name, guardValue(row[name] ?? '')]));
  return formatCsv(COLUMNS, rows.map(guard));
}

export async function exportQueue(agent: Agent, queue: ReviewQueue, file: string): Promise<void> {
  if (!/\.(csv|xlsx)$/i.test(file))
    throw new Failure('usage', `Give --export a name that ends in .xlsx or .csv, not ${shortPath(file)}.`);
  if (isInside(resolveWritePath(join(agent.workspace, AGENTS_FOLDER)), resolveWritePath(file)))
    throw new Failure(
      'usage',
      `In ${AGENTS_FOLDER}/, the file would become a part of an agent, and its rows would count as seen. Give --export a path outside it, such as marks.xlsx.`,
    );
  const rows = (await queue.list()).map((item) => ({
    id: item.id,
    input: toInputCell(item),
    reply: toReplyCell(item),
    mark: item.mark ?? '',
    note: item.note,
  }));
  if (rows.length === 0) throw new Failure('usage', `${agent.name} has no replies to mark, so nothing was written.`);
  const content = await format(file, rows);
  await refuseOverwrite(file);
  writeAtomic(resolveWritePath(file), content, 0o600);
  if (queue.kind === 'exam') hideSpreadsheet(agent, file);
  else forgetExport(file);
}
