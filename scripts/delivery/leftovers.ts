// Installed files that have outlived their source or their evidence, and so are held against nothing.
import { isInCheckout } from '../workspace/checkout.ts';
import { readImport } from '../workspace/evidence.ts';
import { hasValidSignature } from '../workspace/signing.ts';
import { readUninstalled } from '../workspace/uninstalled.ts';
import type { FindDefinitions } from './definitions.ts';
import { identifyAt, isUsersFile, type PastDelivery } from './history.ts';
import { resolveLocation, resolveStoredPath } from './originals.ts';
import { presentHash } from './plan.ts';
import { findShadows, listInstalledPaths } from './shadows.ts';

/** A pull request could write that any file was given back, so only a trusted signer's word counts. */
function listGivenBack({ agent, signature: retired }: PastDelivery, trusted: Set<string>): string[] {
  const record = readUninstalled(agent);
  if (record?.evidence !== retired) return [];
  const { signer = '', signature = '', givenBack } = record;
  const isTrusted = trusted.has(signer) && hasValidSignature({ ...record, signer, signature });
  return isTrusted ? givenBack.map((path) => resolveStoredPath(agent, path)) : [];
}

/** A file that was renamed still runs under the agent's name, so it is looked for by that too. */
export function findLeftovers(past: PastDelivery, trusted: Set<string>, find: FindDefinitions): string[] {
  const { agent, installs } = past;
  const renamed = findShadows(agent, installs, find)
    .map(({ file }) => file)
    .filter((file) => !identifyAt(agent, past.commit, file));
  const givenBack = listGivenBack(past, trusted);
  const original = readImport(agent)?.original.hash;
  return [...listInstalledPaths(agent, installs), ...renamed]
    .filter((file) => ![undefined, original].includes(presentHash(file)))
    .filter((file) => isInCheckout(agent.workspace, resolveLocation(file)))
    .filter((file) => !givenBack.includes(resolveLocation(file)) && !isUsersFile(past, file));
}
