// What a pull request fixed, broke and weakened, in the same words for `verify` and `validate`.
import type { Weakening } from '../agent/weakened.ts';
import type { SinceBase } from '../delivery/since-base.ts';
import type { FindingCode } from '../evals/findings.ts';
import { compareCases } from '../evals/validation/shipped.ts';
import type { BaseChanges } from '../public/results.ts';
import type { CaseSummary, StoredWarning } from '../workspace/evidence.ts';
import type { Host } from '../workspace/hosts.ts';
import { bullets, count } from '../workspace/text.ts';
import { describeShare } from './figures.ts';
import { code, listNames, listSentences, paragraphs } from './markdown.ts';

const MOST_NAMES = 20;
const MOST_WEAKENINGS = 50;

const WEAKENING_WARNINGS: string[] = [
  'dropped-failures',
  'exam-goal-lowered',
  'exam-dropped-misses',
  'exam-removed',
] satisfies FindingCode[];

/** The results of the checkout's files on one host. */
export interface PresentResults {
  host: Host;
  cases: CaseSummary[];
  exam?: { passed: number; total: number; judged?: boolean };
  findings?: StoredWarning[];
}

function describeWeakening({ code: kind, params }: Weakening): string {
  switch (kind) {
    case 'part':
      return `${params.part} was ${params.change}`;
    case 'check':
      return `${params.part} no longer checks: ${params.check}`;
    case 'unhidden':
      return `${params.part} no longer hides ${params.glob}`;
    case 'rewritten':
      return `${params.part} has a change to its ${params.aspect}`;
    case 'lowered':
      return `the ${params.setting} was lowered from ${params.from} to ${params.to}`;
    case 'rows':
      return `of ${count(params.total, 'held-out row')}, ${params.lost} removed or changed`;
    case 'unreadable':
      return `${params.file} cannot be read on one side, so the tests were not compared`;
  }
}

/** A case may be added, fail and be rewritten within one pull request. Only the run's own warnings show that. */
function listNewWarnings({ verdicts }: SinceBase, present: PresentResults[]): string[] {
  const known = verdicts.flatMap(({ findings = [] }) => findings.map(({ text }) => text));
  const warnings = present.flatMap(({ findings = [] }) => findings);
  const texts = warnings.filter((warning) => WEAKENING_WARNINGS.includes(warning.code)).map(({ text }) => text);
  return [...new Set(texts)].filter((text) => !known.includes(text));
}

export function summariseSinceBase(since: SinceBase, present: PresentResults[]): BaseChanges {
  const results = present.flatMap(({ host, cases, exam }) => {
    const before = since.verdicts.find(({ environment }) => environment.backend === host);
    if (!before) return [];
    const { changes, difference } = compareCases(before.cases, cases);
    const rates = before.exam?.total && exam?.total ? [before.exam, exam] : [];
    const [then, now] = rates.map(({ passed, total }) => passed / total);
    return {
      host,
      fixed: difference.fixed,
      broken: difference.broken,
      scoredHigher: difference.scoredHigher,
      scoredLower: difference.scoredLower,
      added: changes.flatMap(({ id, before: old, after }) => (!old && after ? { id, status: after.status } : [])),
      noResult: changes.filter(({ change }) => change === 'no result').map(({ id }) => id),
      exam:
        then === undefined || now === undefined
          ? undefined
          : { before: then, after: now, ...(exam?.judged && { judged: true }) },
    };
  });
  const weakened = [...listNewWarnings(since, present), ...since.weakened.map(describeWeakening)];
  return { base: since.base, results, weakened };
}

function listResults({ results }: BaseChanges, names: (ids: string[]) => string): string[] {
  if (results.length === 0) return ['Fixed and broken: unknown, since one side has no results to compare.'];
  return results.flatMap(({ host, fixed, broken, scoredHigher, scoredLower, added, noResult, exam }) => {
    const on = results.length > 1 ? ` on ${host}` : '';
    const listNew = (status: string): string[] => added.filter((one) => one.status === status).map(({ id }) => id);
    const others = {
      'Scored higher': scoredHigher,
      'Scored lower': scoredLower,
      'New and passing': listNew('passed'),
      'New and failing': listNew('failed'),
    };
    return [
      `Fixed${on}: ${names(fixed) || 'none'}`,
      `Broken${on}: ${names(broken) || 'none'}`,
      ...Object.entries(others).flatMap(([label, ids]) => (ids.length > 0 ? `${label}${on}: ${names(ids)}` : [])),
      ...(noResult.length > 0 ? [`No result here${on}: ${count(noResult.length, 'case')}`] : []),
      ...(exam
        ? [
            `Exam${on}: from ${describeShare(exam.before)} to ${describeShare(exam.after)}${exam.judged ? ", on the judge's grades alone" : ''}`,
          ]
        : []),
    ];
  });
}

export function describeSinceBase(changes: BaseChanges): string[] {
  const lines = listResults(changes, (ids) => ids.join(', '));
  const weakened = changes.weakened.map((sentence) => `May be weaker: ${sentence}`);
  return [`Against ${changes.base}:`, ...[...lines, ...weakened].map((line) => `  ${line}`)];
}

export function renderSinceBase(changes: BaseChanges): string {
  const { base, weakened } = changes;
  return paragraphs(
    `Against ${code(base)}:`,
    bullets(listResults(changes, (ids) => listNames(ids, MOST_NAMES))),
    weakened.length > 0
      ? paragraphs('**The tests may be weaker. Review these changes:**', listSentences(weakened, MOST_WEAKENINGS))
      : 'No test was weakened.',
  );
}
