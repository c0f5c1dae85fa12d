import { existsSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as esbuild from 'esbuild';
import { entriesOf, listFiles } from '../workspace/files.ts';
import { hash, hashFile } from '../workspace/hash.ts';
import { withLock } from '../workspace/lock.ts';
import { ensureDependencies } from './dependencies.ts';

const MAIN = 'main.mjs';

/** A running server still loads pieces of the build that it started from. */
const BUILDS_KEPT = 3;

/** Bundled CommonJS libraries, and our own paths.ts, expect these. */
const BANNER =
  "const require=(await import('node:module')).createRequire(import.meta.url),__filename=require('node:url').fileURLToPath(import.meta.url),__dirname=require('node:path').dirname(__filename);";

/** A build is named for the content of the sources, then of the lockfile, which an installed package lacks. */
function buildName(root: string): string {
  const sources = ['package.json', ...listFiles(root, 'scripts')].flatMap((path) => [
    Buffer.from(path),
    readFileSync(join(root, path)),
  ]);
  return `${hash(Buffer.concat(sources)).slice(0, 16)}-${hashFile(join(root, 'package-lock.json'))?.slice(0, 8) ?? ''}`;
}

function build(root: string, target: string): void {
  const draft = join(root, '.build', 'draft');
  rmSync(draft, { recursive: true, force: true });
  const { buildSync } = createRequire(join(root, 'package.json'))('esbuild') as typeof esbuild;
  buildSync({
    absWorkingDir: root,
    entryPoints: ['scripts/cli/main.ts'],
    outdir: draft,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    loader: { '.md': 'text', '.css': 'text', '.wasm': 'binary', '.woff2': 'binary' },
    banner: { js: BANNER },
    logLevel: 'silent',
  });
  renameSync(draft, target);
}

/** Installs and builds on first use, and again when the content changes. Gives the path of the program. */
export async function ensureProgram(root: string): Promise<string> {
  const folder = join(root, '.build');
  const name = buildName(root);
  const builds = (): string[] =>
    entriesOf(folder)
      .map((entry) => join(folder, entry.name))
      .filter((dir) => existsSync(join(dir, MAIN)));
  const find = (): string | undefined => builds().find((dir) => dir.startsWith(join(folder, name)));

  const create = (): string => {
    console.error('agentspawn: setting up (installing and building, once).');
    ensureDependencies(root);
    build(root, join(folder, name));
    const newestFirst = builds().sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
    for (const old of newestFirst.slice(BUILDS_KEPT)) rmSync(old, { recursive: true, force: true });
    return join(folder, name);
  };
  return join(find() ?? (await withLock(join(folder, 'lock'), () => find() ?? create())), MAIN);
}
