// Takes the marks from a spreadsheet: all of them, or on any error none.
import { statSync } from 'node:fs';
import { readTable } from '../dataset/tables/read.ts';
import { unescapeFormula } from '../formats/csv.ts';
import { describeFinding, error, type FileFinding, requireValid } from '../formats/finding.ts';
import { findColumn, type Table } from '../formats/table.ts';
import type { Agent } from '../workspace/agent.ts';
import { Failure } from '../workspace/failure.ts';
import { clip, oneLine } from '../workspace/text.ts';
import { readDatedLog } from '../workspace/user-marks.ts';
import { isSameCell, toReplyCell } from './cells.ts';
import { hideSpreadsheet, isWorkbook } from './export.ts';
import { LONGEST_NOTE } from './queue.ts';
import type { GivenMark, ReviewItem, ReviewQueue } from './types.ts';

const MOST_ERRORS = 10;
/** Some file systems keep a file's time no finer than this. */
const FILE_TIME_STEP_MS = 2000;

export interface ImportedMarks {
  /** The file's marks, and those of them that replaced the opposite one. */
  imported: number;
  changed: number;
  warnings: FileFinding[];
}

type MarkLine = GivenMark & { id: string; line: number };

/** A note that was exported comes back with the guards that it was given. */
function readNote(file: string, cell: string | undefined, stored = ''): string {
  if (cell === undefined || isSameCell(cell, stored)) return stored;
  return isWorkbook(file) ? cell : unescapeFormula(cell);
}

/** The replies that were marked after the file was last saved. */
function listMarkedSince(agent: Agent, { kind }: ReviewQueue, file: string): Set<string> {
  const savedAt = statSync(file).mtimeMs + FILE_TIME_STEP_MS;
  return new Set(readDatedLog(agent, kind).flatMap(({ id, at }) => (at > savedAt ? id : [])));
}

function readLines(
  file: string,
  table: Table,
  items: Map<string, ReviewItem>,
  markedSince: Set<string>,
): { marks: MarkLine[]; errors: FileFinding[] } {
  const [idColumn, replyColumn, markColumn, noteColumn] = ['id', 'reply', 'mark', 'note'].map((name) =>
    findColumn(table.columns, name),
  );
  if (!idColumn || !replyColumn || !markColumn) {
    const message = 'The table needs the columns id, reply and mark. Keep the header that --export wrote.';
    return { marks: [], errors: [error({ file, line: 1 }, 'marks', message)] };
  }
  const marks = new Map<string, MarkLine>();
  const errors: FileFinding[] = [];
  for (const { line, row } of table.rows) {
    const refuse = (message: string): number => errors.push(error({ file, line }, 'marks', message));
    const item = items.get(oneLine(row[idColumn] ?? '').toLowerCase());
    const written = oneLine(row[markColumn] ?? '');
    const mark = written.toLowerCase().replace(/(?<=\w)[.!]$/, '');
    const note = readNote(file, noteColumn && row[noteColumn], item?.note);
    const earlier = item && marks.get(item.id);
    if (!item)
      refuse(
        'No reply in the queue has this id. If the id was edited, undo that. Otherwise give the flags that the export had, such as --practice, or export again if the agent has changed.',
      );
    else if (!isSameCell(row[replyColumn] ?? '', toReplyCell(item)))
      refuse(
        'This reply is not the one that was exported under its id. Undo the edit, and write corrections under note. To sort, select all the columns.',
      );
    else if (mark === '' && (note === '' || note === item.note)) continue;
    else if (mark === '') refuse('This row has a note and no mark. Write good or bad, or remove the note.');
    else if (mark !== 'good' && mark !== 'bad')
      refuse(`"${clip(written, 20)}" is not a mark. Write good or bad, or leave the cell empty.`);
    else if (note.length > LONGEST_NOTE)
      refuse(`The note is over the limit of ${LONGEST_NOTE} characters. Shorten it.`);
    else if (earlier && (earlier.mark !== mark || earlier.note !== note))
      refuse(`Line ${earlier.line} gives this reply another mark or note. Keep one of the two rows.`);
    else if (item.mark && markedSince.has(item.id) && (item.mark !== mark || item.note !== note))
      refuse(
        'This reply got another mark or note after this file was saved. Empty both cells to keep the newer ones, or save the file again to replace them.',
      );
    else marks.set(item.id, { id: item.id, mark, note, line });
  }
  return { marks: [...marks.values()], errors };
}

/** An empty cell leaves an earlier mark as it is, so the rows may come in several files. */
export async function importMarks(agent: Agent, queue: ReviewQueue, file: string): Promise<ImportedMarks> {
  const loaded = await readTable(file, 'id');
  const table = requireValid(loaded);
  const items = new Map((await queue.list()).map((item) => [item.id.toLowerCase(), item]));
  const { marks, errors } = readLines(file, table, items, listMarkedSince(agent, queue, file));
  // It may have been saved under another name since the export.
  if (queue.kind === 'exam' && marks.length > 0) hideSpreadsheet(agent, file);
  if (errors.length > 0) {
    const shown = errors.slice(0, MOST_ERRORS);
    const more = errors.length > shown.length ? `There are ${errors.length - shown.length} more errors. ` : '';
    const message = [...shown.map(describeFinding), `${more}Nothing was imported.`].join('\n');
    throw new Failure('usage', message, { findings: errors });
  }
  await queue.markAll(marks);
  const changed = marks.filter(({ id, mark }) => (items.get(id.toLowerCase())?.mark ?? mark) !== mark).length;
  return { imported: marks.length, changed, warnings: loaded.findings };
}
