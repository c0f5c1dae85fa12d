// Whether a shell line runs a command. Some lines surely do, and some only may: the guard refuses both.
import { readShellLine, type ShellCommand } from '../shell/line.ts';
import { dropGlobalOptions, listWrapped } from '../shell/options.ts';
import { matchesCommand, matchesCompound, matchesReordered, mayRun } from '../shell/patterns.ts';

/** `written`: as the scope spells it. `sure`: with its options in any order too. `possible`: all that the guard refuses. */
export type Reading = 'written' | 'sure' | 'possible';

/** In `python a.py -c b` the option is the script's, so without a subcommand only the leading options are sure. */
function surelyHasOptions(scope: string, words: string[]): boolean {
  const operand = words.findIndex((word, index) => index > 0 && !word.startsWith('-'));
  return matchesReordered(scope, /^\S+ +-/.test(scope) && operand > 0 ? words.slice(0, operand) : words);
}

function surelyRuns(scope: string, { text, words, isGuess }: ShellCommand, reading: Reading): boolean {
  if (isGuess) return false;
  const spellings = [words, ...listWrapped(words)].flatMap(([first = '', ...args]) => {
    const bare = [first.replace(/.*\//, ''), ...args];
    return [[first, ...args], bare, dropGlobalOptions(bare)];
  });
  return (
    [text, ...spellings.map((command) => command.join(' '))].some((command) => matchesCommand(scope, command)) ||
    (reading !== 'written' && spellings.some((command) => surelyHasOptions(scope, command)))
  );
}

/** For each command of a line, in order, whether the scope covers it. */
export function matchSteps(scope: string, line: string, reading: Reading): boolean[] {
  const { commands, unreadable } = readShellLine(line);
  const steps = commands.map(
    (command) => surelyRuns(scope, command, reading) || (reading === 'possible' && mayRun(scope, command)),
  );
  const known = !steps.includes(true) && matchesCompound(scope, line) ? [true] : steps;
  // What cannot be read may be the command, and may come first.
  return reading === 'possible' && unreadable ? [true, ...known] : known;
}
