export const BATCH_BYTES = 8 * 2 ** 20;

/** Groups files, in order, so that each group fits in memory. One that is larger than a batch is alone in its own. */
export function batchBySize<T extends { size: number }>(files: T[]): T[][] {
  const batches: T[][] = [];
  let bytes = Number.POSITIVE_INFINITY;
  for (const file of files) {
    if (bytes + file.size > BATCH_BYTES) {
      batches.push([]);
      bytes = 0;
    }
    batches.at(-1)?.push(file);
    bytes += file.size;
  }
  return batches;
}
