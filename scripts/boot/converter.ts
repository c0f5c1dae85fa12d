// The libraries that open documents are as large as the rest of the program, so they have a bundle of their own.
import { loadEsbuild } from './esbuild.ts';

export const CONVERTER_FILE = 'converter.cjs';

export function bundleConverter(root: string): string {
  const { buildSync } = loadEsbuild(root);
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
