// Installs one of our own programs among an agent's files, and gives the command by which a hook runs it.
import { join } from 'node:path';
import { bundleProgram, type ProgramName } from '../boot/agent-programs.ts';
import type { FileContent } from '../formats/source.ts';
import { readText } from '../workspace/files.ts';
import { hash } from '../workspace/hash.ts';
import { PACK } from '../workspace/paths.ts';
import { fillTemplate } from '../workspace/templates.ts';
import { oneLine, shellWord } from '../workspace/text.ts';
import { type Layout, textFile } from './blueprint.ts';
import { shellPath } from './hooks.ts';

export type ProgramPlace = Pick<Layout, 'filesDir' | 'prefix'>;

const programs = new Map<ProgramName, string>();

/** The build puts each program beside its own bundle. Code that runs from its sources, as tests do, has none there. */
function readProgram(name: ProgramName): string {
  const code = programs.get(name) ?? readText(join(__dirname, `${name}.cjs`)) ?? bundleProgram(PACK, name);
  programs.set(name, code);
  return code;
}

export function programFile(name: ProgramName, { filesDir }: ProgramPlace): FileContent {
  return textFile(`${filesDir}/${name}.cjs`, readProgram(name));
}

/** On one line, and with the quotes that a shell word can hold as they are. */
function renderLoader(digest: string): string {
  const code = fillTemplate('program-loader.cjs', { digest }).replace(/^\/\/.*\n/gm, '');
  return oneLine(code).replaceAll("'", '"');
}

/** Exits 2, which blocks a tool call, whenever the program cannot run. Its first argument is its own file, then `args`. */
export function renderProgramCommand(name: ProgramName, place: ProgramPlace, args: string[]): string {
  const { path, content } = programFile(name, place);
  const noNode = shellWord(`The ${name} of this agent needs Node.js 20 or later on the PATH.`);
  const run = ['node -e', shellWord(renderLoader(hash(content))), shellPath(path, place), ...args.map(shellWord)];
  return `command -v node >/dev/null || { echo ${noNode} >&2; exit 2; }; ${run.join(' ')} || exit 2`;
}
