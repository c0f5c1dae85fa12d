import { readRule } from '../formats/tools.ts';
import { shellWord } from '../workspace/text.ts';
import { type Layout, locate } from './blueprint.ts';

export type Hooks = Record<string, unknown[]>;

/** The shell quote that is open at the end of `text`, if any. */
function openQuote(text: string): string {
  return /['"]/.exec(text.replace(/\\.|'[^']*'|"(\\.|[^"\\])*"/gs, ''))?.[0] ?? '';
}

const SEARCH_START = 'd="$CLAUDE_PROJECT_DIR";';

/**
 * One shell word for the absolute path of an installed file, given by its `path` below the install's root.
 * `CLAUDE_PROJECT_DIR` is the folder where `claude` was started, so the word looks there and then in each folder above.
 * When none has the file, the word names a path that does not exist: `node WORD || exit 2` then blocks the call.
 */
export function shellPath(path: string, { prefix }: Pick<Layout, 'prefix'>): string {
  if (prefix) return shellWord(prefix + path);
  const word = shellWord(path);
  const climb = `until [ -e "$d"/${word} ] || [ "$d" = "\${d%/*}" ]; do d=\${d%/*}; done`;
  return `"$(${SEARCH_START} ${climb}; printf %s "$d")"/${word}`;
}

/** A hook runs wherever the model last went, so it needs an absolute path, quoted whether or not its author did. */
function locateInCommand(command: string, layout: Layout): string {
  return locate(command, layout, (path, before) => {
    const word = layout.prefix ? shellWord(layout.prefix + path) : `"$CLAUDE_PROJECT_DIR"/${path}`;
    const quote = openQuote(before);
    return quote + word + quote;
  });
}

/** Resolves `${AGENT_DIR}` throughout a `hooks` value. */
export function locateHooks<T>(value: T, layout: Layout): T {
  if (Array.isArray(value)) return value.map((item) => locateHooks(item, layout)) as T;
  if (typeof value === 'string') {
    return locate(value, layout, (path) => `${layout.prefix || `\${CLAUDE_PROJECT_DIR}/`}${path}`) as T;
  }
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(([key, item]) => {
    const isShellForm = key === 'command' && typeof item === 'string' && !('args' in value);
    return [key, isShellForm ? locateInCommand(item, layout) : locateHooks(item, layout)];
  });
  return Object.fromEntries(entries) as T;
}

export function addPreToolUse(hooks: Hooks | undefined, entries: unknown[]): Hooks | undefined {
  return entries.length > 0 ? { ...hooks, PreToolUse: [...(hooks?.PreToolUse ?? []), ...entries] } : hooks;
}

/**
 * A user-level agent's files lie outside the project, where each read would need the user's consent.
 * This hook grants those reads to the agent alone, and leaves the user's settings untouched.
 */
export function allowReading(folders: string[]): unknown[] {
  const answer = { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow' } };
  const command = `echo ${shellWord(JSON.stringify(answer))}`;
  const hooks = folders.map((folder) => ({ type: 'command', if: readRule(folder), command }));
  return [{ matcher: 'Read', hooks }];
}
