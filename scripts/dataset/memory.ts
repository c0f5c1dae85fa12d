// What keeps a table of 100 MB, and a case for each of its rows, within a few hundred MB of memory.
import { setFlagsFromString } from 'node:v8';

const LARGE_TABLE_BYTES = 4 * 2 ** 20;
/** More than a table has labels. Values that all differ are not worth remembering. */
const MOST_SHARED = 1000;

let isLimitAllowed = false;

/** The limit holds for the whole process. So only the command-line program allows it, and the library never does. */
export function allowGarbageLimit(): void {
  isLimitAllowed = true;
}

/** By default, V8 lets garbage grow to several times the live data, which here is the whole table. */
export function limitGarbage(tableBytes: number): void {
  if (isLimitAllowed && tableBytes > LARGE_TABLE_BYTES) setFlagsFromString('--heap-growing-percent=10');
}

/** Gives the first of the values that have equal keys, so that the others can be freed. Nobody may change it. */
export function createSharer(): <T>(value: T, key?: unknown) => T {
  const first = new Map<string, unknown>();
  return <T>(value: T, key: unknown = value): T => {
    const json = JSON.stringify(key);
    if (first.has(json)) return first.get(json) as T;
    if (first.size < MOST_SHARED) first.set(json, value);
    return value;
  };
}
