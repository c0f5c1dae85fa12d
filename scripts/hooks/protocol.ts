import { readFileSync, writeFileSync } from 'node:fs';
import { errorMessage } from '../workspace/failure.ts';

/** The fields that we read from what Claude Code sends a hook. */
export interface HookEvent {
  hook_event_name: string;
  session_id: string;
  transcript_path: string;
  cwd: string;
  /** Present inside a subagent. */
  agent_id?: string;
  agent_type?: string;
  source?: string;
  file_path?: string;
  command_name?: string;
  command_args?: string;
  tool_name?: string;
  tool_use_id?: string;
  tool_input?: { file_path?: string; notebook_path?: string; path?: string; command?: string };
  duration_ms?: number;
}

/** An empty decision lets the event pass in silence. */
export interface HookDecision {
  refusal?: string;
  forModel?: string;
  forUser?: string;
}

type Rule = (event: HookEvent) => HookDecision | Promise<HookDecision>;

function encode(name: string, { refusal, forModel, forUser }: HookDecision): string {
  if (!refusal && !forModel && !forUser) return '';
  // The summariser takes plain text, and PreCompact rejects the usual key.
  if (name === 'PreCompact') return forModel ?? '';
  if (refusal && name !== 'PreToolUse') return JSON.stringify({ decision: 'block', reason: refusal });
  const denial = refusal && { permissionDecision: 'deny', permissionDecisionReason: refusal };
  const hookSpecificOutput = { hookEventName: name, additionalContext: forModel, ...denial };
  return JSON.stringify({ systemMessage: forUser, hookSpecificOutput });
}

/** Streams take longer to load than a gate takes to run, so this goes straight to the descriptors. */
async function answer(rule: Rule): Promise<void> {
  const event: HookEvent = JSON.parse(readFileSync(0, 'utf8'));
  writeFileSync(1, encode(event.hook_event_name, await rule(event)));
}

/** A gate that cannot decide refuses. The command in settings.json adds how to fix that. */
export function failClosed(rule: Rule): void {
  answer(rule).catch((error: unknown) => {
    writeFileSync(2, `${errorMessage(error)}\n`);
    process.exitCode = 2;
  });
}

/** A help that fails must not get in the way. */
export function failOpen(rule: Rule): void {
  answer(rule).catch(() => undefined);
}

/** One help among several, whose failure must not take the others with it. */
export function attempt<T>(help: () => T): T | undefined {
  try {
    return help();
  } catch {
    return undefined;
  }
}
