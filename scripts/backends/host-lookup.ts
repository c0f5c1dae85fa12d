// Gives a turn on a CLI other than Claude Code its past rows, and makes sure that they came.
import { resolve } from 'node:path';
import type { HostLookup } from '../formats/agent-options.ts';
import { GEMINI_TOOL, listScriptCommands, locateProgram } from '../lookup/hosts.ts';
import { LOOKUP_CALL, LOOKUP_FAILED, ROWS_OPENING } from '../lookup/names.ts';
import { clip, literalRegex } from '../workspace/text.ts';
import { type Fault, NO_USAGE, type ToolCall, type Turn } from './backend.ts';
import { findProgram, run } from './process.ts';
import type { Outcome } from './transcript.ts';

const holdsRows = (output: string): boolean => output.includes(ROWS_OPENING);

/** One shell word in which nothing is expanded. */
const LITERAL = String.raw`(?:'[^']*'|"[^"$\x60\\]*"|\\.|[\w@%+:,./-])+`;

function toFault(reason: string): Fault {
  const message = `${LOOKUP_FAILED} ${clip(reason.replace(LOOKUP_FAILED, '').trim(), 500)}`;
  return { cause: 'failed', message, isSetup: true };
}

function unquote(word: string): string {
  return word.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, (_, single, double, escaped) => single ?? double ?? escaped);
}

interface ScriptCall {
  program: string;
  text: string;
}

function readPipe(command: string, folder: string): ScriptCall | undefined {
  const [print] = listScriptCommands(folder);
  const line = new RegExp(String.raw`^\s*${literalRegex(print)} (${LITERAL}) *\| *node (${LITERAL})\s*$`);
  const [, words, program] = line.exec(command) ?? [];
  return words && program ? { program: unquote(program), text: unquote(words) } : undefined;
}

/** Whatever follows the first line that is the end mark would run as a command. */
function readHereDocument(command: string): ScriptCall | undefined {
  const [first = '', ...lines] = command.trim().split('\n');
  const [, program, endMark = ''] = new RegExp(String.raw`^node (${LITERAL}) *<< *'(\w+)' *$`).exec(first) ?? [];
  if (!program || lines.indexOf(endMark) !== lines.length - 1) return undefined;
  return { program: unquote(program), text: lines.slice(0, -1).join('\n') };
}

/** The text that a call looked up. A shell line that does anything more stays a shell call, which the checks see. */
export function readLookupText(
  { name, input }: ToolCall,
  { way, folder }: HostLookup,
  cwd: string,
): string | undefined {
  const { text, command, workdir, dir_path = workdir } = Object(input);
  if (way === 'tool') return name === GEMINI_TOOL ? String(text ?? '') : undefined;
  if (way !== 'script' || name !== 'Bash') return undefined;
  const search = readHereDocument(String(command)) ?? readPipe(String(command), folder);
  if (!search) return undefined;
  const isOurs = resolve(cwd, String(dir_path ?? ''), search.program) === resolve(cwd, locateProgram(folder));
  return isOurs ? search.text : undefined;
}

/** Runs the installed program as the agent would, so that a missing Node or a damaged file costs no model call. */
async function search(turn: Turn, { folder }: HostLookup, signal?: AbortSignal): Promise<string | Fault> {
  const { cwd, env, task = turn.prompt } = turn;
  if (!findProgram('node', env)) return toFault('Node.js 20 or later is not on the PATH.');
  const argv = ['node', resolve(cwd, locateProgram(folder))];
  const { code, stdout, stderr } = await run(argv, { cwd, env, input: task, signal });
  if (signal?.aborted) return { cause: 'cancelled', message: 'The run was cancelled.' };
  return code === 0 && holdsRows(stdout) ? stdout.trimEnd() : toFault(stderr || 'Its program printed no rows.');
}

/** `send` runs the turn. In its outcome, each look-up has the name that it has on Claude Code. */
export async function withHostLookup(
  { hostLookup: lookup, ...turn }: Turn,
  signal: AbortSignal | undefined,
  send: (turn: Turn) => Promise<Outcome>,
): Promise<Outcome> {
  if (!lookup) return send(turn);
  const rows = await search(turn, lookup, signal);
  if (typeof rows !== 'string')
    return { reply: '', texts: [], calls: [], usage: NO_USAGE, exitCode: null, fault: rows };
  // A CLI may attach the file at an `@path` in a prompt. The rows are JSON, where this escape means the same.
  const inert = rows.replace(/(?<!\w)@/g, '\\u0040');
  const prompt = lookup.way === 'prompt' ? `${inert}\n\n# The task\n\n${turn.prompt}` : turn.prompt;
  const outcome = await send({ ...turn, prompt, hostLookup: lookup, rows });
  const calls = outcome.calls.map((call) => {
    const text = readLookupText(call, lookup, turn.cwd);
    return text === undefined ? call : { ...call, name: LOOKUP_CALL, input: { text } };
  });
  // A call with no text is the model's own mistake.
  const last = calls.findLast(({ name, input }) => name === LOOKUP_CALL && Object(input).text);
  const hasFailed = last && !calls.some(({ name, output }) => name === LOOKUP_CALL && holdsRows(output));
  return { ...outcome, calls, fault: outcome.fault ?? (hasFailed ? toFault(last.output) : undefined) };
}
