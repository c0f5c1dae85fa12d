// Reads a host's record of any size, one line at a time.
import { readBlocks } from '../workspace/files.ts';
import { parseObject } from '../workspace/records.ts';

const LF = 10;
/** A longer line counts as damaged, so that a file with no line ends cannot fill the memory. */
const LONGEST_LINE = 64 * 1024 * 1024;

/**
 * `onDamage` is told of each line that is not a JSON object, or has a shape on which `onRow` throws. Neither may read
 * another file, since all reads share one buffer.
 */
export function readJsonLines<Row>(file: string, onRow: (row: Row) => unknown, onDamage?: () => void): void {
  let parts: Buffer[] = [];
  let length = 0;
  const endLine = (last: Buffer): void => {
    const isTooLong = length > LONGEST_LINE;
    // Trimming also takes off a BOM.
    const line = isTooLong ? '' : (length > 0 ? Buffer.concat([...parts, last]) : last).toString().trim();
    parts = [];
    length = 0;
    if (!line && !isTooLong) return;
    const row = parseObject(line);
    try {
      if (row) onRow(row as Row);
      else onDamage?.();
    } catch {
      onDamage?.();
    }
  };
  for (const block of readBlocks(file)) {
    let start = 0;
    for (let end = block.indexOf(LF); end >= 0; end = block.indexOf(LF, start)) {
      endLine(block.subarray(start, end));
      start = end + 1;
    }
    length += block.length - start;
    if (length <= LONGEST_LINE) parts.push(Buffer.from(block.subarray(start)));
  }
  endLine(Buffer.alloc(0));
}
