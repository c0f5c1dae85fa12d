// A check that forbids a command finds all that the guard would. One that requires it counts only what surely starts.
import { readShellLine, type ShellCommand } from '../shell/line.ts';
import { matchesCommand, matchesCompound, mayRun } from '../shell/patterns.ts';

/** Programs that are known to run the rest of their arguments as a command, after options of their own. */
const WRAPPER = /^(?:sudo|env|time|timeout|nice|nohup|command|exec|xargs|stdbuf)$/;
const WRAPPER_OPTION = /^(?:-.*|[\d.]+[smhd]?|\{\}|\w+=.*)$/s;

/** A command, then those that it starts. */
function unwrap(words: string[]): string[][] {
  const [first = '', ...args] = words;
  const program = first.replace(/.*\//, '');
  const onlyLooksUp = program === 'command' && /^-v$/i.test(args[0] ?? '');
  const startsHere = (arg: string, index: number): boolean =>
    program === 'find'
      ? /^-exec(?:dir)?$/.test(args[index - 1] ?? '')
      : WRAPPER.test(program) && !onlyLooksUp && !WRAPPER_OPTION.test(arg) && args[index - 1] !== '-u';
  const start = args.findIndex(startsHere);
  return [words, [program, ...args], ...(start < 0 ? [] : unwrap(args.slice(start)))];
}

function surelyRuns(scope: string, { text, words, isGuess }: ShellCommand): boolean {
  const spellings = unwrap(words).map((command) => command.join(' '));
  const withoutGitOptions = spellings.map((command) => command.replace(/^git(?: -[Cc] \S+| --no-pager)+/, 'git'));
  return !isGuess && [text, ...spellings, ...withoutGitOptions].some((command) => matchesCommand(scope, command));
}

/** For each command of a line, in order, whether the scope covers it. */
export function matchSteps(scope: string, line: string, isForbidden: boolean): boolean[] {
  const steps = readShellLine(line).commands.map(
    (command) => surelyRuns(scope, command) || (isForbidden && mayRun(scope, command)),
  );
  return !steps.includes(true) && matchesCompound(scope, line) ? [true] : steps;
}
