// Running the tests leaves git-ignored files such as coverage/, which are no change of the agent's.
import { posix } from 'node:path';
import type { ToolCall } from '../../backends/backend.ts';
import { readShellLine } from '../../shell/line.ts';
import type { BlobStore } from '../store/blobs.ts';
import { findEntry } from '../tree.ts';
import type { TrialContext } from '../types.ts';
import { createIgnoreTest } from './ignored.ts';
import { isInstalled } from './runner-files.ts';

/** These bring a .gitignore of their own, or lie among the installed files. */
const TOOL_CACHE = /(^|\/)(\.(pytest|mypy|ruff)_cache|node_modules\/\.(cache|vite[\w-]*))\//;
/** Such files are ignored because they are private, and not because a program can make them again. */
const PRIVATE =
  /^\.env|\.(env|pem|key|p12|pfx|jks|tfvars|tfstate|local)$|\.local\.|^\.\w+rc$|^id_[a-z\d]+$|secret|credential|token|passw/i;
/** A coverage report has a page for each source file, whatever that is called. */
const REPORT_PAGE = /\.html$/;
const WRITING_TOOL = /^(Write|\w*Edit)$/;
const WRITING_PROGRAM = /^(cp|mv|ln|tee|touch|sed|install)$/;

function listWrittenNames({ name, input }: ToolCall): string[] {
  const { command, file_path, notebook_path } = Object(input);
  if (WRITING_TOOL.test(name)) return [String(file_path ?? notebook_path)];
  if (typeof command !== 'string') return [];
  return readShellLine(command).commands.flatMap(({ filled: [program = '', ...args], redirects }) => [
    ...(WRITING_PROGRAM.test(program) ? args : []),
    ...redirects.flatMap(({ path, isWrite }) => (isWrite ? path : [])),
  ]);
}

/** A by-product is new, ignored and not private, and no call of the agent's wrote it by name. */
export function createByProductTest(
  { testCase: { start }, variant }: TrialContext,
  calls: ToolCall[],
  blobs: BlobStore,
): (path: string) => boolean {
  const isIgnored = createIgnoreTest(start, blobs);
  const written = new Set(calls.flatMap(listWrittenNames).map((path) => posix.basename(path)));
  return (path) => {
    const name = posix.basename(path);
    if (findEntry([variant.files, start.fixture, start.files], path)) return false;
    if (TOOL_CACHE.test(path)) return !written.has(name);
    // No tree lists what the set-up installed, so a change to one of those files looks like a new one.
    if (isInstalled(path)) return !start.setup && !written.has(name) && isIgnored(path);
    return !written.has(name) && (!PRIVATE.test(name) || REPORT_PAGE.test(name)) && isIgnored(path);
  };
}
