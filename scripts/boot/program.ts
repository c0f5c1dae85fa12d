import { createHash } from 'node:crypto';
import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as esbuild from 'esbuild';
import { listEntries, listFiles } from '../workspace/files.ts';
import { hashFile } from '../workspace/hash.ts';
import { withLock } from '../workspace/lock.ts';
import { warmCompileCache } from './compile-cache.ts';
import { ensureDependencies } from './dependencies.ts';

const MAIN = 'main.js';
const LOCK = 'lock';

/** A build is named for the content of the sources, then of the lockfile, which an installed package lacks. */
function buildName(root: string): string {
  const sources = createHash('sha256');
  for (const path of ['package.json', ...listFiles(root, 'scripts')])
    sources.update(`\0${path}\0`).update(readFileSync(`${root}/${path}`, 'utf8'));
  return `${sources.digest('hex').slice(0, 16)}-${hashFile(join(root, 'package-lock.json'))?.slice(0, 8) ?? ''}`;
}

function build(root: string, target: string): void {
  const draft = join(root, '.build', 'draft');
  rmSync(draft, { recursive: true, force: true });
  const { buildSync } = createRequire(join(root, 'package.json'))('esbuild') as typeof esbuild;
  buildSync({
    absWorkingDir: root,
    entryPoints: ['scripts/cli/main.ts'],
    outdir: draft,
    bundle: true,
    minify: true,
    format: 'cjs',
    platform: 'node',
    target: 'node20',
    // load.ts runs it as a script.
    banner: { js: '(function (require, __dirname) {' },
    footer: { js: '})' },
    supported: { 'dynamic-import': false },
    loader: { '.md': 'text', '.css': 'text', '.wasm': 'file', '.woff2': 'file' },
    logLevel: 'silent',
  });
  renameSync(draft, target);
}

/** Installs and builds on first use, and again when the content changes. Gives the path of the program. */
export async function ensureProgram(root: string): Promise<string> {
  const folder = join(root, '.build');
  const name = buildName(root);
  const entries = (): string[] => listEntries(folder).map((entry) => entry.name);
  const find = (): string | undefined =>
    entries().find((entry) => entry.startsWith(name) && existsSync(join(folder, entry, MAIN)));

  const create = (): string => {
    console.error('agentspawn: setting up (installing and building, once).');
    ensureDependencies(root);
    for (const old of entries().filter((entry) => !entry.startsWith(LOCK)))
      rmSync(join(folder, old), { recursive: true, force: true });
    build(root, join(folder, name));
    warmCompileCache(root);
    return name;
  };
  return join(folder, find() ?? (await withLock(join(folder, LOCK), () => find() ?? create())), MAIN);
}
