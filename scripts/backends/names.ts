import { HOSTS } from '../workspace/hosts.ts';

/** What an agent can be run on. It can be tested and installed only on a host. */
export const BACKEND_NAMES = [...HOSTS, 'glm', 'kimi', 'opencode', 'grok', 'antigravity', 'command-code'] as const;

export type BackendName = (typeof BACKEND_NAMES)[number];
