import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname } from 'node:path';
import { Script } from 'node:vm';
import { ifPresent, writeAtomic } from '../workspace/files.ts';

/** The bundle holds all that it needs. A library that probes for an optional package is told that there is none. */
function requireBuiltIn(id: string): unknown {
  if (isBuiltin(id)) return require(id);
  throw new Error(`${id} is not bundled.`);
}

/**
 * Runs the bundle with V8's code from the last run of the same command, which takes about a third off its start-up.
 * Node does this by itself only from version 22.
 */
export function runBundle(root: string, file: string, command: string): void {
  const cache = `${dirname(file)}.${command}.${process.version}.cache`;
  const cachedData = ifPresent(() => readFileSync(cache));
  // The bundle is ASCII, and read this way it is not copied into V8's heap.
  const script = new Script(readFileSync(file, 'latin1'), {
    filename: file,
    cachedData,
  });
  if (!cachedData || script.cachedDataRejected) {
    process.on('exit', (code) => {
      try {
        if (code === 0) writeAtomic(cache, script.createCachedData());
      } catch {
        // An install that is read-only just starts more slowly.
      }
    });
  }
  script.runInThisContext()(requireBuiltIn, dirname(file), root);
}
