// Some files only look like the tests' machinery: `src/tax.config.js`, or the `cli.js` of `node cli.js | grep 2`.
// Where the solution changes one, that is part of the task, and checks must take it from the agent.
import { posix } from 'node:path';
import { parseObject } from '../../workspace/records.ts';
import { findEntry } from '../tree.ts';
import type { Case } from '../types.ts';
import type { ReadFile } from './named-files.ts';
import { isRunnerConfiguration, looksLikeTest } from './runner-files.ts';

const CONFIG_ENDING = /\.conf(ig)?(?=\.[^/]+$)/i;
/** Their configuration may lie anywhere. Any other tool's lies beside the package.json that declares the tool. */
const TEST_TOOL =
  /\b(jest|vitest|vite|mocha|ava|jasmine|karma|playwright|cypress|wdio|babel|nyc|c8|e2e|tests?|specs?)\b/i;
const PROSE = /\.(md|rst|txt|adoc)$|(^|\/)[A-Z]+$/;

export const ASSERTION = /\bassert|\bexpect\(/;

function isApplicationConfig(path: string, read: ReadFile): boolean {
  if (isRunnerConfiguration(path.replace(CONFIG_ENDING, '')) || TEST_TOOL.test(path)) return false;
  const manifest = parseObject(read(posix.join(posix.dirname(path), 'package.json')) ?? '');
  const tools = JSON.stringify([manifest?.scripts, manifest?.dependencies, manifest?.devDependencies]);
  const [name = ''] = posix.basename(path).split(/[.-]/);
  return !tools.split(/\W+/).some((word) => word.startsWith(name));
}

/** For a file that is protected as configuration, or as a script that a command runs (`isNamed`). */
export function mayBeProgram(path: string, isNamed: boolean, read: ReadFile): boolean {
  if (looksLikeTest(path)) return false;
  if (isRunnerConfiguration(path)) return !isNamed && isApplicationConfig(path, read);
  return isNamed && !ASSERTION.test(read(path) ?? '');
}

/** A script whose exit code decides the check may be a test. One whose output the check reads is being tested. */
function isOutputRead(path: string, command: string): boolean {
  const [before = '', after] = command.split(posix.basename(path));
  return after !== undefined && (/^[^;&|\n]*(2>&1 *)?\|(?!\|)/.test(after) || /\$\([^)]*$/.test(before));
}

export interface CaseFiles {
  commands: string[];
  named: Set<string>;
  isHidden: (path: string) => boolean;
  /** As the solution has them. */
  read: ReadFile;
}

/** The solution's files that are the agent's to fix, although their names or the commands would protect them. */
export function listProgramFiles({ start, solution = {} }: Case, files: CaseFiles): string[] {
  const { commands, named, isHidden, read } = files;
  const changed = Object.keys(solution).filter((path) => !isHidden(path));
  const candidates = changed.filter((path) => mayBeProgram(path, named.has(path), read));
  const isCode = (path: string): boolean =>
    candidates.includes(path) || !(PROSE.test(path) || looksLikeTest(path) || isRunnerConfiguration(path));
  const isWholeFix = changed.filter(isCode).length === 1;
  const isTested = (path: string): boolean =>
    findEntry([start.fixture, start.files], path) !== undefined && commands.some((line) => isOutputRead(path, line));
  return candidates.filter((path) => !named.has(path) || isWholeFix || isTested(path));
}
