import { refuseConversationSandbox } from '../../backends/conversation.ts';
import { openReview } from '../../index.ts';
import { describeMarks } from '../../report/marks.ts';
import { insideConversation } from '../../workspace/conversation.ts';
import { Failure } from '../../workspace/failure.ts';
import type { Answer } from '../answer.ts';

type Flags = Parameters<typeof openReview>[1] & { export?: string; import?: string };

export async function review(name: string, flags: Flags): Promise<Answer> {
  if (flags.import !== undefined && insideConversation())
    throw new Failure(
      'no',
      `Only the user can mark replies. Ask them to run \`agentspawn review ${name} --import <file>\` in their own terminal.`,
    );
  if (flags.since !== undefined && !flags.real) throw new Failure('usage', '--since goes with --real. Add that.');
  refuseConversationSandbox();
  const queue = await openReview(name, flags);
  if (flags.export !== undefined) return (await import('../review-sheet.ts')).exportSheet(queue, flags.export, flags);
  if (flags.import !== undefined) return (await import('../review-sheet.ts')).importSheet(queue, flags.import);
  await (await import('../review-page.ts')).openPage(queue);
  const summary = await queue.summarise();
  return { json: { name, kind: queue.kind, ...summary }, text: describeMarks(queue, summary) };
}
