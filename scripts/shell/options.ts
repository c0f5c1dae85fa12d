// The options of well-known programs. This only makes an answer surer: any other program is read in every possible way.
import { nameProgram } from './words.ts';

/** Programs that run the rest of their arguments as a command, each with its options that take a value. */
const WRAPPERS = new Map([
  ['sudo', /^-\w*[ugpCDRTU]$/],
  ['env', /^-[uC]$/],
  ['time', /^-[fo]$/],
  ['timeout', /^-[sk]$/],
  ['nice', /^-n$/],
  ['nohup', /^$/],
  ['command', /^$/],
  ['exec', /^-a$/],
  ['xargs', /^-[0rt]*[adEILnPs]$/],
  ['stdbuf', /^-[ioe]$/],
]);

/** Programs with subcommands, each with the options before the subcommand that take a value. */
const GLOBAL_OPTIONS = new Map([
  ['git', /^(-[Cc]|--(git-dir|work-tree|namespace|config-env|attr-source))$/],
  ['gh', /^(-R|--repo)$/],
  ['npm', /^(-w|--(prefix|workspace))$/],
  ['kubectl', /^(-n|--(namespace|context|kubeconfig))$/],
  ['docker', /^(-H|--(host|context))$/],
]);

export interface Wrapping {
  /** The words that are the wrapper's own. */
  own: string[];
  /** The commands that it starts. */
  started: string[][];
}

function splitFind(args: string[]): Wrapping {
  const wrapping: Wrapping = { own: [], started: [] };
  let command: string[] | undefined;
  for (const arg of args) {
    if (command && (arg === ';' || (arg === '+' && command.at(-1) === '{}'))) command = undefined;
    else if (command) command.push(arg);
    else if (/^-(exec|ok)(dir)?$/.test(arg)) {
      command = [];
      wrapping.started.push(command);
    } else wrapping.own.push(arg);
  }
  return wrapping;
}

/** Nothing unless the program is `find`, or a known wrapper that is given a command. */
export function splitWrapper([first = '', ...args]: string[]): Wrapping | undefined {
  const program = nameProgram(first);
  if (program === 'find') return splitFind(args);
  const takesValue = WRAPPERS.get(program);
  if (!takesValue || (program === 'command' && /^-v$/i.test(args[0] ?? ''))) return undefined;
  const start = args.findIndex(
    (arg, index) =>
      !/^(-.*|[\d.]+[smhd]?|\w+=.*)$/s.test(arg) && !(index > 0 && takesValue.test(args[index - 1] ?? '')),
  );
  return start < 0 ? undefined : { own: args.slice(0, start), started: [args.slice(start)] };
}

/** The commands that a command starts through known wrappers, at any depth. */
export function listWrapped(words: string[]): string[][] {
  return splitWrapper(words)?.started.flatMap((command) => [command, ...listWrapped(command)]) ?? [];
}

/** `git -C shop push` is `git push`. Git's list is complete, so its other options are known to take no value. */
export function dropGlobalOptions([first = '', ...args]: string[]): string[] {
  const program = nameProgram(first);
  const takesValue = GLOBAL_OPTIONS.get(program);
  let start = 0;
  while (args[start]?.startsWith('-')) {
    const [option = '', value] = (args[start] ?? '').split('=');
    if (value === undefined && takesValue?.test(option)) start += 2;
    else if (value !== undefined || program === 'git') start += 1;
    else break;
  }
  return [first, ...args.slice(start)];
}
