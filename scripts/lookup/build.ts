import { dropBoilerplate, findBoilerplate } from './boilerplate.ts';
import { fold } from './features.ts';
import { encodeIndex } from './index-file.ts';
import { buildPostings } from './postings.ts';
import { readRow, storeRows } from './stored-rows.ts';
import { LOOKUP_FILES, type PastWork } from './types.ts';
import { countFrequencies } from './weights.ts';

/** This much of the rows' file tells a common feature from a rare one. */
const SAMPLE_BYTES = 1_500_000;
/** A command renders an agent many times, and the MCP server renders several agents. */
const MOST_REMEMBERED = 4;

type Files = Record<string, Buffer>;

let remembered: { work: PastWork; files: Files }[] = [];

function buildFiles(work: PastWork): Files {
  const { file, starts } = storeRows(work);
  const total = work.rows.length;
  const length = Math.min(total, Math.ceil((total * SAMPLE_BYTES) / (file.length || 1)));
  const sampleRows = Array.from({ length }, (_, at) => {
    const row = readRow(file, starts, Math.floor((at * total) / length));
    return { ...row, input: fold(row.input) };
  });
  const boilerplate = new Set(work.hasLabels ? findBoilerplate(sampleRows) : []);
  const sample = sampleRows.map(({ input }) => dropBoilerplate(input, boilerplate));
  const read = (place: number): string => dropBoilerplate(fold(readRow(file, starts, place).input), boilerplate);
  const index = {
    count: work.count,
    hasLabels: work.hasLabels,
    boilerplate: [...boilerplate],
    usualLength: sample.map((text) => text.length).sort((a, b) => a - b)[length >> 1] ?? 0,
    rowStarts: starts,
    ...countFrequencies(sample),
    ...buildPostings({ total, size: file.length, read, sample }),
  };
  return { [LOOKUP_FILES.rows]: file, [LOOKUP_FILES.index]: encodeIndex(index, file) };
}

function isSame(a: PastWork, b: PastWork): boolean {
  if (a.count !== b.count || a.hasLabels !== b.hasLabels || a.rows.length !== b.rows.length) return false;
  return a.rows.every(({ input, answer, alsoRight }, place) => {
    const other = b.rows[place];
    return input === other?.input && answer === other.answer && alsoRight?.join('\n') === other.alsoRight?.join('\n');
  });
}

/** The rows and their index, by file name. The same rows give the same bytes, which callers share and must not change. */
export function buildLookup(work: PastWork): Files {
  const built = remembered.find((other) => isSame(other.work, work)) ?? {
    work: { ...work, rows: work.rows.map(({ input, answer, alsoRight }) => ({ input, answer, alsoRight })) },
    files: buildFiles(work),
  };
  remembered = [built, ...remembered.filter((other) => other !== built)].slice(0, MOST_REMEMBERED);
  return { ...built.files };
}
