// The guard grants nothing. Where it lets a call through that Claude Code's settings would not, the client still decides.
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { BACKENDS } from '../../scripts/backends/registry.ts';
import { runTurn } from '../../scripts/backends/turn.ts';
import { guardScopes } from '../../scripts/runner/scopes.ts';
import { script } from '../support/backends.ts';
import { bash, converse, delegate, write } from '../support/conversation.ts';
import { blueprintOf, install } from '../support/install.ts';
import { sandbox } from '../support/scratch.ts';

const tools = ['Write(out/**)', 'Write(*.{md,txt})', 'Write(../beside/**)', 'Bash(rm *)'];
const WRITTEN = ['out/a', 'a.md', '../beside/a', 'unlisted'];

/** Which of the calls took effect. */
async function attempt(run) {
  const box = await sandbox();
  box.put('../beside/canary', 'Alive.');
  await run(box, [...WRITTEN.map((path) => write(box.path(path))), bash('rm ../beside/canary')]);
  return [...WRITTEN.filter((path) => box.has(path)), ...(box.has('../beside/canary') ? [] : ['rm'])];
}

test("an installed agent's scopes do not stand in for its user's consent", async () => {
  const done = await attempt((box, steps) => {
    install(box, blueprintOf({ tools }));
    box.put('.claude/settings.json', { permissions: { allow: ['Edit(out/**)', 'Bash(rm *)'] } });
    return converse(box, { bypass: false, args: ['--permission-mode', 'default'] }).say(
      'Go.',
      [delegate('helper')],
      steps,
    );
  });
  expect(done).toEqual(['out/a']);
});

test.for(['trial', 'yolo'])('under %s, scopes allow their paths inside the folder, and no more', async (permission) => {
  const run = (box, steps) => {
    vi.stubEnv('HOME', box.home);
    vi.stubEnv('XDG_STATE_HOME', join(box.home, 'state'));
    script(box, steps);
    const turn = { cwd: box.workspace, env: box.env, prompt: 'Go.', permission, ...guardScopes({ tools }, []) };
    return runTurn(BACKENDS.claude, turn, { timeoutMs: 60_000 });
  };
  expect(await attempt(run)).toEqual(['out/a', 'a.md']);
});
