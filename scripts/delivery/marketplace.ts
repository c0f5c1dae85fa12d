// The marketplace from which colleagues install a plugin.
import { existsSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { requireValid } from '../formats/finding.ts';
import { type Manifest, readPluginJson } from '../formats/plugin.ts';
import { findRepository } from '../workspace/checkout.ts';
import { Failure } from '../workspace/failure.ts';
import { isPackFolder } from '../workspace/pack-folder.ts';
import { foldersUpFrom, isInside, resolveWritePath } from '../workspace/paths.ts';
import { MARKETPLACE } from '../workspace/plugin.ts';

export interface Marketplace {
  dir: string;
  file: string;
  name: string;
  /** Absent where the file has yet to be written. */
  entries?: Manifest[];
  /** The plugin's place among them, or -1. */
  index: number;
  /** The way to the plugin, as an entry gives it. */
  source: string;
}

const describeSource = (dir: string, root: string): string => `./${relative(dir, root).replaceAll(sep, '/')}`;

function openMarketplace(dir: string, root: string, plugin: string): Marketplace {
  const file = join(dir, MARKETPLACE);
  const { name, plugins = [], metadata } = requireValid(readPluginJson(file), 'no');
  if (!Array.isArray(plugins)) throw new Failure('no', `${file}:1: Write "plugins" as a list.`);
  const entries: Manifest[] = plugins.map(Object);
  const base = String(Object(metadata).pluginRoot ?? '');
  const leadsHere = ({ source }: Manifest): boolean =>
    typeof source === 'string' && resolveWritePath(resolve(dir, /^\.(\/|$)/.test(source) ? '' : base, source)) === root;
  // An entry of that name which is fetched from a repository is this plugin, once it has been pushed.
  const isFetched = (entry: Manifest): boolean => entry.name === plugin && typeof entry.source === 'object';
  const own = entries.find((entry) => leadsHere(entry) && entry.name === plugin);
  const index = entries.indexOf(own ?? entries.find(leadsHere) ?? entries.find(isFetched) ?? {});
  return { dir, file, name: String(name), entries, index, source: describeSource(dir, root) };
}

/** The one that lists the plugin; else the nearest in its repository; else a new one in the plugin's own folder. */
export function findMarketplace(root: string, plugin: string): Marketplace {
  const repository = findRepository(root);
  const found = foldersUpFrom(root)
    .filter((dir) => (!repository || isInside(repository, dir)) && !isPackFolder(dir))
    .filter((dir) => existsSync(join(dir, MARKETPLACE)))
    .map((dir) => openMarketplace(dir, root, plugin));
  const fresh = { dir: root, file: join(root, MARKETPLACE), name: plugin, index: -1, source: './' };
  return found.find(({ index }) => index >= 0) ?? found[0] ?? fresh;
}
