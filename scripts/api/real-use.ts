import { findAgent } from '../agent/find.ts';
import { loadAgent } from '../agent/load.ts';
import { requireValid } from '../formats/finding.ts';
import { openRealReview, type RealOptions, type RealReview } from '../review/real.ts';
import { openDependencies } from './dependencies.ts';

/** It runs nothing of the agent's, so the source need not be approved or pass lint. */
export function openRealUse(name: string, options: RealOptions): Promise<RealReview> {
  const loaded = requireValid(loadAgent(findAgent(name)));
  return openRealReview(loaded, options, openDependencies(loaded));
}
