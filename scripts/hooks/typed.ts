import { spawnSync } from 'node:child_process';
import { basename, join } from 'node:path';
import { agentAt } from '../workspace/agent.ts';
import { startedByModel } from '../workspace/conversation.ts';
import { type Approval, recordApproval, recordRelease } from '../workspace/evidence.ts';
import { PACK } from '../workspace/paths.ts';
import { parseObject } from '../workspace/records.ts';
import { bullets } from '../workspace/text.ts';
import type { HookContext } from './context.ts';
import type { HookDecision, HookEvent } from './protocol.ts';

type DryRun<T> = { error: string } | ({ name: string } & T);

/** The first word names the agent, however it was punctuated. The rest is for the model. */
function nameIn(args: string): string[] {
  const [word = ''] = args.trim().split(/\s/);
  const name = basename(word.replace(/^[@"'`]+|["'`.,:;!?]+$/g, '')).toLowerCase();
  return name ? [name] : [];
}

/** The program checks, and the hook records: so the program needs no flag that a model could pass to approve. */
function dryRun<T>({ workspace }: HookContext, command: string, event: HookEvent): DryRun<T> {
  const args = [
    join(PACK, 'bin/agentspawn'),
    command,
    '--dry-run',
    '--json',
    '--',
    ...nameIn(event.command_args ?? ''),
  ];
  const { stdout, stderr } = spawnSync(process.execPath, args, {
    cwd: workspace,
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  });
  return (parseObject(stdout) as DryRun<T> | undefined) ?? { error: `${stderr}Run \`agentspawn doctor\`.` };
}

function approve(context: HookContext, event: HookEvent): HookDecision {
  const answer = dryRun<{ approval: Approval; changes: string[]; notices: string[] }>(context, 'approve', event);
  if ('error' in answer)
    return { refusal: `Nothing was approved.\n${answer.error}\nAsk Claude to fix that, then type /build again.` };
  const { name, approval, changes, notices } = answer;
  recordApproval(agentAt(context.workspace, name), approval);
  const since = changes.length > 0 ? ` Since your last approval:\n${bullets(changes)}` : '';
  return {
    forUser: [`You approved the brief and suite of ${name}.`, ...notices].join(' ') + since,
    forModel: `agentspawn: the user approved ${name}. You may edit its agent files until the brief changes.`,
  };
}

function release(context: HookContext, event: HookEvent): HookDecision {
  const answer = dryRun<{ fingerprint: string; warnings: string[] }>(context, 'deliver', event);
  if ('error' in answer) return { refusal: answer.error };
  const { name, fingerprint, warnings } = answer;
  recordRelease(agentAt(context.workspace, name), { fingerprint });
  return {
    forUser: [`You released ${name}.`, ...warnings].join(' '),
    forModel: `agentspawn: the user released ${name}. Run \`agentspawn deliver ${name}\`.`,
  };
}

/** Typing /build or /deliver is the act itself. A project's own /build, beside the plugin, is none of ours. */
export function decideTyped(context: HookContext, event: HookEvent): HookDecision {
  const command = ['build', 'deliver'].find(
    (name) => event.command_name === (context.isPlugin ? `agentspawn:${name}` : name),
  );
  if (!command) return {};
  if (startedByModel(Number(process.env.CLAUDE_PID ?? process.ppid))) {
    return {
      refusal: `A claude that a model started cannot speak for the user. Ask them to type /${command} themselves.`,
    };
  }
  return command === 'build' ? approve(context, event) : release(context, event);
}
