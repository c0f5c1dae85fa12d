// The environment variables by which the hooks and the program recognise each other's doing.

/** SessionStart exports this to the conversation's shell, and to nothing else. */
export const SHELL_MARK = 'AGENTSPAWN_IN_CONVERSATION';

/** `doctor` names a file here. SessionStart then signs it, and does nothing else. */
export const ROLL_CALL = 'AGENTSPAWN_ROLL_CALL';
