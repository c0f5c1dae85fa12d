import type { SubagentDefinition } from '../formats/agent-options.ts';
import { toList } from '../formats/tools.ts';

/** An agent file in the form that `claude --agents` takes, which is stricter about lists and numbers. */
export function toDefinition({ data, body }: { data: Record<string, unknown>; body: string }): SubagentDefinition {
  const given = Object.fromEntries(Object.entries(data).filter(([, value]) => value !== null));
  const tools = toList(data.tools);
  return {
    ...given,
    prompt: body.trim(),
    tools: tools?.includes('*') ? undefined : tools,
    disallowedTools: toList(data.disallowedTools),
    skills: toList(data.skills),
    maxTurns: Number(data.maxTurns) || undefined,
    mcpServers: data.mcpServers ? ([data.mcpServers].flat() as SubagentDefinition['mcpServers']) : undefined,
  };
}
