import { existsSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import { agentAt } from '../workspace/agent.ts';
import { AGENTS_FOLDER, PROGRAM_FOLDER, resolveWritePath, stateFolder } from '../workspace/paths.ts';
import { type HookContext, stepsBelow } from './context.ts';
import { decideInstall } from './installs.ts';
import type { HookDecision } from './protocol.ts';
import { decideExportPath } from './review.ts';
import { EVIDENCE_FILE, isEvidenceFile, isLooseFileAllowed, LOOSE_FILE, PROGRAM_ONLY, whyClosed } from './zones.ts';

/** A Windows path may spell the workspace in ways that we cannot resolve from here, so the folder's name decides. */
function stepsInWindowsPath(path: string): string[] | undefined {
  const steps = posix.normalize(path.replaceAll('\\', '/')).split('/');
  const at = steps.findLastIndex((step) => step.toLowerCase() === AGENTS_FOLDER);
  return at < 0 ? undefined : steps.slice(at + 1);
}

function stepsInWorkspace({ workspace, isActive }: HookContext, path: string): string[] | undefined {
  const folder = join(workspace, AGENTS_FOLDER);
  const spelled = posix.normalize(path.replaceAll('\\', '/'));
  return (
    stepsBelow(folder, spelled) ??
    stepsBelow(resolveWritePath(folder), spelled) ??
    (isActive && /\\|(^|\/)[a-z]:\//i.test(path) ? stepsInWindowsPath(path) : undefined)
  );
}

function decidePath(context: HookContext, path: string): HookDecision {
  if (stepsBelow(stateFolder(), path)) return { refusal: PROGRAM_ONLY };
  const [name, ...steps] = stepsInWorkspace(context, path) ?? [];
  if (name === undefined) return existsSync(path) ? {} : decideInstall(context, path);
  if (name.toLowerCase() === PROGRAM_FOLDER) return { refusal: PROGRAM_ONLY };
  if (isEvidenceFile([name, ...steps])) return { refusal: EVIDENCE_FILE };
  if (steps.length === 0) return isLooseFileAllowed(name) ? {} : { refusal: LOOSE_FILE };
  return { refusal: whyClosed(agentAt(context.workspace, name), steps, existsSync(path)) };
}

/** Rules on an edit tool's write, both as its path is spelled and where it would land. */
export function decideWrite(context: HookContext, cwd: string, file: string): HookDecision {
  const spelled = resolve(cwd, file);
  const decisions = [...new Set([spelled, resolveWritePath(spelled)])].map((path) => decidePath(context, path));
  decisions.push(decideExportPath(cwd, file));
  return decisions.find(({ refusal }) => refusal) ?? decisions.find(({ forUser }) => forUser) ?? {};
}
