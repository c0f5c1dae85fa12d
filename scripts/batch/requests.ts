// What one row asks of the agent: a prompt, and perhaps a file.
import { readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { createScratchFolder } from '../backends/scratch.ts';
import { cleanUpOnDeath } from '../backends/watchdog.ts';
import { isTrialPath } from '../dataset/files/row-file.ts';
import { extractText, inspectFile, type ReadableFile, toReadable } from '../documents/read.ts';
import { fillText } from '../formats/placeholders.ts';
import type { Row, Table } from '../formats/table.ts';
import { listHostObstacles } from '../lint/readable.ts';
import { errorMessage } from '../workspace/failure.ts';
import { listFiles, writeAtomic } from '../workspace/files.ts';
import { hash, hashFile, hashValue } from '../workspace/hash.ts';
import type { Host } from '../workspace/hosts.ts';
import { isInside } from '../workspace/paths.ts';
import type { Inbox, InboxFile } from './inbox.ts';
import type { Sources } from './sources.ts';

export interface RowRequest {
  row: Row;
  /** What the progress calls it. */
  label: string;
  /** Its answer is stored under this. */
  key: string;
  file?: InboxFile;
  error: string;
}

/** Keys go by content and not by position or name, so that rows may be added, sorted or renamed between two runs. */
export function listRequests(table: Table, template: string, identity: string, inbox?: Inbox): RowRequest[] {
  const repeats = new Map<string, number>();
  const makeKey = (parts: unknown[]): string => {
    const content = hashValue([identity, ...parts]).slice(0, 24);
    repeats.set(content, (repeats.get(content) ?? 0) + 1);
    return `${content}-${repeats.get(content)}`;
  };
  return table.rows.map(({ line, row }) => {
    if (!inbox) return { row, label: `line ${line}`, key: makeKey([fillText(template, row)]), error: '' };
    const label = row[inbox.column] || `line ${line}`;
    try {
      const file = inbox.findFile(row);
      const prompt = fillText(template, { ...row, [inbox.column]: posix.extname(file.name) });
      return { row, label, file, key: makeKey([prompt, file.hash, inbox.givesText]), error: '' };
    } catch (error) {
      return { row, label, key: '', error: errorMessage(error) };
    }
  });
}

/** Such an answer is out of date, although the file's content is the same. */
export function quotesOtherName(answer: string, then: string | undefined, now: string | undefined): boolean {
  return then !== undefined && then !== now && answer.includes(posix.parse(then).name);
}

/** A file is read only now, so that memory holds no more of them than there are calls. */
export function prepareRequest(
  { row, file }: RowRequest,
  template: string,
  inbox?: Inbox,
  host?: Host,
): { prompt: string; placed?: ReadableFile } {
  if (!inbox || !file) return { prompt: fillText(template, row) };
  const bytes = readFileSync(file.path);
  if (hash(bytes) !== file.hash) throw new Error('The file changed during the run.');
  const fill = (cell: string): string => fillText(template, { ...row, [inbox.column]: cell });
  const placed = toReadable(file.name, bytes);
  if (inbox.givesText) {
    const text = extractText(file.name, bytes)?.trim();
    if (!text) throw new Error('The file has no text, and this agent is given only text.');
    return { prompt: fill(text) };
  }
  if (!isTrialPath(placed.name))
    throw new Error("A file of this name would be taken for the agent's instructions, or cannot be opened. Rename it.");
  // An agent that never got its file would still answer, with a guess.
  const obstacle = host && listHostObstacles([host], inspectFile(file.name, bytes)).find(({ isCertain }) => isCertain);
  if (obstacle) throw new Error(obstacle.message);
  return { prompt: fill(placed.name), placed };
}

/** Runs `work` in a new folder that holds only this file. What was read there is no source, since the key covers it. */
export async function withOwnFolder<T extends Sources>(
  { name, content }: ReadableFile,
  work: (folder: string) => Promise<T>,
  onDiscard: () => void,
): Promise<T> {
  const folder = realpathSync(createScratchFolder(tmpdir()));
  const release = cleanUpOnDeath({ path: folder });
  const keepOutside = (hashes: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(hashes).filter(([path]) => !isInside(folder, path)));
  try {
    writeAtomic(join(folder, name), content);
    const result = await work(folder);
    const isWork = (path: string): boolean =>
      path === name ? hashFile(join(folder, name)) !== hash(content) : !path.startsWith('.');
    if (listFiles(folder).some(isWork)) onDiscard();
    return { ...result, read: keepOutside(result.read), wrote: keepOutside(result.wrote) };
  } finally {
    rmSync(folder, { recursive: true, force: true });
    release();
  }
}
