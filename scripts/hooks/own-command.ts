import type { HookContext } from './context.ts';
import type { HookDecision, HookEvent } from './protocol.ts';

/** The subcommand, when a shell call is `agentspawn` with plain words and nothing else. */
export function ownCommandIn({ tool_input }: HookEvent): string | undefined {
  return /^agentspawn (\w+)[\w @%+:,./=-]*( 2>&1)?$/.exec(tool_input?.command?.trim() ?? '')?.[1];
}

/** The evaluator has no edit tool, and this keeps its shell from being one. */
export function decideEvaluator({ isPlugin }: HookContext, event: HookEvent): HookDecision {
  if (event.agent_type !== (isPlugin ? 'agentspawn:evaluator' : 'evaluator')) return {};
  if (['validate', 'status', 'lint'].includes(ownCommandIn(event) ?? '')) return {};
  return {
    refusal:
      'The evaluator runs only `agentspawn validate`, `status` and `lint`, with plain arguments and no pipe. Use Read, Grep and Glob for the rest.',
  };
}
