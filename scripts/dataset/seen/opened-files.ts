// The files that a conversation opened. An image or a PDF leaves no words in its record, but its bytes, size and path.

import { readRange } from '../../workspace/files.ts';
import { parseObject } from '../../workspace/records.ts';
import { computeFileId } from '../files/identity.ts';
import { type FileExtent, PIECE_BYTES } from './pieces.ts';

/** `size` is that of a file which the client scaled down, or showed page by page. */
export interface OpenedFile {
  line: number;
  id?: string;
  size?: number;
  path?: string;
}

export interface OpenedScan {
  opened: OpenedFile[];
  /** Of the first line that has not ended yet. */
  offset: number;
  line: number;
}

const MARKS = ['"base64"', '"originalSize"', '"file_path"', '"filePath"'];

function* listOpened(value: unknown): Generator<Omit<OpenedFile, 'line'>> {
  if (typeof value !== 'object' || value === null) return;
  const { type, name, input, data, base64, originalSize, filePath } = value as Record<string, unknown>;
  const encoded = type === 'base64' ? data : base64;
  const content = typeof encoded === 'string' ? Buffer.from(encoded, 'base64') : undefined;
  if (content) yield { id: computeFileId(content) };
  if (typeof originalSize === 'number' && originalSize !== content?.length) yield { size: originalSize };
  const path = type === 'tool_use' && name === 'Read' ? Object(input).file_path : filePath;
  if (typeof path === 'string') yield { path };
  for (const item of Object.values(value)) yield* listOpened(item);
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
    if (MARKS.some((mark) => bytes.includes(mark)))
      for (const file of listOpened(parseObject(bytes.toString()))) opened.push({ ...file, line });
    if (bytes.at(-1) !== 10) break;
    offset += bytes.length;
    line++;
  }
  return { opened, offset, line };
}
