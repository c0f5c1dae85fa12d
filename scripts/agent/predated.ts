// An imported instruction file may have been written with a fix in mind, so only later commits can examine it.
import { join } from 'node:path';
import { FEWEST_ROWS, type Row } from '../dataset/examples.ts';
import type { ExamDesign } from '../dataset/rows.ts';
import { readCommittedFile } from '../formats/committed-file.ts';
import { locateInstructions, UNCOMMITTED } from '../formats/instructions.ts';
import { askGit } from '../formats/revision.ts';
import { readImport } from '../workspace/evidence.ts';
import { shortPath } from '../workspace/paths.ts';
import { count, shellWord } from '../workspace/text.ts';
import type { LoadedAgent } from './load.ts';

export interface PredatedRows {
  rows: number;
  /** The command that takes the file as it stood at the split, if it was there and that would bring rows back. */
  command?: string;
}

/**
 * A fix is later only if it starts from the file's last change: a merge may bring that change along with the fix.
 * A commit on another branch may be older, and so may any commit if git cannot tell.
 */
function selectPredated(dir: string | undefined, asOf: string, rows: Row[]): Row[] {
  if (!dir || asOf === UNCOMMITTED) return rows;
  const tips = rows.map(({ parent = '' }) => parent).filter((parent) => /^[0-9a-f]+$/.test(parent));
  const descendants = askGit(dir, ['rev-list', '--ancestry-path', `^${asOf}`, ...tips, '--']);
  const later = new Set(descendants?.toString().split('\n'));
  return rows.filter(({ parent }) => !parent || !(later.has(parent) || parent.startsWith(asOf)));
}

function offerEarlierText({ agent, brief, repository, examples }: LoadedAgent, predated: number): string | undefined {
  if (!repository || !examples?.history) return undefined;
  const { lastReadable } = examples.history;
  for (const path of brief.hosts.map((host) => locateInstructions(brief, host))) {
    const earlier = readCommittedFile(repository.dir, lastReadable, path);
    if (!earlier || selectPredated(repository.dir, earlier.changedIn, examples.heldOut).length >= predated) continue;
    const file = shellWord(shortPath(join(repository.dir, path)));
    return `agentspawn import ${file} --into ${agent.name} --at ${lastReadable}`;
  }
  return undefined;
}

/**
 * The ids of the held-out commits that are not later than the file's last change. Unlike other seen rows these are not
 * noted, since they can examine an earlier text.
 */
export function findPredatedRows(
  loaded: LoadedAgent,
  design: ExamDesign,
): { ids: Set<string>; predated?: PredatedRows } {
  const { history, heldOut } = design.examples;
  // The brief takes the date to a teammate. The import's record is signed, so editing the brief cannot undo it.
  const dates = history ? [loaded.brief['as-of'], readImport(loaded.agent)?.asOf] : [];
  const rows = [...new Set(dates)].flatMap((asOf) =>
    asOf ? selectPredated(loaded.repository?.dir, asOf, heldOut) : [],
  );
  const ids = new Set(rows.map(({ commit = '' }) => commit));
  return { ids, predated: ids.size > 0 ? { rows: ids.size, command: offerEarlierText(loaded, ids.size) } : undefined };
}

/** For an exam that has too few commits left. */
export function describePredated(agent: string, unseen: number, { rows, command }: PredatedRows): string {
  const add = command ? `To examine it as it stood at the split, run \`${command}\`. Or add` : 'Add';
  return `The exam has ${count(unseen, 'unseen commit')}, and needs ${FEWEST_ROWS}: the imported file was changed after ${rows} more. ${add} later fixes with \`agentspawn examples ${agent} --from-git --allow-run\`; only those after its last commit count.`;
}
