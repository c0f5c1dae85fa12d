import { openReview } from '../../index.ts';
import type { ReviewQueue } from '../../review/types.ts';
import { insideConversation } from '../../workspace/conversation.ts';
import { Failure } from '../../workspace/failure.ts';
import type { Answer } from '../answer.ts';

type Flags = Parameters<typeof openReview>[1] & { export?: string; import?: string };

/** The address lets its holder mark, so only the user's own terminal may show it. */
export const mayShowAddress = (): boolean => process.stderr.isTTY === true && !insideConversation();

async function openPage(_queue: ReviewQueue): Promise<void> {
  throw new Failure('usage', 'Give --export or --import.');
}

export async function review(name: string, flags: Flags): Promise<Answer> {
  const queue = await openReview(name, flags);
  await openPage(queue);
  const summary = await queue.summarise();
  return { json: { name, kind: queue.kind, ...summary }, text: `${summary.marked} marked.` };
}
