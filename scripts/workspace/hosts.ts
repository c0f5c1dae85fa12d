/** The CLIs on which an agent can be tested, installed and run. */
export const HOSTS = ['claude', 'codex', 'gemini', 'cursor'] as const;

export type Host = (typeof HOSTS)[number];
