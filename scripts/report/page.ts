import type { Subject } from '../evals/subject.ts';
import type { Validation } from '../evals/validate.ts';
import { baselineSection, scoresSection } from './charts.ts';
import { changesSection, gridSection } from './grid.ts';
import { Markup, markup } from './markup.ts';
import style from './style.css?raw';
import { costSection, failureModesSection, repeatSection, triggersSection, verdictSection } from './summary.ts';
import { transcriptsSection } from './transcripts.ts';

/** One file that runs no script and fetches nothing. `command` repeats the run. */
export function reportPage(subject: Subject, validation: Validation, command: string): string {
  const sections = [
    verdictSection(subject, validation),
    failureModesSection(subject, validation),
    gridSection(validation),
    changesSection(validation),
    scoresSection(validation),
    baselineSection(validation),
    triggersSection(validation),
    transcriptsSection(validation),
    costSection(validation),
    repeatSection(validation, command),
  ];
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${subject.agent.name}: ${validation.verdict}</title>
<style>${new Markup(style)}</style></head>
<body><main>${sections}</main></body></html>
`.text;
}
