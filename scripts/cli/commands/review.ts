import { refuseConversationSandbox } from '../../backends/conversation.ts';
import { openReview } from '../../index.ts';
import { describeMarks } from '../../report/marks.ts';
import type { ReviewQueue } from '../../review/types.ts';
import { insideConversation } from '../../workspace/conversation.ts';
import { Failure } from '../../workspace/failure.ts';
import type { Answer } from '../answer.ts';
import type { RealFlags } from '../review-real.ts';

type Flags = Parameters<typeof openReview>[1] & RealFlags & { real?: boolean; export?: string; import?: string };

async function markQueue(queue: ReviewQueue, flags: Flags): Promise<Answer> {
  const { name } = queue;
  if (flags.export !== undefined) return (await import('../review-sheet.ts')).exportSheet(queue, flags.export, flags);
  if (flags.import !== undefined) return (await import('../review-sheet.ts')).importSheet(queue, flags.import);
  await (await import('../review-page.ts')).openPage(queue);
  const summary = await queue.summarise();
  return { json: { name, kind: queue.kind, ...summary }, text: describeMarks(queue, summary) };
}

function refuseStrayFlags({ real, since, judge, page, maxCost }: Flags): void {
  const stray = (since !== undefined && '--since') || (judge && '--judge') || (page === false && '--no-page');
  if (stray && !real) throw new Failure('usage', `${stray} goes with --real. Add that.`);
  if (maxCost !== undefined && !judge) throw new Failure('usage', '--max-cost goes with --judge. Add that.');
}

export async function review(name: string, flags: Flags): Promise<Answer> {
  refuseStrayFlags(flags);
  if (flags.import !== undefined && insideConversation())
    throw new Failure(
      'no',
      `Only the user can mark replies. Ask them to run \`agentspawn review ${name} --import <file>\` in their own terminal.`,
    );
  refuseConversationSandbox();
  const mark = (queue: ReviewQueue): Promise<Answer> => markQueue(queue, flags);
  if (flags.real) return (await import('../review-real.ts')).reviewReal(name, flags, mark);
  return mark(await openReview(name, flags));
}
