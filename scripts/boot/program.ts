import { accessSync, constants, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { explainError } from '../workspace/failure.ts';
import { listEntries } from '../workspace/files.ts';
import { hash } from '../workspace/hash.ts';
import { withLock } from '../workspace/lock.ts';
import { stateFolder } from '../workspace/paths.ts';
import { bundleProgram, PROGRAM_NAMES } from './agent-programs.ts';
import { findBuildName } from './build-name.ts';
import { warmCompileCache } from './compile-cache.ts';
import { bundleConverter, CONVERTER_FILE } from './converter.ts';
import { ensureDependencies } from './dependencies.ts';
import { loadEsbuild } from './esbuild.ts';
import { bundleReviewScript, REVIEW_SCRIPT_FILE } from './review-script.ts';

const MAIN = 'main.js';
/** `agentspawn mcp` alone. A client keeps one running for each window, so it goes without the other commands. */
export const SERVER = 'server.js';
const LOCK = 'lock';

/** One bundle serves the command line and the library, and runs only the code of the one that is asked for. */
const CLI_ENTRY = "export const startCli = () => import('./scripts/cli/main.ts');";
const LIBRARY_ENTRY = "export const loadIndex = () => import('./scripts/index.ts');";

/** esbuild escapes all but regular expressions. One wide character there doubles the memory that V8 gives the source. */
function escapeToAscii(file: string): void {
  const toEscape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  writeFileSync(file, readFileSync(file, 'utf8').replace(/[\u0080-\uffff]/g, toEscape));
}

function bundle(root: string, outfile: string, contents: string, external: string[] = []): void {
  const { buildSync } = loadEsbuild(root);
  buildSync({
    absWorkingDir: root,
    stdin: { contents, resolveDir: root },
    outfile,
    external,
    bundle: true,
    minify: true,
    format: 'cjs',
    platform: 'node',
    target: 'node20',
    // load.ts runs it as a script.
    banner: { js: '(function (require, module, __dirname, __pack) {' },
    footer: { js: '})' },
    supported: { 'dynamic-import': false },
    // Its default entry loads its parts in a way that no bundler can follow.
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    loader: { '.md': 'text', '.css': 'text', '.wasm': 'file', '.woff2': 'file' },
    logLevel: 'silent',
  });
  escapeToAscii(outfile);
}

function listOtherCommands(root: string): string[] {
  const folder = join(root, 'scripts/cli/commands');
  return listEntries(folder).flatMap(({ name }) => (name === 'mcp.ts' ? [] : join(folder, name)));
}

function build(root: string, target: string): void {
  const draft = join(dirname(target), 'draft');
  rmSync(draft, { recursive: true, force: true });
  bundle(root, join(draft, MAIN), `${CLI_ENTRY}${LIBRARY_ENTRY}`);
  bundle(root, join(draft, SERVER), CLI_ENTRY, listOtherCommands(root));
  for (const name of PROGRAM_NAMES) writeFileSync(join(draft, `${name}.cjs`), bundleProgram(root, name));
  writeFileSync(join(draft, CONVERTER_FILE), bundleConverter(root));
  writeFileSync(join(draft, REVIEW_SCRIPT_FILE), bundleReviewScript(root));
  renameSync(draft, target);
}

function findProgram(folder: string, name: string): string | undefined {
  return listEntries(folder)
    .filter((entry) => entry.name.startsWith(name))
    .map((entry) => join(folder, entry.name, MAIN))
    .find((file) => existsSync(file));
}

function createProgram(root: string, folder: string, name: string, onNotice: (line: string) => void): string {
  onNotice('agentspawn: setting up (installing and building, once).');
  ensureDependencies(root);
  for (const old of listEntries(folder).filter((entry) => !entry.name.startsWith(LOCK)))
    rmSync(join(folder, old.name), { recursive: true, force: true });
  build(root, join(folder, name));
  warmCompileCache(root);
  return join(folder, name, MAIN);
}

/** Says whether the folder is now there and can be written. */
function tryCreateFolder(folder: string): boolean {
  try {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * Installs and builds on first use, and again when the content changes. Gives the path of the program.
 * No npm script may do this instead: with one, a global install from git is a link to a folder that npm then deletes.
 */
export async function ensureProgram(root: string, onNotice: (line: string) => void): Promise<string> {
  const own = join(root, '.build');
  const name = findBuildName(root, own);
  const built = findProgram(own, name);
  if (built) return built;
  // A package that was installed with sudo is not the user's to write.
  const folder = tryCreateFolder(own) ? own : join(stateFolder(), 'builds', hash(root).slice(0, 16));
  return (
    findProgram(folder, name) ??
    withLock(join(folder, LOCK), () => findProgram(folder, name) ?? createProgram(root, folder, name, onNotice))
  );
}

export function describeSetUpFailure(error: unknown): string {
  return `agentspawn could not set itself up: ${explainError(error)}`;
}
