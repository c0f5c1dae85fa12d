import { findAgent } from '../agent/find.ts';
import { requireRunnable } from '../lint/runnable.ts';
import { openQueue, type QueueOptions } from '../review/rows.ts';
import { openSuiteQueue } from '../review/suite.ts';
import type { ReviewQueue } from '../review/types.ts';
import { readVerdict } from '../workspace/evidence.ts';
import { openDependencies } from './dependencies.ts';

export interface ReviewOptions extends Partial<QueueOptions> {
  suite?: boolean;
}

/** With no options, these are the replies behind the last verdict, on the brief's first host. */
export function openReview(name: string, options: ReviewOptions): Promise<ReviewQueue> {
  const { loaded } = requireRunnable(findAgent(name));
  const { practice, backend = loaded.brief.hosts[0] ?? 'claude' } = options;
  const last = readVerdict(loaded.agent, backend);
  const { model = last?.model, judgeModel } = options;
  if (options.suite) return openSuiteQueue(loaded, { backend, model, judgeModel }, openDependencies(loaded));
  return openQueue(loaded, { practice, backend, model, judgeModel }, openDependencies(loaded));
}
