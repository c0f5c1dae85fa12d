import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { errorMessage } from '../workspace/failure.ts';
import { ifPresent, toText } from '../workspace/files.ts';
import { error, type Loaded } from './finding.ts';

export const MAX_FILE_BYTES = 1024 * 1024;
/**
 * For the Markdown pages beside an agent's prompt, which are copied several times as they are linted and rendered.
 * No larger one is read. `lint` has a lower limit, which leaves room for the rest of the agent.
 */
export const MAX_PAGE_BYTES = 40 * 1024 * 1024;

/** Reads one of the user's text files, within the size limit. */
export function readDocument(file: string, fixIfMissing = 'Create it.'): Loaded<string> {
  const refuse = (rule: string, message: string): Loaded<string> => ({
    findings: [error({ file, line: 1 }, rule, message)],
  });
  try {
    const stats = ifPresent(() => statSync(file));
    if (!stats?.isFile()) return refuse('missing-file', `There is no such file. ${fixIfMissing}`);
    if (stats.size > MAX_FILE_BYTES)
      return refuse('too-large', 'The file is over the limit of 1 MB. Shorten or split it.');
    const bytes = readFileSync(file);
    if (!isUtf8(bytes)) return refuse('encoding', 'The file is not UTF-8 text. Save it as UTF-8.');
    return { value: toText(bytes), findings: [] };
  } catch (cause) {
    return refuse('unreadable', `The file cannot be read (${errorMessage(cause)}). Fix its permissions or its link.`);
  }
}

/** Each match of a global pattern, with its line. */
export function matchLines(text: string, pattern: RegExp): { match: RegExpExecArray; line: number }[] {
  if (text.search(new RegExp(pattern, `${pattern.flags}m`)) < 0) return [];
  return text
    .split('\n')
    .flatMap((content, index) => [...content.matchAll(pattern)].map((match) => ({ match, line: index + 1 })));
}
