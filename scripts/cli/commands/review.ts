import { openReview } from '../../index.ts';
import type { Answer } from '../answer.ts';

type Flags = Parameters<typeof openReview>[1] & { export?: string; import?: string };

export async function review(name: string, flags: Flags): Promise<Answer> {
  const queue = await openReview(name, flags);
  await (await import('../review-page.ts')).openPage(queue);
  const summary = await queue.summarise();
  return { json: { name, kind: queue.kind, ...summary }, text: `${summary.marked} marked.` };
}
