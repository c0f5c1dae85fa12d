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

/** V8's code for one command, and the processor time of the busiest run that has added to it. */
interface CodeCache {
  code: Buffer;
  busiestMs: number;
}

const TIME_BYTES = 4;

function readCache(file: string): CodeCache | undefined {
  const bytes = ifPresent(() => readFileSync(file));
  if (!bytes || bytes.length <= TIME_BYTES) return undefined;
  return { code: bytes.subarray(0, -TIME_BYTES), busiestMs: bytes.readUInt32LE(bytes.length - TIME_BYTES) };
}

/** V8 stores only the functions that have run, so each run that does more than any before it adds its own. */
function growCache(file: string, script: Script, known?: CodeCache): void {
  const { user, system } = process.cpuUsage();
  const ms = Math.round((user + system) / 1000);
  if (known && ms <= known.busiestMs) return;
  const fresh = script.createCachedData();
  // In a long run, V8 drops the code that only the start needed.
  const code = known && known.code.length > fresh.length ? known.code : fresh;
  const time = Buffer.alloc(TIME_BYTES);
  // A run with no cache spends its time compiling, so the next one counts as busier.
  time.writeUInt32LE(known ? ms : 0);
  writeAtomic(file, Buffer.concat([code, time]));
}

/**
 * Runs the bundle with V8's code from earlier runs of the same command, which takes about a third off its start-up.
 * Node does this by itself only from version 22.
 */
export async function runCommand(root: string, file: string, command: string): Promise<void> {
  const cacheFile = `${dirname(file)}.${command}.${process.version}.cache`;
  const cache = readCache(cacheFile);
  const script = compile(file, cache?.code);
  process.on('exit', () => {
    try {
      growCache(cacheFile, script, script.cachedDataRejected ? undefined : cache);
    } catch {
      // An install that is read-only just starts more slowly.
    }
  });
  await evaluate(script, root, file).startCli();
}
