import { LOOKUP_FILES, type PastWork } from './types.ts';

/** The rows and their index, by file name. The same rows give the same bytes. */
export function buildLookup({ rows, ...settings }: PastWork): Record<string, Buffer> {
  return {
    [LOOKUP_FILES.rows]: Buffer.from(rows.map((row) => `${JSON.stringify(row)}\n`).join('')),
    [LOOKUP_FILES.index]: Buffer.from(JSON.stringify(settings)),
  };
}
