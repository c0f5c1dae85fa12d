// What a Claude Code conversation keeps from the commands that it runs, and what the user can do about it.

import { Failure } from '../workspace/failure.ts';
import { currentCommand } from '../workspace/invocation.ts';

const LOGIN = 'Log in with `claude auth login`, or check ANTHROPIC_API_KEY.';

const HIDDEN_TOKEN =
  'If this conversation runs on CLAUDE_CODE_OAUTH_TOKEN, Claude Code hides that from every command and hook. Then either run `claude auth login` once in a terminal, or run this command in a terminal that has the token: the conversation sees its results.';

export function isInConversationSandbox(): boolean {
  return Boolean(process.env.CLAUDECODE && process.env.SANDBOX_RUNTIME);
}

export function describeSandboxFix(command = currentCommand()): string {
  return `Claude Code's sandbox confines this command, and blocks its access to the login, the network and agentspawn's state folder. Add "agentspawn ${command} *" to sandbox.excludedCommands in .claude/settings.local.json, and run \`agentspawn ${command}\` by itself: after a \`cd\` or in a pipe it stays in the sandbox. Or run it in a terminal.`;
}

export function refuseConversationSandbox(): void {
  if (isInConversationSandbox()) throw new Failure('usage', describeSandboxFix());
}

export function describeLoginFix(): string {
  if (isInConversationSandbox()) return describeSandboxFix();
  return process.env.CLAUDECODE ? `${LOGIN} ${HIDDEN_TOKEN}` : LOGIN;
}
