import { cpSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { renderGuard } from '../scripts/render/guard.ts';
import { copyExample } from '../tests/support/examples.ts';
import { succeed } from '../tests/support/greeter.ts';
import { git } from '../tests/support/pack.ts';
import { bareNode, inTurns, node, ratio } from './measure.ts';

export default async function* (box) {
  // Each of the 200 has notes, fixtures, docs, a script and a skill. The clone is level with its origin.
  copyExample(box, 'support-desk');
  for (let index = 1; index < 200; index++) {
    cpSync(box.path('generated-agents/support-desk'), box.path(`generated-agents/agent-${index}`), { recursive: true });
  }
  box.put('generated-agents/MEMORY.md', '- A lesson that fills a line.\n'.repeat(100));
  await succeed(box, 'approve support-desk');
  git(box.workspace, 'remote', 'add', 'origin', '.');
  git(box.workspace, 'fetch', 'origin');
  await sleep(1500);

  const hook = (name, event, said) =>
    node(box, [`.claude/hooks/${name}.cjs`], {
      input: JSON.stringify({ session_id: 'bench', cwd: box.workspace, tool_use_id: 'call', ...event }),
      env: { CLAUDE_PROJECT_DIR: box.workspace },
      check: ({ status, stdout }) => status === 0 && (said ? stdout.includes(said) : stdout === ''),
    });
  const writing = (name) => ({
    hook_event_name: 'PreToolUse',
    tool_input: { file_path: box.path(`generated-agents/${name}/agent.md`) },
  });
  const shell = { tool_input: { command: 'ls ../shop/src' }, duration_ms: 50 };
  const limits = { allow: ['Bash'], deny: ['Bash(git push *)', 'Read(.env)'], hasServers: false };
  const { entries, files } = renderGuard(limits, { filesDir: '.claude/agent-files/bench', prefix: '' });
  box.put(files[0].path, files[0].content);
  const guard = node(box, ['-c', entries[0].hooks[0].command], {
    program: '/bin/sh',
    input: JSON.stringify({ tool_name: 'Bash', tool_input: { command: 'npm test && git commit -am "A fix"' } }),
    env: { CLAUDE_PROJECT_DIR: box.workspace },
    check: ({ status, stdout }) => status === 0 && stdout === '',
  });
  const [bare, allowed, refused, before, after, start, guarded] = await inTurns(
    61,
    bareNode(box),
    hook('before-edit', writing('support-desk')),
    hook('before-edit', writing('agent-7'), 'deny'),
    hook('before-shell', { hook_event_name: 'PreToolUse', ...shell }),
    hook('after-shell', { hook_event_name: 'PostToolUse', ...shell }),
    hook('session-start', { hook_event_name: 'SessionStart', source: 'startup' }, 'Unfinished'),
    guard,
  );
  yield ratio('write gate, allowing / node -e 0', allowed, bare, 1.25);
  yield ratio('write gate, refusing / node -e 0', refused, bare, 1.25);
  yield ratio('note before a shell call / node -e 0', before, bare, 1.25);
  yield ratio('check after a shell call / node -e 0', after, bare, 1.6);
  yield ratio('SessionStart / node -e 0', start, bare, 1.6);
  yield ratio("an installed agent's guard / node -e 0", guarded, bare, 2);
}
