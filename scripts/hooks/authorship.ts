import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { readText } from '../workspace/files.ts';
import { resolveFrom } from '../workspace/paths.ts';
import { describeCall, splitWords } from './call-text.ts';
import { attempt, type HookEvent } from './protocol.ts';

const SCRIPT = /\.(sh|bash|zsh|ps1|py|rb|pl|[cm]?[jt]s)$/;
const MOST_BYTES = 1_000_000;

/** The rest may come from a variable or a substitution. */
const LEAST_SHARE = 0.8;

/** Fewer words than this can match by chance, so the call must name the file as well. */
const TELLING_WORDS = 8;

const listWords = (text: string): string[] => text.match(/[\p{L}\p{N}]+/gu) ?? [];

/** Whether the text of a call supplies the content of a file, as `echo`, `printf` or a here-document does. */
export function spellsOut(callText: string, name: string, content: string): boolean {
  const supplied = new Set(listWords(`${callText} ${callText.replace(/\\+[nrt]/g, ' ')}`));
  const words = [...new Set(listWords(content))];
  if (words.length < TELLING_WORDS && !callText.includes(name)) return false;
  return words.filter((word) => supplied.has(word)).length >= words.length * LEAST_SHARE;
}

function readSmallFile(file: string): string | undefined {
  return attempt(() => {
    const stats = statSync(file);
    return stats.isFile() && stats.size <= MOST_BYTES ? readText(file) : undefined;
  });
}

/** Whether a call wrote `file` from its own text, from a script that it names, or from one of `sources` that it names. */
export function isWrittenBy(event: HookEvent, file: string, sources: string[]): boolean {
  const content = readSmallFile(file);
  if (content === undefined) return false;
  const name = basename(file);
  const named = splitWords(event.tool_input?.command ?? '')
    .map((word) => resolveFrom(event.cwd, word))
    .filter((path) => path !== file);
  const scripts = named
    .flatMap((path) => (SCRIPT.test(path) && basename(path) !== name ? (readSmallFile(path) ?? []) : []))
    .filter((text) => text !== content && text.includes(name));
  const inputs = named.flatMap((path) => (sources.includes(path) ? (readSmallFile(path) ?? []) : []));
  return spellsOut([describeCall(event), ...scripts, ...inputs].join('\n'), name, content);
}

/** An empty file is like any other empty file, so it counts as no copy. */
export function isCopy(file: string, original: string): boolean {
  const compare = (): boolean => {
    const { size } = statSync(file);
    return size > 0 && size === statSync(original).size && readFileSync(file).equals(readFileSync(original));
  };
  return file !== original && attempt(compare) === true;
}
