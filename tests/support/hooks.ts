import { join } from 'node:path';
import { ROOT } from './pack.ts';

/** Runs one compiled hook on a payload, as Claude Code would. */
export async function fire(box, hook, payload, env = {}) {
  const input = JSON.stringify({ session_id: 'a-session', cwd: box.workspace, ...payload });
  const result = await box.run(['node', join(ROOT, `.claude/hooks/${hook}.cjs`)], {
    input,
    env: { CLAUDE_PROJECT_DIR: box.workspace, ...env },
  });
  const answer = result.stdout.startsWith('{') ? JSON.parse(result.stdout) : {};
  const { additionalContext: forModel, permissionDecisionReason: refusal } = answer.hookSpecificOutput ?? {};
  return { ...result, forModel, refusal, forUser: answer.systemMessage };
}

/** Runs a command between the two shell hooks, and gives the answer of the second. */
export async function shellCall(box, command, { noted = true } = {}) {
  const call = { tool_name: 'Bash', tool_use_id: 'call', tool_input: { command } };
  if (noted) await fire(box, 'before-shell', { hook_event_name: 'PreToolUse', ...call });
  const start = Date.now();
  const ran = await box.run(['sh', '-ec', command]);
  if (ran.code !== 0) throw new Error(`${command} failed:\n${ran.stdout}${ran.stderr}`);
  const answer = await fire(box, 'after-shell', {
    hook_event_name: 'PostToolUse',
    duration_ms: Date.now() - start,
    ...call,
  });
  if (answer.code !== 0) throw new Error(`The hook failed:\n${answer.stderr}`);
  return answer;
}

export const startSession = (box, env?) =>
  fire(box, 'session-start', { hook_event_name: 'SessionStart', source: 'startup' }, env);

export const tryWrite = (box, file_path, env?) =>
  fire(box, 'before-edit', { hook_event_name: 'PreToolUse', tool_name: 'Write', tool_input: { file_path } }, env);
