import type { ToolCall } from '../../backends/backend.ts';
import { toText } from '../../workspace/files.ts';
import { JUDGE } from '../policy/grades.ts';
import type { BlobStore } from '../store/blobs.ts';
import type { Case, Grade, TrialContext, Variant } from '../types.ts';
import { diffFile, readForDisplay } from './diffs.ts';
import { type FileChange, listFileChanges, listShownChanges, MAX_SHOWN_FILES } from './turn-state.ts';

const MAX_OUTPUT_CHARS = 4000;
const MAX_FILE_CHARS = 20_000;
const MAX_GIVEN_CHARS = 100_000;
const MAX_NAMED_FILES = 200;
/** A shorter line could as well be the work's own. */
const TELLING_LINE_CHARS = 20;
const HIDDEN = '[hidden]';

interface ShownFile {
  path: string;
  diff?: string;
  /** `null` for a file that was removed. A long file that has a diff goes without. */
  content?: string | null;
}

/** One turn as the judge is shown it. */
export interface ShownTurn {
  turn: number;
  user: string;
  /** A row's file. `text` is `null` for one that has none, such as an image. */
  givenFile?: { path: string; text: string | null };
  toolCalls: ToolCall[];
  changedFiles: ShownFile[];
  changedFilesNotShown?: { count: number; paths: string[] };
  assistantMeanwhile: string[];
  assistant: string;
  cutOffByAnError?: boolean;
}

/** Keeps both ends, since a long output often has its result last, and says how much is left out. */
export function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length / 2)}\n[${text.length - length} characters left out]\n${text.slice(-length / 2)}`;
}

function mapStrings(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, change)]));
}

/**
 * The judge sees every call, and what the agent put in it. It does not see the variant's instructions, or the names
 * of its files: they would tell it which variant it grades, and what that one meant to do.
 */
function createBlinder({ files }: Variant, blobs: BlobStore): (call: ToolCall) => ToolCall {
  const paths = Object.keys(files).sort((a, b) => b.length - a.length);
  const folders = paths.flatMap((path) => /^\.\w+\/(agent-files|skills)\/[^/]+/.exec(path)?.[0] ?? []);
  const hidePaths = (text: string): string =>
    [...paths, ...folders].reduce((rest, path) => rest.replaceAll(path, HIDDEN), text);
  const lines = Object.values(files)
    .flatMap((entry) => toText(blobs.read(entry)).split('\n'))
    .map((line) => line.trim())
    .filter((line) => line.length >= TELLING_LINE_CHARS);
  return (call) => {
    const input = mapStrings(call.input, hidePaths);
    const readsOwnFile = call.name === 'Read' && JSON.stringify(input) !== JSON.stringify(call.input);
    if (call.name === 'Skill') return { ...call, input: HIDDEN, output: HIDDEN };
    const output = readsOwnFile ? HIDDEN : lines.reduce((rest, line) => rest.replaceAll(line, HIDDEN), call.output);
    return { ...call, input, output: shorten(hidePaths(output), MAX_OUTPUT_CHARS) };
  };
}

function showFile(change: FileChange, blobs: BlobStore): ShownFile {
  const { path, after } = change;
  if (!after) return { path, content: null };
  const content = readForDisplay(after, blobs);
  const diff = diffFile(change, blobs);
  if (!diff) return { path, content: shorten(content, MAX_FILE_CHARS) };
  return { path, diff: shorten(diff, MAX_FILE_CHARS), ...(content.length <= MAX_FILE_CHARS && { content }) };
}

/** Whether the agent edited a file that is too long to show whole. */
export function hasLongEdit(context: TrialContext, blobs: BlobStore): boolean {
  return listShownChanges(context).some(
    ({ before, after }) => before && after && readForDisplay(after, blobs).length > MAX_FILE_CHARS,
  );
}

/** Earlier releases showed the judge only the two ends of a long file, so it grades such a trial again, pass or fail. */
export function dropBlindGrades(context: TrialContext, blobs: BlobStore): Grade[] {
  const mayBeBlind = ({ by, sawLongEdit }: Grade): boolean => by.grader === JUDGE && !sawLongEdit;
  const { grades } = context;
  return grades.some(mayBeBlind) && hasLongEdit(context, blobs) ? grades.filter((grade) => !mayBeBlind(grade)) : grades;
}

function showGivenFile({ file }: Case, blobs: BlobStore): ShownTurn['givenFile'] {
  return file && { path: file.path, text: file.text ? shorten(String(blobs.read(file.text)), MAX_GIVEN_CHARS) : null };
}

export function showConversation(context: TrialContext, blobs: BlobStore): ShownTurn[] {
  const blind = createBlinder(context.variant, blobs);
  return context.trial.turns.map(({ prompt, calls, texts, reply, cutOff }, index) => {
    const changes = listFileChanges(context, index + 1);
    const rest = changes.slice(MAX_SHOWN_FILES).map(({ path }) => path);
    return {
      turn: index + 1,
      user: prompt,
      givenFile: index === 0 ? showGivenFile(context.testCase, blobs) : undefined,
      toolCalls: calls.map(blind),
      changedFiles: changes.slice(0, MAX_SHOWN_FILES).map((change) => showFile(change, blobs)),
      changedFilesNotShown: rest.length > 0 ? { count: rest.length, paths: rest.slice(0, MAX_NAMED_FILES) } : undefined,
      assistantMeanwhile: texts.filter((text) => text !== reply),
      assistant: reply,
      cutOffByAnError: cutOff,
    };
  });
}
