import { join } from 'node:path';
import { CLIENTS } from '../../mcp/clients.ts';
import { readSettings } from '../../runner/settings.ts';
import { Failure } from '../../workspace/failure.ts';
import { PACK } from '../../workspace/paths.ts';
import { type Answer, note } from '../answer.ts';

/** Settings that are in force now go into the configuration. Keys do not. */
const CARRIED =
  /^(AGENT_(TYPE|PERMISSION|MODEL|EFFORT|CONCURRENCY)|AGENTSPAWN_(GLM|KIMI)_BASE_URL|EXECUTION_TIMEOUT_MS|SESSION_(ENABLED|RETENTION_DAYS)|XDG_STATE_HOME|PATH)$/;

export function printConfig(name: string): Answer {
  const [client, row] =
    Object.entries(CLIENTS).find(([key]) => key === (name === 'claude' ? 'claude-code' : name)) ?? [];
  if (!row)
    throw new Failure('usage', `"${name}" is not a client that we know. Choose ${Object.keys(CLIENTS).join(', ')}.`);
  const { agentsDir, workspace, settingsPath, sessions } = readSettings(process.env);
  // A client may start the server in any folder, and a desktop one with a bare PATH.
  const env = {
    ...(agentsDir ? { AGENTS_DIR: agentsDir } : { AGENTSPAWN_WORKSPACE: workspace }),
    ...(settingsPath ? { AGENTS_SETTINGS_PATH: settingsPath } : {}),
    ...(sessions.enabled ? { SESSION_DIR: sessions.dir } : {}),
    ...(Object.fromEntries(Object.entries(process.env).filter(([key]) => CARRIED.test(key))) as Record<string, string>),
  };
  const config = row.write({ command: process.execPath, args: [join(PACK, 'bin/agentspawn'), 'mcp'], env });
  note(`Add this to ${row.file}:`);
  return { json: { client, file: row.file, config }, text: config };
}
