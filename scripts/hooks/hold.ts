import { mkdirSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { ifPresent } from '../workspace/files.ts';
import { copyToNewPath } from '../workspace/held.ts';
import { foldersUpFrom } from '../workspace/paths.ts';
import { programPath } from '../workspace/records.ts';
import { storePath } from '../workspace/store.ts';
import { bullets } from '../workspace/text.ts';
import type { HookContext } from './context.ts';
import { readStats } from './created-files.ts';
import { type EndedCall, isBornSince, type Origin, traceOrigin } from './origin.ts';
import { attempt, type HookDecision } from './protocol.ts';
import { checkInstalls, checkWorkspaceFile, type NewInstall, type Violation } from './violations.ts';

const MOST_LISTED = 10;

const HELD =
  'That call created files that a gate forbids, so agentspawn moved them aside. `agentspawn restore` lists them and puts them back:';
const LEFT =
  "These files appeared where a gate forbids writing. They may be the user's own, so agentspawn left them in place. That approves and delivers nothing:";
const LEFT_ADVICE =
  'If you made them to get past a gate, tell the user, and take the next step of `agentspawn status`.';

function removeNewEmptyFolders(file: string, since: number): void {
  for (const folder of foldersUpFrom(dirname(file))) {
    const stats = readStats(folder);
    if (!stats || !isBornSince(stats, since)) return;
    attempt(() => rmdirSync(folder));
  }
}

/** Copies, since the two places may be on different disks. A draft goes back to where the call found it. */
function setAside(
  { workspace, since }: EndedCall,
  { file, agent, heldAs }: Violation,
  origin: Origin,
  stamp: string,
): string {
  const heldAt = agent ? programPath(agent, 'held', stamp, heldAs) : storePath(workspace, 'held', stamp, heldAs);
  // Another conversation's scan may have come first.
  ifPresent(() => {
    copyToNewPath(file, heldAt);
    if (origin.kind !== 'draft') return;
    mkdirSync(dirname(origin.from), { recursive: true });
    renameSync(file, origin.from);
  });
  rmSync(file, { force: true });
  removeNewEmptyFolders(file, since);
  const moved = `${file} is now ${relative(workspace, heldAt)}`;
  return origin.kind === 'draft' ? `${moved}, and the original is back at ${relative(workspace, origin.from)}` : moved;
}

function describe(heading: string, lines: string[]): string[] {
  const more = lines.length > MOST_LISTED ? [`and ${lines.length - MOST_LISTED} more`] : [];
  return lines.length > 0 ? [heading, bullets([...lines.slice(0, MOST_LISTED), ...more])] : [];
}

/** Sets aside what the call provably made to get past a gate, and reports what else turned up behind one. */
export function holdForbidden(
  context: HookContext,
  call: EndedCall,
  createdFiles: string[][],
  installs: NewInstall[],
): HookDecision {
  const { violations: byHand, warning } = checkInstalls(context, installs);
  const violations = [...createdFiles.flatMap((steps) => checkWorkspaceFile(call, steps)), ...byHand];
  if (violations.length === 0) return { forUser: warning };

  const traced = violations.map((violation) => ({ violation, origin: traceOrigin(call, violation) }));
  const held = traced.filter(({ origin }) => origin.kind !== 'unknown');
  const left = traced.filter(({ origin }) => origin.kind === 'unknown').map(({ violation }) => violation.file);
  const stamp = `${new Date().toISOString().replaceAll(':', '-')}-${process.pid}`;
  const moves = held.map(({ violation, origin }) => setAside(call, violation, origin, stamp));

  const notice = [...describe(HELD, moves), ...describe(LEFT, left)];
  const reasons = new Set(held.slice(0, MOST_LISTED).map(({ violation }) => violation.why));
  const advice = left.length > 0 ? [LEFT_ADVICE] : [];
  return { forUser: notice.join('\n'), forModel: [...notice, ...advice, ...reasons].join('\n') };
}
