import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { createLab } from './lab.ts';
import { openSandbox } from './sandbox.ts';

/** A sandbox that goes away with the test. A concurrent test passes its context, since no test is the current one. */
export async function sandbox(options?, context = { onTestFinished }) {
  const box = await openSandbox(options);
  // Otherwise Claude Code reads the system's certificates at every start. The benchmarks leave that as a user has it.
  box.env.CLAUDE_CODE_CERT_STORE = 'bundled';
  context.onTestFinished(box.close);
  return box;
}

function stubHome(home, state) {
  vi.stubEnv('HOME', home);
  vi.stubEnv('XDG_STATE_HOME', state);
  vi.stubEnv('CLAUDE_CONFIG_DIR', undefined);
  onTestFinished(() => vi.unstubAllEnvs());
}

/** A lab, with a home and a state folder of its own, that goes away with the test. */
export function openLab(options = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'spawn-lab-')));
  stubHome(join(root, 'home'), join(root, 'state'));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  return createLab(root, options);
}

/** An approved greeter in a sandbox's workspace, validated in memory. For tests of what comes after a verdict. */
export function openLabIn(box, options = {}) {
  stubHome(box.home, undefined);
  const lab = createLab(box.workspace, options);
  lab.approve();
  return lab;
}
