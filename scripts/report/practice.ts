import { stripVTControlCharacters } from 'node:util';
import { FEWEST_ROWS } from '../dataset/examples.ts';
import { reaches } from '../evals/exam/verdict.ts';
import { CHOSEN, listFailedChecks, type TrialResult } from '../evals/policy/trials.ts';
import { type Miss, type PracticeSpec, summarisePractice } from '../evals/practice.ts';
import type { CaseCheck, Run } from '../evals/types.ts';
import { findPlaceholders } from '../formats/placeholders.ts';
import { findColumn } from '../formats/table.ts';
import type { PracticeResult } from '../public/results.ts';
import { shortPath } from '../workspace/paths.ts';
import { clip, count, oneLine } from '../workspace/text.ts';
import { ROW_FAULTS } from './exam.ts';
import { describeSample } from './examples.ts';
import { describeFailedCheck } from './failures.ts';
import { describeChoices, describeShare, describeSpent, roundToHundred } from './figures.ts';
import { MODEL_JUDGED } from './judged.ts';
import { transcriptPath } from './paths.ts';
import { renderBreakdown, renderConfusion } from './text-table.ts';

const MOST_MISSES = 30;
const OUTPUT_LINES = 15;
const LABEL_KINDS: CaseCheck['kind'][] = ['reply-is', 'reply-contains', 'reply-matches'];

const quote = (text = ''): string => JSON.stringify(clip(oneLine(text), 300));

function describeCommand({ command, output }: Miss['commands'][number]): string[] {
  const lines = stripVTControlCharacters(output)
    .split(/[\r\n]/)
    .filter((line) => line.trim());
  const end = lines.slice(-OUTPUT_LINES).map((line) => `  ${clip(line.replace(/\p{Cc}/gu, ' '), 200)}`);
  return [`\`${oneLine(command)}\` failed:`, ...end];
}

/** The checks that `expected …, got …` says all about: they hold the last reply to the row's label, and nothing else. */
function listLabelChecks({ label }: PracticeSpec, { testCase }: TrialResult): CaseCheck[] {
  return testCase.checks.filter(({ kind, gate, turn, text }) => {
    const names = findPlaceholders(text);
    const namesLabel = label !== undefined && names.length > 0 && names.every((name) => findColumn([label], name));
    return namesLabel && !gate && turn === testCase.user.turns.length && LABEL_KINDS.includes(kind);
  });
}

function describeMiss(spec: PracticeSpec, { input, expected, got, commands, fault, result }: Miss): string {
  const { testCase, chosen } = result;
  const failed = listFailedChecks(result).filter(({ id }) => id !== CHOSEN);
  const hasFailed = ({ id }: CaseCheck): boolean => failed.some((check) => check.id === id);
  const byLabel = listLabelChecks(spec, result).filter(hasFailed);
  const own = testCase.checks.filter(({ gate }) => !gate);
  // Beside another check's failure, the label would point at a part of the answer that was right.
  const showsLabel = expected !== undefined && (byLabel.length > 0 || !own.some(hasFailed));
  const told = [...(showsLabel ? byLabel : []), ...own.filter(({ kind }) => kind === 'run')];
  const others = failed.filter(({ id, gate }) => gate || told.every((check) => check.id !== id));
  const isJudged = result.lowScores.length > 0 || own.some((check) => check.kind === 'judge' && hasFailed(check));
  const reply = `${chosen === false ? 'not chosen, ' : ''}got ${quote(got)}`;
  const details = [
    ...(showsLabel ? [`expected ${quote(expected)}, ${reply}`] : isJudged || chosen === false ? [reply] : []),
    ...commands.flatMap(describeCommand),
    ...others.map((check) => describeFailedCheck(result, check)),
    ...result.lowScores.map(({ dimension, score, reason }) => `${dimension} scored ${score}: ${quote(reason)}`),
    ...(fault ? [`Wrong because ${ROW_FAULTS[fault]}.`] : []),
    shortPath(transcriptPath(spec, result.trial)),
  ];
  return [`- ${quote(input)}`, ...details].join('\n  ');
}

function advise(passed: number, total: number, goal: number | undefined, missing: number): string {
  const share = passed / total;
  const isFew = total < FEWEST_ROWS;
  const rate = `${isFew ? `${passed} of ${total}` : `About ${roundToHundred(share, goal)} in 100`} are right in practice`;
  if (missing > 0) return `${rate} so far. Run it again for the rest.`;
  if (isFew) return `${rate}, which are too few to go by.`;
  if (goal === undefined) return `${rate}.`;
  return reaches(share, goal)
    ? `${rate}, which reaches your goal of ${goal}. Validate it to learn how it does on new work.`
    : `${rate}, which is below your goal of ${goal}. Fix the misses below before it takes the exam.`;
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
  const { passed, total, missing, confusion, choices, checks, groups, judged } = practice;
  const misses = practice.misses.map(({ result, ...miss }) => ({
    ...miss,
    chosen: result.chosen,
    failed: listFailedChecks(result).map(({ gate, text }) => (gate ? `gate ${gate}: ${text}` : text)),
    checks: listFailedChecks(result).map((check) => ({
      check: check.text,
      message: describeFailedCheck(result, check),
      expected: check.expected,
      got: check.got,
    })),
    transcript: transcriptPath(spec, result.trial),
  }));
  const cause = stopped ?? errors[0]?.message ?? 'A check could not be decided.';
  const lines = [
    total > 0
      ? `${brief.name}: ${advise(passed, total, brief.goal, missing)}\nIt is right on ${passed} of ${total} practice rows (${describeShare(passed / total)}), goal ${brief.goal}%.`
      : `${brief.name}: no practice row has a result.`,
    'The builder may learn from these rows, so this is not its accuracy on new work. No verdict was changed.',
    ...(judged ? [MODEL_JUDGED] : []),
    ...(spec.sampledFrom ? [describeSample(spec.sampledFrom)] : []),
    ...(missing > 0 ? [`No result for ${count(missing, 'row')}: ${cause}`] : []),
    ...(choices ? [`${describeChoices(choices, 'row')}.`] : []),
    ...renderBreakdown(practice),
    ...renderConfusion(confusion),
    ...practice.misses.slice(0, MOST_MISSES).map((miss) => describeMiss(spec, miss)),
    ...(misses.length > MOST_MISSES ? [`and ${misses.length - MOST_MISSES} more misses, in --json`] : []),
    describeSpent(usage, costKnown, calls),
  ];
  return {
    json: {
      name: brief.name,
      practice: { passed, total, missing, misses, confusion, choices, checks, groups, judged },
      calls,
      errors,
      cost: { known: costKnown, spent: usage },
    },
    text: lines.join('\n'),
  };
}
