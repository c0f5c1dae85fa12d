import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { writeAtomic } from '../workspace/files.ts';
import type { Save } from './backend.ts';

/** Runs `work`, then removes every file that it saved. */
export async function withScratchFiles<T>(env: NodeJS.ProcessEnv, work: (save: Save) => Promise<T>): Promise<T> {
  const scratch = mkdtempSync(join(env.TMPDIR ?? tmpdir(), 'agentspawn-turn-'));
  const saved = [scratch];
  try {
    return await work((name, content) => {
      const file = resolve(scratch, name);
      saved.unshift(file);
      writeAtomic(file, content, 0o600);
      return file;
    });
  } finally {
    for (const path of saved) rmSync(path, { recursive: true, force: true });
  }
}
