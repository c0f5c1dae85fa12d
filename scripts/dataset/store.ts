import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { formatCsvPieces, joinPieces } from '../formats/csv.ts';
import { isError, requireValid } from '../formats/finding.ts';
import type { Agent } from '../workspace/agent.ts';
import { Failure } from '../workspace/failure.ts';
import { writeAtomic } from '../workspace/files.ts';
import { hash, hashBlocks, hashFile } from '../workspace/hash.ts';
import { shortPath } from '../workspace/paths.ts';
import { programPath } from '../workspace/records.ts';
import { encodeHeldOut, findOlderRows, HELD_OUT, PRACTICE, readHeldOut, readPractice } from './examples.ts';
import { copyPracticeFiles } from './files/store.ts';
import { notePractisedInputs } from './practised.ts';
import type { Split } from './split.ts';

/** Nothing when the agent has no examples yet. */
export function readSplit(agent: Agent): Split | undefined {
  const loaded = readHeldOut(agent);
  if (!loaded.value && loaded.findings.length === 0) return undefined;
  const stored = requireValid(loaded);
  const read = readPractice(agent, stored);
  const practice = read.findings.some(isError) ? requireValid(read) : read.value;
  return {
    ...stored,
    columns: [...new Set([...stored.columns, ...(practice?.columns ?? [])])],
    practice: practice?.rows ?? [],
    olderRows: findOlderRows(stored, practice?.rows ?? []),
  };
}

export function refuseForeignPractice(agent: Agent): never {
  const file = shortPath(join(agent.dir, PRACTICE));
  throw new Failure(
    'usage',
    `${file} is where the practice rows go, and a file is there. Move it out of the agent's folder.`,
  );
}

const hashPractice = ({ columns, practice }: Split): string => hashBlocks(formatCsvPieces(columns, practice));

/**
 * Writes both files, or neither, and gives any warnings. The practice rows go first: after a kill between the two, the
 * same command completes the pair, and no row that was shown can be held out.
 */
export function writeSplit(agent: Agent, old: Split | undefined, split: Split): string[] {
  const file = join(agent.dir, PRACTICE);
  const onDisk = hashFile(file);
  const next = hashPractice(split);
  if (!old && onDisk && onDisk !== next) refuseForeignPractice(agent);

  const oldHash = old && hashPractice(old);
  const changes = !onDisk || (old !== undefined && next !== oldHash);
  // Encoded first, so that the plain text of both files is not in memory at once.
  const heldOut = encodeHeldOut(split);
  const before = changes && onDisk ? readFileSync(file) : undefined;
  const warnings: string[] = [];
  if (before && onDisk !== oldHash) {
    const backup = programPath(agent, 'backups', `examples-${hash(before).slice(0, 8)}.csv`);
    writeAtomic(backup, before);
    warnings.push(`Your edits to ${PRACTICE} are kept. The file as you saved it is now ${shortPath(backup)}.`);
  }
  notePractisedInputs(agent, split);
  if (changes)
    writeAtomic(
      file,
      joinPieces(() => formatCsvPieces(split.columns, split.practice)),
    );
  try {
    writeAtomic(join(agent.dir, HELD_OUT), heldOut);
  } catch (error) {
    if (before) writeAtomic(file, before);
    else if (changes) rmSync(file);
    throw error;
  }
  copyPracticeFiles(agent, split);
  return warnings;
}
