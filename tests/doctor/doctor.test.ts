import { expect, test } from 'vitest';
import { git } from '../support/pack.ts';
import { sandbox } from '../support/scratch.ts';

async function complaints(box, options?) {
  const { code, json } = await box.agentspawn('doctor --json', options);
  const found = json.checks.filter(
    ({ status, check }) => status !== 'ok' && !['playwright', 'sandbox'].includes(check),
  );
  return { code, text: found.map(({ status, message }) => `${status}: ${message}`).join('\n') };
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

test('a hook that prints an unknown key, misses Edit, sits beside an invalid value or is switched off fails', async () => {
  const box = await sandbox({ pack: true });
  const settings = JSON.parse(box.read('.claude/settings.json'));
  const [beforeEdit] = settings.hooks.PreToolUse;
  beforeEdit.hooks[0].command = `echo '{"block":true}'`;
  beforeEdit.matcher = 'Write';
  box.put('.claude/settings.json', { ...settings, cleanupPeriodDays: 'never' });
  box.put('.claude/settings.local.json', { disableAllHooks: true });
  const { code, text } = await complaints(box);
  expect(code).toBe(1);
  for (const said of ['does not block', 'no PreToolUse hook matches Edit', 'cleanupPeriodDays', 'disableAllHooks'])
    expect(text).toMatch(new RegExp(`^fail: .*${said}`, 'm'));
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
