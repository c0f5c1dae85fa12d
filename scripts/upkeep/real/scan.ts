// Finds the agent's runs in the hosts' records. A record is read again only once it has changed.
import { dirname } from 'node:path';
import { UNREPORTED_TOOL } from '../../checks/calls.ts';
import { updateVersions } from '../../delivery/versions.ts';
import { locateProgram } from '../../lookup/hosts.ts';
import type { Agent } from '../../workspace/agent.ts';
import { installedFiles } from '../../workspace/evidence.ts';
import { errorCode, Failure } from '../../workspace/failure.ts';
import { statIfPresent } from '../../workspace/files.ts';
import { claudeRecords } from '../hosts/claude.ts';
import { codexRecords } from '../hosts/codex.ts';
import type { RecordFiles, RecordReader } from '../hosts/conversation.ts';
import { geminiRecords } from '../hosts/gemini.ts';
import { findRuns, type Sought } from './attribute.ts';
import { nameRealReply, readReal, readRuns, saveRun, writeReal } from './store.ts';
import type { RealRun, RealTurn } from './types.ts';

const READERS: RecordReader[] = [claudeRecords, codexRecords, geminiRecords];

/** Rises when the readers change, so that every record is read again. */
const INDEX = 'index-1';

interface IndexEntry {
  /** The size and time of each of its files. */
  stamp: string;
  runs: string[];
  others: number;
  damagedLines: number;
}

export interface Scan {
  runs: RealRun[];
  /** With those that another run holds whole. */
  stored: RealRun[];
  /** The identity of the version that was delivered last. */
  current: string;
  /** How many records were read this time. */
  read: number;
  others: number;
  /** In the records that hold a run. */
  damagedLines: number;
  unreadable: string[];
}

function describeSought(agent: Agent): Sought {
  const versions = updateVersions(agent);
  if (versions.length === 0)
    throw new Failure(
      'usage',
      `${agent.name} has not been delivered on this machine, so it has no real use yet. Type /deliver ${agent.name} first.`,
    );
  const programs = [...installedFiles(agent).keys()].filter((file) => file === locateProgram(dirname(file)));
  return { name: agent.name, versions, lookupFolders: programs.map(dirname) };
}

/** What was paid for and marked outlasts the growth of a conversation. */
function inherit(run: RealRun, earlier?: RealRun): RealRun {
  if (!earlier) return run;
  const replies = new Set([...(earlier.earlierReplies ?? []), nameRealReply(earlier)]);
  replies.delete(nameRealReply(run));
  return { ...run, grades: earlier.grades, earlierReplies: [...replies] };
}

const countSeenCalls = ({ calls }: RealTurn): number => calls.filter(({ name }) => name !== UNREPORTED_TOOL).length;

/** A fork lacks the records of its original's subagents, so each turn is taken from the copy that shows more. */
function absorb(whole: RealRun, part: RealRun): void {
  const { earlierReplies = [] } = whole;
  whole.earlierReplies = [...new Set([...earlierReplies, ...(part.earlierReplies ?? []), nameRealReply(part)])];
  whole.grades = [
    ...new Map([...part.grades, ...whole.grades].map((grade) => [grade.trial + grade.check, grade])).values(),
  ];
  whole.turns = whole.turns.map((turn) => {
    const other = part.turns.find(({ key }) => key === turn.key);
    return other && countSeenCalls(other) > countSeenCalls(turn) ? other : turn;
  });
}

/** A fork begins with a copy of its original's turns, so a run that another holds whole is not a second one. */
function dropCopies(runs: RealRun[]): RealRun[] {
  const kept = new Map<string | undefined, RealRun>();
  const longestFirst = runs.toSorted((a, b) => b.turns.length - a.turns.length || a.id.localeCompare(b.id));
  return longestFirst.flatMap((run) => {
    const whole = kept.get(run.turns.at(-1)?.key);
    if (whole) {
      absorb(whole, run);
      return [];
    }
    const copy = { ...run };
    for (const { key } of run.turns) kept.set(key, copy);
    return [copy];
  });
}

/** It gives the runs that were stored earlier too, though the host may have removed their record. */
export function scanRecords(agent: Agent): Scan {
  const sought = describeSought(agent);
  const start = Math.min(...sought.versions.map(({ at }) => at));
  const index = readReal<Record<string, IndexEntry>>(agent, INDEX) ?? {};
  const runs = readRuns(agent);
  const entries: Record<string, IndexEntry> = {};
  const unreadable: string[] = [];
  let read = 0;

  const update = (reader: RecordReader, files: RecordFiles): IndexEntry | undefined => {
    const stats = [files.main, ...files.others].flatMap((file) => statIfPresent(file) ?? []);
    const stamp = stats.map(({ size, mtimeMs }) => `${size} ${mtimeMs}`).join();
    const known = index[files.main];
    if (known?.stamp === stamp && known.runs.every((id) => runs.has(id))) return known;
    if (stats.every(({ mtimeMs }) => mtimeMs < start)) return undefined;
    read++;
    const entry: IndexEntry = { stamp, runs: [], others: 0, damagedLines: 0 };
    for (const conversation of reader.read(files)) {
      const found = findRuns(sought, conversation);
      entry.others += found.others;
      if (found.runs.length > 0) entry.damagedLines += conversation.damagedLines;
      for (const run of found.runs) {
        entry.runs.push(run.id);
        runs.set(run.id, inherit(run, runs.get(run.id)));
      }
    }
    return entry;
  };

  for (const reader of READERS) {
    for (const files of reader.list()) {
      let entry: IndexEntry | undefined;
      try {
        entry = update(reader, files);
      } catch (error) {
        if (!errorCode(error)) throw error;
        // A host may remove a record at any time.
        if (errorCode(error) !== 'ENOENT') unreadable.push(files.main);
      }
      if (!entry) continue;
      entries[files.main] = entry;
      if (entry !== index[files.main]) for (const id of entry.runs) saveRun(agent, runs.get(id) as RealRun);
    }
  }
  if (read > 0) writeReal(agent, INDEX, entries);
  const sum = (key: 'others' | 'damagedLines'): number =>
    Object.values(entries).reduce((total, entry) => total + entry[key], 0);
  return {
    runs: dropCopies([...runs.values()]),
    stored: [...runs.values()],
    current: sought.versions.at(-1)?.identity ?? '',
    read,
    others: sum('others'),
    damagedLines: sum('damagedLines'),
    unreadable,
  };
}
