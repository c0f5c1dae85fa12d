import { join } from 'node:path';
import { type Agent, agentAt, listAgents } from '../workspace/agent.ts';
import { countUserAgents, userAgentsFolder } from '../workspace/budget.ts';
import { installedFiles, readImport, readReceipt } from '../workspace/evidence.ts';
import { listFiles } from '../workspace/files.ts';
import { hashFile } from '../workspace/hash.ts';
import { AGENTS_FOLDER, isInside, resolveWritePath } from '../workspace/paths.ts';
import type { HookContext } from './context.ts';
import { readStats } from './created-files.ts';
import { decideInstall } from './installs.ts';
import type { CreatedFile, EndedCall } from './origin.ts';
import { attempt } from './protocol.ts';
import { isEvidenceFile, isLooseFileAllowed, LOOSE_FILE, whyClosed } from './zones.ts';

/** A file that the write gate would have refused. */
export interface Violation extends CreatedFile {
  /** Its path below `held/<time>/`. */
  heldAs: string;
  why: string;
}

/** An agent's file, or a file or folder at the top of a skill. */
export type NewInstall = Pick<CreatedFile, 'file' | 'isPathNew'>;

function isImported(agent: Agent, path: string): boolean {
  const copy = readImport(agent)?.copies[path];
  return copy !== undefined && copy === hashFile(join(agent.dir, path));
}

export function checkWorkspaceFile({ workspace, before }: EndedCall, [name = '', ...steps]: string[]): Violation[] {
  if (isEvidenceFile([name, ...steps])) return [];
  const file = join(workspace, AGENTS_FOLDER, name, ...steps);
  const inventory = before?.agents;
  const isNameNew = inventory !== undefined && !inventory.names.includes(name);
  if (steps.length === 0) {
    const isFine = isLooseFileAllowed(name) || inventory?.names.includes(name);
    return isFine ? [] : [{ file, isPathNew: isNameNew, heldAs: name, why: LOOSE_FILE }];
  }
  const agent = agentAt(workspace, name);
  const path = steps.join('/');
  const listed = inventory?.files[name];
  if (listed && Object.hasOwn(listed, path)) return [];
  const why = whyClosed(agent, steps, readReceipt(agent)?.manuals[path] !== undefined);
  if (!why || isImported(agent, path)) return [];
  return [{ file, agent, isPathNew: isNameNew || listed !== undefined, heldAs: path, why }];
}

function expandFolder(install: NewInstall): NewInstall[] {
  if (!readStats(install.file)?.isDirectory()) return [install];
  return listFiles(install.file).map((path) => ({ ...install, file: join(install.file, path) }));
}

/** `warning` is the budget's, when an install is allowed but brings the user near the limit. */
export function checkInstalls(
  context: HookContext,
  installs: NewInstall[],
): { violations: Violation[]; warning?: string } {
  const outside = installs.filter(({ file }) => !isInside(join(context.workspace, AGENTS_FOLDER), file));
  if (outside.length === 0) return { violations: [] };
  const receipts = listAgents(context.workspace).flatMap((agent) => [...installedFiles(agent)]);
  const delivered = new Map(receipts.map(([file, hash]) => [resolveWritePath(file), hash]));
  const byHand = outside.flatMap(expandFolder).filter(({ file }) => {
    const hash = delivered.get(resolveWritePath(file));
    return hash === undefined || hash !== attempt(() => hashFile(file));
  });
  const isUserAgent = ({ file }: NewInstall): boolean => isInside(userAgentsFolder(), file) && file.endsWith('.md');
  let userAgents = countUserAgents() - byHand.filter(isUserAgent).length;
  let warning: string | undefined;
  const violations = byHand.flatMap((install) => {
    const { refusal, forUser } = decideInstall(context, install.file, userAgents);
    if (refusal) return [{ ...install, heldAs: install.file.replace(/^(\w):/, '$1'), why: refusal }];
    if (isUserAgent(install)) userAgents++;
    warning = forUser ?? warning;
    return [];
  });
  return { violations, warning };
}
