// The user's marks. Each save is a sealed file that is never written again, so a changed mark is known.
import { join } from 'node:path';
import type { Agent } from './agent.ts';
import { crypto } from './lazy.ts';
import { withLock } from './lock.ts';
import { examStateFolder } from './paths.ts';
import { programPath, requireShape, sealRecord } from './records.ts';
import { array, boolean, literal, number, object, optional, string } from './shape.ts';
import { encodeStorage, mirrorStorage, openFolder, readRecords, type Storage } from './storage.ts';

export type MarkValue = 'good' | 'bad';

/** Whose replies were marked. Each has a log of its own. */
export type MarkKind = 'exam' | 'practice' | 'suite' | 'real';

export interface MarkedReply {
  /** Names the reply by its content: see `nameReply`. */
  id: string;
  /** The ids of its trial, which pruning then keeps, and of its case. */
  trial?: string;
  case?: string;
  /** Only in the suite: the id of the `judge:` check that the mark answers. */
  check?: string;
  /** Only for a practice row: the hash of its input. */
  row?: string;
  /** Only for the exam: the size of the sample at the time. */
  sample?: number;
  /** Only for the exam: the rate that the reply counts for, by `nameRate`, and whether the judge had passed it. */
  rate?: string;
  wasPassed?: boolean;
  /** Only for the exam: the agent's folder, by `namePlace`. */
  place?: string;
  /** Only for a practice row, whose mark outlasts the version of the agent that gave the reply. */
  turns?: { prompt: string; reply: string }[];
}

/** One without a `mark` takes the earlier mark back. */
export interface MarkEntry extends MarkedReply {
  mark?: MarkValue;
  note: string;
}

export interface DatedEntry extends MarkEntry {
  /** When it was saved, in ms since 1970. */
  at: number;
}

export interface UserMark extends MarkEntry {
  mark: MarkValue;
  /** How often it went from good to bad or back, with or without an undo in between. */
  changes: number;
}

const SAVE = object<{ entries: MarkEntry[] }>({
  entries: array(
    object<MarkEntry>({
      id: string,
      trial: optional(string),
      case: optional(string),
      check: optional(string),
      row: optional(string),
      sample: optional(number),
      rate: optional(string),
      wasPassed: optional(boolean),
      place: optional(string),
      turns: optional(array(object({ prompt: string, reply: string }))),
      mark: optional(literal('good', 'bad')),
      note: string,
    }),
  ),
});

/** A note may quote a held-out row, so the logs are encoded. All but the practice rows' outlive a checkout, as failures and real runs do. */
function openLog(agent: Agent, kind: MarkKind): Storage {
  const own = openFolder(programPath(agent));
  const isLasting = kind !== 'practice';
  return encodeStorage(isLasting ? mirrorStorage(openFolder(examStateFolder(agent.name)), own) : own, 'marks');
}

/** Every entry, oldest first. One whose seal does not hold is not the user's. */
export function readDatedLog(agent: Agent, kind: MarkKind): DatedEntry[] {
  return readRecords(agent, openLog(agent, kind), kind).flatMap(({ name, data }) => {
    const entries = data === undefined ? [] : requireShape(agent, `marks/${kind}/${name}`, data, SAVE).entries;
    return entries.map((entry) => ({ ...entry, at: Number.parseInt(name, 10) }));
  });
}

export function readMarkLog(agent: Agent, kind: MarkKind): MarkEntry[] {
  return readDatedLog(agent, kind).map(({ at, ...entry }) => entry);
}

/** Whether the user has taught or overruled the judge since a verdict read such marks. */
export function hasJudgeChanged(agent: Agent, { marksUntil = 0 }: { marksUntil?: number }): boolean {
  return (['practice', 'suite'] as const).some((kind) => readDatedLog(agent, kind).some(({ at }) => at > marksUntil));
}

/** When the last save was made, in ms since 1970, or 0. */
export function readLastMarkTime(agent: Agent, kind: MarkKind): number {
  const names = openLog(agent, kind).list(kind);
  return Math.max(0, ...names.map((name) => Number(/^\d{15}/.exec(name)?.[0] ?? 0)));
}

/** The marks that stand, by the id of their reply. */
export function readMarks(agent: Agent, kind: MarkKind): Map<string, UserMark> {
  const standing = new Map<string, UserMark>();
  const lastGiven = new Map<string, UserMark>();
  for (const entry of readMarkLog(agent, kind)) {
    const { id, mark } = entry;
    if (!mark) {
      standing.delete(id);
      continue;
    }
    const last = lastGiven.get(id);
    const given = { ...entry, mark, changes: last ? last.changes + Number(last.mark !== mark) : 0 };
    lastGiven.set(id, given);
    standing.set(id, given);
  }
  return standing;
}

/** Saves all the entries or none, less those that would change nothing. It gives the ones that it saved. */
export function saveMarks(agent: Agent, kind: MarkKind, given: MarkEntry[]): Promise<MarkEntry[]> {
  return withLock(join(examStateFolder(agent.name), 'marks.lock'), () => {
    const standing = readMarks(agent, kind);
    const entries = given.filter(({ id, mark, note }) => {
      const earlier = standing.get(id);
      return earlier?.mark !== mark || (earlier !== undefined && earlier.note !== note);
    });
    if (entries.length === 0) return entries;
    const log = openLog(agent, kind);
    // The names keep their order even when the clock is set back.
    const time = String(Math.max(Date.now(), readLastMarkTime(agent, kind) + 1)).padStart(15, '0');
    const record = `${kind}/${time}-${crypto().randomUUID().slice(0, 8)}`;
    log.write(`${record}.json`, sealRecord(agent, record, { entries }));
    return entries;
  });
}
