import type { Turn } from './backend.ts';

/** For a CLI that takes no system prompt. The heading also keeps a prompt that starts with a slash from being a command. */
export function prefixInstructions({ instructions = '', prompt }: Turn): string {
  return `${instructions.trim()}\n\n# The request\n\n${prompt}`.trimStart();
}
