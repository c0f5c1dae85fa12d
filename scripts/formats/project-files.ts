// The names of the files in a project that decide how an agent works there.
import { posix } from 'node:path';
import { INSTRUCTION_PATHS } from './instructions.ts';

/** What a CLI takes instructions from, in a project's folders and in its own. */
export const INSTRUCTION_PAGES: string[] = [...new Set(INSTRUCTION_PATHS.map((path) => posix.basename(path)))];

export const LOCKFILE =
  /^(.+\.lockb?|.+-lock\.(json|yaml)|npm-shrinkwrap\.json|pylock.*\.toml|(requirements|constraints).*\.txt|go\.sum)$/;
