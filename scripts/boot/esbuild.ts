import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as esbuild from 'esbuild';

/** From the pack's own dependencies, which a bare clone lacks until its set-up has installed them. */
export function loadEsbuild(root: string): typeof esbuild {
  return createRequire(join(root, 'package.json'))('esbuild');
}
