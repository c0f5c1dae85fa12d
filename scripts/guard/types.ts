/** What the hook's command hands to the guard. */
export interface GuardRules {
  allow: string[];
  deny: string[];
}

/** The folders that the paths in rules and calls start from. */
export interface GuardFolders {
  /** Where the agent is installed, or else where `claude` was started. */
  project: string;
  /** Where `claude` was started. */
  start: string;
  /** Where the agent's shell is now. */
  cwd: string;
  home: string;
}

export interface GuardedCall {
  tool: string;
  input: Record<string, unknown>;
  folders: GuardFolders;
}
