import type { Job } from '../evals/plan.ts';
import { PARENT } from '../evals/prepare/variants.ts';
import { nameAssignment } from '../evals/validation/summary.ts';
import { count } from '../workspace/text.ts';

const KINDS = ['agent', 'baseline', 'judge', 'trigger'] as const;

type Calls = Record<(typeof KINDS)[number], number>;

export function nameJob({ cell }: Job): string {
  return nameAssignment(cell.variant.label, cell.testCase.id);
}

/** The two more votes on a failed `judge:` check cannot be known beforehand. */
function countCalls({ cell: { variant, testCase }, context, needsJudge }: Job): Calls {
  const kind = variant.label === PARENT ? 'trigger' : variant.label;
  return { agent: 0, baseline: 0, judge: Number(needsJudge), trigger: 0, [kind]: context ? 0 : testCase.turns.length };
}

/** What `--dry-run` prints. */
export function describePlan(name: string, jobs: Job[]): { json: object; text: string } {
  const planned = jobs.map((job) => ({ job: nameJob(job), ...countCalls(job) }));
  const spell = (calls: Partial<Calls>): string =>
    KINDS.flatMap((kind) => (calls[kind] ? `${calls[kind]} ${kind}` : [])).join(', ');
  const totals = Object.fromEntries(KINDS.map((kind) => [kind, planned.reduce((sum, job) => sum + job[kind], 0)]));
  const total = Object.values(totals).reduce((sum, calls) => sum + calls, 0);
  const lines = [
    ...planned.map((job) => `${job.job}: ${spell(job) || 'run checks only'}`),
    total > 0 ? `${count(total, 'call')} planned: ${spell(totals)}.` : '0 calls planned: every result is stored.',
  ];
  return { json: { name, dryRun: true, calls: { ...totals, total }, planned }, text: lines.join('\n') };
}
