import type { Graded } from '../public/grading.ts';
import type { Printable } from '../public/workspace.ts';
import { EXIT, type ExitKind, explainError, Failure, toFailure } from '../workspace/failure.ts';

/** What a command has to say, in both of its forms. */
export interface Answer {
  exit?: ExitKind;
  json: object;
  text: string;
}

/** Models' and users' text must not move the cursor or set the title of a terminal. */
const printable = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, '');

export function note(line: string): void {
  process.stderr.write(`${printable(line)}\n`);
}

const told = new Set<string>();

/** For a notice that would come again in each round of a command. */
export function noteOnce(notice: string): void {
  if (!told.has(notice)) note(notice);
  told.add(notice);
}

/** Replies would bury the rest of the JSON, and a command has no graders, so those keys are the library's alone. */
export function toAnswer(result: Printable<Partial<Graded>, ExitKind>): Answer {
  const { trials: _trials, graders: _graders, ...json } = result;
  return { ...result.terminal, json };
}

export function print({ exit = 'fine', json, text }: Answer, asJson: boolean): void {
  if (asJson) process.stdout.write(`${JSON.stringify(json, null, 2)}\n`);
  else if (text) process.stdout.write(`${printable(text)}\n`);
  process.exitCode = EXIT[exit];
}

export function printFailure(error: unknown, asJson: boolean): void {
  const failure = toFailure(error);
  note(failure.message);
  print({ exit: failure.kind, json: { error: failure.message, ...failure.details }, text: '' }, asJson);
}

/** Ends the process on an error that nothing caught. Node's own exit code for that is 1, which here means no. */
export function crash(error: unknown, asJson: boolean): never {
  printFailure(new Failure('unfinished', `agentspawn could not finish: ${explainError(error)}`), asJson);
  process.exit();
}
