// Finds the lines that held-out fixes added, in a conversation's record or in a file of the agent's.
import { decodeHTML } from 'entities';
import { toText } from '../../workspace/files.ts';
import { groupBy } from '../groups.ts';
import { listFileTexts } from './file-texts.ts';
import { SHORTEST_LINE, squash } from './fixes.ts';
import { type FileExtent, readFilePieces } from './pieces.ts';

/** A tool's result is one line of a record, and should not be cut. */
const PIECE_BYTES = 4 * 2 ** 20;
/** What Read, `cat -n`, `git blame`, grep and a quote put before a line. */
const LINE_PREFIX = /^\s*(?:\d+[\t→:-]|>|[0-9a-f]{7,} .{0,200}? \d+\) |[^:]{1,300}?[:-]\d+[:-]|[^:]{1,300}\.\w+:)/;
/** A record may show a report that shows a tool's result, and each adds its own escapes and prefixes. */
const MOST_LAYERS = 4;
const JSON_SIGN = /\\[n"]|": ?"/;
const HTML_SIGN = /<\/\w|&#?\w+;/;
const JSON_MARKS: Record<string, string> = { '"': '\n', '\\n': '\n', '\\r': '', '\\t': '\t' };

export interface LineScan {
  /** The lines that a diff showed as added, and those that stood in a file. */
  inDiff: string[];
  inFile: string[];
  /** The start of the piece in which the search stopped. */
  offset: number;
}

/** Each string starts a line. A piece may end inside one, so it is not parsed as JSON. */
const unescapeJson = (text: string): string => text.replace(/\\.|"/g, (mark) => JSON_MARKS[mark] ?? mark.slice(1));

const unescapeHtml = (text: string): string => decodeHTML(text.replace(/<[^<>]{1,500}>/g, '\n'));

/** Each line as it stands, and as it was before each layer was put on it. */
function collectLines(text: string, lines = new Set<string>(), layers = MOST_LAYERS): Set<string> {
  for (const line of text.split('\n')) {
    if (line.length < SHORTEST_LINE || lines.has(line)) continue;
    lines.add(line);
    if (layers === 0) continue;
    collectLines(line.replace(LINE_PREFIX, ''), lines, layers - 1);
    if (JSON_SIGN.test(line)) collectLines(unescapeJson(line), lines, layers - 1);
    if (HTML_SIGN.test(line)) collectLines(unescapeHtml(line), lines, layers - 1);
  }
  return lines;
}

/** Records are large, so only whole lines are looked up. */
export function scanConversation(wanted: Set<string>, extent: FileExtent, earlier?: LineScan): LineScan {
  const inDiff = new Set(earlier?.inDiff);
  const inFile = new Set(earlier?.inFile);
  let stop = 0;
  for (const { offset, bytes } of readFilePieces(extent, earlier?.offset ?? 0, PIECE_BYTES)) {
    stop = offset;
    const text = toText(bytes);
    for (const line of collectLines(extent.file.endsWith('.jsonl') ? unescapeJson(text) : text)) {
      const whole = squash(line);
      if (wanted.has(whole)) inFile.add(whole);
      else if (whole.startsWith('+') && wanted.has(whole.slice(1))) inDiff.add(whole.slice(1));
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
