// What an agent's prompt, its host and the readers of its turns all know the lookup by.

export const LOOKUP_SERVER = 'agentspawn-lookup';
export const LOOKUP_TOOL = 'similar_examples';

/** As Claude Code names the tool, and as the calls of every back end do. */
export const LOOKUP_CALL = `mcp__${LOOKUP_SERVER}__${LOOKUP_TOOL}`;

/** Every answer of the lookup starts with this, however it reaches the model. */
export const ROWS_OPENING = `<${LOOKUP_TOOL}>`;

/** An agent that gets no rows still answers, on every host, and is told to say this. */
export const NO_ROWS_NOTICE = 'I answered without past examples.';

/** A hook that could not run ends its error with this. */
export const LOOKUP_FAILED = 'The lookup of past work failed.';

/** Ends the name of the folder in `skills/` from which Claude Code loads the lookup's hooks. */
export const PLUGIN_SUFFIX = '-similar-examples';

/** The variable by which a run tells the installed hooks that it has brought its own. */
export const OWN_LOOKUP = 'AGENTSPAWN_OWN_LOOKUP';

/** The variable that says where the task starts, in a prompt that first replays earlier turns. */
export const TASK_START = 'AGENTSPAWN_TASK_START';
