import { mergeLayers } from '../tree.ts';
import type { Case } from '../types.ts';
import type { SetupSpec } from './executor.ts';

export function toSetupSpec({ start: { setup, fixture, files }, commandTimeout }: Case): SetupSpec | undefined {
  return setup && { ...setup, tree: mergeLayers([fixture, files]), timeoutSeconds: commandTimeout };
}
