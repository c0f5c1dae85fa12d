import { join } from 'node:path';
import type { Trial } from '../evals/types.ts';
import type { ValidationSpec } from '../evals/validation/spec.ts';

export function reportPath({ outputDir, variants: [{ backend }], recorded }: ValidationSpec): string {
  return join(outputDir, 'reports', `${backend}${recorded ? '' : '-comparison'}.html`);
}

export function transcriptPath({ outputDir }: { outputDir: string }, trial: Trial): string {
  return join(outputDir, 'transcripts', `${trial.id}.md`);
}
