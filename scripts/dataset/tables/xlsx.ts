import readWorkbook from 'read-excel-file/node';
import { error, type Loaded, warning } from '../../formats/finding.ts';
import { buildTable, cleanCell, findColumn, type Table } from '../../formats/table.ts';

/** Excel shows 15 digits, and stores more: 0.1 + 0.2 is shown as 0.3. */
const EXCEL_DIGITS = 15;

function toCell(value: unknown): string {
  if (value instanceof Date)
    return value
      .toISOString()
      .replace(/(T00:00:00)?\.\d+Z$/, '')
      .replace('T', ' ');
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE';
  if (typeof value === 'number' && !Number.isInteger(value)) return String(Number(value.toPrecision(EXCEL_DIGITS)));
  return cleanCell(String(value ?? ''));
}

/** Reads the largest sheet that has the column `named`, or else the largest of all. */
export async function parseXlsx(file: string, bytes: Buffer, named?: string): Promise<Loaded<Table>> {
  const place = { file, line: 1 };
  const workbook = await readWorkbook(bytes).catch(() => undefined);
  if (!workbook)
    return { findings: [error(place, 'table', 'This is not a readable workbook. Save it again as .xlsx.')] };
  const sheets = workbook
    .filter(({ data }) => data.length > 0)
    .sort((a, b) => b.data.length - a.data.length)
    .map(({ sheet, data }) => {
      const records = data.map((cells, index) => ({ line: index + 1, cells: cells.map(toCell) }));
      return { name: sheet, ...buildTable(file, records, named) };
    });
  const chosen = sheets.find(({ value }) => named && value && findColumn(value.columns, named)) ?? sheets[0];
  if (!chosen) return buildTable(file, []);
  const others = `Only the sheet "${chosen.name}" was read. To add another, save it as a file of its own.`;
  const notes = sheets.length > 1 ? [warning(place, 'table', others)] : [];
  return { value: chosen.value, findings: [...chosen.findings, ...notes] };
}
