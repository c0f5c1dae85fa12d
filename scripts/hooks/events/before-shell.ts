import { beginShellCall } from '../../workspace/shell-calls.ts';
import { installedIn, watchedFolders } from '../installed.ts';
import { ruleOnEvaluator } from '../own-command.ts';
import { failClosed } from '../protocol.ts';
import { readHookContext } from '../site.ts';

// This fails closed because, without Node, the sweep after the call could not run either.
failClosed((event) => {
  const site = readHookContext(event);
  const ruling = ruleOnEvaluator(site, event);
  if (site.isActive && !ruling.refusal) {
    const installed = Object.fromEntries(watchedFolders(site, event).map((folder) => [folder, installedIn(folder)]));
    beginShellCall(event.tool_use_id ?? '', { caller: Number(process.env.CLAUDE_PID), installed });
  }
  return ruling;
});
