// The texts in which a task's input may have come.
import { posix } from 'node:path';

export const MOST_FILE_BYTES = 64 * 1024;
const MOST_FILES = 8;
const LONGEST_PATH = 255;
/** A path stands in quotes, between spaces, or between the words of a language that has no spaces. */
const PATHS = [/(?<=(["'`]))[^"'`\n]+(?=\1)/g, /[^\s"'`,;:!?@()<>[\]]+/g, /[\w./-]+/g];

export interface Task {
  /** The user's turns so far. */
  prompts: string[];
  /** A file in the working folder, as it is before the agent starts. */
  readFile(path: string): Buffer | undefined;
}

function listPaths(text: string): Set<string> {
  const words = PATHS.flatMap((pattern) => text.match(pattern) ?? []).filter(({ length }) => length <= LONGEST_PATH);
  return new Set([...new Set(words)].map((word) => posix.normalize(word.replace(/\.+$/, ''))));
}

/** The last turn, the whole conversation, and each text file that it names. */
export function listTaskTexts({ prompts, readFile }: Task): string[] {
  const whole = prompts.join('\n');
  const files: string[] = [];
  for (const path of listPaths(whole)) {
    const start = readFile(path)?.subarray(0, MOST_FILE_BYTES);
    if (start && !start.includes(0)) files.push(String(start));
    if (files.length === MOST_FILES) break;
  }
  return [...new Set([prompts.at(-1) ?? '', whole, ...files])];
}
