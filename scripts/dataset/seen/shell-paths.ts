// The files whose content a shell line may have shown. A converter leaves none of a file's bytes in the record, and
// a search shows too few of its words.
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { createPathMatcher, isGlob } from '../../checks/paths.ts';
import { readShellLine } from '../../shell/line.ts';
import { errorCode } from '../../workspace/failure.ts';
import { listEntries } from '../../workspace/files.ts';

/** These show no content. Any other program may. */
const BLIND =
  /^(agentspawn|basename|cd|chmod|cp|du|echo|file|find|ln|ls|mkdir|mv|printf|rm|stat|test|touch|tree|wc|\[|\w+sum)$/;
/** With these, the names that one program lists are given to another. */
const HANDS_ON = /\b(xargs|parallel|while\s.*read)\b|\s-exec(dir)?\s|\$\(\s*(ls|find)\s/;
const BARE_WORD = /[^\s"'`;&|<>()=,]+/g;
/** A search puts a file's path before each of its lines. */
const FOUND_LINE = /^(?: *\d+[\t→])?([^\n:]{1,300}\.\w{1,8}):.*\S/gm;

const locate = (folder: string, path: string): string => resolve(folder, path.replace(/^~(?=\/|$)/, homedir()));

/** Absolute paths, which may be globs. */
export function listShellPaths(source: string, cwd: string): string[] {
  const { commands } = readShellLine(source);
  const handsOn = HANDS_ON.test(source);
  const blind = handsOn ? [] : commands.filter(({ words }) => BLIND.test(basename(words[0] ?? '')));
  if (blind.length === commands.length) return [];
  const folders = [cwd];
  for (const { filled } of commands)
    if (filled[0] === 'cd' && filled[1]) folders.push(locate(folders.at(-1) as string, filled[1]));
  // The list of a loop, and a path in another language's code, are no command's words.
  const rest = blind.reduce((text, command) => text.replace(command.text, ' '), source);
  const words = new Set([
    ...commands.flatMap((command) => (blind.includes(command) ? [] : command.filled.slice(1))),
    ...(rest.match(BARE_WORD) ?? []),
  ]);
  return [...words]
    .filter((word) => word.length < 1000 && !/[\n\0]/.test(word))
    .flatMap((word) => [...(/[.*]/.test(word) ? [word] : []), ...(handsOn ? [join(word, '*')] : [])])
    .flatMap((path) => folders.map((folder) => locate(folder, path)));
}

/** The files that a search's output quotes. */
export function listQuotedPaths(output: string, cwd: string): string[] {
  return [...output.matchAll(FOUND_LINE)].flatMap(([, path = '']) => (path.includes('\0') ? [] : locate(cwd, path)));
}

/** The path itself, and what it matches as a glob. */
export function expandPath(path: string): string[] {
  if (!isGlob(path) || dirname(path) === path) return [path];
  const name = basename(path);
  return expandPath(dirname(path)).flatMap((folder) => [join(folder, name), ...listMatches(folder, name)]);
}

function listMatches(folder: string, glob: string): string[] {
  if (!/[*?[{]/.test(glob) || glob.startsWith('!')) return [];
  try {
    return listEntries(folder).flatMap(({ name }) => (createPathMatcher(glob)(name) ? join(folder, name) : []));
  } catch (error) {
    if (errorCode(error)) return [];
    throw error;
  }
}
