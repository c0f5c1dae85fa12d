import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildProgram } from './pack.ts';

/** Builds the program, and makes the folder for what the tests of one run share. */
export function setup() {
  buildProgram();
  const shared = mkdtempSync(join(tmpdir(), 'spawn-shared-'));
  process.env.AGENTSPAWN_TEST_SHARED = shared;
  return () => rmSync(shared, { recursive: true, force: true });
}
