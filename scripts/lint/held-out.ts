import { join } from 'node:path';
import type { LoadedAgent } from '../agent/load.ts';
import { readInput } from '../dataset/columns.ts';
import { readExamples } from '../dataset/examples.ts';
import { LARGE_BYTES } from '../dataset/seen/pieces.ts';
import { findPastedInputs, listUnsearchedFiles } from '../dataset/seen/seen.ts';
import { type FileFinding, warning } from '../formats/finding.ts';

/** Where the builder owns up to the rows that it has seen. */
const SEEN_ROWS = 'notes/seen-rows.md';

const UNSEARCHED = `This binary file is over ${LARGE_BYTES / 2 ** 20} MB, so it is not searched for held-out rows. If it may hold any, move it out of the agent's folder.`;

/** One warning for each file, at its first held-out row. It quotes none. */
export function heldOutRowsAbsent({
  agent,
  examples = readExamples(agent).value,
}: Pick<LoadedAgent, 'agent' | 'examples'>): FileFinding[] {
  if (!examples?.heldOut.length) return [];
  const inputs = examples.heldOut.map((row) => readInput(row, examples));
  const files = new Map<string, { line: number; count: number }>();
  for (const { file, line } of findPastedInputs(agent, inputs, examples).values()) {
    const found = files.get(file) ?? { line, count: 0 };
    files.set(file, { line: Math.min(line, found.line), count: found.count + 1 });
  }
  files.delete(join(agent.dir, SEEN_ROWS));
  const pasted = [...files].map(([file, { line, count }]) => {
    const rows = count === 1 ? 'A held-out row appears here' : `${count} held-out rows appear here and below`;
    const message = `${rows}. The exam does not count a row that was seen. Reword it, or take an example from evals/examples.csv.`;
    return warning({ file, line }, 'seen-rows', message);
  });
  const unsearched = listUnsearchedFiles(agent).map((file) => warning({ file, line: 1 }, 'not-searched', UNSEARCHED));
  return [...pasted, ...unsearched];
}
