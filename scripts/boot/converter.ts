// The libraries that open documents are as large as the rest of the program, so they have a bundle of their own.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as esbuild from 'esbuild';

export const CONVERTER_FILE = 'converter.cjs';

export function bundleConverter(root: string): string {
  const { buildSync } = createRequire(join(root, 'package.json'))('esbuild') as typeof esbuild;
  const { outputFiles } = buildSync({
    absWorkingDir: root,
    entryPoints: ['scripts/documents/converter/main.ts'],
    bundle: true,
    format: 'cjs',
    platform: 'node',
    target: 'node20',
    minifyWhitespace: true,
    write: false,
    logLevel: 'silent',
  });
  return outputFiles[0]?.text ?? '';
}
