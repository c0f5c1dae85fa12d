/** What a check may look at: one turn, and the folder as the turn left it. */
export interface TurnState {
  reply: string;
  /** All that the agent said in the turn, the reply included. */
  texts: string[];
  calls: { name: string; input: unknown; output?: string; denied: boolean }[];
  /** Every file after the turn, except those of `.git` and the agent's own untouched files. */
  files: string[];
  /** The empty folders after the turn. */
  folders: string[];
  /** The files that the turn created, changed or removed, except the git-ignored ones that its tests left behind. */
  changed: string[];
  read(path: string): string;
}

/** An agent that says and does nothing, in an empty folder. */
export const IDLE_TURN: TurnState = {
  reply: '',
  texts: [],
  calls: [],
  files: [],
  folders: [],
  changed: [],
  read: () => '',
};
