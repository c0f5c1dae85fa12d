import { beginShellCall } from '../../workspace/shell-calls.ts';
import { readHookContext } from '../context.ts';
import { installedIn, watchedFolders } from '../installed.ts';
import { takeInventory } from '../inventory.ts';
import { decideEvaluator } from '../own-command.ts';
import { attempt, failClosed } from '../protocol.ts';
import { decideReviewCall } from '../review.ts';

const NO_PROCESS = -1;

// This fails closed because, without Node, the scan after the call could not run either.
failClosed((event) => {
  const context = readHookContext(event);
  const decision = { ...decideReviewCall(event), ...decideEvaluator(context, event) };
  if (context.isActive && !decision.refusal) {
    const installed = Object.fromEntries(watchedFolders(context, event).map((folder) => [folder, installedIn(folder)]));
    const agents = attempt(() => takeInventory(context.workspace, event));
    beginShellCall(event.tool_use_id ?? '', {
      caller: Number(process.env.CLAUDE_PID) || NO_PROCESS,
      cwd: event.cwd,
      installed,
      agents,
    });
  }
  return decision;
});
