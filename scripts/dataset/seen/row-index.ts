// The index of an exam's rows, which the searches of one command share.
import type { Examples } from '../examples.ts';
import { type Index, indexInputs } from './copies.ts';

/** Weak, since the index is as large as the table, and is of no use while trials run. */
let latest: WeakRef<Index> | undefined;
const sources = new WeakMap<Index, { inputs: string[]; examples?: Examples }>();

function isIndexOf(index: Index, inputs: string[], examples?: Examples): boolean {
  const source = sources.get(index);
  if (!source || source.examples !== examples || source.inputs.length !== inputs.length) return false;
  return source.inputs.every((input, at) => input === inputs[at]);
}

export function indexRows(inputs: string[], examples?: Examples): Index {
  const known = latest?.deref();
  if (known && isIndexOf(known, inputs, examples)) return known;
  const index = indexInputs(inputs, examples?.practice.map((row) => row[examples.input] ?? '') ?? []);
  sources.set(index, { inputs: [...inputs], examples });
  latest = new WeakRef(index);
  return index;
}
