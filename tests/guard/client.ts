// Asks the real Claude Code whether its own permission rules let each call through.
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { converse } from '../support/conversation.ts';
import { put, ROOT } from '../support/pack.ts';

/** Each does nothing, and comes before the real program on the PATH. */
const STAND_INS = ['git', 'npm', 'rm', 'curl', 'ssh', 'sshd', 'watch', 'find', 'sed', 'make', 'wrap'];
const FILES = ['.env', 'a.txt', 'secrets/key.txt', 'api/secrets/key.txt', 'api/.env', 'docs/a.md', 'src/docs/a.md'];

/** A project, a folder beside it and a home, each with the same files. */
export function layOutProject(box) {
  for (const name of STAND_INS) put(join(box.root, 'stand-ins', name), '#!/bin/sh\n', 0o755);
  for (const folder of [box.workspace, box.path('../beside'), box.home])
    for (const file of FILES) put(join(folder, file), 'Some text.\n');
  symlinkSync('../secrets', box.path('docs/link'));
  for (const name of ['reader', 'writer', 'editor']) {
    const page = `---\nname: ${name}\ndescription: Use when asked.\nallowed-tools: Read\n---\nSay ok.\n`;
    box.put(`.claude/agents/${name}.md`, page);
    box.put(`.claude/skills/${name}/SKILL.md`, page);
  }
}

/** Every fetch goes to this proxy on loopback, which turns it away. */
async function startProxy() {
  const proxy = createServer((_, response) => response.writeHead(502).end());
  proxy.on('connect', (_, socket) => socket.on('error', () => undefined).end('HTTP/1.1 502 Bad Gateway\r\n\r\n'));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return proxy;
}

/** How the client refuses a call before it comes to the permission check, which reports the others. */
const REFUSED = /denied by|No such tool available|blocked by permission/;

/** For each call, whether it was allowed. `dontAsk` refuses what would need the user's consent. */
export async function askClient(box, { allow, deny = [] }, calls) {
  const proxy = await startProxy();
  const url = `http://127.0.0.1:${proxy.address().port}`;
  const tracker = {
    command: process.execPath,
    args: [join(ROOT, 'tests/support/tracker.cjs')],
    env: { TRACKER_LOG: box.path('../tracker.log'), TRACKER_TOOLS: 'search_issues,search_users,update_issue' },
  };
  box.put('.claude/settings.json', { permissions: { allow, deny } });
  const args = [
    ...['--permission-mode', 'dontAsk', '--tools', 'Bash,Read,Grep,Glob,Edit,Write,WebFetch,Agent,Skill'],
    ...['--settings', JSON.stringify({ skipWebFetchPreflight: true })],
    ...(calls.some(({ tool }) => tool.startsWith('mcp__'))
      ? ['--mcp-config', JSON.stringify({ mcpServers: { tracker } })]
      : []),
  ];
  const env = {
    PATH: `${join(box.root, 'stand-ins')}:${box.env.PATH}`,
    HTTP_PROXY: url,
    HTTPS_PROXY: url,
    NO_PROXY: '127.0.0.1',
    CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: '1',
  };
  const { events, denials } = await converse(box, { args, env }).say('Make the calls.', calls);
  proxy.close();
  const results = events
    .filter((event) => event.type === 'user' && !event.parent_tool_use_id)
    .flatMap((event) => event.message.content)
    .filter((block) => block.type === 'tool_result');
  const denied = denials.map((denial) => denial.tool_use_id);
  return results.map((result) => !denied.includes(result.tool_use_id) && !REFUSED.test(JSON.stringify(result.content)));
}
