import type { ValidationRun } from '../evals/validation/spec.ts';
import { summariseValidation } from '../evals/validation/summary.ts';
import { baselineSection, scoresSection } from './charts.ts';
import { changesSection, gridSection } from './grid.ts';
import { Markup, markup } from './markup.ts';
import style from './style.css?raw';
import { costSection, failureModesSection, repeatSection, triggersSection, verdictSection } from './summary.ts';
import { transcriptsSection } from './transcripts.ts';

/** One file that runs no script and fetches nothing. `command` repeats the run. */
export function renderPage(run: ValidationRun, command: string, validation = summariseValidation(run)): string {
  const sections = [
    verdictSection(run, validation),
    failureModesSection(run, validation),
    gridSection(validation),
    changesSection(run, validation),
    scoresSection(validation),
    baselineSection(validation),
    triggersSection(validation),
    transcriptsSection(run, validation),
    costSection(run, validation),
    repeatSection(run, validation, command),
  ];
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${run.spec.brief.name}: ${validation.verdict}</title>
<style>${new Markup(style)}</style></head>
<body><main>${sections}</main></body></html>
`.text;
}
