import { join } from 'node:path';
import { openDefinitions } from '../delivery/definitions.ts';
import { type Base, isHistoryUnreadable, listPastDeliveries, resolveBase } from '../delivery/history.ts';
import { compareWithBase, listChangedFiles, selectChanges } from '../delivery/since-base.ts';
import { readVerifiedResults, type TrustedKeys, type VerifyContext, verifyAgent } from '../delivery/verify.ts';
import { readCommitted } from '../formats/revision.ts';
import type { VerifiedAgent, VerifyResult } from '../public/results.ts';
import type { VerifyParams } from '../public/workspace.ts';
import { summariseSinceBase } from '../report/since-base.ts';
import { refuseForeignSummary, writeSummary } from '../report/summary-file.ts';
import { describeVerification, renderVerificationSummary } from '../report/verification.ts';
import { type Agent, agentAt, listAgents, requireAgent } from '../workspace/agent.ts';
import { Failure } from '../workspace/failure.ts';
import { readText, toText } from '../workspace/files.ts';
import { requireText } from '../workspace/options.ts';
import { AGENTS_FOLDER, currentWorkspace, resolveHere, shortPath } from '../workspace/paths.ts';
import { parseKeys, readTrustedKeys, TRUSTED_KEYS, trustedKeysPath } from '../workspace/signing.ts';
import { listUninstalled } from '../workspace/uninstalled.ts';
import type { Views } from './call.ts';

/** A pull request could add its own signer, so with a base the keys come from there. */
function readKeys(workspace: string, file: string | undefined, base?: Base): TrustedKeys {
  if (file !== undefined) {
    const text = readText(file);
    if (text === undefined) throw new Failure('usage', `There is no file ${file}. Give --keys a copy of trusted-keys.`);
    return { place: shortPath(file), trusted: parseKeys(text) };
  }
  const place = shortPath(trustedKeysPath(workspace));
  if (!base) return { place, trusted: readTrustedKeys(workspace) };
  const committed = readCommitted(workspace, base.tip, `${AGENTS_FOLDER}/${TRUSTED_KEYS}`);
  return { place: `${place} on ${base.name}`, trusted: parseKeys(committed ? toText(committed) : '') };
}

/** Those whose folder is gone are verified too, since their installed files may not be. */
function selectAgents(workspace: string, name: string | undefined, { past }: VerifyContext): Agent[] {
  const known = [...listAgents(workspace), ...past.map(({ agent }) => agent), ...listUninstalled(workspace)];
  const names = new Set(known.map((agent) => agent.name));
  if (name) return [names.has(name) ? agentAt(workspace, name) : requireAgent(workspace, name)];
  return [...names].sort().map((other) => agentAt(workspace, other));
}

export function verify(
  name: string | undefined,
  options: VerifyParams,
  workspace = currentWorkspace(),
): Views<VerifyResult> {
  if (name !== undefined) requireText("The agent's name", name);
  const summary = options.summary === undefined ? undefined : resolveHere(options.summary);
  refuseForeignSummary(summary);
  const base = options.base === undefined ? undefined : resolveBase(workspace, options.base);
  const keys = readKeys(workspace, options.keys && resolveHere(options.keys), base);
  if (!base && isHistoryUnreadable(workspace))
    options.onNotice?.(
      'git cannot read this checkout, so installed files whose source was removed are not looked for. `git status` says why.',
    );
  const context = { keys, past: listPastDeliveries(workspace, base), find: openDefinitions() };
  const changed = base && listChangedFiles(workspace, base);

  const all = selectAgents(workspace, name, context);
  const results = all.map((agent): VerifiedAgent | undefined => {
    const result = verifyAgent(agent, context);
    const changes = changed && selectChanges(agent, changed);
    if (!result || !base || !changes?.size) return result;
    const since = compareWithBase(agent, base, changes);
    return { ...result, sinceBase: summariseSinceBase(since, readVerifiedResults(agent, keys)) };
  });
  const agents = results.filter((result) => result !== undefined);
  const skipped = all.filter((_, index) => !results[index]).map((agent) => agent.name);
  const none = `There is no agent to verify in ${join(workspace, AGENTS_FOLDER)}. Deliver one and commit its folder, which git must not ignore.`;
  const error = agents.length === 0 ? none : undefined;
  const json = { ok: !error && agents.every((agent) => agent.ok), agents, skipped, error };
  if (summary) writeSummary(summary, renderVerificationSummary(json, name));
  return { exit: json.ok ? 'fine' : 'no', json, text: describeVerification(json) };
}
