import { findAgent } from '../agent/find.ts';
import type { LoadedAgent } from '../agent/load.ts';
import { requireRunnable } from '../lint/runnable.ts';
import { openQueue, type QueueOptions } from '../review/rows.ts';
import { openSuiteQueue } from '../review/suite.ts';
import type { ReviewQueue } from '../review/types.ts';
import { readVerdict } from '../workspace/evidence.ts';
import { openDependencies } from './dependencies.ts';

export interface ReviewOptions extends Partial<QueueOptions> {
  suite?: boolean;
}

/** What is not given is as in the last verdict, on the brief's first host. */
export function recallSelection({ agent, brief }: LoadedAgent, options: ReviewOptions): Omit<QueueOptions, 'practice'> {
  const { backend = brief.hosts[0] ?? 'claude' } = options;
  const last = readVerdict(agent, backend);
  const { model = last?.model, judgeModel = last?.judgeModel, userModel = last?.userModel } = options;
  return { backend, model, judgeModel, userModel };
}

export function openReview(name: string, options: ReviewOptions): Promise<ReviewQueue> {
  const { loaded } = requireRunnable(findAgent(name));
  const selection = recallSelection(loaded, options);
  if (options.suite) return openSuiteQueue(loaded, selection, openDependencies(loaded));
  return openQueue(loaded, { ...selection, practice: options.practice }, openDependencies(loaded));
}
