// The review page's script runs in a browser, so it has a bundle of its own.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as esbuild from 'esbuild';

export const REVIEW_SCRIPT_FILE = 'review-page.js';

export function bundleReviewScript(root: string): string {
  const { buildSync } = createRequire(join(root, 'package.json'))('esbuild') as typeof esbuild;
  const { outputFiles } = buildSync({
    absWorkingDir: root,
    entryPoints: ['scripts/report/review/client/main.ts'],
    bundle: true,
    format: 'iife',
    target: 'es2022',
    tsconfigRaw: { compilerOptions: { alwaysStrict: true, useDefineForClassFields: true } },
    write: false,
    logLevel: 'silent',
  });
  return outputFiles[0]?.text ?? '';
}
