/** The part of a headless turn that says which agent answers. `render` fills it in, and `backends` passes it to a CLI. */
export interface AgentOptions {
  model?: string;
  /** In Claude Code's names. Absent: whatever the permission allows. */
  tools?: string[];
  mcpServers?: object;
  /** A subagent in the working folder to run as the main conversation. */
  agent?: string;
  /** Added to the CLI's own system prompt. */
  instructions?: string;
  hooks?: Record<string, unknown[]>;
  /** Folders outside the working folder that may be read. */
  readable?: string[];
  /** The hosts that a trial's sandboxed commands may reach. */
  network?: string[];
}
