// Whether the agents and skills that an agent uses are installed where it will look for them.

import { readBrief } from '../formats/brief.ts';
import { type Agent, hashIdentity, listUsedAgents } from '../workspace/agent.ts';
import { installedFiles, readReceipt } from '../workspace/evidence.ts';
import { type InstallPlace, resolvePlace } from '../workspace/installs.ts';
import { shortPath } from '../workspace/paths.ts';
import type { FindDefinitions } from './definitions.ts';
import { presentHash } from './plan.ts';
import { findListingFaults } from './plugin-listing.ts';
import { describeShadow, findShadows } from './shadows.ts';

const isUsers = ({ host }: InstallPlace): boolean => host === 'claude';

function findFault(caller: Agent, places: InstallPlace[], used: Agent, find: FindDefinitions): string | undefined {
  const { name } = used;
  const receipt = readReceipt(used);
  const deliver = `Validate it, and the user types /deliver ${name}.`;
  if (!receipt?.installs.length) return `It uses ${name}, which is not delivered on this machine. ${deliver}`;
  if (receipt.identity !== hashIdentity(used))
    return `It uses ${name}, which has changed since it was delivered. ${deliver}`;
  const roots = receipt.installs.map((install) => resolvePlace(used, install));
  const lacking = places.find((place) => !roots.includes(resolvePlace(caller, place)));
  // Whoever installs a plugin has it in every folder.
  const isInPlugin = receipt.installs.some(({ plugin }) => plugin);
  if (lacking && !isInPlugin && !receipt.installs.some(isUsers)) {
    const where = shortPath(resolvePlace(caller, lacking));
    const elsewhere = lacking.project === undefined ? 'Give it `target: user`' : 'Add that folder to its `projects`';
    const fix = lacking.plugin ? 'Give it `target: plugin` and the same `plugin`' : elsewhere;
    return `It uses ${name}, which it would not find from ${where}. ${fix}, and deliver it again.`;
  }
  const [unlisted] = findListingFaults(used, receipt.installs);
  if (unlisted) return `It uses ${name}. ${unlisted.message}`;
  const [altered] = [...installedFiles(used)].find(([file, ours]) => presentHash(file) !== ours) ?? [];
  if (altered)
    return `It uses ${name}, whose ${shortPath(altered)} was edited or removed. Restore it with \`agentspawn deliver ${name} --force\`.`;
  // The user's agent gives way to one of the same name in the caller's project.
  const inProjects = places
    .filter((place) => !isInPlugin && place.project !== undefined && !roots.includes(resolvePlace(caller, place)))
    .flatMap((place) => find({ host: 'claude', kind: 'agent', name }, resolvePlace(caller, place)))
    .map((file) => ({ host: 'claude', kind: 'agent', name, file }) as const);
  const [shadow] = [...findShadows(used, receipt.installs, find), ...inProjects];
  return shadow && `It uses ${name}. ${describeShadow(shadow)}`;
}

/** A sentence for each that a caller in these places would miss, or would get in another version than its trials had. */
export function listUsedFaults(caller: Agent, places: InstallPlace[], find: FindDefinitions): string[] {
  return listUsedAgents(caller).flatMap((used) => findFault(caller, places, used, find) ?? []);
}

/** Those that the caller's checkout does not bring along. */
function listUsersOwn(caller: Agent): Agent[] {
  return listUsedAgents(caller).filter((used) => readBrief(used).value?.target === 'user');
}

export function warnOfUsersOwn(caller: Agent, places: InstallPlace[]): string[] {
  if (places.every(isUsers)) return [];
  return listUsersOwn(caller).map(
    ({ name }) => `It uses ${name}, which is installed for one user. Each teammate has to deliver that too.`,
  );
}

export function warnOfOtherPlugins(caller: Agent, places: InstallPlace[]): string[] {
  return listUsedAgents(caller).flatMap((used) => {
    const plugin = readReceipt(used)?.installs[0]?.plugin;
    if (!plugin || places.every((place) => place.plugin === plugin)) return [];
    return `It uses ${used.name}, so each of its users has to install the plugin ${plugin} too.`;
  });
}

/** For `verify`, which speaks only of the checkout. */
export function listUninstalledUses(caller: Agent): string[] {
  return listUsedAgents(caller)
    .filter((used) => readReceipt(used)?.identity !== hashIdentity(used))
    .map(
      ({ name }) =>
        `${caller.name} uses ${name}, which is not delivered as it is now. Run \`agentspawn validate ${name}\` and \`agentspawn deliver ${name}\`, and commit the result.`,
    );
}
