import writeExcelFile from 'write-excel-file/node';
import { nameNewColumn } from './columns.ts';

/** Excel takes a workbook with a longer cell for a damaged one. */
const LONGEST_CELL = 32_767;
const PIECE = new RegExp(`[^]{1,${LONGEST_CELL}}(?![\\udc00-\\udfff])`, 'g');

/** The format `@` keeps a cell as text when somebody edits it, too. A workbook reads `_x0041_` as "A" unless escaped. */
function toTextCell(text: string): { value: string; type: StringConstructor; format: string } {
  return { value: text.replace(/_(?=x[\da-f]{4}_)/gi, '_x005F_'), type: String, format: '@' };
}

const cut = (cell: string): string[] => (cell.length > LONGEST_CELL ? (cell.match(PIECE) ?? []) : [cell]);

/** Every cell is text. One that is too long goes on in further columns at the end, such as `answer (2)`. */
export function formatWorkbook(
  columns: string[],
  records: string[][],
  { sheet = 'Answers', widths = [], wrap = false }: { sheet?: string; widths?: number[]; wrap?: boolean } = {},
): Promise<Buffer> {
  const pieces = records.map((cells) => cells.map(cut));
  const header = [...columns];
  const places = columns.map((_, column) => ({ column, piece: 0 }));
  for (const [column, name] of columns.entries()) {
    for (let piece = 1; pieces.some((cells) => cells[column]?.[piece]); piece++) {
      header.push(nameNewColumn(header, `${name} (${piece + 1})`));
      places.push({ column, piece });
    }
  }
  const body = pieces.map((cells) => places.map(({ column, piece }) => cells[column]?.[piece] ?? ''));
  const layout = wrap ? { wrap, alignVertical: 'top' as const } : {};
  const rows = [header, ...body].map((cells) => cells.map((cell) => ({ ...toTextCell(cell), ...layout })));
  const sizes = header.map((_, at) => ({ width: widths[at] ?? 20 }));
  return writeExcelFile(rows, { sheet, stickyRowsCount: 1, columns: sizes }).toBuffer();
}
