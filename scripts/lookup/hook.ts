// Answers a hook of the host's with the rows for the task that the event carries.
import type { FindRows } from './answer.ts';
import { PLUGIN_SUFFIX } from './names.ts';

interface HookEvent {
  hook_event_name: string;
  prompt?: string;
  command_name?: string;
  command_args?: string;
  tool_name?: string;
  tool_input?: { subagent_type?: string; prompt?: string; skill?: string; args?: string };
}

interface HookAnswer {
  additionalContext?: string;
  updatedInput?: object;
  permissionDecision?: 'allow';
}

function answerSkill({ hook_event_name, tool_input = {} }: HookEvent, name: string, findRows: FindRows): HookAnswer {
  const { args, ...rest } = tool_input;
  const skill = rest.skill?.trim().replace(/^\//, '');
  const isHelper = skill === name + PLUGIN_SUFFIX;
  if (!isHelper && skill !== name) return {};
  const additionalContext = args?.trim() ? findRows(args) : undefined;
  if (!isHelper || hook_event_name !== 'PreToolUse') return { additionalContext };
  // The helper's own hook runs next. Without the arguments, it does not show the rows a second time.
  return { additionalContext, permissionDecision: 'allow', updatedInput: rest };
}

function answerEvent(event: HookEvent, name: string, findRows: FindRows): HookAnswer {
  const { tool_name: tool, tool_input: input = {} } = event;
  if (tool === 'Skill') return answerSkill(event, name, findRows);
  if (tool) {
    const { subagent_type: agent, prompt = '' } = input;
    // Added context would go to the caller, so the rows join the task itself.
    return agent === name ? { updatedInput: { ...input, prompt: `${prompt}\n\n${findRows(prompt)}` } } : {};
  }
  const { command_name: command, command_args: args, prompt } = event;
  if (command !== undefined) return command === name && args ? { additionalContext: findRows(args) } : {};
  return prompt === undefined ? {} : { additionalContext: findRows(prompt) };
}

/** Nothing for an event with no task, or about another agent or skill than `name`. */
export function answerHook(event: HookEvent, name: string, findRows: FindRows): object | undefined {
  const answer = answerEvent(event, name, findRows);
  if (!Object.values(answer).some(Boolean)) return undefined;
  return { hookSpecificOutput: { hookEventName: event.hook_event_name, ...answer } };
}
