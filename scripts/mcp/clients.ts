import { stringify } from 'smol-toml';
import { readForwardedNames } from './variables.ts';

/** How a client starts the server. */
export interface ServerCommand {
  command: string;
  args: string[];
  env: Record<string, string>;
}

/** Longer than a run may take by default, with a wait in the queue. */
const PATIENCE_S = 900;

const asJson = (server: object): string => JSON.stringify({ mcpServers: { agentspawn: server } }, null, 2);

/** For each client, where the text goes, and the text. Codex and Gemini pass on only the variables that it names. */
export const CLIENTS = {
  cursor: { file: '~/.cursor/mcp.json, or .cursor/mcp.json in a project', write: asJson },
  'claude-desktop': { file: 'claude_desktop_config.json (Settings, Developer, Edit Config)', write: asJson },
  'claude-code': { file: '.mcp.json in a project', write: asJson },
  codex: {
    file: '~/.codex/config.toml',
    write: (start: ServerCommand): string => {
      // Without the last key, `codex exec` refuses the call.
      const agentspawn = {
        ...start,
        env_vars: readForwardedNames(process.env),
        tool_timeout_sec: PATIENCE_S,
        default_tools_approval_mode: 'approve',
      };
      return stringify({ mcp_servers: { agentspawn } }).trim();
    },
  },
  gemini: {
    file: '~/.gemini/settings.json',
    write: (start: ServerCommand): string => {
      const names = readForwardedNames(process.env).filter((name) => process.env[name]);
      const keys = Object.fromEntries(names.map((name) => [name, `$${name}`]));
      return asJson({ ...start, env: { ...start.env, ...keys }, timeout: PATIENCE_S * 1000 });
    },
  },
};
