import type { HookEvent } from './protocol.ts';

/** The command, or the input of an MCP tool. */
export function describeCall({ tool_input }: HookEvent): string {
  return tool_input?.command ?? JSON.stringify(tool_input ?? {});
}

/** The words of a command that may be paths, without their quotes. */
export function splitWords(command: string): string[] {
  const words = command.replace(/"?\$\{?HOME\}?"?/g, '~').match(/"[^"\n]*"|'[^'\n]*'|(\\.|[^\s"';&|<>()=])+/g) ?? [];
  return words.filter((word) => word.length < 1000).map((word) => word.replace(/^["']|["']$|\\(?=.)/g, ''));
}

/** The names that a call mentions, or that are steps of the folder in which it runs. */
export function listMentions(event: HookEvent): Set<string> {
  return new Set(`${event.cwd} ${describeCall(event)}`.split(/[^\w.-]+/));
}
