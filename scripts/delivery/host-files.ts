// A project's instruction file has one name, which is the user's. Whatever lay there first is kept, and comes back.
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { LoadedAgent } from '../agent/load.ts';
import { listLoadedPaths } from '../formats/instructions.ts';
import { type Agent, listAgents, readSourceForm } from '../workspace/agent.ts';
import { installedFiles, readImport } from '../workspace/evidence.ts';
import { Failure } from '../workspace/failure.ts';
import { findForm } from '../workspace/forms.ts';
import { isPackFolder } from '../workspace/pack-folder.ts';
import { shortPath } from '../workspace/paths.ts';
import { readBeforeDelivery } from './history.ts';
import { resolveLocation } from './originals.ts';
import { presentHash, type Step } from './plan.ts';

function refuseOtherOwners(agent: Agent, steps: Step[], roots: string[]): void {
  const pack = roots.find(isPackFolder);
  if (pack)
    throw new Failure(
      'no',
      `${pack} is agentspawn itself, and its instructions cannot be replaced. Name your own project in \`projects\`. Nothing was written.`,
    );
  const written = steps.filter(({ content }) => content).map(({ file }) => resolveLocation(file));
  for (const other of listAgents(agent.workspace).filter(({ name }) => name !== agent.name)) {
    const taken = [...installedFiles(other).keys()].find((file) => written.includes(resolveLocation(file)));
    if (!taken) continue;
    throw new Failure(
      'no',
      `${shortPath(taken)} was delivered by ${other.name}. Run \`agentspawn uninstall ${other.name}\` first. Nothing was written.`,
    );
  }
}

/** Marks each file of the user's that the steps write over, and refuses those that even --force may not. */
export function claimHostFiles(agent: Agent, steps: Step[], roots: string[]): Step[] {
  if (!readSourceForm(agent).isHostFile) return steps;
  refuseOtherOwners(agent, steps, roots);
  const installed = installedFiles(agent);
  const newer = readImport(agent)?.newerHash;
  return steps.map((step) => {
    const present = step.content && presentHash(step.file);
    if (!present) return step;
    const isOurs = present === installed.get(step.file);
    const claimed = { ...step, isOriginal: !installed.has(step.file) };
    if (present === newer && step.action !== 'keep')
      return { ...claimed, action: 'conflict', why: 'newer than the text that was imported with --at' };
    if (lstatSync(step.file).isSymbolicLink()) return { ...claimed, why: 'it is a link' };
    if (isOurs || !claimed.isOriginal || step.action === 'conflict') return claimed;
    return { ...claimed, action: 'replace', why: step.why ?? 'your own file, with the same text' };
  });
}

/**
 * A teammate's clone has no backup, but git has the file that the delivery replaced. If neither has it, the delivered
 * text is all that is left of the user's, and stays.
 */
export function restoreFromGit(agent: Agent, steps: Step[]): Step[] {
  if (!readSourceForm(agent).isHostFile) return steps;
  return steps.map((step) => {
    const original = step.action === 'remove' && readBeforeDelivery(agent, step.file);
    if (original) return { ...step, ...original, action: 'restore', why: 'the original, from git' };
    return step.lacksBackup ? { ...step, action: 'leave' } : step;
  });
}

/** The instruction files that a host loads in a project, and that no trial had. */
export function warnOfOtherFiles({ brief }: LoadedAgent, steps: Step[], roots: string[]): string[] {
  if (!findForm(brief).isHostFile) return [];
  return brief.hosts.flatMap((host) =>
    [...new Set(roots)]
      .flatMap((root) => listLoadedPaths(host).map((path) => join(root, path)))
      .filter((file) => presentHash(file) && !steps.some((step) => step.file === file && step.content))
      .map(
        (file) =>
          `Trials ran without ${shortPath(file)}, which ${host} loads beside the delivered file or in its place.`,
      ),
  );
}
