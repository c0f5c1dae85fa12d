// Rows that each come with a file.
import type { FileFacts } from '../../documents/read.ts';
import { array, object, optional, record, type Shape, string, unknown } from '../../workspace/shape.ts';

/**
 * A split tells rows apart by their input. For files that is this column, which comes from the content, since one file
 * may have two names and two files one name. The agent is given the name, from `RowFiles.column`.
 */
export const FILE_ID = 'file id';
export { FILE_TYPE } from '../../formats/breakdown.ts';
/** The one column of a folder that comes with no table. */
export const FILE_NAME = 'file';

export interface StoredFile {
  /** Of the content that a trial gets, which for a DOCX is its text. */
  hash: string;
  /** Of the user's file. */
  facts: FileFacts;
  /** What git would call the user's file, in each object format. */
  gitIds: string[];
  /** Absent for a file with no text, such as an image. `excerpt` is all of a short text. */
  text?: { hash: string; excerpt: string };
  /** Other texts that show the row: an e-mail's source, and the table's line with the answers. */
  traces: string[];
}

export interface RowFiles {
  /** The column with the path that the file has in a trial. */
  column: string;
  /** By the cell in `FILE_ID`. */
  stored: Record<string, StoredFile>;
}

/** The file of one row. */
export interface RowFile {
  id: string;
  path: string;
  hash: string;
  textHash?: string;
}

export const rowFilesShape = object<RowFiles>({
  column: string,
  stored: record(
    object<StoredFile>({
      hash: string,
      facts: unknown as Shape<FileFacts>,
      gitIds: array(string),
      text: optional(object<NonNullable<StoredFile['text']>>({ hash: string, excerpt: string })),
      traces: array(string),
    }),
  ),
});
