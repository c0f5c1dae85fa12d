import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { TrialResult } from '../evals/policy/trials.ts';
import type { Run, Spec } from '../evals/types.ts';
import type { Validation, ValidationRun } from '../evals/validation/summary.ts';
import { Failure } from '../workspace/failure.ts';
import { ifPresent, readText, writeAtomic } from '../workspace/files.ts';
import { hashValue } from '../workspace/hash.ts';
import { isOurJunit, renderJunit } from './junit.ts';
import { reportPath, transcriptPath } from './paths.ts';
import { renderTranscript } from './transcript-file.ts';

export interface Outputs {
  /** Repeats the run. */
  command: string;
  junit?: string;
  /** Of the files that were validated. */
  fingerprint: string;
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

/** With the same suite, trials and grades, the transcripts are those that the last run wrote. */
function updateTranscripts(run: ValidationRun, results: TrialResult[], fingerprint: string): void {
  const folder = join(run.spec.outputDir, 'transcripts');
  const note = join(folder, '.written');
  const state = (): string =>
    hashValue([
      fingerprint,
      readdirSync(folder),
      results.map(({ trial, grades }) => [trial.id, trial.status, grades.length]),
    ]);
  if (existsSync(note) && readText(note) === state()) return;
  writeAtomic(note, '');
  writeTranscripts(run, results);
  writeAtomic(note, state());
}

/** Writes every file that the terminal text and the JSON name. */
export async function writeReports(
  run: ValidationRun,
  validation: Validation,
  { command, junit, fingerprint }: Outputs,
): Promise<void> {
  // Only a bundler can load the page's style sheet, and the benchmarks import this file without one.
  const { renderPage } = await import('./page.ts');
  const results = [...validation.cases, ...validation.baselineCases].flatMap(({ trials }) => trials);
  updateTranscripts(run, results, fingerprint);
  writeAtomic(reportPath(run.spec), renderPage(run, command, validation));
  if (junit) writeAtomic(resolve(junit), renderJunit(run, validation));
}
