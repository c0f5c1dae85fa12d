import type { Finding } from '../evals/findings.ts';
import type { Job } from '../evals/plan.ts';
import { nameAssignment } from '../evals/progress.ts';
import { countMostTurns, countMostUserCalls } from '../evals/turns.ts';
import type { PlannedCalls, ValidatePlanResult } from '../public/results.ts';
import { count } from '../workspace/text.ts';
import { explainFinding } from './findings.ts';

const KINDS = ['agent', 'baseline', 'user', 'judge', 'trigger'] as const;

/** The two more votes on a failed `judge:` check cannot be known beforehand. A simulated conversation counts at its longest. */
function countCalls({ cell: { variant, testCase }, context, needsJudge }: Job): PlannedCalls {
  const kind = variant.role === 'parent' ? 'trigger' : variant.role;
  return {
    agent: 0,
    baseline: 0,
    judge: Number(needsJudge),
    trigger: 0,
    [kind]: context ? 0 : countMostTurns(testCase),
    ...(!context && testCase.user.simulated && { user: countMostUserCalls(testCase) }),
  };
}

function addCalls(parts: PlannedCalls[]): PlannedCalls {
  const sums = KINDS.map((kind) => [kind, parts.reduce((sum, part) => sum + (part[kind] ?? 0), 0)]);
  return Object.fromEntries(sums.filter(([kind, sum]) => kind !== 'user' || sum));
}

/** What `--dry-run` prints. */
export function describePlan(
  name: string,
  { suite, exam, obstacle, isPractice }: { suite: Job[]; exam: Job[]; obstacle?: Finding; isPractice?: boolean },
): { json: ValidatePlanResult; text: string } {
  const planned = [
    ...suite.map((job) => ({ job: nameAssignment(job.cell.variant, job.cell.testCase.id), ...countCalls(job) })),
    ...(exam.length > 0 ? [{ job: 'the exam, if the suite passes', ...addCalls(exam.map(countCalls)) }] : []),
  ];
  const spell = (calls: PlannedCalls): string =>
    KINDS.flatMap((kind) => (calls[kind] ? `${calls[kind]} ${kind}` : [])).join(', ');
  const totals = addCalls(planned);
  const total = Object.values(totals).reduce((sum, calls) => sum + calls, 0);
  const warnings = obstacle && [`The exam will not be taken. ${explainFinding(obstacle)}`];
  const rows = new Set(suite.map(({ cell }) => cell.testCase.id)).size;
  const listed = isPractice && rows > 0 ? [{ job: count(rows, 'practice row'), ...totals }] : planned;
  const lines = [
    ...listed.map((job) => `${job.job}: ${spell(job) || 'run checks only'}`),
    total > 0
      ? `${count(total, 'call')} planned: ${spell(totals)}.`
      : `0 calls planned${obstacle ? '' : ': every result is stored'}.`,
    ...(totals.user ? ['A simulated user may be done sooner, which takes fewer calls.'] : []),
    ...(warnings ?? []).map((warning) => `Warning: ${warning}`),
  ];
  return { json: { name, dryRun: true, calls: { ...totals, total }, planned, warnings }, text: lines.join('\n') };
}
