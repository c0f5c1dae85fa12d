import { basename, dirname, join } from 'node:path';
import type { Agent } from '../workspace/agent.ts';
import { readImport, readReceipt } from '../workspace/evidence.ts';
import { isInside, resolveWritePath } from '../workspace/paths.ts';
import { presentHash, type Step } from './plan.ts';

/** Where a file lies, whichever links lead to its folder. */
export function resolveLocation(file: string): string {
  return join(resolveWritePath(dirname(file)), basename(file));
}

/**
 * Lets an imported agent take the place of its original, if that is unchanged. An original under another file name
 * in the same agents folder goes too, or the two would compete.
 */
export function replacingOriginal(agent: Agent, steps: Step[]): Step[] {
  const original = readImport(agent)?.original;
  const present = original && presentHash(original.file);
  if (!original || present === undefined) return steps;
  const isUnchanged = present === original.hash;
  const why = isUnchanged ? 'the original that it was imported from' : 'edited since it was imported';
  const own = steps.find(({ file }) => resolveLocation(file) === original.file);
  if (own) {
    const isForeign = own.action === 'conflict' && (isUnchanged || !readReceipt(agent));
    return steps.map((step) =>
      step === own && isForeign ? { ...step, action: isUnchanged ? 'replace' : 'conflict', why } : step,
    );
  }
  const isBeside = steps.some(
    ({ file, content }) =>
      content && file.endsWith(`/agents/${agent.name}.md`) && isInside(dirname(resolveLocation(file)), original.file),
  );
  return isBeside ? [...steps, { action: isUnchanged ? 'replace' : 'conflict', file: original.file, why }] : steps;
}
