import { expect, test } from 'vitest';
import { TESTED_VERSIONS } from '../../scripts/backends/versions.ts';
import { git } from '../support/pack.ts';
import { sandbox } from '../support/scratch.ts';

async function complaints(box, options?) {
  // The real one takes a second to print this.
  box.put('../clis/gemini', `#!/bin/sh\necho ${TESTED_VERSIONS.gemini[0]}\n`, 0o755);
  const { code, json } = await box.agentspawn('doctor --json', options);
  const found = json.checks.filter(
    ({ status, check }) => status !== 'ok' && !['playwright', 'sandbox'].includes(check),
  );
  return { code, text: found.map(({ status, message }) => `${status}: ${message}`).join('\n') };
}

function changeSettings(box, change) {
  const settings = JSON.parse(box.read('.claude/settings.json'));
  change(settings);
  box.put('.claude/settings.json', settings);
}

test('a sound clone passes, with no model call and nothing left behind', async () => {
  const box = await sandbox({ pack: true });
  box.put('../home/.claude.json', { mcpServers: { playwright: { command: 'true' } } });
  const { code, json } = await box.agentspawn('doctor --json');
  expect(json.checks.filter(({ status }) => status !== 'ok')).toEqual([]);
  expect(json.checks.filter(({ check }) => check === 'gate')).toHaveLength(7);
  expect(code).toBe(0);
  expect(box.model.requests).toEqual([]);
  expect(git(box.workspace, 'status', '--porcelain', '--ignored')).toBe('!! .build/');
});

test.for([
  [
    'prints a key that the host does not know',
    (settings) => (settings.hooks.PreToolUse[0].hooks[0].command = `echo '{"block":true}'`),
    'does not block',
  ],
  [
    'is not matched to Edit',
    (settings) => (settings.hooks.PreToolUse[0].matcher = 'Write'),
    'no PreToolUse hook matches Edit',
  ],
  ['sits beside an invalid value', (settings) => (settings.cleanupPeriodDays = 'never'), 'cleanupPeriodDays'],
  ['is switched off', (settings) => (settings.disableAllHooks = true), 'disableAllHooks'],
])('a hook that %s is reported', async ([, change, said]) => {
  const box = await sandbox({ pack: true });
  changeSettings(box, change);
  expect(await complaints(box)).toEqual({ code: 1, text: expect.stringContaining(said) });
});

test('a crashing hook, hooks that fire twice, a subfolder, no login and no claude are each named', async () => {
  const box = await sandbox({ pack: true });
  box.put('.claude/hooks/before-edit.cjs', 'broken(');
  const again = { type: 'command', command: 'node .claude/hooks/session-start.cjs' };
  box.put('.claude/settings.local.json', { hooks: { SessionStart: [{ hooks: [again] }] } });
  const { text } = await complaints(box, { cwd: box.path('templates'), env: { ANTHROPIC_API_KEY: '' } });
  for (const said of ['because the hook fails', 'fire 2 times', 'this subfolder', 'not logged in'])
    expect(text).toContain(said);
  expect((await complaints(box, { env: { PATH: `${box.root}/bin:/usr/bin:/bin` } })).text).toContain('not on the PATH');
});
