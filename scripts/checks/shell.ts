import { posix } from 'node:path';

const HERE_DOCUMENT = /(?<!<)<<-?[ \t]*(['"]?)(\w+)\1(.*)\n[\s\S]*?^\s*\2$/gm;
/** A comment, a word with its quotes and redirections, or a character that ends a command. */
const TOKEN = /#.*|(?:\d*[<>]&|&>|'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s;&|()`])+|[\n;&|()`]/g;
const QUOTED = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/g;
const SUBSTITUTION = /\$\(([^()]*)\)|`([^`]*)`/g;

/** A keyword or an assignment, which stands before a command's name. */
const PREFIX = /^(?:[!{]|if|then|elif|else|while|until|do|\w+=.*)$/s;
/** Programs that run the rest of their arguments as a command, after options of their own. */
const WRAPPER = /^(?:sudo|env|time|timeout|nice|nohup|command|exec|xargs|stdbuf)$/;
const WRAPPER_OPTION = /^(?:-.*|[\d.]+[smhd]?|\{\})$/;

function unquote(word: string): string {
  return word.replace(
    QUOTED,
    (_, single, double, escaped) => single ?? escaped ?? double.replace(/\\(["\\$`])/g, '$1'),
  );
}

/** One command, then those that it starts. */
function unwrap(words: string[]): string[] {
  const [first, ...args] = words;
  if (first === undefined) return [];
  if (PREFIX.test(first)) return unwrap(args);
  const program = posix.basename(first);
  const after = (flag: RegExp): string[] => {
    const index = args.findIndex((arg) => flag.test(arg));
    return index < 0 ? [] : args.slice(index + 1);
  };
  const own = words.join(' ');
  if (/^(?:ba|z|da)?sh$/.test(program)) return [own, ...splitCommands(after(/^-[a-z]*c$/)[0] ?? '')];
  if (program === 'eval') return [own, ...splitCommands(args.join(' '))];
  if (program === 'find') return [own, ...unwrap(after(/^-exec(?:dir)?$/))];
  if (!WRAPPER.test(program)) return [own];
  const start = args.findIndex((arg, index) => !WRAPPER_OPTION.test(arg) && args[index - 1] !== '-u');
  const onlyLooksUp = program === 'command' && /^-v$/i.test(args[0] ?? '');
  return start < 0 || onlyLooksUp ? [own] : [own, ...unwrap(args.slice(start))];
}

/** The simple commands of a command line, in order and without quotes: `cd a && sudo rm "b"` holds `rm b`. */
export function splitCommands(line: string): string[] {
  const tokens = line.replaceAll('\\\n', ' ').replace(HERE_DOCUMENT, '$3').match(TOKEN) ?? [];
  const commands: string[] = [];
  let words: string[] = [];
  for (const token of [...tokens, ';'].filter((candidate) => !candidate.startsWith('#'))) {
    if (/^[\n;&|()`]$/.test(token)) {
      commands.push(...unwrap(words));
      words = [];
      continue;
    }
    words.push(unquote(token));
    for (const [, , double = ''] of token.matchAll(QUOTED)) {
      const substitutions = [...double.replace(/\\./g, '').matchAll(SUBSTITUTION)];
      commands.push(...substitutions.flatMap(([, dollar, backticks]) => splitCommands(dollar ?? backticks ?? '')));
    }
  }
  return commands;
}
