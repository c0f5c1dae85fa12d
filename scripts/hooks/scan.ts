import { join } from 'node:path';
import { endShellCall, type ShellCall } from '../workspace/shell-calls.ts';
import type { HookContext } from './context.ts';
import { findCreatedFiles, isCreatedSince } from './created-files.ts';
import { installedIn, watchedFolders } from './installed.ts';
import { ownCommandIn } from './own-command.ts';
import type { HookDecision, HookEvent } from './protocol.ts';
import type { NewInstall } from './violations.ts';

/** How long after the call this hook may have started. The first is for when the hook before it left no note. */
const DELAY_MS = { usual: 100, longest: 2000 };

/** `duration_ms` leaves out the wait at a permission prompt, during which a file is the person's own. */
function estimateStart(event: HookEvent, notedAt: number | undefined): number {
  const reckoned = Date.now() - process.uptime() * 1000 - (event.duration_ms ?? 0);
  return notedAt === undefined ? reckoned - DELAY_MS.usual : Math.max(notedAt, reckoned - DELAY_MS.longest);
}

/** An edit by `sed -i` makes a new file under an old name, so the earlier listing decides where there is one. */
function newInstalls(context: HookContext, event: HookEvent, call: ShellCall | undefined, since: number): NewInstall[] {
  const folders = new Set([...Object.keys(call?.installed ?? {}), ...watchedFolders(context, event)]);
  return [...folders].flatMap((folder) => {
    const before = call?.installed[folder];
    return installedIn(folder)
      .filter((path) => (before ? !before.includes(path) : isCreatedSince(join(folder, path), since)))
      .map((path) => ({ file: join(folder, path), isPathNew: before !== undefined }));
  });
}

/** After a shell call: finds what turned up behind a gate. Times only pick the files to look at. */
export async function scan(context: HookContext, event: HookEvent): Promise<HookDecision> {
  if (!context.isActive) return {};
  const call = endShellCall(event.tool_use_id ?? '');
  // The program keeps the gates itself, and a person may well edit files during a long `validate`.
  if (ownCommandIn(event)) return {};
  const since = estimateStart(event, call?.startedAt);
  // A `cd` in the command moves the folder that Claude Code reports.
  const asBegun = { ...event, cwd: call?.cwd ?? event.cwd };
  const createdFiles = findCreatedFiles(context.workspace, since);
  const installs = newInstalls(context, event, call, since);
  if (createdFiles.length === 0 && installs.length === 0) return {};
  const ended = { workspace: context.workspace, event: asBegun, since, before: call };
  return (await import('./hold.ts')).holdForbidden(context, ended, createdFiles, installs);
}
