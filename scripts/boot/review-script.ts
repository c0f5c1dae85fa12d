// The review page's script runs in a browser, so it has a bundle of its own.
import { loadEsbuild } from './esbuild.ts';

export const REVIEW_SCRIPT_FILE = 'review-page.js';

export function bundleReviewScript(root: string): string {
  const { buildSync } = loadEsbuild(root);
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
