// Greetings, signatures and disclaimers would make the rows of one sender look alike, whatever they are about.
import type { PastRow } from './types.ts';

const FEWEST_ROWS = 10;
const SMALLEST_SHARE = 0.02;
/** Chi-squared for each row. In a large table, even a signature leans a little towards some labels. */
const SLIGHT_LEANING = 0.05;

type Tally = Map<string | undefined, number>;

const listLines = (text: string): string[] => text.split('\n').map((line) => line.trim());
const sum = (numbers: Iterable<number>): number => [...numbers].reduce((a, b) => a + b, 0);

function tally(answers: (string | undefined)[]): Tally {
  const counts: Tally = new Map();
  for (const answer of answers) counts.set(answer, (counts.get(answer) ?? 0) + 1);
  return counts;
}

/** A chi-squared test, at three standard deviations. */
function leansToLabels(own: Tally, all: Tally): boolean {
  const rows = sum(own.values());
  const share = rows / sum(all.values());
  const parts = [...all].map(([label, count]) => {
    const excess = (own.get(label) ?? 0) - count * share;
    return (excess * excess) / (count * share);
  });
  const freedom = all.size - 1;
  return sum(parts) >= freedom + 3 * Math.sqrt(2 * freedom) + rows * SLIGHT_LEANING;
}

/** The lines that many of these folded rows share, and that say nothing of the label. A form's `Topic: refunds` does. */
export function findBoilerplate(rows: PastRow[]): string[] {
  const answers = new Map<string, PastRow['answer'][]>();
  for (const { input, answer } of rows) {
    for (const line of new Set(listLines(input))) {
      if (!answers.has(line)) answers.set(line, []);
      answers.get(line)?.push(answer);
    }
  }
  const all = tally(rows.map(({ answer }) => answer));
  const fewest = Math.max(FEWEST_ROWS, rows.length * SMALLEST_SHARE);
  return [...answers]
    .filter(([line, own]) => line !== '' && own.length >= fewest && !leansToLabels(tally(own), all))
    .map(([line]) => line);
}

/** A text that has nothing else stays as it is. */
export function dropBoilerplate(folded: string, boilerplate: Set<string>): string {
  if (boilerplate.size === 0) return folded;
  const kept = listLines(folded).filter((line) => !boilerplate.has(line));
  return kept.join('\n').trim() || folded;
}
