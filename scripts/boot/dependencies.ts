import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../workspace/files.ts';
import { foldersUpFrom } from '../workspace/paths.ts';

interface Package {
  version?: string;
  dev?: boolean;
  optional?: boolean;
  dependencies?: Record<string, string>;
  packages?: Record<string, Package>;
}

const readJson = (file: string): Package | undefined => JSON.parse(readText(file) ?? 'null') ?? undefined;

/** The versions that should be in place, by folder. An installed package has no lockfile, and pins its own. */
function wanted(root: string): [string, string | undefined][] {
  const locked = readJson(join(root, 'package-lock.json'))?.packages;
  if (!locked)
    return Object.entries(readJson(join(root, 'package.json'))?.dependencies ?? {}).map(([name, version]) => [
      `node_modules/${name}`,
      version,
    ]);
  return Object.entries(locked).flatMap(([path, { version, dev, optional }]) =>
    path && !dev && !optional ? [[path, version]] : [],
  );
}

/** npm may have put an installed package's dependencies in any folder above it, and the bundle takes the nearest. */
function isInPlace(root: string, [path, version]: [string, string | undefined]): boolean {
  const nearest = foldersUpFrom(root)
    .map((base) => join(base, path, 'package.json'))
    .find((file) => existsSync(file));
  return nearest !== undefined && readJson(nearest)?.version === version;
}

export function ensureDependencies(root: string): void {
  if (wanted(root).every((dependency) => isInPlace(root, dependency))) return;
  const command = existsSync(join(root, 'package-lock.json')) ? 'ci' : 'install --no-package-lock';
  const scope = existsSync(join(root, 'node_modules', 'vitest')) ? '--include=dev' : '--omit=dev';
  // Run under `npm run`, the outer npm's settings would send this install elsewhere.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_config_(global|prefix|local_prefix|dry_run)$/i.test(name)),
  );
  const npm = spawnSync(`npm ${command} ${scope} --ignore-scripts --no-audit --no-fund`, {
    cwd: root,
    env,
    shell: true,
    encoding: 'utf8',
  });
  if (npm.status !== 0)
    throw new Error(`\`npm ${command}\` failed in ${root}. Check npm and the network, then try again.\n${npm.stderr}`);
}
