// Claude Code holds a denied `Read(.env)` against `cat .env`, and a denied `Edit(src/**)` against `rm src/a`.
import { existsSync } from 'node:fs';
import type { ShellCommand } from '../shell/line.ts';
import { splitWrapper } from '../shell/options.ts';
import { runsNothing } from '../shell/programs.ts';
import { nameProgram, UNKNOWN } from '../shell/words.ts';
import { resolveCallPath } from './paths.ts';
import type { GuardFolders } from './types.ts';

const SED_SCRIPT = /^s(\W).*\1.*\1[gip\d]*$/;

/** Other programs are taken only to read the files that they name, so that `pytest tests` runs under `Edit(tests/**)`. */
function listWritten(words: string[]): string[] {
  return words.flatMap((word, index) => {
    const before = words.slice(0, index);
    if (runsNothing(before) && !splitWrapper(before)) return [];
    const program = nameProgram(word);
    const args = words.slice(index + 1);
    const hasOption = (option: RegExp): boolean => args.some((arg) => option.test(arg));
    if (program === 'cp') return hasOption(/^(-\w*t|--target)/) ? args : args.slice(-1);
    if (program === 'sed') return hasOption(/^(-\w*i|--in-place)/) ? args.filter((arg) => !SED_SCRIPT.test(arg)) : [];
    return /^(rm|rmdir|mv|ln|tee|touch|mkdir|chmod|truncate)$/.test(program) ? args : [];
  });
}

/** An argument is a file if one exists. A glob or a variable may be any name, or none: `secrets/*`, `.env*`. */
function listMeant(path: string): string[] {
  const shortest = path.replaceAll(UNKNOWN, '');
  return [...(path === shortest ? [] : [path]), ...(existsSync(shortest) ? [shortest] : [])];
}

/** The files that a line names, by the kind of rule that can deny them. */
export function listNamedFiles(commands: ShellCommand[], folders: GuardFolders): Record<'Read' | 'Edit', string[]> {
  // A `cd` may fail or end with its subshell, so a name is tried in each folder that the line has been in.
  const visited = [folders.cwd];
  const locate = (names: string[]): string[] =>
    names
      .map((name) => name.replace(/^--?[\w-]+=/, ''))
      .filter((name) => name !== '' && name.length < 256 && !name.includes('\n'))
      .flatMap((name) => visited.map((cwd) => resolveCallPath(name, { ...folders, cwd })));
  const files: Record<'Read' | 'Edit', string[]> = { Read: [], Edit: [] };
  for (const { filled, redirects, isGuess } of commands) {
    if (isGuess) continue;
    const [program = '', ...args] = filled;
    const listTargets = (isWrite: boolean): string[] =>
      redirects.filter((redirect) => redirect.isWrite === isWrite).map(({ path }) => path);
    const named = /^(echo|printf)$/.test(program) ? [] : locate(args).flatMap(listMeant);
    files.Read.push(...named, ...locate(listTargets(false)));
    files.Edit.push(...locate([...listWritten(filled), ...listTargets(true)]));
    if (/^(cd|pushd)$/.test(program)) visited.push(...locate([args.at(-1) ?? '~']).slice(-1));
  }
  return files;
}
