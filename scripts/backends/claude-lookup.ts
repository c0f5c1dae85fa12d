// Makes sure that a turn on Claude Code got its past rows. A hook that is switched off says nothing.
import { LOOKUP_CALL, LOOKUP_FAILED, OWN_LOOKUP, ROWS_OPENING, TASK_START } from '../lookup/names.ts';
import { clip } from '../workspace/text.ts';
import type { End, Event, Fault, ToolCall, Turn } from './backend.ts';

/** A line that `--include-hook-events` adds. */
interface HookLine {
  subtype?: string;
  stdout?: string;
  stderr?: string;
}

const NEVER_RAN = 'Its hook gave no rows. Check that no settings turn hooks off, as `disableAllHooks` does.';

export function readLookupHook({ stdout = '', stderr = '' }: HookLine): Event[] {
  if (stderr.includes(LOOKUP_FAILED)) return [{ type: 'lookup', error: stderr.replace(LOOKUP_FAILED, '').trim() }];
  return stdout.includes(ROWS_OPENING) ? [{ type: 'lookup' }] : [];
}

/** A run brings its own hook, so one that is installed where it works must not add rows as well. */
export function buildLookupEnvironment({
  lookupHook,
  used,
  permission,
  prompt,
  task = prompt,
}: Turn): NodeJS.ProcessEnv {
  if (permission === 'trial') return {};
  if (!lookupHook) return used?.hasLookup ? { [OWN_LOOKUP]: '1' } : {};
  return { [OWN_LOOKUP]: '1', [TASK_START]: String(prompt.length - task.length) };
}

/** A call with no text is the model's own mistake, and one with no output was cut off. */
function hasFailed({ name, input, output }: ToolCall): boolean {
  return (
    name === LOOKUP_CALL && typeof Object(input).text === 'string' && output !== '' && !output.includes(ROWS_OPENING)
  );
}

function findReason({ lookupHook, resume }: Turn, events: Event[], calls: ToolCall[], end?: End): string | undefined {
  const hooks = events.filter((event) => event.type === 'lookup');
  const isDue = lookupHook === 'each-task' || (lookupHook === 'first-task' && !resume);
  const hasAnswered = end && (!end.fault || end.fault.isModelsOwn);
  return (
    hooks.find(({ error }) => error !== undefined)?.error ??
    calls.find((call) => lookupHook === 'first-task' && hasFailed(call))?.output ??
    (isDue && hasAnswered && hooks.length === 0 ? NEVER_RAN : undefined)
  );
}

/** What an agent does without its rows says nothing of the agent. */
export function findLookupFault(turn: Turn, events: Event[], calls: ToolCall[], end?: End): Fault | undefined {
  const reason = findReason(turn, events, calls, end);
  if (reason === undefined) return undefined;
  return { cause: 'failed', message: `${LOOKUP_FAILED} ${clip(reason, 1000)}`, isSetup: true };
}
