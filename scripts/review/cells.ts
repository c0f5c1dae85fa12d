// A reply as the cells of a spreadsheet, which must still be known after Excel has saved them.
import { escapeFormula } from '../formats/csv.ts';
import { oneLine } from '../workspace/text.ts';
import type { ReviewContent, ReviewDiff, ReviewTurn } from './types.ts';

/** Excel holds 32,767 characters in a cell, and on Windows a line break may become two. */
const LONGEST_CELL = 32_000;
const CUT = '\n[The rest does not fit in a cell. The review page shows all of it.]';

const MONTH_OR_HALF_DAY = /\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*|[ap]m?\b|(?<=\d)e/gi;

function fit(text: string): string {
  // A workbook keeps no control character, half of a pair, or code that stands for no character.
  const clean = text
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\n\t]|[\p{Cs}\p{Noncharacter_Code_Point}\uFFFD]/gu, '')
    .trim();
  const measure = (part: string): number => part.length + part.split('\n').length;
  if (measure(clean) <= LONGEST_CELL) return clean;
  let kept = clean.slice(0, LONGEST_CELL);
  while (measure(kept) > LONGEST_CELL) kept = kept.slice(0, -500);
  return kept.replace(/\p{Cs}$/u, '') + CUT;
}

function describeDiff({ path, change, diff, text }: ReviewDiff): string {
  return [`[${path} was ${change}]`, diff ?? text ?? []].flat().join('\n');
}

const describeAnswer = ({ reply, diffs }: ReviewTurn): string => [reply, ...diffs.map(describeDiff)].join('\n\n');

export function toInputCell({ task, isStatement, persona, turns, file, brokenGates = [] }: ReviewContent): string {
  const attached = file ? [`[${file.name}]\n${file.text ?? 'It has no text. The review page shows it.'}`] : [];
  const told = persona ? [`[The simulated user was told: ${persona}]`] : [];
  const gates = brokenGates.map((gate) => `[Broken gate: ${gate}]`);
  return fit(
    [...gates, ...(isStatement ? [`[${task}]`] : []), turns[0]?.prompt ?? task, ...attached, ...told].join('\n\n'),
  );
}

/** All that followed the first prompt. */
export function toReplyCell({ turns }: ReviewContent): string {
  if (turns.length <= 1) return fit(turns.map(describeAnswer).join(''));
  const said = turns.flatMap((turn) => [
    `${turn.simulated ? 'Simulated user' : 'User'}: ${turn.prompt}`,
    `Agent: ${describeAnswer(turn)}`,
  ]);
  return fit(said.slice(1).join('\n\n'));
}

/** Opening a CSV, Excel would turn 007, 1/2, 3 May or true into a value, and save that. An apostrophe keeps it text. */
export function guardValue(cell: string): string {
  const isValue = cell.length <= 40 && /\d/.test(cell) && !/\p{L}/u.test(cell.replace(MONTH_OR_HALF_DAY, ''));
  // A formula gets its own guard as the file is written.
  return (isValue && escapeFormula(cell) === cell) || /^(true|false)$/i.test(cell) ? `'${cell}` : cell;
}

/** A spreadsheet may keep or drop a guarding apostrophe, and has its own line ends. */
export function isSameCell(a: string, b: string): boolean {
  const fold = (cell: string): string => oneLine(cell.replace(/^['\s]+/, '')).normalize();
  return fold(a) === fold(b);
}
