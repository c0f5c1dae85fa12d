// Rows that are pasted into examples.csv in another column order would have `lookup` copy another column's data.

import type { Agent } from '../workspace/agent.ts';
import { count } from '../workspace/text.ts';
import { listSome } from './clean.ts';
import { listLabels, listRightAnswers, readAnswer, readInput } from './columns.ts';
import { type Examples, findPracticeLines, PRACTICE, type Row } from './examples.ts';
import { foldCell, groupByInput, hashCell, joinLabels } from './groups.ts';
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
  const { practice, heldOut, practiced = {} } = examples;
  const placed = [...groupByInput(practice, examples)].flatMap(([key, rows]) =>
    practiced[key] === hashCell(joinLabels(rows, examples)) ? rows : [],
  );
  if (placed.length === practice.length) return undefined;
  const given = new Set(Object.values(practiced));
  for (const label of listLabels(examples)) {
    const own = { ...examples, label, labels: undefined, practice: placed };
    // Only the table's own rows say whether it has labels, since enough stray answers would read as free text.
    if (listKnownLabels(own).length === 0) continue;
    const labels = new Set([...placed, ...heldOut].flatMap((row) => listRightAnswers(row, own)).map(foldCell));
    const isStray = (row: Row): boolean =>
      listRightAnswers(row, own).some((answer) => answer !== '' && !labels.has(foldCell(answer))) &&
      !given.has(hashCell(readAnswer(row, examples)));
    if (!practice.some(isStray)) continue;
    const lines = findPracticeLines(agent, examples, (row) => Boolean(readInput(row, examples)) && isStray(row));
    return { lines, column: label };
  }
  return undefined;
}

export function describeStrayLabels({ lines, column }: StrayLabels): string {
  const where = `${lines.length === 1 ? 'line' : 'lines'} ${listSome(lines)}`;
  return `In ${count(lines.length, 'row')} of ${PRACTICE} (${where}), ${JSON.stringify(column)} is no label that the table had, and \`lookup\` copies that cell to wherever the agent is installed. Check the order of the columns and the spelling. Add a new label by splitting a table that has it.`;
}
