// Takes the user's files in, one at a time. The user's folder is only read.
import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ListedDocument } from '../../documents/list.ts';
import { extractText, inspectFile, toReadable } from '../../documents/read.ts';
import { hashBlob } from '../../formats/git.ts';
import type { Agent } from '../../workspace/agent.ts';
import { computeFileId } from './identity.ts';
import { isTrialPath } from './row-file.ts';
import { findContent, storeContent } from './store.ts';
import type { StoredFile } from './types.ts';

/** Enough to know a document by. Every excerpt is in memory at once, so it must not grow with the file. */
const EXCERPT_CHARS = 6000;

const UNUSABLE_NAME = 'A trial would take a file of this name for instructions, or could not open it. Rename it.';

export type IngestedFile = { id: string; path: string; type: string } | { problem: string };

/** The start, the middle and the end, since long documents often share their first pages. */
function takeExcerpt(text: string): string {
  const part = EXCERPT_CHARS / 4;
  const middle = Math.floor(text.length / 2);
  const parts = [text.slice(0, 2 * part), text.slice(middle, middle + part), text.slice(-part)];
  // A slice would keep the whole text in memory.
  return Buffer.from(text.length > EXCERPT_CHARS ? parts.join('\n') : text).toString();
}

/** Adds the file to `stored`. One that is there already keeps its content, so that its trials still count. */
export function ingestFile(
  agent: Agent,
  folder: string,
  { path, problem }: ListedDocument,
  stored: Record<string, StoredFile>,
): IngestedFile {
  if (problem) return { problem };
  if (!isTrialPath(path)) return { problem: UNUSABLE_NAME };
  const bytes = readFileSync(join(folder, path));
  const facts = inspectFile(path, bytes);
  if (facts.problem) return { problem: facts.problem };
  const id = computeFileId(bytes);
  const { name, content } = toReadable(path, bytes);
  const old = stored[id];
  const isWhole = old && [old.hash, old.text?.hash ?? []].flat().every((digest) => findContent(agent, digest));
  if (!isWhole) {
    const text = extractText(path, bytes);
    stored[id] = {
      hash: storeContent(agent, content, facts.kind === 'image' || facts.kind === 'pdf'),
      facts,
      gitIds: ['sha1', 'sha256'].map((format) => hashBlob(bytes, format)),
      text: text ? { hash: storeContent(agent, Buffer.from(text)), excerpt: takeExcerpt(text) } : undefined,
      traces: facts.kind === 'email' && isUtf8(bytes) ? [takeExcerpt(bytes.toString())] : [],
    };
  }
  return { id, path: name, type: facts.type };
}
