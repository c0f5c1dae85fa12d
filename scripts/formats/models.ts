import type { Host } from '../workspace/hosts.ts';

const FAMILIES: [Host, RegExp][] = [
  ['claude', /claude|^(opus|sonnet|haiku|fable|default$|best$)/i],
  ['codex', /^(gpt|o\d|codex)/i],
  ['gemini', /^(gemini|gemma|flash|pro$)/i],
  ['cursor', /^composer/i],
];

/** An agent's `model`, unless it is inherited or another vendor's. A name that we do not know goes to any back end. */
export function modelOn(backend: string, model: unknown): string | undefined {
  if (typeof model !== 'string' || model === 'inherit') return undefined;
  const [owner = backend] = FAMILIES.find(([, pattern]) => pattern.test(model)) ?? [];
  return owner === backend ? model : undefined;
}
