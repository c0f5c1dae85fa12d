import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { TrialResult } from '../evals/policy/trials.ts';
import type { Run, Spec } from '../evals/types.ts';
import type { Validation, ValidationRun } from '../evals/validation/summary.ts';
import { Failure } from '../workspace/failure.ts';
import { ifPresent, readText, writeAtomic } from '../workspace/files.ts';
import { isOurJunit, renderJunit } from './junit.ts';
import { reportPath, transcriptPath } from './paths.ts';
import { renderTranscript } from './transcript-file.ts';

export interface Outputs {
  /** Repeats the run. */
  command: string;
  junit?: string;
}

export function refuseForeignJunit(file: string | undefined): void {
  const taken = file && readText(file);
  if (taken && !isOurJunit(taken))
    throw new Failure('usage', `${file} exists, and agentspawn did not write it. Give --junit another path.`);
}

export function writeTranscripts(run: Run<Spec & { outputDir: string }>, results: TrialResult[]): void {
  for (const result of results) {
    const file = transcriptPath(run.spec, result.trial);
    const text = renderTranscript(run, result);
    if (ifPresent(() => readFileSync(file, 'utf8')) !== text) writeAtomic(file, text);
  }
}

/** Writes every file that the terminal text and the JSON name. */
export async function writeReports(
  run: ValidationRun,
  validation: Validation,
  { command, junit }: Outputs,
): Promise<void> {
  // Only a bundler can load the page's style sheet, and the benchmarks import this file without one.
  const { renderPage } = await import('./page.ts');
  writeTranscripts(
    run,
    [...validation.cases, ...validation.baselineCases].flatMap(({ trials }) => trials),
  );
  writeAtomic(reportPath(run.spec), renderPage(run, command, validation));
  if (junit) writeAtomic(resolve(junit), renderJunit(run, validation));
}
