// What a plugin's manifest must say for an installed agent to work. The manifest is shared, so no hash can vouch for it.
import { join, posix } from 'node:path';
import { type Manifest, readPluginJson } from '../formats/plugin.ts';
import type { Agent } from '../workspace/agent.ts';
import { type Install, resolvePlace } from '../workspace/installs.ts';
import { shortPath } from '../workspace/paths.ts';
import { namePluginHooks, PLUGIN_MANIFEST } from '../workspace/plugin.ts';

export const LISTS = ['hooks', 'agents'] as const;

export type ListKey = (typeof LISTS)[number];

/** The one entry that an agent can have under a key. */
export function nameEntry(key: ListKey, name: string): string {
  return `./${key === 'hooks' ? namePluginHooks(name) : `agents/${name}.md`}`;
}

export function findEntryIndex(manifest: Manifest, key: ListKey, name: string): number {
  const wanted = posix.normalize(nameEntry(key, name));
  return [manifest[key]].flat().findIndex((entry) => typeof entry === 'string' && posix.normalize(entry) === wanted);
}

/** Claude Code finds `agents/` by itself, unless the manifest lists agents. */
export function needsEntry(manifest: Manifest, key: ListKey, name: string, files: Install['files']): boolean {
  return Object.hasOwn(files, posix.normalize(nameEntry(key, name))) && (key === 'hooks' || key in manifest);
}

export interface ListingFault {
  file: string;
  state: 'edited' | 'removed';
  message: string;
}

/** Under another name the agent would still load, but its hooks would take it for somebody else's. */
export function findListingFaults(agent: Agent, installs: Install[]): ListingFault[] {
  return installs.flatMap((install): ListingFault[] => {
    if (!install.plugin) return [];
    const file = join(resolvePlace(agent, install), PLUGIN_MANIFEST);
    const fault = (state: ListingFault['state'], what: string): ListingFault[] => [
      { file, state, message: `${shortPath(file)} ${what}, or run \`agentspawn deliver ${agent.name}\`.` },
    ];
    const { value: manifest, findings } = readPluginJson(file);
    if (findings.length > 0) return [{ file, state: 'edited', message: `${shortPath(file)}: ${findings[0]?.message}` }];
    if (!manifest) return fault('removed', 'is missing. Restore it');
    if (manifest.name !== install.plugin)
      return fault('edited', `no longer has the name ${install.plugin}, which the hooks rely on. Undo that`);
    const missing = LISTS.filter(
      (key) => needsEntry(manifest, key, agent.name, install.files) && findEntryIndex(manifest, key, agent.name) < 0,
    ).map((key) => `${nameEntry(key, agent.name)} under "${key}"`);
    return missing.length > 0 ? fault('edited', `does not list ${missing.join(' or ')}. Add that`) : [];
  });
}
