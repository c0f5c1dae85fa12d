// Finds the lines that held-out fixes added, in a conversation's record or in a file of the agent's.
import { toText } from '../../workspace/files.ts';
import { groupBy } from '../groups.ts';
import { listFileTexts } from './file-texts.ts';
import { SHORTEST_LINE, squash } from './fixes.ts';
import { type FileExtent, readFilePieces } from './pieces.ts';

/** A tool's result is one line of a record, and should not be cut. */
const PIECE_BYTES = 4 * 2 ** 20;
/** What Read, `cat -n`, `git blame` and grep put before a line. */
const LINE_PREFIX = /^(?:\s*\d+[\t→:-]|[0-9a-f]{7,} .{0,200}? \d+\) |\S+?[:-]\d+[:-]|[^\s:]+\.\w+:)/;
const JSON_MARKS: Record<string, string> = { '"': '\n', '\\n': '\n', '\\r': '', '\\t': '\t' };

export interface LineScan {
  /** The lines that a diff showed as added, and those that stood in a file. */
  inDiff: string[];
  inFile: string[];
  /** The start of the piece in which the search stopped. */
  offset: number;
}

/** Each string of a record starts a line. A piece may end inside one, so it is not parsed as JSON. */
function listLines(file: string, text: string): string[] {
  const isRecord = file.endsWith('.jsonl');
  const plain = isRecord ? text.replace(/\\.|"/g, (mark) => JSON_MARKS[mark] ?? mark.slice(1)) : text;
  return plain.split('\n').filter(({ length }) => length >= SHORTEST_LINE);
}

/** Records are large, so only whole lines are looked up. */
export function scanConversation(wanted: Set<string>, extent: FileExtent, earlier?: LineScan): LineScan {
  const inDiff = new Set(earlier?.inDiff);
  const inFile = new Set(earlier?.inFile);
  let stop = 0;
  for (const { offset, bytes } of readFilePieces(extent, earlier?.offset ?? 0, PIECE_BYTES)) {
    stop = offset;
    for (const text of listLines(extent.file, toText(bytes))) {
      for (const line of new Set([text, text.replace(LINE_PREFIX, '')])) {
        const whole = squash(line);
        if (wanted.has(whole)) inFile.add(whole);
        else if (line.startsWith('+') && wanted.has(whole.slice(1))) inDiff.add(whole.slice(1));
      }
    }
  }
  return { inDiff: [...inDiff], inFile: [...inFile], offset: stop };
}

/** Gives the lines that a file holds anywhere, also inside a sentence or an archive. */
export function createLineFinder(wanted: Set<string>): (extent: FileExtent) => string[] {
  const byStart = groupBy([...wanted], (line) => line.slice(0, SHORTEST_LINE));
  return ({ file, size }) => {
    const found = new Set<string>();
    for (const piece of listFileTexts(file, size)) {
      const text = squash(piece.text);
      for (let at = 0; at < text.length; at++)
        for (const line of byStart.get(text.slice(at, at + SHORTEST_LINE)) ?? [])
          if (text.startsWith(line, at)) found.add(line);
    }
    return [...found];
  };
}
