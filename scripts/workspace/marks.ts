// The environment variables by which the hooks and the program recognise each other's doing.

/** SessionStart exports this to the conversation's shell, and to nothing else. */
export const SHELL_MARK = 'AGENTSPAWN_IN_CONVERSATION';

/**
 * `doctor` names a file here. SessionStart then adds its pack's path to it, and does nothing else. The hooks of a
 * workspace may be older than the `doctor` that checks them, so the variable keeps its released name.
 */
export const HOOK_LOG = 'AGENTSPAWN_ROLL_CALL';
