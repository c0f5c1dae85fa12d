/** A Claude Code subagent: the keys of its file's front matter, and its body as `prompt`. */
export interface SubagentDefinition extends Record<string, unknown> {
  prompt: string;
  tools?: string[];
  /** Names of servers that are defined elsewhere, and definitions by name. */
  mcpServers?: (string | object)[];
}

/** How an agent gets its past rows on a CLI other than Claude Code. */
export interface HostLookup {
  /** The model runs a script or calls a tool; or the rows come with the task, from a hook or before the prompt. */
  way: 'script' | 'tool' | 'hook' | 'prompt';
  /** Absolute, or from the working folder. */
  folder: string;
  /** The script is given the task in a here-document, where the shell allows one. */
  usesHereDocument?: boolean;
}

/** The agents and skills that the one who answers may call. Their tools are among the turn's. */
export interface UsedOptions {
  agents: Record<string, SubagentDefinition>;
  /** Each holds the `skills/` of one of those agents. */
  plugins?: string[];
  /** The plugins that hold some of them, each as a turn's `pluginDir`. Their agents are loaded from there. */
  pluginDirs?: string[];
  /** Each holds a used skill, in `.claude/skills/`. */
  folders?: string[];
  /** The turn's hooks add past rows to the tasks of one of them. */
  hasLookup?: boolean;
}

/** The part of a headless turn that says which agent answers. `render` fills it in, and `backends` passes it to a CLI. */
export interface AgentOptions {
  model?: string;
  /** In Claude Code's names. Absent: whatever the permission allows. */
  tools?: string[];
  mcpServers?: object;
  /** The name under which `definition` runs. */
  agent?: string;
  /** With one, the turn is a subagent's. */
  definition?: SubagentDefinition;
  /** Holds the subagent's `skills/`, where Claude Code would not find them by itself. */
  skillsHome?: string;
  /** The plugin that holds the agent or skill, absolute or from the working folder. Its agent is loaded from there, not from `definition`. */
  pluginDir?: string;
  /** A standalone agent's folder, whose CLAUDE.md and skills apply although the work is elsewhere. */
  folder?: string;
  effort?: string;
  maxSteps?: number;
  /** Added to the CLI's own system prompt. */
  instructions?: string;
  /** Those of the main conversation, which is a subagent's caller. */
  hooks?: Record<string, unknown[]>;
  /** When a hook of Claude Code's adds past rows: to each task, to a subagent's first, or when a skill is called. */
  lookupHook?: 'each-task' | 'first-task' | 'skill';
  /** Folders outside the working folder that may be read. */
  readable?: string[];
  /** The hosts that a trial's sandboxed commands may reach. */
  network?: string[];
  hostLookup?: HostLookup;
  used?: UsedOptions;
}
