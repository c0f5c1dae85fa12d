import { cellRef, EncryptedFileError, type MergeRange, readXlsx, type Sheet } from 'hucre';
import { error, type Loaded, warning } from '../../formats/finding.ts';
import { buildTable, type Cells, findColumn, type Table } from '../../formats/table.ts';
import { count } from '../../workspace/text.ts';
import { listSome } from '../clean.ts';
import { spellOutFormats } from './built-in-formats.ts';
import { toPlainText, toShownText } from './cell-text.ts';

interface SheetCells {
  /** One for each row of the sheet, also an empty one. */
  records: Cells[];
  /** Addresses. */
  errors: string[];
  uncalculated: string[];
}

function readCells(sheet: Sheet, is1904: boolean): SheetCells {
  const errors: string[] = [];
  const uncalculated: string[] = [];
  const records = sheet.rows.map((values, row) => {
    const record: Cells = { line: row + 1, cells: [] };
    record.cells = values.map((value, column) => {
      const { type, formula, style } = sheet.cells?.get(`${row},${column}`) ?? {};
      const unread = type === 'error' ? errors : formula !== undefined && value === null ? uncalculated : undefined;
      unread?.push(cellRef(row, column));
      if (unread) return '';
      const plain = toPlainText(value, is1904);
      const shown = toShownText(value, style?.numFmt ?? '', is1904) ?? plain;
      if (shown !== plain || value instanceof Date) record.older = { ...record.older, [column]: plain };
      return shown;
    });
    return record;
  });
  return { records, errors, uncalculated };
}

/** A row with nothing else in it stays as it is: it is a heading, or only makes the merged cell taller. */
function fillMerged(records: Cells[], { startRow, endRow, startCol, endCol }: MergeRange): void {
  const { cells: first, older } = records[startRow] ?? {};
  for (const record of records.slice(startRow, endRow + 1)) {
    if (!record.cells.some((cell, at) => cell && (at < startCol || at > endCol))) continue;
    record.cells.fill(first?.[startCol] ?? '', startCol, endCol + 1);
    if (older?.[startCol]) record.older = { ...record.older, [startCol]: older[startCol] };
  }
}

function buildMergedTable(file: string, records: Cells[], merges: MergeRange[], named?: string): Loaded<Table> {
  // Filled across, a title or a heading over several columns would look like the header.
  for (const merge of merges) fillMerged(records, { ...merge, endCol: merge.startCol });
  const table = buildTable(file, records, named);
  const firstRow = (table.value?.rows[0]?.line ?? 0) - 1;
  if (merges.length === 0 || firstRow < 0) return table;
  for (const merge of merges) if (merge.startRow >= firstRow) fillMerged(records, merge);
  // Where a name is merged down over two rows, the lower one is the header, and the upper one groups its columns.
  const hasTwoTiers = merges.some(({ startRow, endRow }) => startRow < firstRow && endRow >= firstRow);
  return buildTable(file, hasTwoTiers ? records.slice(firstRow) : records, named);
}

function readSheet(file: string, sheet: Sheet, is1904: boolean, named?: string): Loaded<Table> {
  const { records, errors, uncalculated } = readCells(sheet, is1904);
  const { value, findings } = buildMergedTable(file, records, sheet.merges ?? [], named);
  const hidden = value?.rows.filter(({ line }) => sheet.rowDefs?.get(line - 1)?.hidden) ?? [];
  const notes = [
    errors.length > 0 &&
      `Read as empty: ${count(errors.length, 'cell')} with an error such as #N/A (${listSome(errors)}). Correct the workbook, and read it again.`,
    uncalculated.length > 0 &&
      `Read as empty: ${count(uncalculated.length, 'formula')} with no saved result (${listSome(uncalculated)}). Open the workbook in a spreadsheet program, and save it.`,
    hidden.length > 0 &&
      `Also read: ${count(hidden.length, 'row')} that the sheet hides or filters out (${listSome(hidden.map(({ line }) => line))}). To leave a row out, delete it.`,
  ].filter((note) => note !== false);
  return { value, findings: [...findings, ...notes.map((note) => warning({ file, line: 1 }, 'table', note))] };
}

const readVisibleSheets = (bytes: Uint8Array): ReturnType<typeof readXlsx> =>
  readXlsx(bytes, { readStyles: true, sheets: ({ hidden, veryHidden }) => !hidden && !veryHidden });

/** Of the visible sheets, reads the largest that has the column `named`, or else the largest of all. */
export async function parseXlsx(file: string, bytes: Buffer, named?: string): Promise<Loaded<Table>> {
  const place = { file, line: 1 };
  let workbook: Awaited<ReturnType<typeof readXlsx>>;
  try {
    // The first reading also refuses a file that has a password, or unpacks to too much.
    workbook = await readVisibleSheets(bytes);
    const spelled = spellOutFormats(bytes);
    if (spelled !== bytes) workbook = await readVisibleSheets(spelled);
  } catch (cause) {
    const message =
      cause instanceof EncryptedFileError
        ? 'This workbook has a password, or is in the older .xls format. Save it again as .xlsx, without one.'
        : 'This is not a readable workbook. Save it again as .xlsx.';
    return { findings: [error(place, 'table', message)] };
  }
  const sheets = workbook.sheets
    .map((sheet) => ({ sheet, size: sheet.rows.filter((row) => row.some((value) => value !== null)).length }))
    .filter(({ size }) => size > 0)
    .sort((a, b) => b.size - a.size)
    .map(({ sheet }) => ({ name: sheet.name, ...readSheet(file, sheet, workbook.dateSystem === '1904', named) }));
  const chosen = sheets.find(({ value }) => named && value && findColumn(value.columns, named)) ?? sheets[0];
  if (!chosen) return buildTable(file, []);
  const others = `Only the sheet "${chosen.name}" was read. To add another, save it as a file of its own.`;
  const notes = sheets.length > 1 ? [warning(place, 'table', others)] : [];
  return { value: chosen.value, findings: [...chosen.findings, ...notes] };
}
