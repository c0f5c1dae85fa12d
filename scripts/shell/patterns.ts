// Whether a command is one that a scope such as `git push *` describes.
import type { ShellCommand } from './line.ts';
import { dropGlobalOptions, listWrapped } from './options.ts';
import { runsNothing } from './programs.ts';
import { nameProgram, UNKNOWN } from './words.ts';

/** `*` is any text. `[*]` and `\*` are a star. */
export function matchesWildcard(pattern: string, text: string): boolean {
  const source = pattern.replace(/\[\*\]|\\\*|[^\w\s]/g, (mark) =>
    mark === '*' ? '.*' : mark.length > 1 ? '\\*' : `\\${mark}`,
  );
  return new RegExp(`^${source}$`, 's').test(text);
}

const modernise = (scope: string): string => scope.replace(/: ?\*$/, ' *');
const simplify = (text: string): string => text.replace(/["']/g, '').replace(/[ \t]+/g, ' ');

/** `git log *` and the older `git log:*` also match `git log` alone. */
export function matchesAsWritten(scope: string, text: string): boolean {
  return matchesWildcard(modernise(scope), text) || modernise(scope) === `${text} *`;
}

/** The same, whatever the quotes and spaces. */
export function matchesCommand(scope: string, text: string): boolean {
  const pattern = simplify(modernise(scope));
  return [pattern, pattern.replace(/ \*$/, '')].some((wanted) => matchesWildcard(wanted, simplify(text)));
}

/** A scope such as `curl * | sh` describes more than one command. */
export function matchesCompound(scope: string, line: string): boolean {
  return /[;&|]/.test(scope) && [line, ...line.split(/&&|[;\n]/)].some((part) => matchesCommand(scope, part.trim()));
}

/** `-rf` is also `-fr` and `-r -f`. */
function hasOption(wanted: string, args: string[]): boolean {
  if (args.some((arg) => matchesWildcard(wanted, arg))) return true;
  const [, letters] = /^-([a-z]{1,3})\*?$/i.exec(wanted) ?? [];
  const given = args.filter((arg) => /^-[a-z]{1,4}$/i.test(arg)).join('');
  return letters !== undefined && [...letters].every((letter) => given.includes(letter));
}

/** A scope that ends in options, as `git push --force *` does, also describes `git push origin --force`. */
export function matchesReordered(scope: string, words: string[]): boolean {
  const [, head, options] = /^([^*]+?) (-[\w-]+(?: -[\w-]+)* ?\*)$/.exec(simplify(modernise(scope))) ?? [];
  if (!head || !options || !`${words.join(' ')} `.startsWith(`${head} `)) return false;
  const args = words.slice(head.split(' ').length, words.includes('--') ? words.indexOf('--') : undefined);
  return options.split(' ').every((option) => option === '*' || hasOption(option, args));
}

function mayEqual(wanted: string, word: string): boolean {
  if (matchesWildcard(wanted, word)) return true;
  const pattern = word.replaceAll('*', '[*]').replaceAll(UNKNOWN, '*');
  return word.includes(UNKNOWN) && matchesWildcard(pattern, wanted.replaceAll('*', ''));
}

/** Options, each with a value or without, may stand between the scope's words, as in `git -C shop push`. */
function mayMatchWords(wanted: string[], words: string[]): boolean {
  let places = new Set([0]);
  for (const [index, next] of wanted.entries()) {
    const isLast = index === wanted.length - 1;
    if (next === '*' && isLast) return places.size > 0;
    const reached = new Set<number>();
    for (const place of places) {
      const word = words[place];
      if (word === undefined) continue;
      if (next === '*') places.add(place + 1);
      if (index > 0 && /^[-+]/.test(word)) places.add(place + 1).add(place + (word.includes('=') ? 1 : 2));
      if (!mayEqual(next, word)) continue;
      // An unknown piece may split into all the words that are still wanted.
      if ((word.endsWith(UNKNOWN) && index > 0 && next !== '*') || (isLast && next.endsWith('*'))) return true;
      reached.add(place + 1);
    }
    places = reached;
  }
  return places.has(words.length);
}

function mayStartWith(scope: string, [first = '', ...args]: string[]): boolean {
  const wanted = simplify(modernise(scope)).split(' ');
  const program = nameProgram(first);
  // A lone variable is most often a file. It counts as the program only if the scope's other words follow it.
  if (program !== '' && program.replaceAll(UNKNOWN, '') === '') {
    const known = args.map((arg) => arg.replaceAll(UNKNOWN, '?'));
    return (wanted[1] ?? '*') !== '*' && mayMatchWords(wanted, [program, ...known]);
  }
  const namesSubcommand = /^\w/.test(wanted[1] ?? '');
  return [...new Set([first, program])].some((name) => {
    if (/\s/.test(name)) return false;
    const written = [name, ...args];
    const words = namesSubcommand ? dropGlobalOptions(written) : written;
    return mayMatchWords(wanted, words) || matchesReordered(scope, words) || matchesCommand(scope, written.join(' '));
  });
}

/** A wrapper may add words of its own to the command, or take more from its input. */
function mayWrap(scope: string, words: string[], isFed: boolean): boolean {
  const openScope = modernise(scope).endsWith('*') ? scope : `${scope} *`;
  const fed = isFed ? [UNKNOWN] : [];
  if (runsNothing(words)) return listWrapped(words).some((command) => mayStartWith(openScope, [...command, ...fed]));
  const [program = ''] = simplify(openScope).split(/ |:\*$/);
  const all = [...words, ...fed];
  // Asking about the first word alone keeps a long text cheap. A scope that starts with `*` needs only one try.
  const mayStartAt = (word: string, start: number): boolean =>
    program === '*' ? start === 1 : start > 0 && (mayEqual(program, word) || mayEqual(program, nameProgram(word)));
  return words.some((word, start) => mayStartAt(word, start) && mayStartWith(openScope, all.slice(start)));
}

/** For a rule that forbids. A wrapper hides nothing, because the command may start at any of its words. */
export function mayRun(scope: string, { text, words, filled, isFed }: ShellCommand): boolean {
  const readings = filled.join(' ') === words.join(' ') ? [words] : [words, filled];
  return (
    matchesAsWritten(scope, text) || readings.some((all) => mayStartWith(scope, all) || mayWrap(scope, all, isFed))
  );
}
