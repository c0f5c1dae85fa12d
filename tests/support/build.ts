import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildProgram, commitPack } from './pack.ts';

/** Builds the program and Gemini's script, and makes the folder for what the tests of one run share. */
export async function setup() {
  buildProgram();
  await createRequire(import.meta.url)('./cached-gemini.cjs').joinModules();
  const shared = mkdtempSync(join(tmpdir(), 'spawn-shared-'));
  commitPack(join(shared, 'pack'));
  process.env.AGENTSPAWN_TEST_SHARED = shared;
  return () => rmSync(shared, { recursive: true, force: true });
}
