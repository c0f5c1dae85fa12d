// Tells a text that holds held-out rows with their answers from one that merely has the same inputs. That is enough to
// leave a row out of the exam, but not to keep a file from a trial or to refuse it.

import { listMembers } from '../../formats/label-lists.ts';
import { hashBlocks } from '../../workspace/hash.ts';
import { listInputs, listLabels, readInput } from '../columns.ts';
import type { Examples, Row } from '../examples.ts';
import { listWords, spaceWords } from '../groups.ts';
import { findCopies } from './copies.ts';
import { indexRows, type RowIndex } from './row-index.ts';

/** How many characters may lie between an input and its answer. */
const REACH = 500;
/** This many rows in one text are no coincidence. */
const SEVERAL = 3;
/** Short inputs count once it is this unlikely that so many would be given their own answers by guessing. */
const CHANCE = 1e-4;
/** A long answer is known by its first words, since a file may escape or wrap the rest. */
const ANSWER_WORDS = 5;

/** Four words or more, or a script that needs no spaces. A path or a name could be in any file. */
const isSentence = (input: string): boolean => input.length >= 20 && /\s\S+\s+\S+\s|[\u0E00-\uD7AF]/.test(input);
const isIdentifier = (input: string): boolean => input.length >= 8 && /\d{4}/.test(input) && /\p{L}/u.test(input);

/** Gives the text around an input, which `findCopies` found on this line. */
function createExcerpter(text: string): (input: string, line: number) => string {
  const lower = text.toLowerCase();
  const starts = [0, ...[...lower.matchAll(/\n/g)].map(({ index }) => index + 1)];
  return (input, line) => {
    const start = starts[line - 1] ?? 0;
    const [opening = ''] = /[\p{L}\p{N} ]{1,30}/u.exec(input.toLowerCase()) ?? [];
    const at = start + Math.max(0, lower.slice(start, starts[line]).indexOf(opening));
    return lower.slice(Math.max(0, at - REACH), at + input.length + REACH).replace(/\\[nrt]/g, ' ');
  };
}

function* describeRows(examples: Examples): Generator<string> {
  const { input, inputs, label, labels, heldOut, practice } = examples;
  yield JSON.stringify([inputs ?? input, labels ?? label]);
  for (const row of heldOut) yield JSON.stringify(row);
  for (const row of practice) yield JSON.stringify(readInput(row, examples));
}

export class RowFinder {
  private readonly rows = new Map<string, Row>();
  private index?: RowIndex;
  /** How many rows have each answer. */
  private sizes?: Map<string, number>;

  private readonly examples: Examples;

  constructor(given: Examples) {
    // A trial knows its file's name, so that is what it would look its answer up by.
    const examples = given.files ? { ...given, input: given.files.column, inputs: undefined } : given;
    this.examples = examples;
    // A commit's row holds no answer, and its id leads nowhere in a trial. A changelog may well name it.
    for (const row of examples.history ? [] : examples.heldOut) this.rows.set(readInput(row, examples), row);
  }

  /** Finders with the same hash find the same. */
  hash(): string {
    return hashBlocks(describeRows(this.examples));
  }

  /** Each held-out input that stands in the text, by its line. */
  findInputs(text: string): Map<string, number> {
    this.index ??= indexRows([...this.rows.keys()], this.examples);
    return this.index.byInput(findCopies(this.index.index, text));
  }

  /**
   * One telling input beside its answer is enough, and so are many sentences, whose answers may be in code. Short
   * inputs such as "refund" count only when nearly all that the text has stand beside their own answers.
   */
  holdsRows(text: string): boolean {
    const found = [...this.findInputs(text)];
    if (found.length === 0) return false;
    if (found.filter(([input]) => isSentence(input)).length >= Math.max(SEVERAL, this.rows.size / 100)) return true;
    const excerpt = createExcerpter(text);
    const answered = found.filter(([input, line]) => this.isAnswered(input, excerpt(input, line)));
    if (answered.some(([input]) => isSentence(input) || isIdentifier(input))) return true;
    if (answered.length < Math.max(SEVERAL, 0.9 * found.length)) return false;
    return this.computeChance(answered.map(([input]) => input)) <= CHANCE;
  }

  /** Of guessing the answers of all these inputs. With `true` and `false` for labels, it takes 14 rows to rule that out. */
  private computeChance(inputs: string[]): number {
    const joinAnswers = (input: string): string => this.listAnswers(input).join();
    const sizes = this.sizes ?? new Map<string, number>();
    if (!this.sizes)
      for (const answer of [...this.rows.keys()].map(joinAnswers)) sizes.set(answer, (sizes.get(answer) ?? 0) + 1);
    this.sizes = sizes;
    return inputs.reduce((chance, input) => (chance * (sizes.get(joinAnswers(input)) ?? 0)) / this.rows.size, 1);
  }

  /** Without a label, any other cell of the row may be what is checked. */
  private listAnswers(input: string): string[] {
    const inputs = listInputs(this.examples);
    const labels = listLabels(this.examples);
    return Object.entries(this.rows.get(input) ?? {})
      .filter(([name]) => (labels.length === 0 ? !inputs.includes(name) : labels.includes(name)))
      .flatMap(([, cell]) => listMembers(cell));
  }

  /** A word that the input itself uses is not its answer. */
  private isAnswered(input: string, excerpt: string): boolean {
    const answers = this.listAnswers(input);
    return (
      answers.length === 0 ||
      answers.some((answer) => {
        const words = listWords(answer).slice(0, ANSWER_WORDS).join(' ');
        const countIn = (text: string): number => spaceWords(text).split(new RegExp(` ${words}(?= )`)).length;
        return words ? countIn(excerpt) > countIn(input) : answer !== '' && excerpt.includes(answer);
      })
    );
  }
}
