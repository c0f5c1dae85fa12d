import { spawnSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { stateFolder } from '../workspace/paths.ts';

const OPENING = [
  {
    id: 1,
    method: 'initialize',
    params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'set-up', version: '1' } },
  },
  { id: 2, method: 'tools/list' },
];

/** V8's code is stored when a command exits, and some MCP clients kill their server. So the set-up starts it once. */
export function warmCompileCache(root: string): void {
  spawnSync(process.execPath, [join(root, 'bin/agentspawn'), 'mcp'], {
    env: { AGENTS_DIR: join(root, '.claude/agents'), XDG_STATE_HOME: dirname(stateFolder()) },
    input: OPENING.map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`).join(''),
    timeout: 10_000,
  });
}
