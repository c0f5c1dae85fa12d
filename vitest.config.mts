import { defineConfig } from 'vitest/config';
import { LongestFirst } from './tests/support/sequencer.ts';

export default defineConfig({
  test: {
    include: ['tests/**/*.test.ts'],
    globalSetup: 'tests/support/build.ts',
    isolate: false,
    setupFiles: 'tests/support/reset.ts',
    // Otherwise the report's style sheet is imported as an empty text.
    css: true,
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // One more than CI has cores, since some file is always waiting.
    maxWorkers: 3,
    sequence: { sequencer: LongestFirst },
  },
});
