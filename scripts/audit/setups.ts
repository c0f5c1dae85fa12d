import { basename, dirname, sep } from 'node:path';
import { claudeFolder } from '../workspace/paths.ts';
import type { Item } from './item.ts';

function findHome({ file, kind, plugin, scope }: Item): string {
  // A library may sort its skills into subfolders, from which users pick.
  const folder = kind === 'skill' ? dirname(dirname(file)) : scope;
  return plugin ?? (['agents', 'skills'].includes(basename(folder)) ? dirname(folder) : folder);
}

/** A project also gets the user's own agents and skills, and those of the projects above it. */
function inherits(home: string, other: string): boolean {
  if (home === other || home === claudeFolder() || basename(home) !== '.claude') return false;
  return other === claudeFolder() || (basename(other) === '.claude' && home.startsWith(dirname(other) + sep));
}

/** The sets of items that are sure to meet in one conversation. Separate plugins or projects may never do so. */
export function groupBySetup(items: Item[]): Item[][] {
  const placed = items.map((item) => ({ item, home: findHome(item) }));
  const homes = [...new Set(placed.map(({ home }) => home))];
  return homes
    .filter((home) => !homes.some((heir) => inherits(heir, home)))
    .map((own) => {
      const visible = new Set(homes.filter((home) => home === own || inherits(own, home)));
      return placed.filter(({ home }) => visible.has(home)).map(({ item }) => item);
    });
}
