// What an agent's prompt, its host and the readers of its turns all know the lookup by.

export const LOOKUP_SERVER = 'agentspawn-lookup';
export const LOOKUP_TOOL = 'similar_examples';

/** As Claude Code names the tool, and as the calls of every back end do. */
export const LOOKUP_CALL = `mcp__${LOOKUP_SERVER}__${LOOKUP_TOOL}`;

/** Every answer of the lookup starts with this, however it reaches the model. */
export const ROWS_OPENING = `<${LOOKUP_TOOL}>`;

/** Every message about a lookup that could not run holds this. */
export const LOOKUP_FAILED = 'The lookup of past work failed.';

/** Ends the name of the folder in `skills/` from which Claude Code loads the lookup's hooks. */
export const PLUGIN_SUFFIX = '-similar-examples';
