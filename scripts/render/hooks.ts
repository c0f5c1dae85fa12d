import { readRule } from '../formats/tools.ts';
import { openQuote } from '../shell/quotes.ts';
import { PLUGIN_ROOT } from '../workspace/plugin.ts';
import { shellWord } from '../workspace/text.ts';
import { type Layout, locate } from './blueprint.ts';

export type Hooks = Record<string, unknown[]>;

const ALLOWED = { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow' } };

/** The command of a PreToolUse hook that spares the user a prompt. */
export const ALLOW_CALL = `echo ${shellWord(JSON.stringify(ALLOWED))}`;

/** Shell commands that set `d` to the nearest folder with this path, from where `claude` was started upwards. */
export function searchUpwards(path: string): string {
  const isFound = `[ -e "$d"/${shellWord(path)} ]`;
  return `d="$CLAUDE_PROJECT_DIR"; until ${isFound} || [ "$d" = "\${d%/*}" ]; do d=\${d%/*}; done`;
}

/**
 * One shell word for the absolute path of an installed file, given by its `path` below the install's root.
 * `CLAUDE_PROJECT_DIR` is the folder where `claude` was started, so the word looks there and then in each folder above.
 * When none has the file, the word names a path that does not exist: `node WORD || exit 2` then blocks the call.
 */
export function shellPath(path: string, { prefix }: Pick<Layout, 'prefix'>): string {
  if (prefix.startsWith(PLUGIN_ROOT)) return `"$CLAUDE_PLUGIN_ROOT"/${shellWord(path)}`;
  if (prefix) return shellWord(prefix + path);
  return `"$(${searchUpwards(path)}; printf %s "$d")"/${shellWord(path)}`;
}

/** Replaces `${AGENT_DIR}` with the shell word that `spell` gives, whether or not its author put it in quotes. */
export function locateInCommand(command: string, layout: Layout, spell: (path: string) => string): string {
  return locate(command, layout, (path, before) => openQuote(before) + spell(path) + openQuote(before));
}

/** Resolves `${AGENT_DIR}` throughout a `hooks` value. */
export function locateHooks<T>(value: T, layout: Layout): T {
  if (Array.isArray(value)) return value.map((item) => locateHooks(item, layout)) as T;
  if (typeof value === 'string') {
    return locate(value, layout, (path) => `${layout.prefix || `\${CLAUDE_PROJECT_DIR}/`}${path}`) as T;
  }
  if (typeof value !== 'object' || value === null) return value;
  // A hook runs wherever the model last went, so it needs an absolute path.
  const spell = (path: string): string => (layout.prefix ? shellPath(path, layout) : `"$CLAUDE_PROJECT_DIR"/${path}`);
  const entries = Object.entries(value).map(([key, item]) => {
    const isShellForm = key === 'command' && typeof item === 'string' && !('args' in value);
    return [key, isShellForm ? locateInCommand(item, layout, spell) : locateHooks(item, layout)];
  });
  return Object.fromEntries(entries) as T;
}

export interface HookHandler {
  type?: string;
  shell?: string;
  command?: string;
  args?: unknown[];
}

/** An exec-form hook has no shell, so it gets one, in which each of its words stays one word. */
function toShellForm({ command = '', args }: HookHandler): string {
  if (!args) return command;
  const quote = (word: unknown): string =>
    String(word)
      .split(/\$\{(CLAUDE_(?:PROJECT_DIR|PLUGIN_ROOT|PLUGIN_DATA))\}/)
      .map((part, index) => (index % 2 === 1 ? `"$${part}"` : part && shellWord(part)))
      .join('') || "''";
  return `exec ${[command, ...args].map(quote).join(' ')}`;
}

/** A `hooks` value, with a change to the shell line of each command. */
export function mapCommands<T>(value: T, change: (command: string) => string): T {
  if (Array.isArray(value)) return value.map((item) => mapCommands(item, change)) as T;
  if (typeof value !== 'object' || value === null) return value;
  const { args: _, ...handler } = value as HookHandler;
  if (handler.type === 'command')
    return handler.shell === 'powershell' ? value : ({ ...handler, command: change(toShellForm(value)) } as T);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapCommands(item, change)])) as T;
}

/** The shell word for a key with this value, as an event's JSON has it. */
export function mentionField(key: string, value: string): string {
  return shellWord(`"${key}":${JSON.stringify(value)}`);
}

/** Starts a command that gets only the events with one of these shell words. Others neither wait for Node nor need it. */
export function selectEvents(mentions: string[]): string {
  const pattern = mentions.map((mention) => `*${mention}*`).join('|');
  return `event=$(cat); case $event in ${pattern}) ;; *) exit 0;; esac; printf %s "$event" | `;
}

export function addHooks(hooks: Hooks | undefined, more: Hooks): Hooks | undefined {
  const added = Object.entries(more).filter(([, entries]) => entries.length > 0);
  const joined = added.map(([event, entries]) => [event, [...(hooks?.[event] ?? []), ...entries]]);
  return joined.length > 0 ? { ...hooks, ...Object.fromEntries(joined) } : hooks;
}

export function addPreToolUse(hooks: Hooks | undefined, entries: unknown[]): Hooks | undefined {
  return addHooks(hooks, { PreToolUse: entries });
}

/**
 * The hooks of a main conversation see its subagents' calls too. These entries pass over those of the named agents,
 * which have limits of their own. The tool's input is cut off first, since the model writes that.
 */
export function exemptAgents(entries: unknown[], agents: string[]): unknown[] {
  if (agents.length === 0) return entries;
  const mentions = agents.map((name) => `*${mentionField('agent_type', name)}*`).join('|');
  const prelude = `event=$(cat); case \${event%%'"tool_input"'*} in ${mentions}) exit 0;; esac; printf %s "$event" | `;
  return entries.map((entry) => {
    const { hooks, ...group } = entry as { hooks: { command: string }[] };
    return { ...group, hooks: hooks.map((hook) => ({ ...hook, command: `${prelude}(${hook.command})` })) };
  });
}

/**
 * A user-level agent's files lie outside the project, where each read would need the user's consent.
 * This hook grants those reads to the agent alone, and leaves the user's settings untouched.
 */
export function allowReading(folders: string[]): unknown[] {
  const hooks = folders.map((folder) => ({ type: 'command', if: readRule(folder), command: ALLOW_CALL }));
  return [{ matcher: 'Read', hooks }];
}
