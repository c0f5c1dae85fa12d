import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { createLab } from './lab.ts';
import { openSandbox } from './sandbox.ts';

/** A sandbox that goes away with the test. A concurrent test passes its context, since no test is the current one. */
export async function sandbox(options?, context = { onTestFinished }) {
  const box = await openSandbox(options);
  context.onTestFinished(box.close);
  return box;
}

/** A lab, with a home and a state folder of its own, that goes away with the test. */
export function openLab(options = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'spawn-lab-')));
  vi.stubEnv('HOME', join(root, 'home'));
  vi.stubEnv('XDG_STATE_HOME', join(root, 'state'));
  vi.stubEnv('CLAUDE_CONFIG_DIR', undefined);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(root, { recursive: true, force: true });
  });
  return createLab(root, options);
}
