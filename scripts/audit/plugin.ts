import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { FileFinding } from '../formats/finding.ts';
import type { Keys } from '../formats/yaml.ts';
import { isMapping } from '../lint/subagent.ts';
import { MARKETPLACE, PLUGIN_MANIFEST } from '../workspace/plugin.ts';
import { checkManifest, listPaths, missingPaths, readManifest, rejectPlugin } from './manifest.ts';

export interface Plugin {
  root: string;
  /** A fault in a manifest keeps all of it from loading. */
  isRejected: boolean;
  /** The files and folders that Claude Code reads. */
  agents: string[];
  skills: string[];
  findings: FileFinding[];
}

/** What a marketplace says about one plugin. */
interface Entry extends Keys {
  /** The plugin's folder is the marketplace's own. */
  sharesRoot: boolean;
  /** Its `source` starts with `./`, or the marketplace names a folder for all sources. */
  isLocated: boolean;
}

export const hasManifest = (dir: string): boolean => existsSync(join(dir, PLUGIN_MANIFEST));

function checkEntry(entry: Entry, root: string): FileFinding[] {
  const conflicts = entry.data.strict === false && hasManifest(root);
  const key = ['agents', 'skills', 'commands'].find((part) => conflicts && listPaths(entry, part).length > 0);
  const cause = `With "strict": false, \`${key}\` here conflicts with the plugin's own plugin.json. Remove "strict".`;
  return [
    ...checkManifest(entry),
    ...(entry.isLocated ? [] : [rejectPlugin(entry, 'source', 'Start its `source` with "./".')]),
    ...(key ? [rejectPlugin(entry, 'strict', cause)] : []),
  ];
}

function readPlugin(root: string, entries: Entry[]): Plugin {
  const { value: own, findings: unreadable = [] } = hasManifest(root) ? readManifest(join(root, PLUGIN_MANIFEST)) : {};
  const ownFaults = own ? checkManifest(own) : unreadable;
  const entryFaults = entries.map((entry) => checkEntry(entry, root));
  const isRejected = ownFaults.length > 0 || (entries.length > 0 && entryFaults.every((faults) => faults.length > 0));
  const manifests = own ? [own, ...entries] : entries;

  // A list usually adds to the default folder. In these two cases it replaces it.
  const replacesDefault = {
    agents: own?.data.agents !== undefined,
    skills: !own && entries.every((entry) => entry.sharesRoot && listPaths(entry, 'skills').length > 0),
  };
  const findParts = (key: 'agents' | 'skills'): string[] =>
    [...(replacesDefault[key] && !isRejected ? [] : [key]), ...manifests.flatMap((keys) => listPaths(keys, key))]
      .map((path) => resolve(root, path))
      .filter((path) => existsSync(path));
  const missing = isRejected ? [] : manifests.flatMap((keys) => missingPaths(keys, root));
  const findings = [...ownFaults, ...entryFaults.flat(), ...missing];
  return { root, isRejected, agents: findParts('agents'), skills: findParts('skills'), findings };
}

/** The entries whose plugins lie in the marketplace's folder, by root. The others are fetched from elsewhere. */
function readMarketplace(dir: string): { entries: Map<string, Entry[]>; findings: FileFinding[] } {
  const entries = new Map<string, Entry[]>();
  if (!existsSync(join(dir, MARKETPLACE))) return { entries, findings: [] };
  const { value: market, findings } = readManifest(join(dir, MARKETPLACE));
  if (!market || !Array.isArray(market.data.plugins)) return { entries, findings };
  const { plugins, metadata } = market.data;
  const base = isMapping(metadata) && typeof metadata.pluginRoot === 'string' ? metadata.pluginRoot : undefined;

  for (const [index, data] of plugins.entries()) {
    if (!isMapping(data) || typeof data.source !== 'string') continue;
    const isRelative = /^\.(\/|$)/.test(data.source);
    const root = resolve(dir, isRelative ? '' : (base ?? ''), data.source);
    const entry: Entry = {
      data,
      placeOf: (...path) => market.placeOf('plugins', index, ...path),
      sharesRoot: root === dir,
      isLocated: isRelative || base !== undefined,
    };
    if (existsSync(root)) entries.set(root, [...(entries.get(root) ?? []), entry]);
    else findings.push(rejectPlugin(entry, 'source', `There is no ${data.source}. Fix the path.`));
  }
  return { entries, findings };
}

/** The plugin that a folder is, and those that it offers as a marketplace. */
export function readPlugins(dir: string): { plugins: Plugin[]; findings: FileFinding[] } {
  const { entries, findings } = readMarketplace(dir);
  const roots = new Set([...entries.keys(), ...(hasManifest(dir) ? [dir] : [])]);
  return { plugins: [...roots].map((root) => readPlugin(root, entries.get(root) ?? [])), findings };
}
