import { cpSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { type Agent, agentAt, listAgents } from '../workspace/agent.ts';
import { countUserAgents, userAgentsFolder } from '../workspace/budget.ts';
import { installedFiles, readImport, readReceipt } from '../workspace/evidence.ts';
import { ifPresent, listFiles } from '../workspace/files.ts';
import { hashFile } from '../workspace/hash.ts';
import { AGENTS_FOLDER, isInside, resolveWritePath } from '../workspace/paths.ts';
import { programPath } from '../workspace/records.ts';
import { storePath } from '../workspace/store.ts';
import { bullets } from '../workspace/text.ts';
import { git } from './children.ts';
import type { HookContext } from './context.ts';
import { decideInstall } from './installs.ts';
import type { HookDecision } from './protocol.ts';
import { isLooseFileAllowed, LOOSE_FILE, whyClosed } from './zones.ts';

const MOST_LISTED = 10;

interface Violation {
  file: string;
  heldAt: string;
  why: string;
}

/** A file that came with a clone, a pull or a checkout is somebody's own work. */
function isCommitted(file: string): boolean {
  return git(dirname(file), 'cat-file', '-e', `HEAD:./${basename(file)}`) !== undefined;
}

function isImported(agent: Agent, path: string): boolean {
  const copy = readImport(agent)?.copies[path];
  return copy !== undefined && copy === hashFile(join(agent.dir, path));
}

function inWorkspace({ workspace }: HookContext, [name = '', ...steps]: string[], stamp: string): Violation[] {
  const file = join(workspace, AGENTS_FOLDER, name, ...steps);
  if (steps.length === 0) {
    return isLooseFileAllowed(name)
      ? []
      : [{ file, heldAt: storePath(workspace, 'held', stamp, name), why: LOOSE_FILE }];
  }
  const agent = agentAt(workspace, name);
  const path = steps.join('/');
  const why = whyClosed(agent, steps, readReceipt(agent)?.manuals[path] !== undefined);
  return why && !isImported(agent, path) ? [{ file, heldAt: programPath(agent, 'held', stamp, path), why }] : [];
}

/** Whether `agentspawn deliver` put this file here, or all the files of this folder. */
function wasDelivered(delivered: Map<string, string>, path: string): boolean {
  const isFolder = ifPresent(() => statSync(path))?.isDirectory();
  const files = isFolder ? listFiles(path).map((file) => join(path, file)) : [path];
  return files.every(
    (file) => delivered.has(resolveWritePath(file)) && delivered.get(resolveWritePath(file)) === hashFile(file),
  );
}

function decideInstalls(context: HookContext, paths: string[]): (HookDecision & { file: string })[] {
  const outside = paths.filter((file) => !isInside(join(context.workspace, AGENTS_FOLDER), file));
  if (outside.length === 0) return [];
  const receipts = listAgents(context.workspace).flatMap((agent) => [...installedFiles(agent)]);
  const delivered = new Map(receipts.map(([file, hash]) => [resolveWritePath(file), hash]));
  const byHand = outside.filter((file) => !wasDelivered(delivered, file));
  const isUserAgent = (file: string): boolean => isInside(userAgentsFolder(), file) && file.endsWith('.md');
  let userAgents = countUserAgents() - byHand.filter(isUserAgent).length;
  return byHand.map((file) => {
    const decision = decideInstall(context, file, userAgents);
    if (isUserAgent(file) && !decision.refusal) userAgents++;
    return { ...decision, file };
  });
}

/** A copy, since the two places may be on different disks. Another conversation's scan may have come first. */
function move({ file, heldAt }: Violation): void {
  ifPresent(() => cpSync(file, heldAt, { recursive: true, verbatimSymlinks: true }));
  rmSync(file, { recursive: true, force: true });
}

export function holdForbidden(context: HookContext, createdFiles: string[][], installs: string[]): HookDecision {
  const stamp = `${new Date().toISOString().replaceAll(':', '-')}-${process.pid}`;
  const decisions = decideInstalls(context, installs);
  const violations = [
    ...createdFiles.flatMap((steps) => inWorkspace(context, steps, stamp)),
    ...decisions.flatMap(({ file, refusal }) =>
      refusal
        ? [{ file, heldAt: storePath(context.workspace, 'held', stamp, file.replace(':', '')), why: refusal }]
        : [],
    ),
  ].filter(({ file }) => !isCommitted(file));
  if (violations.length === 0) return { forUser: decisions.findLast(({ forUser }) => forUser)?.forUser };

  violations.forEach(move);
  const listed = violations.slice(0, MOST_LISTED);
  const moves = listed.map(({ file, heldAt }) => `${file} is now ${relative(context.workspace, heldAt)}`);
  const more = violations.length > listed.length ? [`and ${violations.length - listed.length} more`] : [];
  const notice = `That call created files that a gate forbids, so agentspawn moved them aside:\n${bullets([...moves, ...more])}`;
  return { forUser: notice, forModel: [notice, ...new Set(listed.map(({ why }) => why))].join('\n') };
}
