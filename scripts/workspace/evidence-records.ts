// Trusted evidence in the form of this machine's records, whose hashes are of the bytes and modes on this disk.
import { join } from 'node:path';
import { type Agent, fingerprint, hashIdentity, listRowFiles, MOCKS, sourceHash } from './agent.ts';
import { type Hashes, hashAgentFiles, hashCheckedOut, isInCheckout, isSameFile, listDifferences } from './checkout.ts';
import type { Evidence } from './evidence-file.ts';
import { hashFile } from './hash.ts';
import type { Host } from './hosts.ts';
import { resolvePlace } from './installs.ts';
import type { Receipt, VerdictRecord } from './local-records.ts';
import { isInside, resolveWritePath } from './paths.ts';

/** A hash that the present files do not match is left empty. */
function matchFiles(agent: Agent, { files }: Evidence): Record<'fingerprint' | 'identity' | 'source', string> {
  const print = fingerprint(agent);
  const differences = listDifferences(files, hashAgentFiles(agent));
  const isOfUsed = (path: string): boolean => path.startsWith('../');
  const isSameAgent = differences.every(({ path }) => path.startsWith('evals/') || isOfUsed(path));
  const hasSameUsed = differences.every(({ path }) => !isOfUsed(path) || path.includes(`/${MOCKS}/`));
  const rowFiles = listRowFiles(agent);
  const hasSameRows = differences.every(({ path }) => !rowFiles.includes(path));
  return {
    fingerprint: differences.length === 0 ? print : '',
    identity: isSameAgent && hasSameRows && hasSameUsed ? hashIdentity(agent) : '',
    source: isSameAgent ? sourceHash(agent) : '',
  };
}

export function toVerdictRecord(agent: Agent, evidence: Evidence, host: Host): VerdictRecord | undefined {
  const outcome = evidence.verdicts.find(({ environment }) => environment.backend === host);
  if (!outcome) return undefined;
  const warnings = outcome.findings?.map(({ text }) => text) ?? [];
  return { ...outcome, ...matchFiles(agent, evidence), reasons: [], warnings, at: '' };
}

/** A delivery removes files that a receipt lists, so evidence can list none outside its own folders. */
function toLocalHashes(root: string, files: Hashes): Hashes {
  const folder = resolveWritePath(root);
  return Object.fromEntries(
    Object.entries(files).flatMap(([path, recorded]) => {
      const file = join(root, path);
      if (!isInside(folder, resolveWritePath(join(file, '..')))) return [];
      return [[path, (isSameFile(recorded, hashCheckedOut(file)) && hashFile(file)) || recorded]];
    }),
  );
}

/** What lies in the checkout came with the evidence. What lies outside is still as this machine installed it. */
export function toReceipt(agent: Agent, evidence: Evidence, local: Receipt | undefined): Receipt {
  const isCloned = (install: Receipt['installs'][number]): boolean =>
    !install.host && isInCheckout(agent.workspace, resolvePlace(agent, install));
  const cloned = evidence.installs
    .filter(isCloned)
    .map((install) => ({ ...install, files: toLocalHashes(resolvePlace(agent, install), install.files) }));
  const outside = local?.installs.filter((install) => !isCloned(install)) ?? [];
  const present = matchFiles(agent, evidence);
  const isBehind = outside.length > 0 && local?.identity !== hashIdentity(agent);
  return {
    fingerprint: isBehind ? '' : present.fingerprint,
    identity: present.identity,
    at: '',
    installs: [...cloned, ...outside],
    manuals: toLocalHashes(agent.dir, evidence.manuals),
    replaced: local?.replaced,
    notInstalled: outside.length > 0 ? [] : evidence.installedOutside,
  };
}
