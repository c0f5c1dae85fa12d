// The queue in which the user may overrule the judge: each `judge:` statement of the suite, with the reply it is about.
import type { LoadedAgent } from '../agent/load.ts';
import type { Dependencies } from '../evals/dependencies.ts';
import { readCells } from '../evals/evaluate.ts';
import { listDistinctChecks } from '../evals/grade/pending.ts';
import { findDecidingGrade } from '../evals/policy/grades.ts';
import { isBinding, nameJudgedReply } from '../evals/policy/rulings.ts';
import { summariseTrial } from '../evals/policy/trials.ts';
import type { BlobStore } from '../evals/store/blobs.ts';
import type { CaseCheck, Trial, TrialContext } from '../evals/types.ts';
import { buildValidationSpec, type Selection } from '../evals/validation/spec.ts';
import { Failure } from '../workspace/failure.ts';
import { readMarks } from '../workspace/user-marks.ts';
import { toQueueEntry } from './entries.ts';
import { createQueue, type QueueEntry } from './queue.ts';
import type { ReviewQueue } from './types.ts';

type Statement = QueueEntry & { trial: Trial };

const NEEDS_REASON = 'To overrule the judge, give your reason in the note.';

function describeTask({ testCase, trial }: TrialContext, { args, turn, toEnd, gate }: CaseCheck): string {
  const where = [`Case ${testCase.id}`, gate && `gate ${gate}`, trial.turns.length > 1 && !toEnd && `reply ${turn}`];
  return `${where.filter(Boolean).join(', ')}. Mark it good if this is true, and bad if not: ${args.join('')}`;
}

function listStatements(context: TrialContext, blobs: BlobStore): Statement[] {
  const { trial, testCase } = context;
  if (trial.turns.length === 0) return [];
  return listDistinctChecks(context).flatMap((check) => {
    const grade = check.kind === 'judge' ? findDecidingGrade(context, check.id) : undefined;
    if (!grade || grade.status === 'open') return [];
    const { content } = toQueueEntry(summariseTrial(context), blobs);
    return {
      trial,
      content: {
        ...content,
        id: nameJudgedReply(trial, check.id),
        task: describeTask(context, check),
        isStatement: true,
      },
      stored: { trial: trial.id, case: testCase.id, check: check.id },
      judge: { passed: grade.status === 'passed', reason: grade.reason ?? '' },
    };
  });
}

export async function openSuiteQueue(
  loaded: LoadedAgent,
  selection: Omit<Selection, 'baseline'>,
  dependencies: Dependencies,
): Promise<ReviewQueue> {
  const { agent } = loaded;
  const { spec } = await buildValidationSpec(loaded, { ...selection, baseline: false }, dependencies);
  const assignments = spec.assignments.filter(({ variant }) => variant === spec.variants[0].label);
  const { cells } = await readCells({ ...spec, assignments }, dependencies);
  // The judge's failures come first, since they are what stops a delivery.
  const statements = cells
    .flatMap(({ contexts }) => contexts.toSorted((a, b) => a.trial.endedAt - b.trial.endedAt))
    .flatMap((context) => listStatements(context, dependencies.blobs))
    .sort((a, b) => Number(a.judge?.passed) - Number(b.judge?.passed));
  const byId = new Map<string, Statement>();
  for (const statement of statements) if (!byId.has(statement.content.id)) byId.set(statement.content.id, statement);
  if (byId.size === 0)
    throw new Failure(
      'usage',
      `This machine has no reply of ${agent.name} that a \`judge:\` check of the suite decided, and no other check can be overruled. If the suite has such a check, run \`agentspawn validate ${agent.name} --fresh\` first.`,
    );

  const queue = createQueue({ agent, kind: 'suite', entries: [...byId.values()] });
  const markAll: ReviewQueue['markAll'] = async (marks) => {
    await queue.markAll(marks);
    // A failed grade keeps a note of its trial outside the workspace, so removing the record does not undo the mark.
    for (const { id, mark } of marks) {
      const { trial } = byId.get(id) as Statement;
      if (mark === 'bad')
        dependencies.store.saveGrades(trial, [
          { trial: trial.id, check: id, by: { grader: 'user' }, status: 'failed' },
        ]);
    }
  };
  return {
    ...queue,
    markAll,
    mark: (id, given) => markAll([{ ...given, id }]),
    async judgeOf(id) {
      const judge = await queue.judgeOf(id);
      const { mark, note = '' } = readMarks(agent, 'suite').get(id) ?? {};
      const lacksReason = judge?.passed === false && !isBinding({ passed: mark === 'good', reason: note });
      return lacksReason ? { ...judge, reason: `${judge.reason}\n${NEEDS_REASON}` } : judge;
    },
  };
}
