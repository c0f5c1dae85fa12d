import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname } from 'node:path';
import { Script } from 'node:vm';
import type { OpenWorkspace } from '../public/workspace.ts';
import { ifPresent, writeAtomic } from '../workspace/files.ts';

/** What the bundle exports. program.ts writes its entry. */
interface Bundle {
  startCli(): Promise<unknown>;
  loadIndex(): Promise<{ openWorkspace: OpenWorkspace }>;
}

/** The bundle holds all that it needs. A library that probes for an optional package is told that there is none. */
function requireBuiltIn(id: string): unknown {
  if (isBuiltin(id)) return require(id);
  throw new Error(`${id} is not bundled.`);
}

function compile(file: string, cachedData?: Buffer): Script {
  // The bundle is ASCII, and read this way it is not copied into V8's heap.
  return new Script(readFileSync(file, 'latin1'), { filename: file, cachedData });
}

function evaluate(script: Script, root: string, file: string): Bundle {
  const bundle = { exports: {} };
  script.runInThisContext()(requireBuiltIn, bundle, dirname(file), root);
  return bundle.exports as Bundle;
}

export async function loadLibrary(root: string, file: string): Promise<OpenWorkspace> {
  return (await evaluate(compile(file), root, file).loadIndex()).openWorkspace;
}

/**
 * Runs the bundle with V8's code from the last run of the same command, which takes about a third off its start-up.
 * Node does this by itself only from version 22.
 */
export async function runCommand(root: string, file: string, command: string): Promise<void> {
  const cache = `${dirname(file)}.${command}.${process.version}.cache`;
  const cachedData = ifPresent(() => readFileSync(cache));
  const script = compile(file, cachedData);
  if (!cachedData || script.cachedDataRejected) {
    process.on('exit', (code) => {
      try {
        if (code === 0) writeAtomic(cache, script.createCachedData());
      } catch {
        // An install that is read-only just starts more slowly.
      }
    });
  }
  await evaluate(script, root, file).startCli();
}
