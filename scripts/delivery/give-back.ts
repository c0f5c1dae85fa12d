// Puts back the originals that a delivery replaced, from their backups.
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { readFileContent } from '../formats/source.ts';
import type { Agent } from '../workspace/agent.ts';
import { readImport, readReceipt } from '../workspace/evidence.ts';
import { listFiles } from '../workspace/files.ts';
import { resolvePlace } from '../workspace/installs.ts';
import type { HashedFile } from '../workspace/local-records.ts';
import { isInside, resolveWritePath, shortPath } from '../workspace/paths.ts';
import { programPath } from '../workspace/records.ts';
import { replacesOriginal, resolveLocation, resolveStoredPath, toStoredPath } from './originals.ts';
import { presentHash, type Step } from './plan.ts';

const GIVEN_BACK = 'the original, given back';

/** A host's folders may be links, so each is resolved by itself. */
function isInPlaces(roots: string[], file: string): boolean {
  const folders = roots.flatMap((root) =>
    ['.', '.claude', 'agents', 'skills', '.claude/agents', '.claude/skills'].map((path) => join(root, path)),
  );
  return folders.some((folder) => isInside(resolveWritePath(folder), file));
}

/** Those in the places of this workspace's install. A receipt of the first release lists none, but replaced one at most. */
function readReplaced(agent: Agent): HashedFile[] {
  const receipt = readReceipt(agent);
  const original = readImport(agent)?.original;
  const roots = (receipt?.installs ?? []).map((install) => resolvePlace(agent, install));
  return (receipt?.replaced ?? (original ? [original] : []))
    .map(({ file, hash }) => ({ file: resolveStoredPath(agent, file), hash }))
    .filter(({ file }) => isInPlaces(roots, file));
}

function planReturn(backups: string, { file, hash }: HashedFile, own?: Step): Step {
  const present = presentHash(file);
  if (present === hash) return { action: 'keep', file, why: 'the original' };
  const name = file.split('/').slice(-2).join('/');
  const path = listFiles(backups).findLast((copy) => copy.endsWith(name) && presentHash(join(backups, copy)) === hash);
  if (path === undefined || !lstatSync(join(backups, path)).isFile()) {
    const why = `its original cannot be given back: ${shortPath(backups)} has no plain copy of it`;
    return { action: own?.action ?? 'leave', file, why };
  }
  if (present !== undefined && own?.action !== 'remove')
    return {
      action: 'leave',
      file,
      why: `edited since it was delivered; the original is ${shortPath(join(backups, path))}`,
    };
  const { content, executable } = readFileContent(backups, path);
  return { action: 'restore', file, why: GIVEN_BACK, content, executable };
}

/**
 * Adds to `steps` the return of each original whose place is not among `roots` any more. With no roots, that is an
 * uninstall. `replaced` is what the next receipt has to list.
 */
export function givingBack(agent: Agent, steps: Step[], roots: string[]): { steps: Step[]; replaced: HashedFile[] } {
  const earlier = readReplaced(agent);
  const byFile = new Map(steps.map((step) => [resolveLocation(step.file), step]));
  const fresh = steps
    .filter(replacesOriginal)
    .map(({ file }) => ({ file: resolveLocation(file), hash: presentHash(file) ?? '' }));
  const still = earlier.filter(({ file }) => isInPlaces(roots, file) && !fresh.some((other) => other.file === file));
  for (const original of earlier.filter(({ file }) => !isInPlaces(roots, file)))
    byFile.set(original.file, planReturn(programPath(agent, 'backups'), original, byFile.get(original.file)));
  return {
    steps: earlier.length > 0 ? [...byFile.values()] : steps,
    replaced: [...still, ...fresh].map(({ file, hash }) => ({ file: toStoredPath(agent, file), hash })),
  };
}
