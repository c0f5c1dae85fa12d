import { listAncestors } from '../workspace/conversation.ts';
import { Failure } from '../workspace/failure.ts';

/** Set for every CLI that we start. */
export const NESTED = 'AGENTSPAWN_NESTED';

/** Codex hides its environment from an MCP server, so a runner also takes a title that shows in the process tree. */
const TITLE = 'agentspawn-runner';

let isNested: boolean | undefined;

/** An agent's own CLI starts with MCP off. This stops what it could still reach through its shell, or on Cursor. */
export function refuseNesting(): void {
  isNested ??=
    Boolean(process.env[NESTED]) || listAncestors(process.pid).some(({ command }) => command.startsWith(TITLE));
  if (isNested)
    throw new Failure('no', 'An agent that agentspawn is running cannot start another. Do the work yourself.');
  process.title = TITLE;
}
