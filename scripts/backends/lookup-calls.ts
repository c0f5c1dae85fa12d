// Looking up past work is our doing, so no check, warning or judge sees it among the agent's calls.
import type { AgentOptions } from '../formats/agent-options.ts';
import { LOOKUP_CALL, PLUGIN_SUFFIX, ROWS_OPENING } from '../lookup/names.ts';
import type { ToolCall } from './backend.ts';
import type { Outcome } from './transcript.ts';

function isLookupCall({ name, input }: ToolCall, { lookupHook, hostLookup, used }: AgentOptions): boolean {
  const isHelper = name === 'Skill' && String(Object(input).skill).endsWith(PLUGIN_SUFFIX);
  if (used?.hasLookup) return isHelper || name === LOOKUP_CALL;
  if (lookupHook === 'skill') return isHelper;
  return name === LOOKUP_CALL && Boolean(lookupHook ?? hostLookup);
}

/** Whether the agent gets no rows unless the model asks for them. */
export function mustAskForRows({ lookupHook, hostLookup }: AgentOptions): boolean {
  return lookupHook === 'skill' || hostLookup?.way === 'tool' || hostLookup?.way === 'script';
}

/** The outcome with only the agent's own calls, and the others counted in `lookups`. */
export function separateLookups<T extends Outcome>(outcome: T, options: AgentOptions): T {
  const ours = outcome.calls.filter((call) => isLookupCall(call, options));
  if (ours.length === 0) return outcome;
  const lookups = (outcome.lookups ?? 0) + ours.filter(({ output }) => output.includes(ROWS_OPENING)).length;
  return { ...outcome, calls: outcome.calls.filter((call) => !ours.includes(call)), lookups };
}
