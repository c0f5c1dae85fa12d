import type { LoadedAgent } from '../formats/agent.ts';
import { readExamples } from '../formats/examples.ts';
import { type Finding, warning } from '../formats/finding.ts';
import { findPastedInputs } from '../seen/seen.ts';

/** One warning for each file, at its first held-out row. It quotes none. */
export function heldOutRowsAbsent({ agent }: LoadedAgent): Finding[] {
  const examples = readExamples(agent).value;
  if (!examples?.heldOut.length) return [];
  const inputs = examples.heldOut.map((row) => row[examples.input] ?? '');
  const files = new Map<string, { line: number; count: number }>();
  for (const { file, line } of findPastedInputs(agent, inputs).values()) {
    const found = files.get(file) ?? { line, count: 0 };
    files.set(file, { line: Math.min(line, found.line), count: found.count + 1 });
  }
  return [...files].map(([file, { line, count }]) => {
    const rows = count === 1 ? 'A held-out row appears here' : `${count} held-out rows appear here and below`;
    const message = `${rows}. The exam does not count a row that was seen. For the agent's own examples, use evals/examples.csv.`;
    return warning({ file, line }, 'seen-rows', message);
  });
}
