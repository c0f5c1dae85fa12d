// The changes to a plugin's manifest and marketplace that go with a delivery or an uninstall.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { requireValid } from '../formats/finding.ts';
import { type Manifest, readPluginJson } from '../formats/plugin.ts';
import type { Agent } from '../workspace/agent.ts';
import { readReceipt } from '../workspace/evidence.ts';
import { Failure } from '../workspace/failure.ts';
import { type Install, resolvePlace } from '../workspace/installs.ts';
import { isInside, shortPath } from '../workspace/paths.ts';
import { PLUGIN_MANIFEST } from '../workspace/plugin.ts';
import { type JsonEdit, planJsonEdits } from './json-edits.ts';
import { findMarketplace, type Marketplace } from './marketplace.ts';
import type { Step } from './plan.ts';
import { findEntryIndex, LISTS, type ListKey, nameEntry, needsEntry } from './plugin-listing.ts';

const FIRST_VERSION = '0.1.0';

const isLeft = (steps: Step[], file: string): boolean =>
  steps.some((step) => step.action === 'leave' && step.file === file);

/** Raises the last number of the highest version, so that 1.4.9 becomes 1.4.10 and a pre-release stays one. */
export function raiseVersion(...written: unknown[]): string {
  const [version] = written
    .map(String)
    .filter((text) => /\d/.test(text))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
  if (version === undefined) return FIRST_VERSION;
  const [core = ''] = version.split('+');
  return /\d$/.test(core) ? core.replace(/\d+$/, (last) => String(BigInt(last) + 1n)) : `${core}.1`;
}

/** The new value of each list that gains or loses the agent's entry. */
function updateLists(manifest: Manifest, name: string, isWanted: (key: ListKey) => boolean): Manifest {
  const changes = LISTS.flatMap((key) => {
    const index = findEntryIndex(manifest, key, name);
    if (isWanted(key) === index >= 0) return [];
    const entries = [manifest[key] ?? []].flat();
    if (index < 0) return [[key, [...entries, nameEntry(key, name)]]];
    const others = entries.filter((_, at) => at !== index);
    // With no list of agents, every file in agents/ would load. One entry of hooks goes back to its usual form.
    return [[key, key === 'agents' || others.length > 1 ? others : others[0]]];
  });
  return Object.fromEntries(changes);
}

function addEntry(
  { file, name, entries, index, source }: Marketplace,
  plugin: string,
  description: unknown,
): JsonEdit[] {
  const entry = { name: plugin, source, description };
  const why = `lists ${plugin}`;
  if (!entries) return [{ file, path: [], value: { name, description, owner: { name }, plugins: [entry] }, why }];
  if (index >= 0) return [];
  if (entries.some((other) => other.name === plugin))
    throw new Failure(
      'no',
      `${shortPath(file)} lists another plugin named ${plugin}. Rename one of them, or correct that entry's "source" to ${source}. Nothing was written.`,
    );
  return [{ file, path: ['plugins', -1], value: entry, why }];
}

/** Claude Code updates an installed plugin only when its version differs. `files` is empty when the agent leaves. */
function editManifests({ name }: Agent, root: string, { plugin = '', files }: Install, steps: Step[]): JsonEdit[] {
  const file = join(root, PLUGIN_MANIFEST);
  const manifest = existsSync(file) ? requireValid(readPluginJson(file), 'no') : undefined;
  const isLeaving = Object.keys(files).length === 0;
  if (!manifest && isLeaving) return [];
  const own = steps.filter((step) => isInside(root, step.file));
  const lists = updateLists(manifest ?? {}, name, (key) =>
    isLeaving && isLeft(own, join(root, nameEntry(key, name)))
      ? findEntryIndex(manifest ?? {}, key, name) >= 0
      : needsEntry(manifest ?? {}, key, name, files),
  );
  const market = findMarketplace(root, plugin);
  const description = manifest ? manifest.description : `The agents and skills of ${plugin}.`;
  const entry = isLeaving ? [] : addEntry(market, plugin, description);
  const hasChanged = own.some(({ action }) => action !== 'keep' && action !== 'leave');
  if (manifest && !hasChanged && Object.keys(lists).length === 0) return entry;

  const listed = market.entries?.[market.index]?.version;
  const version = raiseVersion(manifest?.version, listed);
  const why = `version ${version}`;
  return [
    ...(manifest ? [] : [{ file, path: [], value: { name: plugin, version, description, author: { name: plugin } } }]),
    { file, path: ['version'], value: version, why },
    ...Object.entries(lists).map(([key, value]) => ({ file, path: [key], value })),
    ...entry,
    ...(listed ? [{ file: market.file, path: ['plugins', market.index, 'version'], value: version, why }] : []),
  ];
}

/** An edited agent stays behind, and without its hooks it would run with no limits. */
function keepHooks({ name }: Agent, roots: string[], steps: Step[]): Step[] {
  const needed = roots
    .filter((root) => isLeft(steps, join(root, nameEntry('agents', name))))
    .map((root) => join(root, nameEntry('hooks', name)));
  return steps.map((step) =>
    step.action === 'remove' && needed.includes(step.file)
      ? { ...step, action: 'leave', why: 'it limits the edited agent' }
      : step,
  );
}

/** Adds the steps for the plugin that `installs` go to, and for the one that the agent leaves. */
export function updatingPlugins(agent: Agent, installs: Install[], ownSteps: Step[]): Step[] {
  const earlier = (readReceipt(agent)?.installs ?? []).map((install) => ({ ...install, files: {} }));
  const byRoot = new Map(
    [...earlier, ...installs].filter(({ plugin }) => plugin).map((install) => [resolvePlace(agent, install), install]),
  );
  const steps = keepHooks(agent, [...byRoot.keys()], ownSteps);
  const edits = [...byRoot].flatMap(([root, install]) => editManifests(agent, root, install, steps));
  return [...steps, ...planJsonEdits(edits)];
}
