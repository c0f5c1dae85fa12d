import type { Step } from '../delivery/plan.ts';
import { Failure } from '../workspace/failure.ts';
import { shortPath } from '../workspace/paths.ts';

export const FIX_CONFLICTS = 'Move those files away, or pass --force to replace them and keep a backup.';

export function stepsAsJson(steps: Step[]): object[] {
  return steps.map(({ action, file, why }) => ({ action, file, why }));
}

export function stepsAsText(steps: Step[]): string[] {
  return steps.map(({ action, file, why }) => `  ${action.padEnd(8)} ${shortPath(file)}${why ? ` (${why})` : ''}`);
}

export function conflictsIn(steps: Step[], force = false): Step[] {
  return force ? [] : steps.filter(({ action }) => action === 'conflict');
}

export function refuseConflicts(conflicts: Step[], details: object = {}): void {
  if (conflicts.length === 0) return;
  throw new Failure(
    'no',
    ['Nothing was written, because of:', ...stepsAsText(conflicts), FIX_CONFLICTS].join('\n'),
    details,
  );
}
