import { basename, dirname, join } from 'node:path';
import type { Agent } from '../workspace/agent.ts';
import { type Import, receiptOf } from '../workspace/evidence.ts';
import { isInside, landingOf } from '../workspace/paths.ts';
import { readVerified } from '../workspace/records.ts';
import { presentHash, type Step } from './plan.ts';

/** Where a file lies, whichever links lead to its folder. */
export function locationOf(file: string): string {
  return join(landingOf(dirname(file)), basename(file));
}

/**
 * Lets an imported agent take the place of its original, if that is unchanged. An original under another file name
 * in the same agents folder goes too, or the two would compete.
 */
export function replacingOriginal(agent: Agent, steps: Step[]): Step[] {
  const original = readVerified<Import>(agent, 'import')?.original;
  const present = original && presentHash(original.file);
  if (!original || present === undefined) return steps;
  const isUnchanged = present === original.hash;
  const why = isUnchanged ? 'the original that it was imported from' : 'edited since it was imported';
  const own = steps.find(({ file }) => locationOf(file) === original.file);
  if (own) {
    const isForeign = own.action === 'conflict' && (isUnchanged || !receiptOf(agent));
    return steps.map((step) =>
      step === own && isForeign ? { ...step, action: isUnchanged ? 'replace' : 'conflict', why } : step,
    );
  }
  const isBeside = steps.some(
    ({ file, content }) =>
      content && file.endsWith(`/agents/${agent.name}.md`) && isInside(dirname(locationOf(file)), original.file),
  );
  return isBeside ? [...steps, { action: isUnchanged ? 'replace' : 'conflict', file: original.file, why }] : steps;
}
