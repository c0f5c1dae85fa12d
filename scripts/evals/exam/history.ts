// Every attempt at an agent's exam. An attempt is any exam in which a reply or a grade could differ.
import { groupBy } from '../../dataset/groups.ts';
import type { Agent } from '../../workspace/agent.ts';
import { hash } from '../../workspace/hash.ts';
import { array, boolean, nullable, number, object, optional, string } from '../../workspace/shape.ts';
import type { Storage } from '../../workspace/storage.ts';
import type { Storages } from '../dependencies.ts';
import { readInputNotes, readNotes } from './log.ts';

/** Enough to tell whether an attempt was at the same rows as another. */
export const ROWS_NAMED = 20;

/** What a whole sample of marks came to. */
export interface ReviewOutcome {
  /** Names the sample and its marks. */
  id: string;
  /** The id of the attempt whose replies were marked. */
  of: string;
  sample: number;
  /** The corrected one. */
  rate: number;
  /** The judge's passes that were marked bad. */
  tooLenient: number;
}

export interface Attempt {
  /** Names the rate, its rows and how they were graded. */
  id: string;
  /** Names the agent and its model. */
  version: string;
  /** `null` for an attempt of an older release, which noted no totals. */
  passed: number | null;
  total: number | null;
  /** The goal when it was taken. */
  goal?: number;
  /** Some of its rows, by `hashInput`. */
  inputs: string[];
  /** A hash of its rows' results. An attempt that was killed has none. */
  results?: string;
  /** It began under an older release, and takes the place of that release's note of this version. */
  isResumed?: boolean;
  /** It is another attempt's replies, with the user's marks. */
  review?: ReviewOutcome;
  /** Only with `review`, by `nameRate`. */
  rate?: string;
}

/** `place` is a hash of the agent's folder, and `at` is in ms since 1970. Neither leaves the machine. */
type AttemptNote = Attempt & { place: string; at: number };

const FIELDS = {
  id: string,
  version: string,
  passed: nullable(number),
  total: nullable(number),
  goal: optional(number),
  inputs: array(string),
  results: optional(string),
  isResumed: optional(boolean),
  review: optional(object<ReviewOutcome>({ id: string, of: string, sample: number, rate: number, tooLenient: number })),
  rate: optional(string),
};

export const ATTEMPT = object<Attempt>(FIELDS);
const NOTE = object<AttemptNote>({ ...FIELDS, place: string, at: number });

/** An older release named each note for its version. */
export function toOlderAttempt({ name, inputs }: { name: string; inputs: string[] }): Attempt {
  const [version = ''] = name.split('.');
  return { id: version, version, passed: null, total: null, inputs };
}

export function readOlderAttempts(storages: Storages): Attempt[] {
  return readInputNotes(storages, 'attempts').map(toOlderAttempt);
}

/** Of the notes of one attempt, the furthest stands. Two that are as far and differ had other replies, so both do. */
function mergeAttempts(attempts: Attempt[]): Attempt[] {
  const resumed = new Set(attempts.filter(({ isResumed }) => isResumed).map(({ version }) => version));
  return [...groupBy(attempts, ({ id }) => id).values()]
    .flatMap((notes) => {
      const furthest = Math.max(...notes.map(({ total }) => total ?? 0));
      const standing = notes.filter(({ total }) => (total ?? 0) === furthest);
      return [...new Map(standing.map((note) => [note.passed, note])).values()];
    })
    .filter(({ total, version }) => total !== null || !resumed.has(version));
}

export function namePlace({ dir }: Agent): string {
  return hash(dir).slice(0, 16);
}

/** Another project on this machine may have an agent of the same name. Its attempts share nothing with these. */
export interface Lineage {
  place: string;
  version: string;
  hasInput(digest: string): boolean;
}

/** Oldest first. `shared` are those that evidence brings from other machines. */
export function readHistory(storages: Storages, shared: Attempt[], lineage: Lineage): Attempt[] {
  const isOurs = ({ place, version, inputs }: Attempt & { place?: string }): boolean =>
    place === lineage.place || version === lineage.version || inputs.some(lineage.hasInput);
  const own = readNotes(storages.records, 'history', NOTE)
    .filter(isOurs)
    .sort((a, b) => a.at - b.at)
    .map(({ name, place, at, ...attempt }) => attempt);
  return mergeAttempts([...readOlderAttempts(storages).filter(isOurs), ...shared, ...own]);
}

export function forgetAttempt(records: Storage, id: string): void {
  for (const note of readNotes(records, 'history', NOTE)) if (note.id === id) records.remove(`history/${note.name}`);
}

/** Gives a function that notes how far an attempt has come, so that a kill cannot take it out of the history. */
export function openAttempt(
  records: Storage,
  attempt: Omit<AttemptNote, 'passed' | 'total' | 'results' | 'at'>,
): (progress: { passed: number; total: number; results?: string }) => void {
  const notes = readNotes(records, 'history', NOTE);
  let own = notes.filter(({ id }) => id === attempt.id);
  const at = own[0]?.at ?? Math.max(Date.now(), ...notes.map((note) => note.at + 1));
  const isResumed = attempt.isResumed || own.some((note) => note.isResumed) || undefined;
  return (progress) => {
    const name = `${attempt.id}.${progress.total}.${progress.passed}`;
    const isKnown = own.some((note) => note.name === name && (!progress.results || note.results === progress.results));
    if (progress.total === 0 || isKnown) return;
    const note = { ...attempt, ...progress, goal: own[0]?.goal ?? attempt.goal, isResumed, at };
    records.write(`history/${name}`, JSON.stringify(note));
    for (const earlier of own) if (Number(earlier.total) < progress.total) records.remove(`history/${earlier.name}`);
    own = [{ ...note, name }];
  };
}
