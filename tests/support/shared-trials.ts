// Many tests need an agent that has passed, and are about something else. Its trials run once in a run of the tests.
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { agentAt, SUITE, sourceHash } from '../../scripts/workspace/agent.ts';
import { hashValue } from '../../scripts/workspace/hash.ts';
import { withLock } from '../../scripts/workspace/lock.ts';
import { programPath } from '../../scripts/workspace/records.ts';
import { put } from './pack.ts';

/** A trial counts only where its seal does. Call this before the sandbox seals anything. */
export function shareKey(box) {
  put(join(box.home, '.local/state/agentspawn/key'), 'The key of every sandbox that shares trials.');
}

/**
 * Gives the agent the records that `validate` made in another sandbox for the same source, suite and target. It still
 * runs here, and decides for itself which of them count.
 */
export async function withSharedTrials(box, { name = 'greeter', target = 'user' }, validate) {
  const shared = process.env.AGENTSPAWN_TEST_SHARED;
  if (!shared) return validate();
  const agent = agentAt(box.workspace, name);
  const copy = join(shared, hashValue([name, target, sourceHash(agent), box.read(join(agent.dir, SUITE))]));
  const isFirst = await withLock(`${copy}.lock`, async () => {
    if (existsSync(copy)) return false;
    await validate();
    const filter = (path) => !/(approval|import)\.json$/.test(path);
    cpSync(programPath(agent), copy, { recursive: true, filter });
    return true;
  });
  if (isFirst) return;
  cpSync(copy, programPath(agent), { recursive: true });
  await validate();
}
