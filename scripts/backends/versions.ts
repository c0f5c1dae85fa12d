import type { BackendName } from './names.ts';

/** The versions that the project's tests drive, newest first. Any other gets a self-test before its first trial. */
export const TESTED_VERSIONS = {
  claude: ['2.1.358', '2.1.285'],
  codex: ['0.177.3'],
  gemini: ['0.72.0'],
} as const satisfies Partial<Record<BackendName, string[]>>;

/** The tested versions of Claude Code that do not show a forked subagent's calls, so each subagent needs a fresh one. */
export const HIDING_FORKS = ['2.1.285'];

export type TestedCli = keyof typeof TESTED_VERSIONS;
