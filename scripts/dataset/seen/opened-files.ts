// The files that a conversation opened. An image or a PDF leaves no words in its record, but its bytes, size and path.

import { resolve } from 'node:path';
import { readRange } from '../../workspace/files.ts';
import { parseObject } from '../../workspace/records.ts';
import { computeFileId } from '../files/identity.ts';
import { type FileExtent, PIECE_BYTES } from './pieces.ts';
import { listQuotedPaths, listShellPaths } from './shell-paths.ts';

/** `size` is that of a file which the client scaled down, or showed page by page. */
export interface OpenedFile {
  line: number;
  id?: string;
  size?: number;
  /** It may be a glob. */
  path?: string;
}

export interface OpenedScan {
  opened: OpenedFile[];
  /** Of the first line that has not ended yet. */
  offset: number;
  line: number;
}

const MARKS = ['"base64"', '"originalSize"', '"file_path"', '"filePath"', '"tool_use"', '"tool_result"'];

function listCallPaths(name: unknown, input: Record<string, unknown>, cwd: string): string[] {
  if (name === 'Bash') return typeof input.command === 'string' ? listShellPaths(input.command, cwd) : [];
  // In one file, Grep shows the lines without the path.
  const path = name === 'Read' ? input.file_path : name === 'Grep' && input.output_mode === 'content' && input.path;
  return typeof path === 'string' ? [resolve(cwd, path)] : [];
}

function* listOpened(value: unknown, cwd: string): Generator<Omit<OpenedFile, 'line'>> {
  if (typeof value !== 'object' || value === null) return;
  const { type, name, input, data, base64, originalSize, filePath, content: output } = value as Record<string, unknown>;
  const encoded = type === 'base64' ? data : base64;
  const content = typeof encoded === 'string' ? Buffer.from(encoded, 'base64') : undefined;
  if (content) yield { id: computeFileId(content) };
  if (typeof originalSize === 'number' && originalSize !== content?.length) yield { size: originalSize };
  if (typeof filePath === 'string') yield { path: filePath };
  if (type === 'tool_use') for (const path of new Set(listCallPaths(name, Object(input), cwd))) yield { path };
  if (type === 'tool_result' && typeof output === 'string')
    for (const path of new Set(listQuotedPaths(output, cwd))) yield { path };
  for (const item of Object.values(value)) yield* listOpened(item, cwd);
}

/** The last line is given too, though it may not have ended. */
function* readLines({ file, size }: FileExtent, from: number): Generator<Buffer> {
  let parts: Buffer[] = [];
  for (let offset = from; offset < size; offset += PIECE_BYTES) {
    let rest = readRange(file, offset, Math.min(PIECE_BYTES, size - offset));
    for (let end = rest.indexOf('\n'); end >= 0; end = rest.indexOf('\n')) {
      yield Buffer.concat([...parts, rest.subarray(0, end + 1)]);
      parts = [];
      rest = rest.subarray(end + 1);
    }
    parts.push(rest);
  }
  yield Buffer.concat(parts);
}

export function scanForOpenedFiles(extent: FileExtent, earlier?: OpenedScan): OpenedScan {
  let { offset, line } = earlier ?? { offset: 0, line: 1 };
  const opened = (earlier?.opened ?? []).filter((file) => file.line < line);
  for (const bytes of readLines(extent, offset)) {
    if (MARKS.some((mark) => bytes.includes(mark))) {
      const record = parseObject(bytes.toString());
      for (const file of listOpened(record, String(Object(record).cwd ?? '/'))) opened.push({ ...file, line });
    }
    if (bytes.at(-1) !== 10) break;
    offset += bytes.length;
    line++;
  }
  return { opened, offset, line };
}
