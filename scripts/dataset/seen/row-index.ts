import type { Examples } from '../examples.ts';
import { type Index, indexInputs } from './copies.ts';

/** It is as large as the table, so no search keeps it once it has ended. */
export function indexRows(inputs: string[], examples?: Examples): Index {
  return indexInputs(inputs, examples?.practice.map((row) => row[examples.input] ?? '') ?? []);
}
