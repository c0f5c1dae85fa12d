import { join } from 'node:path';
import { type TrustedKeys, verifyAgent } from '../delivery/verify.ts';
import type { VerifyResult } from '../public/results.ts';
import type { VerifyParams } from '../public/workspace.ts';
import { listAgents, requireAgent } from '../workspace/agent.ts';
import { Failure } from '../workspace/failure.ts';
import { readText } from '../workspace/files.ts';
import { requireText } from '../workspace/options.ts';
import { AGENTS_FOLDER, currentWorkspace, resolveHere } from '../workspace/paths.ts';
import { parseKeys, readTrustedKeys, trustedKeysPath } from '../workspace/signing.ts';
import type { Views } from './call.ts';

function readKeys(workspace: string, file: string | undefined): TrustedKeys {
  if (file === undefined) return { file: trustedKeysPath(workspace), trusted: readTrustedKeys(workspace) };
  const text = readText(file);
  if (text === undefined) throw new Failure('usage', `There is no file ${file}. Give --keys a copy of trusted-keys.`);
  return { file, trusted: parseKeys(text) };
}

export function verify(
  name: string | undefined,
  options: VerifyParams,
  workspace = currentWorkspace(),
): Views<VerifyResult> {
  if (name !== undefined) requireText("The agent's name", name);
  const keys = readKeys(workspace, options.keys && resolveHere(options.keys));
  const all = name ? [requireAgent(workspace, name)] : listAgents(workspace);
  const results = all.map((agent) => verifyAgent(agent, keys));
  const agents = results.filter((result) => result !== undefined);
  const skipped = all.filter((_, index) => !results[index]).map((agent) => agent.name);
  const none = `There is no agent to verify in ${join(workspace, AGENTS_FOLDER)}. Deliver one and commit its folder, which git must not ignore.`;
  const error = agents.length === 0 ? none : undefined;
  const ok = !error && agents.every((agent) => agent.ok);
  const lines = [
    ...agents.flatMap((agent) => [
      `${agent.name}: ${agent.ok ? 'verified' : 'FAILED'}`,
      ...agent.problems.map((problem) => `  ! ${problem}`),
      ...agent.notes.map((note) => `  ${note}`),
    ]),
    ...skipped.map((other) => `${other}: skipped, since it is still in design`),
    ...(error ? [error] : []),
  ];
  return { exit: ok ? 'fine' : 'no', json: { ok, agents, skipped, error }, text: lines.join('\n') };
}
