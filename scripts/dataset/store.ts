import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { formatCsvPieces, joinPieces } from '../formats/csv.ts';
import { isError, requireValid } from '../formats/finding.ts';
import type { Agent } from '../workspace/agent.ts';
import { Failure } from '../workspace/failure.ts';
import { ifPresent, writeAtomic } from '../workspace/files.ts';
import { hash, hashBlocks } from '../workspace/hash.ts';
import { shortPath } from '../workspace/paths.ts';
import { programPath } from '../workspace/records.ts';
import { encodeHeldOut, HELD_OUT, PRACTICE, readHeldOut, readPractice } from './examples.ts';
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
  };
}

export function refuseForeignPractice(agent: Agent): never {
  const file = shortPath(join(agent.dir, PRACTICE));
  throw new Failure(
    'usage',
    `${file} is where the practice rows go, and a file is there. Move it out of the agent's folder.`,
  );
}

const formatPractice = ({ columns, practice }: Split): Buffer => joinPieces(() => formatCsvPieces(columns, practice));

/**
 * Writes both files, or neither, and gives any warnings. The practice rows go first: after a kill between the two, the
 * same command completes the pair, and no row that was shown can be held out.
 */
export function writeSplit(agent: Agent, old: Split | undefined, split: Split): string[] {
  const file = join(agent.dir, PRACTICE);
  const before = ifPresent(() => readFileSync(file));
  const bytes = formatPractice(split);
  if (!old && before && !before.equals(bytes)) refuseForeignPractice(agent);

  const oldHash = old && hashBlocks(formatCsvPieces(old.columns, old.practice));
  const changes = !before || (old !== undefined && hash(bytes) !== oldHash);
  const warnings: string[] = [];
  if (changes && before && hash(before) !== oldHash) {
    const backup = programPath(agent, 'backups', `examples-${hash(before).slice(0, 8)}.csv`);
    writeAtomic(backup, before);
    warnings.push(`Your edits to ${PRACTICE} are kept. The file as you saved it is now ${shortPath(backup)}.`);
  }
  notePractisedInputs(agent, split);
  if (changes) writeAtomic(file, bytes);
  try {
    writeAtomic(join(agent.dir, HELD_OUT), encodeHeldOut(split));
  } catch (error) {
    if (!before) rmSync(file);
    else if (changes) writeAtomic(file, before);
    throw error;
  }
  return warnings;
}
