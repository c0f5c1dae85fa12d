import { stripVTControlCharacters } from 'node:util';
import { listFailedChecks } from '../evals/policy/trials.ts';
import { type Miss, type PracticeSpec, summarisePractice } from '../evals/practice.ts';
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
const OUTPUT_LINES = 15;

const quote = (text = ''): string => JSON.stringify(clip(oneLine(text), 300));

function describeCommand({ command, output }: Miss['commands'][number]): string[] {
  const lines = stripVTControlCharacters(output)
    .split(/[\r\n]/)
    .filter((line) => line.trim());
  const end = lines.slice(-OUTPUT_LINES).map((line) => `  ${clip(line.replace(/\p{Cc}/gu, ' '), 200)}`);
  return [`\`${oneLine(command)}\` failed:`, ...end];
}

function describeMiss(spec: PracticeSpec, { input, expected, got, commands, fault, result }: Miss): string {
  const reply = `${result.chosen === false ? 'not chosen, ' : ''}got ${quote(got)}`;
  const others = listFailedChecks(result).filter(({ id, gate }) => {
    const isCommand = result.testCase.checks.some((check) => check.id === id && check.kind === 'run');
    return gate || (expected === undefined && !isCommand);
  });
  const details = [
    ...(expected === undefined ? [] : [`expected ${quote(expected)}, ${reply}`]),
    ...commands.flatMap(describeCommand),
    ...others.map((check) => describeFailedCheck(result, check)),
    ...(fault ? [`Wrong because ${ROW_FAULTS[fault]}.`] : []),
    shortPath(transcriptPath(spec, result.trial)),
  ];
  return [`- ${quote(input)}`, ...details].join('\n  ');
}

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
    ...practice.misses.slice(0, MOST_MISSES).map((miss) => describeMiss(spec, miss)),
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
