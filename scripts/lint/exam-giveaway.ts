// Whether a column alone gives away the label: it holds the label, or predicts it on rows that it was not fitted to.

import type { Row } from '../dataset/examples.ts';
import { foldCell, groupBy, listWords, spaceWords } from '../dataset/groups.ts';

/** A column gives the label away when it leaves at most this share of the mistakes that guessing would make. */
const MISTAKES_LEFT = 0.1;
/** With fewer rows outside the commonest label, a column could predict them by luck. */
const FEWEST_OTHER_ROWS = 3;
const MAX_CLUE_WORDS = 40;
/** The same for a part of the rows. It is higher, because several parts are tried. */
const FEWEST_OTHER_FILLED_ROWS = 10;
/** A column has a few ways to say "no value". With more left out, any column would have a part that predicts well. */
const MAX_FILLERS = 3;
/** A shorter answer, such as a name, may stand in the task by design. */
const FEWEST_QUOTED_WORDS = 8;

interface Pair {
  cell: string;
  label: string;
}

type Counts = Map<string, number>;

function countLabels(pairs: Pair[]): Counts {
  const counts: Counts = new Map();
  for (const { label } of pairs) counts.set(label, (counts.get(label) ?? 0) + 1);
  return counts;
}

/** Those of always answering with the commonest label. */
const countGuessingMistakes = (pairs: Pair[]): number => pairs.length - Math.max(0, ...countLabels(pairs).values());

const beatsGuessing = (pairs: Pair[], isRight: (pair: Pair) => boolean): boolean =>
  pairs.filter((pair) => !isRight(pair)).length <= MISTAKES_LEFT * countGuessingMistakes(pairs);

/** A copy, or an address with the label in it. A passage or a list of choices holds its answer by design. */
function holdsLabel(pairs: Pair[]): boolean {
  const labels = [...countLabels(pairs).keys()].map(spaceWords);
  return beatsGuessing(pairs, ({ cell, label }) => {
    if (cell === label) return true;
    const words = spaceWords(cell);
    const own = spaceWords(label);
    const isShort = listWords(cell).length <= listWords(label).length + 1 || !/[\s|,;]/.test(cell);
    if (!isShort || !own.trim() || !words.includes(own)) return false;
    return labels.every((other) => own.includes(other) || !words.includes(other));
  });
}

/** A code may be the whole cell, which is marked with `=`, or one word of it, as in `BIL-20391`. */
const listClues = (cell: string): Set<string> => new Set([`=${cell}`, ...listWords(cell).slice(0, MAX_CLUE_WORDS)]);

/** The label that the most reliable of a row's clues has in the other rows. */
function predictLabel({ cell, label: own }: Pair, labelsByClue: Map<string, Counts>): string | undefined {
  let best: { label?: string; confidence: number } = { confidence: 0 };
  for (const clue of listClues(cell)) {
    const counts = [...(labelsByClue.get(clue) ?? [])];
    const others = counts.reduce((sum, [, rows]) => sum + rows, -1);
    for (const [label, rows] of counts) {
      const agreeing = label === own ? rows - 1 : rows;
      // The 1 in the divisor makes a clue that many rows confirm outrank one that a single row does.
      const confidence = agreeing / (others + 1);
      if (confidence > best.confidence) best = { label, confidence };
    }
  }
  return best.label;
}

/** Free text predicts a label by many words, and that is the agent's job. A code is one word for each label. */
function keepCodes(labelsByClue: Map<string, Counts>): Map<string, Counts> {
  const codes = new Map<string, { word: string; fit: number }>();
  for (const [word, counts] of labelsByClue) {
    const total = [...counts.values()].reduce((sum, rows) => sum + rows, 0);
    for (const [label, rows] of word.startsWith('=') ? [] : counts) {
      // Best is a word that many of the label's rows have, and few others.
      const fit = (rows * rows) / total;
      if (fit > (codes.get(label)?.fit ?? 0)) codes.set(label, { word, fit });
    }
  }
  const words = new Set([...codes.values()].map(({ word }) => word));
  return new Map([...labelsByClue].filter(([clue]) => clue.startsWith('=') || words.has(clue)));
}

/** Each row is predicted from the others, so an id predicts nothing. Nor can a label that has one row be predicted. */
function predictsLabel(all: Pair[]): boolean {
  const sizes = countLabels(all);
  const pairs = all.filter(({ label }) => sizes.get(label) !== 1);
  if (pairs.length < all.length / 2 || countGuessingMistakes(pairs) < FEWEST_OTHER_ROWS) return false;
  const labelsByClue = new Map<string, Counts>();
  for (const { cell, label } of all) {
    for (const clue of listClues(cell)) {
      const counts: Counts = labelsByClue.get(clue) ?? new Map();
      labelsByClue.set(clue, counts.set(label, (counts.get(label) ?? 0) + 1));
    }
  }
  const codes = keepCodes(labelsByClue);
  return beatsGuessing(pairs, (pair) => predictLabel(pair, codes) === pair.label);
}

/** Cells such as `n/a`, in any language: they recur, and say little of the label. The most misleading come first. */
function listFillers(pairs: Pair[]): Pair[][] {
  const mistakeRate = countGuessingMistakes(pairs) / pairs.length;
  return [...groupBy(pairs, ({ cell }) => foldCell(cell)).values()]
    .map((rows) => ({ rows, mistakes: countGuessingMistakes(rows) }))
    .filter(({ rows, mistakes }) => mistakes > 0 && mistakes >= (mistakeRate * rows.length) / 2)
    .sort((a, b) => b.mistakes - a.mistakes)
    .slice(0, MAX_FILLERS)
    .map(({ rows }) => rows);
}

/** An honest column may settle a label or two, as a billing form does. A record of the answer has most of them. */
function hasMostLabels(part: Pair[], all: Pair[]): boolean {
  const labels = countLabels(part);
  return countGuessingMistakes(all.filter(({ label }) => labels.has(label))) > countGuessingMistakes(all) / 2;
}

/** A column with gaps still hands over the answer in the rows that it fills, if those are enough to move the score. */
function givesAwayWhereFilled(all: Pair[]): boolean {
  const fewest = Math.max(FEWEST_OTHER_FILLED_ROWS, MISTAKES_LEFT * countGuessingMistakes(all));
  const isEnough = (part: Pair[]): boolean => countGuessingMistakes(part) >= fewest;
  const filled = all.filter(({ cell }) => cell.trim() !== '');
  if (filled.length < all.length && isEnough(filled) && (holdsLabel(filled) || predictsLabel(filled))) return true;
  const rest = new Set(filled);
  for (const rows of listFillers(filled)) {
    for (const row of rows) rest.delete(row);
    const part = [...rest];
    if (isEnough(part) && (holdsLabel(part) || (hasMostLabels(part, filled) && predictsLabel(part)))) return true;
  }
  return false;
}

/** Whether a column quotes whole free-text answers, as a transcript does, in enough rows to move the score. */
export function quotesAnswers(rows: Row[], column: string, label: string): boolean {
  const quoting = rows.filter(({ [column]: cell = '', [label]: answer = '' }) => {
    return listWords(answer).length >= FEWEST_QUOTED_WORDS && spaceWords(cell).includes(spaceWords(answer));
  });
  return quoting.length > MISTAKES_LEFT * rows.length;
}

export function givesLabelAway(rows: Row[], column: string, label: string): boolean {
  const pairs = rows.map((row) => ({ cell: row[column] ?? '', label: row[label] ?? '' }));
  return pairs.length > 0 && (holdsLabel(pairs) || predictsLabel(pairs) || givesAwayWhereFilled(pairs));
}
