import { propose } from '../../delivery/approval.ts';
import { insideConversation } from '../../workspace/conversation.ts';
import { recordApproval } from '../../workspace/evidence.ts';
import { Failure } from '../../workspace/failure.ts';
import { bullets } from '../../workspace/text.ts';
import { agentAwaiting } from '../agents.ts';
import type { Answer } from '../answer.ts';

export function approve(name: string | undefined, { dryRun }: { dryRun?: boolean }): Answer {
  if (!dryRun && insideConversation()) {
    throw new Failure(
      'no',
      `Only the user can approve a brief. Show it to them, and ask them to type /build ${name ?? '<name>'}.`,
    );
  }
  const agent = agentAwaiting('build', name);
  const { approval, changes, notices } = propose(agent);
  if (!dryRun) recordApproval(agent, approval);
  const lines = [
    dryRun
      ? `The brief and suite of ${agent.name} are ready for approval.`
      : `Approved the brief and suite of ${agent.name}.`,
    ...notices,
    ...(changes.length > 0 ? ['Since the last approval:', bullets(changes)] : []),
  ];
  return { json: { name: agent.name, approved: !dryRun, changes, notices, approval }, text: lines.join('\n') };
}
