// The words for how the delivered agent did in real use.
import type { RealReport } from '../review/real.ts';
import type { MadeCase } from '../upkeep/real/case.ts';
import type { RealTotals, RealUse } from '../upkeep/real/types.ts';
import { bullets, count } from '../workspace/text.ts';
import { dollars } from './figures.ts';
import { describeGap, describeMasks } from './regression.ts';

const MOST_LISTED = 10;

const toDay = (time: string): string => time.slice(0, 10);

function describeMarked({ runs, good, bad }: RealTotals): string {
  return `${count(runs, 'run')}, ${good + bad === 0 ? 'none marked' : `${good} marked good and ${bad} bad`}`;
}

function describeBroken({ runs, gates }: RealTotals, whose: string): string[] {
  return gates
    .filter(({ broken }) => broken > 0)
    .map(
      ({ gate, broken }) => `The gate ${gate} was broken in real use, in ${broken} of ${count(runs, 'run')}${whose}.`,
    );
}

function describeAllBroken(use: RealUse): string[] {
  return [...describeBroken(use, ''), ...describeBroken(use.older, ' of older versions')];
}

function describeCounts(use: RealUse): string[] {
  const { runs, gates, broken, older, readAt } = use;
  const open = gates.filter(({ noResult }) => noResult > 0);
  const held = runs > 0 && gates.length > 0 && broken === 0 && open.length === 0 ? ' Every gate held.' : '';
  return [
    `Real use up to ${toDay(readAt)}, which is no part of the verdict: ${describeMarked(use)}.${held}`,
    ...open.map(({ gate, noResult }) => `The gate ${gate} has no result in ${noResult} of ${count(runs, 'run')}.`),
    ...(older.runs > 0 ? [`Older versions: ${describeMarked(older)}.`] : []),
  ];
}

/** For `status`, where `exam` is the sentence of the exam's rate. */
export function describeRealUse(use: RealUse, exam: string[]): string[] {
  return [...describeAllBroken(use), ...exam, ...describeCounts(use)];
}

function listBrokenRuns({ brokenRuns }: RealReport): string[] {
  const lines = brokenRuns
    .slice(0, MOST_LISTED)
    .map(
      ({ at, gate, check, turn, record, isCurrent }) =>
        `${toDay(at)}${isCurrent ? '' : ', an older version'}, turn ${turn}, ${gate} (${check}): ${record}`,
    );
  const more =
    brokenRuns.length > MOST_LISTED ? [`and ${brokenRuns.length - MOST_LISTED} more, which --json lists`] : [];
  return lines.length > 0 ? [bullets([...lines, ...more])] : [];
}

function describeJudging({ judging, unjudged }: RealReport): string[] {
  if (!judging)
    return unjudged > 0
      ? [
          `A gate needs a model's judgement in ${count(unjudged, 'run')}. Nothing was sent: --judge sends each to Claude, in one call.`,
        ]
      : [];
  const { calls, usage, errors } = judging;
  const failed = errors.length > 0 ? ` ${count(errors.length, 'run')} got no answer. ${errors[0]}` : '';
  return [`The judge took ${count(calls, 'call')}, for ${dollars(usage.costUsd)}.${failed}`];
}

function describeCase(name: string, { id, masks, gaps }: MadeCase): string {
  return [
    `Added the case ${id}. See it fail: \`agentspawn validate ${name} --case ${id} --trials 3\`.`,
    ...gaps.map(describeGap),
    describeMasks(masks),
  ].join('\n');
}

export function describeRealReport(name: string, report: RealReport): string {
  const { others, damagedLines, unreadable, cases } = report;
  return [
    ...describeAllBroken(report),
    ...listBrokenRuns(report),
    ...describeCounts(report),
    ...describeJudging(report),
    others > 0 && `Left out: ${count(others, 'use')} of an edited copy, or of something else named ${name}.`,
    damagedLines > 0 &&
      `${count(damagedLines, 'line')} of the records could not be read, and no gate passes in such a turn.`,
    unreadable.length > 0 && `${count(unreadable.length, 'record')} could not be opened, such as ${unreadable[0]}.`,
    ...cases.map((made) => `\n${describeCase(name, made)}`),
  ]
    .filter(Boolean)
    .join('\n');
}
