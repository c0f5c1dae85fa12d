// Rows that are pasted into examples.csv in another column order would have `lookup` copy another column's data.
import type { Agent } from '../workspace/agent.ts';
import { count } from '../workspace/text.ts';
import { listSome } from './clean.ts';
import { type Examples, findPracticeLines, PRACTICE } from './examples.ts';
import { groupByInput, hashCell, joinLabels, readCell } from './groups.ts';
import { listKnownLabels } from './rows.ts';

export interface StrayLabels {
  /** Of examples.csv. The cells are not kept, since they may be private. */
  lines: number[];
  column: string;
}

/** The practice rows whose answer is no label that a table had. Nothing for free text, or without `lookup`. */
export function findStrayLabels(
  agent: Agent,
  { brief, examples }: { brief?: { lookup?: number }; examples?: Examples },
): StrayLabels | undefined {
  if (!brief?.lookup || examples?.label === undefined) return undefined;
  const { input, label, practice, heldOut, practiced = {} } = examples;
  const placed = [...groupByInput(practice, input)].flatMap(([key, rows]) =>
    practiced[key] === hashCell(joinLabels(rows, label)) ? rows : [],
  );
  // Only the table's own rows say whether it has labels, since enough stray answers would read as free text.
  if (placed.length === practice.length || listKnownLabels({ ...examples, practice: placed }).length === 0)
    return undefined;
  const labels = new Set([...placed, ...heldOut].map((row) => readCell(row, label)));
  const known = new Set([...Object.values(practiced), ...[...labels].map(hashCell)]);
  const answers = new Set(practice.map((row) => readCell(row, label)));
  const stray = new Set([...answers].filter((answer) => !known.has(hashCell(answer))));
  if (stray.size === 0) return undefined;
  const lines = findPracticeLines(agent, examples, (row) => Boolean(row[input]) && stray.has(readCell(row, label)));
  return { lines, column: label };
}

export function describeStrayLabels({ lines, column }: StrayLabels): string {
  const where = `${lines.length === 1 ? 'line' : 'lines'} ${listSome(lines)}`;
  return `In ${count(lines.length, 'row')} of ${PRACTICE} (${where}), ${JSON.stringify(column)} is no label that the table had, and \`lookup\` copies that cell to wherever the agent is installed. Check the order of the columns and the spelling. Add a new label by splitting a table that has it.`;
}
