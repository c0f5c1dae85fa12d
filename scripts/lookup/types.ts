/** A practice row, as far as it is installed. */
export interface PastRow {
  input: string;
  /** Absent where the table has no label column. */
  answer?: string;
  /** Where the label is a list, its other members. */
  alsoRight?: string[];
}

export interface LookupSettings {
  /** How many rows the agent is shown. */
  count: number;
  /** Whether the answers are labels, which the nearest rows can vote on, and not free text. */
  hasLabels: boolean;
}

export interface PastWork extends LookupSettings {
  rows: PastRow[];
}

export interface Match extends PastRow {
  /** From 0 to 1. */
  similarity: number;
  /** The answer is a label, which is shown whole. */
  isLabel?: boolean;
}

export interface Lookup extends LookupSettings {
  /** The nearest rows first. `skipped` are the places of rows that it must not find, in place of the folder's own list. */
  search(text: string, count?: number, skipped?: number[]): Match[];
}

/** The files of a lookup's folder. Only a practice row's trial has `skipped`: a JSON list of the places in `rows` that it must not find. */
export const LOOKUP_FILES = { rows: 'examples.jsonl', index: 'examples.index', skipped: 'skipped.json' } as const;
