// The searches of one file. Those that a conversation gets say where they can go on from once it has grown.
import { toText } from '../../workspace/files.ts';
import { addTraces, type Index, type Trace, type Traces } from './copies.ts';
import { listFileTexts } from './file-texts.ts';
import { type FileExtent, isLargeBinary, PIECE_BYTES, readFilePieces } from './pieces.ts';
import { joinWords, splitWords, TEXT_START, type TextPosition, unescapeUnicode, type Words } from './words.ts';

const LARGEST_PIECE_BYTES = 4 * 1024 * 1024;

export interface NameScan {
  isNamed: boolean;
  /** The start of the piece in which the search stopped. */
  offset: number;
}

export function scanForName(name: string, extent: FileExtent, earlier?: NameScan): NameScan {
  const mention = new RegExp(`(?<=^|[^a-z0-9-]|\\\\[nrt])${name}(?![a-z0-9-])`);
  let stop = 0;
  for (const { offset, bytes } of readFilePieces(extent, earlier?.offset ?? 0, PIECE_BYTES)) {
    if (bytes.includes(name) && mention.test(unescapeUnicode(bytes.toString()))) return { isNamed: true, offset };
    stop = offset;
  }
  return { isNamed: false, offset: stop };
}

/** A point in a search that nothing appended to the file can change. */
interface Checkpoint {
  offset: number;
  position: TextPosition;
  /** How many of the words from `offset` on have been searched. They are read again, as context for the rest. */
  searched: number;
  traces: Trace[];
}

export interface CopyScan {
  traces: Trace[];
  checkpoint: Checkpoint;
}

const FILE_START: Checkpoint = { offset: 0, position: TEXT_START, searched: 0, traces: [] };

/** The words within reach of a cut are searched twice, so longer inputs get larger pieces. */
const choosePieceBytes = ({ reach }: Index): number => Math.min(LARGEST_PIECE_BYTES, Math.max(PIECE_BYTES, 64 * reach));

/** Holds only the few pieces that are within reach of the words being searched. */
export function scanForCopies(
  index: Index,
  extent: FileExtent,
  earlier?: CopyScan,
  pieceBytes = choosePieceBytes(index),
): CopyScan {
  const from = earlier?.checkpoint ?? FILE_START;
  const traces: Traces = new Map(from.traces.map((trace) => [trace.pattern, trace]));
  const held: { offset: number; position: TextPosition; words: Words }[] = [];
  let { position, searched } = from;
  const searchAllBut = (margin: number): void => {
    const words = joinWords(held.map((piece) => piece.words));
    const until = Math.max(searched, words.hashes.length - margin);
    addTraces(traces, index, words, searched, until);
    searched = until;
  };

  for (const { offset, bytes, isLast } of readFilePieces(extent, from.offset, pieceBytes)) {
    const words = splitWords(toText(bytes), position);
    if (words.hashes.length > 0 || isLast) held.push({ offset, position, words });
    position = words.end;
    if (isLast) break;
    searchAllBut(index.reach);
    for (let first = held[0]; first && searched - first.words.hashes.length >= index.reach; first = held[0]) {
      searched -= first.words.hashes.length;
      held.shift();
    }
  }
  const first = held[0] ?? from;
  const checkpoint = { offset: first.offset, position: first.position, searched, traces: [...traces.values()] };
  searchAllBut(0);
  return { traces: [...traces.values()], checkpoint };
}

/** The copies in all that can be read from a file. One in an archive or behind markup is said to be on the first line. */
export function scanAllTexts(index: Index, extent: FileExtent): Trace[] {
  const isBinary = isLargeBinary(extent.file);
  const inPlainText = isBinary ? [] : scanForCopies(index, extent).traces;
  const traces: Traces = new Map(inPlainText.map((trace) => [trace.pattern, trace]));
  for (const { text, plain } of listFileTexts(extent.file, extent.size)) {
    if (text === plain && !isBinary) continue;
    const words = splitWords(text);
    words.lines.fill(1);
    addTraces(traces, index, words, 0, words.hashes.length);
  }
  return [...traces.values()];
}
