import { type PracticeSpec, summarisePractice } from '../evals/practice.ts';
import type { Run } from '../evals/types.ts';
import type { PracticeResult } from '../public/results.ts';
import { shortPath } from '../workspace/paths.ts';
import { clip, count, oneLine } from '../workspace/text.ts';
import { ROW_FAULTS } from './exam.ts';
import { describeSample } from './examples.ts';
import { describeFailedCheck } from './failures.ts';
import { describeChoices, describeCost, describeShare } from './figures.ts';
import { transcriptPath } from './paths.ts';
import { renderConfusion } from './text-table.ts';

const MOST_MISSES = 30;

const quote = (text = ''): string => JSON.stringify(clip(oneLine(text), 300));

/** What `validate --practice` prints. */
export function describePractice(
  run: Run<PracticeSpec>,
  practice = summarisePractice(run),
): { json: PracticeResult; text: string } {
  const { spec, calls, usage, stopped, errors } = run;
  const {
    brief,
    variants: [{ costKnown }],
  } = spec;
  const { passed, total, missing, confusion, choices } = practice;
  const misses = practice.misses.map(({ result: { checks, trial, chosen }, ...miss }) => ({
    ...miss,
    chosen,
    failed: checks
      .filter(({ status }) => status === 'failed')
      .map(({ gate, text }) => (gate ? `gate ${gate}: ${text}` : text)),
    transcript: transcriptPath(spec, trial),
  }));
  const cause = stopped ?? errors[0]?.message ?? 'A check could not be decided.';
  const lines = [
    total > 0
      ? `${brief.name}: right on ${passed} of ${total} practice rows (${describeShare(passed / total)}), goal ${brief.goal}%.`
      : `${brief.name}: no practice row has a result.`,
    'The builder may learn from these rows, so this is not its accuracy on new work. No verdict was changed.',
    ...(spec.sampledFrom ? [describeSample(spec.sampledFrom)] : []),
    ...(missing > 0 ? [`No result for ${count(missing, 'row')}: ${cause}`] : []),
    ...(choices ? [`${describeChoices(choices, 'row')}.`] : []),
    ...renderConfusion(confusion),
    ...practice.misses.slice(0, MOST_MISSES).map(({ input, expected, got, fault, result }) => {
      const gates = result.checks
        .filter(({ gate, status }) => gate && status === 'failed')
        .map((check) => `\n  ${describeFailedCheck(result, check)}`);
      return `- ${quote(input)}\n  expected ${quote(expected)}, ${result.chosen === false ? 'not chosen, ' : ''}got ${quote(got)}${gates.join('')}${fault ? `\n  Wrong because ${ROW_FAULTS[fault]}.` : ''}\n  ${shortPath(transcriptPath(spec, result.trial))}`;
    }),
    ...(misses.length > MOST_MISSES ? [`and ${misses.length - MOST_MISSES} more misses, in --json`] : []),
    `Cost: ${costKnown ? '' : 'unknown. '}${describeCost(usage, costKnown)} in ${count(calls, 'call')}`,
  ];
  return {
    json: {
      name: brief.name,
      practice: { passed, total, missing, misses, confusion, choices },
      calls,
      errors,
      cost: { known: costKnown, spent: usage },
    },
    text: lines.join('\n'),
  };
}
