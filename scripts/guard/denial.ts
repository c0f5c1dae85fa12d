/** What a PreToolUse hook prints to refuse a call. The model reads the reason. */
export function renderDenial(reason: string): string {
  const answer = { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: reason };
  return JSON.stringify({ hookSpecificOutput: answer });
}
