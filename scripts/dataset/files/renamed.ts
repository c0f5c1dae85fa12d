import type { Row } from '../../formats/table.ts';
import type { NewRows } from '../clean.ts';
import { groupBy, readCell } from '../groups.ts';
import { FILE_ID, type RowFiles } from './types.ts';

interface SplitRows {
  practice: Row[];
  heldOut: Row[];
  files?: RowFiles;
}

/** The earlier rows, with the names that their files have now. A renamed file keeps its side. */
export function adoptFileNames<T extends SplitRows>(old: T, { files, rows }: NewRows): T {
  if (!files || !old.files) return old;
  const byId = groupBy(rows, (row) => readCell(row, FILE_ID));
  const rename = (row: Row): Row => {
    const name = readCell(row, old.files?.column);
    const names = byId.get(readCell(row, FILE_ID))?.map((now) => readCell(now, files.column)) ?? [name];
    return { ...row, [files.column]: names.includes(name) ? name : (names[0] as string) };
  };
  return { ...old, practice: old.practice.map(rename), heldOut: old.heldOut.map(rename) };
}
