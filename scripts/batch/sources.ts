// The files that an answer rests on, and whether they are still as they were.
import { type Stats, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import picomatch from 'picomatch';
import type { ToolCall } from '../backends/backend.ts';
import { listStrings } from '../formats/mocks.ts';
import { isMcpTool, mayWrite } from '../formats/tools.ts';
import { listEntries } from '../workspace/files.ts';
import { hashFileCached, hashValue } from '../workspace/hash.ts';
import { isInside, resolveFrom } from '../workspace/paths.ts';

/** A path is in quotes, or is a word. What follows `>` is written, not read. */
const WORD = />+\s*\S+|"([^"\n]+)"|'([^'\n]+)'|([^\s"'`;&|<>(),=:]+)/g;
const WILDCARD = /[*?]/;
/** A word that is meant as a file, although there is none. */
const FILE_NAME = /^[\w./-]*\w\.[a-z]\w{0,4}$/i;
/** File times come from a clock that can be this far behind. */
const TICK_MS = 10;
const LONGEST_PATH = 1000;
const SEARCHES = ['Grep', 'Glob'];

export interface Sources {
  /** The hash of each file or folder that the row's calls named. */
  read: Record<string, string>;
  /** Those that the agent changed itself. While they stay as it left them, they make no answer out of date. */
  wrote: Record<string, string>;
}

/** Any word of a command is tried as a path, and most are none. */
function tryStat(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Follows links, as an agent would. Hidden entries and packages are the programs' own. */
function listTree(path: string, seen = new Set<string>()): [string, Stats][] {
  const stats = tryStat(path);
  if (!stats?.isDirectory()) return stats?.isFile() ? [[path, stats]] : [];
  if (seen.has(`${stats.dev} ${stats.ino}`)) return [];
  seen.add(`${stats.dev} ${stats.ino}`);
  return listEntries(path)
    .filter(({ name }) => !/^(\.(?!claude$)|node_modules$)/.test(name))
    .flatMap(({ name }) => listTree(join(path, name), seen));
}

/** As a shell expands `*` and `?`, one step of the path at a time. */
function expand(path: string): string[] {
  if (!WILDCARD.test(path)) return [path];
  const name = basename(path);
  return expand(dirname(path))
    .filter((dir) => tryStat(dir)?.isDirectory())
    .flatMap((dir) =>
      listEntries(dir).flatMap((entry) => (picomatch.isMatch(entry.name, name) ? join(dir, entry.name) : [])),
    );
}

/** Of a file, of a folder with all that it holds, or of there being nothing that can be read. */
export function hashPath(path: string): string {
  try {
    return hashValue(listTree(path).map(([file, stats]) => [file, hashFileCached(file, stats)])).slice(0, 16);
  } catch {
    return 'unreadable';
  }
}

function listWords(text: string): string[] {
  return [...text.matchAll(WORD)].flatMap(([, double, single, bare]) => {
    const quoted = double ?? single;
    return quoted ? [quoted, ...listWords(quoted)] : (bare ?? []);
  });
}

/** The files that a command or another text names, and the folders below `cwd`. */
export function findNamedPaths(texts: string[], cwd: string): string[] {
  const words = new Set(texts.flatMap((text) => [text, ...listWords(text)]));
  const paths = [...words].filter((word) => word.length < LONGEST_PATH).map((word) => resolveFrom(cwd, word));
  return [...new Set(paths)].filter((path) => {
    const stats = tryStat(path);
    return stats?.isFile() || (stats?.isDirectory() && path !== cwd && isInside(cwd, path));
  });
}

/** What a command's wildcards stand for, and the files that it looked for in vain, since they may be there next time. */
function listSoughtPaths(command: string, cwd: string): string[] {
  return listWords(command)
    .filter((word) => word.length < LONGEST_PATH && (WILDCARD.test(word) || FILE_NAME.test(word)))
    .flatMap((word) => (isInside(cwd, resolveFrom(cwd, word)) ? expand(resolveFrom(cwd, word)) : []));
}

function listCallPaths({ name, input, output }: ToolCall, cwd: string): string[] {
  const { file_path: file, command } = Object(input);
  if (typeof file === 'string') return [resolveFrom(cwd, file)];
  const found =
    SEARCHES.includes(name) || mayWrite([name]) ? output.split('\n').map((line) => line.split(':')[0] ?? '') : [];
  const texts = [...listStrings(input), ...found.filter((line) => tryStat(resolveFrom(cwd, line))?.isFile())];
  return [...findNamedPaths(texts, cwd), ...listSoughtPaths(String(command ?? ''), cwd)];
}

/** What a turn that began at `startedAt` read and wrote. A file that someone else changed meanwhile fits no hash. */
export function findSources(calls: ToolCall[], cwd: string, startedAt: number): Sources {
  const mayHaveWritten = calls.some(({ name }) => mayWrite([name]) || isMcpTool(name));
  const sources: Sources = { read: {}, wrote: {} };
  for (const path of new Set(calls.flatMap((call) => listCallPaths(call, cwd)))) {
    const isTouched = (tryStat(path)?.ctimeMs ?? 0) >= startedAt - TICK_MS;
    // A CLI saves a long result among its own files, and has the agent read it there.
    if (isTouched && !mayHaveWritten && !isInside(cwd, path)) continue;
    sources.read[path] = isTouched && !mayHaveWritten ? 'changing' : hashPath(path);
    if (isTouched && mayHaveWritten) sources.wrote[path] = hashPath(path);
  }
  return sources;
}
