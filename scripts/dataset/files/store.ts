// Every row's file is kept encoded, under its id. Trials get it from there, so no checkout or edit can change it.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Row } from '../../formats/table.ts';
import { type Agent, PRACTICE_FILES, STORED_FILES } from '../../workspace/agent.ts';
import { decode, encode } from '../../workspace/encoding.ts';
import { Failure } from '../../workspace/failure.ts';
import { ifPresent, writeAtomic } from '../../workspace/files.ts';
import { hash, hashFile } from '../../workspace/hash.ts';
import { findRowFile, isTrialPath } from './row-file.ts';
import type { RowFile, RowFiles } from './types.ts';

export const RESTORE_FILES = `Restore ${STORED_FILES} from version control, or split the same files again, which moves no row.`;

/** The hash is hashed again, so that nobody can tell from a listing which of the user's files are stored. */
const locate = (agent: Agent, digest: string): string =>
  join(agent.dir, STORED_FILES, `${hash(digest).slice(0, 24)}.bin`);

export const isStored = (agent: Agent, digest: string): boolean => existsSync(locate(agent, digest));

/** Nothing for content that is missing or damaged. */
export function findContent(agent: Agent, digest: string): Buffer | undefined {
  const encoded = ifPresent(() => readFileSync(locate(agent, digest)));
  const content = encoded && decode(encoded);
  return content && hash(content) === digest ? content : undefined;
}

export function readContent(agent: Agent, digest: string): Buffer {
  const content = findContent(agent, digest);
  if (content) return content;
  throw new Failure('usage', `${locate(agent, digest)}:1: This file is missing or damaged. ${RESTORE_FILES}`);
}

/** Where each file of these rows should be, if it is missing or is not what was stored. */
export function listDamagedFiles(agent: Agent, rows: Row[], files: RowFiles | undefined): string[] {
  const digests = rows.flatMap((row) => {
    const file = findRowFile(row, files);
    return file ? [file.hash, file.textHash ?? file.hash] : [];
  });
  return [...new Set(digests)].filter((digest) => !findContent(agent, digest)).map((digest) => locate(agent, digest));
}

/** Gives the content's hash. An image or a PDF is compressed already. */
export function storeContent(agent: Agent, content: Buffer, isCompressed = false): string {
  const digest = hash(content);
  if (!findContent(agent, digest)) writeAtomic(locate(agent, digest), encode(content, isCompressed));
  return digest;
}

/** A file whose name is taken goes in a folder named for its id. Nothing is overwritten. */
function copyFile(agent: Agent, { id, path, hash: digest }: RowFile): void {
  for (const file of [path, join(id, path)].map((own) => join(agent.dir, PRACTICE_FILES, own))) {
    const present = hashFile(file);
    if (present === digest) return;
    const content = present === undefined && findContent(agent, digest);
    if (!content) continue;
    writeAtomic(file, content);
    return;
  }
}

/** For the builder to read. */
export function copyPracticeFiles(agent: Agent, { practice, files }: { practice: Row[]; files?: RowFiles }): void {
  for (const row of files ? practice : []) {
    const file = findRowFile(row, files);
    if (file && isTrialPath(file.path)) copyFile(agent, file);
  }
}
