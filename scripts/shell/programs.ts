// Any program may run its arguments or its input as a command, unless it is known not to. So there is no list of
// wrappers to keep up: a program that is missing here is only looked at more closely.
import { listWrapped, splitWrapper } from './options.ts';
import { nameProgram, UNKNOWN } from './words.ts';

const PRINTS = /^(echo|printf|cat)$/;
const RUNS_NOTHING =
  /^(echo|printf(?! -v)|cat|[ef]?grep|rg(?!.* --pre)|sort(?!.* --compress)|head|tail|wc|cut|tr|uniq|tee|diff|jq|ls|stat|file|cd|mkdir|rmdir|touch|cp|mv|rm|ln|chmod|basename|dirname|which|whereis|type|test|\[) /;
const SUBCOMMAND_RUNS_NOTHING =
  /^(git (-C \S+ |--no-pager )*(add|blame|branch|checkout|commit|diff|grep(?!.* (-O|--open))|log|merge|mv|notes|remote|restore|rm|show|stash|status|switch|tag)|docker rm|gh (issue|pr|release)|command -[vV]) /;
const SHELL = /^((a|ba|c|da|k|mk|tc|z)?sh|fish)$/;

/** A wrapper's word that may hide a command: a value, an option that may take one, or what is not yet known. */
const DOUBTFUL_WORD = new RegExp(`=|^--|^-\\w*S|${UNKNOWN}`);

/** Whether a command takes its arguments and its input as plain text. So does `xargs grep`, apart from starting `grep`. */
export function runsNothing(words: string[]): boolean {
  const wrapping = splitWrapper(words);
  if (wrapping) return !wrapping.own.some((word) => DOUBTFUL_WORD.test(word)) && wrapping.started.every(runsNothing);
  const text = `${words.map((word) => word.replace(/\s/g, '_') || '_').join(' ')} `;
  return RUNS_NOTHING.test(text) || SUBCOMMAND_RUNS_NOTHING.test(text);
}

/** Whether a command's output is the text that it was given. */
export function printsText(words: string[]): boolean {
  return [words, ...listWrapped(words)].some(([program = '']) => PRINTS.test(program));
}

/** Where a shell takes its script from: a text among its words, its input, or a file. */
export type ScriptSource = { from: 'words'; words: string[] } | { from: 'input' } | { from: 'file' };

function classifyOperand(operand = '-'): ScriptSource {
  if (operand === UNKNOWN) return { from: 'words', words: [operand] };
  return /[./]/.test(operand) && !/(^|\/)(dev|proc)\//.test(operand) ? { from: 'file' } : { from: 'input' };
}

/** Nothing for a command that starts no shell. The shell may stand behind any wrapper. */
export function findScript(words: string[]): ScriptSource | undefined {
  const [builtIn, ...rest] = words.slice(words.findIndex((word) => !/^(builtin|command|-.*)$/.test(word)));
  if (builtIn === 'eval') return { from: 'words', words: rest };
  if (builtIn === 'source' || builtIn === '.') return classifyOperand(rest[0]);
  const shell = words.findIndex((word) => SHELL.test(nameProgram(word)));
  if (shell < 0) return undefined;
  const args = words.slice(shell + 1);
  const isOption = (arg: string, index: number): boolean =>
    /^[-+]/.test(arg) || /^([-+][a-z]*[oO]|--rcfile|--init-file)$/.test(args[index - 1] ?? '');
  const operand = args.findIndex((arg, index) => !isOption(arg, index));
  const options = operand < 0 ? args : args.slice(0, operand);
  const hasFlag = (flag: string): boolean => options.some((option) => /^-\w+$/.test(option) && option.includes(flag));
  // With `-n`, a shell only checks the syntax.
  if (options.join() === '-n') return undefined;
  if (hasFlag('c') && operand >= 0) return { from: 'words', words: args.slice(operand, operand + 1) };
  return hasFlag('s') ? { from: 'input' } : classifyOperand(args[operand]);
}
