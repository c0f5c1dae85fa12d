// What the rest of a split asks about a row's file.

import type { Row } from '../../formats/table.ts';
import { type InputColumns, listInputs, readCell, readInput } from '../columns.ts';
import { FILE_ID, type RowFile, type RowFiles, type StoredFile } from './types.ts';

export function findStoredFile(row: Row, files: RowFiles | undefined): StoredFile | undefined {
  const id = readCell(row, FILE_ID);
  return files && Object.hasOwn(files.stored, id) ? files.stored[id] : undefined;
}

export function findRowFile(row: Row, files: RowFiles | undefined): RowFile | undefined {
  const stored = findStoredFile(row, files);
  if (!stored) return undefined;
  return {
    id: readCell(row, FILE_ID),
    path: readCell(row, files?.column),
    hash: stored.hash,
    textHash: stored.text?.hash,
  };
}

/** A row's input as a person would read it: with the file's text, if it has any, in place of its id. */
export function spellInput(row: Row, columns: InputColumns & { files?: RowFiles }): string {
  const input = readInput(row, columns);
  const excerpt = findStoredFile(row, columns.files)?.text?.excerpt;
  return excerpt ? input.replace(readCell(row, FILE_ID), () => excerpt) : input;
}

/** The columns that the agent is given, as `--input` named them: the file's name, and not its id. */
export function listGivenColumns(columns: InputColumns & { files?: RowFiles }): string[] {
  const { files } = columns;
  return listInputs(columns).map((column) => (files && column === FILE_ID ? files.column : column));
}

/** Hosts take a file of such a name for instructions, in whatever folder it lies. */
const INSTRUCTIONS = /(^|\/)(claude(\.local)?|agents(\.override)?|gemini)\.md$/i;

/** Whether a trial can be given a file at this path, as data and inside its folder. */
export function isTrialPath(path: string): boolean {
  return !INSTRUCTIONS.test(path) && !/\p{Cc}|\\/u.test(path) && path.split('/').every((name) => /^[^.]/.test(name));
}
