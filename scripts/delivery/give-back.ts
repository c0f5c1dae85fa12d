// Puts back the originals that a delivery replaced, from their backups.
import { lstatSync, readlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { readFileContent } from '../formats/source.ts';
import { type Agent, readSourceForm } from '../workspace/agent.ts';
import { readImport, readReceipt } from '../workspace/evidence.ts';
import { listFiles } from '../workspace/files.ts';
import { HOSTS } from '../workspace/hosts.ts';
import { resolvePlace } from '../workspace/installs.ts';
import type { HashedFile } from '../workspace/local-records.ts';
import { isInside, resolveWritePath, shortPath } from '../workspace/paths.ts';
import { programPath } from '../workspace/records.ts';
import { replacesOriginal, resolveLocation, resolveStoredPath, toStoredPath } from './originals.ts';
import { presentHash, type Step } from './plan.ts';

const GIVEN_BACK = 'the original, given back';

/** Any folder on the way to an install may be a link, so each is resolved by itself. */
function isInPlaces({ name }: Agent, roots: string[], file: string): boolean {
  const homes = roots.flatMap((root) => [root, ...HOSTS.map((host) => join(root, `.${host}`)), join(root, '.agents')]);
  return homes
    .flatMap((home) => ['.', 'agents', 'skills', `skills/${name}`].map((path) => join(home, path)))
    .some((folder) => isInside(resolveWritePath(folder), file));
}

/** Those in the places of this workspace's install. A receipt of the first release lists none, but replaced one at most. */
function readReplaced(agent: Agent): HashedFile[] {
  const receipt = readReceipt(agent);
  const original = readImport(agent)?.original;
  const roots = (receipt?.installs ?? []).map((install) => resolvePlace(agent, install));
  return (receipt?.replaced ?? (original ? [original] : []))
    .map(({ file, hash }) => ({ file: resolveStoredPath(agent, file), hash }))
    .filter(({ file }) => isInPlaces(agent, roots, file));
}

/** Found by its content, since a link or a moved workspace gives a backup another path than its original. */
function findBackup(backups: string, { file, hash }: HashedFile): string | undefined {
  const copies = listFiles(backups).filter(
    (copy) => basename(copy) === basename(file) && presentHash(join(backups, copy)) === hash,
  );
  return copies.findLast((copy) => copy.endsWith(file)) ?? copies.at(-1);
}

function planReturn(backups: string, { file, hash }: HashedFile, own?: Step): Step {
  const present = presentHash(file);
  if (present === hash) return { action: 'keep', file, why: 'the original' };
  const path = findBackup(backups, { file, hash });
  if (path === undefined) {
    const why = `its original cannot be restored: ${shortPath(backups)} has no copy of it`;
    return { action: own?.action ?? 'leave', file, why, lacksBackup: true };
  }
  if (present !== undefined && own?.action !== 'remove')
    return {
      action: 'leave',
      file,
      why: `edited since it was delivered; the original is ${shortPath(join(backups, path))}`,
    };
  const backup = join(backups, path);
  if (lstatSync(backup).isSymbolicLink())
    return { action: 'restore', file, why: GIVEN_BACK, content: readlinkSync(backup), isLink: true };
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
  // Nothing takes over from an instruction file under another name, so it comes back once its own place is free.
  const isTaken = (file: string): boolean =>
    readSourceForm(agent).isHostFile ? byFile.get(file)?.content !== undefined : isInPlaces(agent, roots, file);
  const still = earlier.filter(({ file }) => isTaken(file) && !fresh.some((other) => other.file === file));
  for (const original of earlier.filter(({ file }) => !isTaken(file)))
    byFile.set(original.file, planReturn(programPath(agent, 'backups'), original, byFile.get(original.file)));
  return {
    steps: earlier.length > 0 ? [...byFile.values()] : steps,
    replaced: [...still, ...fresh].map(({ file, hash }) => ({ file: toStoredPath(agent, file), hash })),
  };
}
