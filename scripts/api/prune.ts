// Removes the trials of versions that are no longer in use. The exam's records are never removed, since a first reply
// stands, and neither are the trials that the user marked, or the copies of failures outside the workspace.

import { TRIAL } from '../evals/store/shapes.ts';
import type { Trial } from '../evals/types.ts';
import type { Agent } from '../workspace/agent.ts';
import { hashValue } from '../workspace/hash.ts';
import { openRecord, parseObject } from '../workspace/records.ts';
import { array, fits, number, object, string } from '../workspace/shape.ts';
import type { Storage } from '../workspace/storage.ts';
import { readMarks } from '../workspace/user-marks.ts';

/** For each command and back end, so that undoing a recent edit or switching branches costs nothing. */
const VERSIONS_KEPT = 5;

/** The variants that one command needed, and when it last did. */
interface Use {
  variants: string[];
  at: number;
}

const USE = object<Use>({ variants: array(string), at: number });

function readUses(records: Storage, folder: string): (Use & { path: string })[] {
  return records.listAll(folder).flatMap((path) => {
    const use = parseObject(String(records.read(path)));
    return fits(USE, use) ? [{ ...use, path }] : [];
  });
}

/** Only those that this machine sealed. Whatever else lies there is not ours to remove. */
function readTrials(agent: Agent, records: Storage, paths: string[]): Trial[] {
  return paths
    .filter((path) => /\/[^./]+(\.draft)?\.json$/.test(path))
    .flatMap((path) => {
      const stored = openRecord(agent, path.replace(/\.json$/, ''), String(records.read(path)), TRIAL);
      return stored.state === 'verified' ? [stored.data] : [];
    });
}

function listBlobs({ turns }: Trial): string[] {
  return turns.flatMap(({ changes }) => Object.values(changes).flatMap((entry) => entry?.hash ?? []));
}

function removeUnusedTrials(agent: Agent, records: Storage, dropped: Use[]): void {
  const used = new Set(readUses(records, 'uses').flatMap(({ variants }) => variants));
  const paths = records.listAll('trials');
  const trials = readTrials(agent, records, paths);
  const doomed = new Set(dropped.flatMap(({ variants }) => variants).filter((variant) => !used.has(variant)));
  const marks = (['practice', 'suite'] as const).flatMap((kind) => [...readMarks(agent, kind).values()]);
  const marked = new Set(marks.map(({ trial }) => trial));
  const markedKeys = new Set(trials.filter(({ id }) => marked.has(id)).map(({ key }) => key));
  const isUnused = ({ variant, key }: Trial): boolean => doomed.has(variant) && !markedKeys.has(key);
  const unused = trials.filter(isUnused);
  const unusedKeys = new Set(unused.map(({ key }) => key));
  const neededBlobs = new Set(trials.filter((trial) => !isUnused(trial)).flatMap(listBlobs));
  for (const path of paths) if (unusedKeys.has(path.split('/')[1] ?? '')) records.remove(path);
  for (const { id } of unused) records.remove(`transcripts/${id}.md`);
  for (const blob of unused.flatMap(listBlobs)) if (!neededBlobs.has(blob)) records.remove(`blobs/${blob}`);
}

/** Notes which variants a command has needed. Once that pushes out an older note, the trials that only it needed go. */
export function pruneRecords(agent: Agent, records: Storage, command: string, variants: Set<string>): void {
  const folder = `uses/${command}`;
  const earlier = readUses(records, folder).sort((a, b) => b.at - a.at);
  const use: Use = { variants: [...variants].sort(), at: Math.max(Date.now(), (earlier[0]?.at ?? 0) + 1) };
  const path = `${folder}/${hashValue(use.variants).slice(0, 16)}.json`;
  if (earlier[0]?.path === path) return;
  records.write(path, JSON.stringify(use));
  const dropped = earlier.filter((other) => other.path !== path).slice(VERSIONS_KEPT - 1);
  for (const other of dropped) records.remove(other.path);
  if (dropped.length > 0) removeUnusedTrials(agent, records, dropped);
}
