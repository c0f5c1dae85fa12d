// What a conversation's record shows of the files that an agent read and changed.
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { listNamedFiles } from '../guard/shell-files.ts';
import { readShellLine } from '../shell/line.ts';
import { UNKNOWN } from '../shell/words.ts';
import { listEntries, statIfPresent } from '../workspace/files.ts';
import { type RecordBlock, type RecordRow, readAllText, readRows, toBlocks } from './rows.ts';

/** Read stops there, unless it is given a limit. */
const MOST_LINES_READ = 2000;
const NUMBERED_LINE = /^ *\d+[\t→]/;

/** When and where an agent began its task. Times are in ms since 1970. */
export interface Occasion {
  start: number;
  /** Absent while nothing has followed. */
  end?: number;
  cwd: string;
  branch?: string;
  /** For a subagent, whose calls are in a record of their own. */
  agentId?: string;
}

/** One call on one file, by its absolute path. */
export type Touch = { path: string; at: number; followsShell: boolean } & (
  | { kind: 'read'; text: string; isWhole: boolean }
  /** The client keeps `original` only for some calls. */
  | { kind: 'edit'; original?: string; old: string; new: string }
  | { kind: 'overwrite'; original?: string }
  | { kind: 'create' }
);

interface Call {
  use: RecordBlock;
  output: string;
  failed: boolean;
  /** The row with its result. */
  row: RecordRow;
  at: number;
}

function listCalls(rows: RecordRow[]): Call[] {
  const uses = new Map(rows.flatMap(({ message }) => toBlocks(message?.content)).map((block) => [block.id, block]));
  return rows.flatMap((row) =>
    toBlocks(row.message?.content).flatMap(({ tool_use_id: id, content, is_error: failed = false }) => {
      const use = id && uses.get(id);
      const output = readAllText(content);
      return use ? [{ use, output, failed, row, at: Date.parse(row.timestamp ?? '') }] : [];
    }),
  );
}

function readExcerpt({ use: { input = {} }, output, row }: Call): { text: string; isWhole: boolean } | undefined {
  const { content, numLines, totalLines, truncatedByTokenCap } = row.toolUseResult?.file ?? {};
  if (content !== undefined) return { text: content, isWhole: numLines === totalLines && !truncatedByTokenCap };
  const lines = output.split('\n').filter(Boolean);
  const numbered = lines.filter((line) => NUMBERED_LINE.test(line));
  if (numbered.length === 0) return undefined;
  // Any other line is a notice, such as that the file goes on.
  const isWhole = !input.offset && !input.limit && numbered.length === lines.length && lines.length < MOST_LINES_READ;
  return { text: numbered.map((line) => line.replace(NUMBERED_LINE, '')).join('\n'), isWhole };
}

/** The words of a command that writes also hold its options, folders, and values that only the shell knew. */
const mayBeFile = (path: string): boolean =>
  !basename(path).startsWith('-') && !path.includes(UNKNOWN) && !statIfPresent(path)?.isDirectory();

function toTouches(call: Call, cwd: string, followsShell: boolean): Touch[] {
  const { name, input = {} } = call.use;
  const on = (path: string): Pick<Touch, 'path' | 'at' | 'followsShell'> => ({
    path: resolve(cwd, path),
    at: call.at,
    followsShell,
  });
  if (name === 'Bash') {
    const folders = { project: cwd, start: cwd, cwd, home: homedir() };
    const written = listNamedFiles(readShellLine(String(input.command)).commands, folders).Edit;
    return written.filter(mayBeFile).map((path) => ({ ...on(path), kind: 'overwrite' }));
  }
  const path = input.file_path ?? input.notebook_path;
  if (typeof path !== 'string' || call.failed) return [];
  if (name === 'Read') {
    const excerpt = readExcerpt(call);
    return excerpt ? [{ ...on(path), kind: 'read', ...excerpt }] : [];
  }
  const original = call.row.toolUseResult?.originalFile || undefined;
  if (name === 'Write' && call.output.startsWith('File created')) return [{ ...on(path), kind: 'create' }];
  if (name === 'Edit' && !input.replace_all)
    return [{ ...on(path), kind: 'edit', original, old: input.old_string ?? '', new: input.new_string ?? '' }];
  return [{ ...on(path), kind: 'overwrite', original }];
}

/** In the order in which they happened. The calls of subagents count as the conversation's too. */
export function listTouches(
  record: string,
  { start, end = Number.POSITIVE_INFINITY, cwd, agentId }: Occasion,
): Touch[] {
  const folder = join(dirname(record), basename(record, '.jsonl'), 'subagents');
  const ofSubagents = listEntries(folder).flatMap(({ name }) => (name.endsWith('.jsonl') ? join(folder, name) : []));
  const records = agentId ? ofSubagents.filter((file) => file.includes(agentId)) : [record, ...ofSubagents];
  const calls = records
    .flatMap((file) => listCalls(readRows(file)))
    .filter(({ at }) => at >= start && at <= end)
    .sort((a, b) => a.at - b.at);
  const firstShell = calls.findIndex(({ use }) => use.name === 'Bash');
  return calls.flatMap((call, index) => toTouches(call, call.row.cwd ?? cwd, firstShell >= 0 && firstShell < index));
}
