// What a trial gets of the agents and skills that its agent uses.

import type { LoadedAgent } from '../../agent/load.ts';
import type { UsedAgent } from '../../agent/used.ts';
import { readInput, toInputRow } from '../../dataset/columns.ts';
import type { Examples } from '../../dataset/examples.ts';
import { readSessionServers, withStandIns } from '../../mocks/servers.ts';
import { jsonFile, type Placement } from '../../render/blueprint.ts';
import { type AgentConfig, configureAgent } from '../../render/config.ts';
import { withManifests } from '../../render/plugin.ts';
import { addUsedTurns } from '../../render/uses.ts';

type Setup = Pick<AgentConfig, 'files' | 'turn'>;

/** Its past rows are selected once for each table, so the same pair must give the same table. */
const guarded = new WeakMap<Examples, { caller: Examples; examples: Examples }>();

/** `lookup` installs no row that is like a held-out one. Here the caller's held-out rows count as well. */
function holdOutCallersRows(used: UsedAgent, caller: Examples | undefined): UsedAgent {
  const own = used.examples;
  if (!own || !caller?.heldOut.length) return used;
  const known = guarded.get(own);
  if (known?.caller === caller) return { ...used, examples: known.examples };
  const rows = caller.heldOut.map((row) => toInputRow(readInput(row, caller), own));
  const examples = { ...own, heldOut: [...own.heldOut, ...rows] };
  guarded.set(own, { caller, examples });
  return { ...used, examples };
}

function configureUsed(
  used: UsedAgent,
  { examples, fixture, repository, suite }: LoadedAgent,
): Setup & Pick<AgentConfig, 'lookup'> {
  const blueprint = withStandIns(holdOutCallersRows(used, examples));
  const { plugin } = used;
  const placement: Placement = plugin
    ? { target: 'plugin', plugin, isTrial: true }
    : { target: 'project', isTrial: true };
  const { files, turn, lookup } = configureAgent(blueprint, 'claude', placement);
  // It works in the caller's folder, so that is where its real servers are declared.
  const servers = readSessionServers({ ...used, fixture, repository, suite: { ...suite, mocks: used.suite.mocks } });
  return { files, lookup, turn: { ...turn, mcpServers: { ...turn.mcpServers, ...servers } } };
}

/** Each folder of past rows that they bring to a trial, and the table that it is made from. */
export function listUsedLookups(loaded: LoadedAgent): { folder: string; examples: Examples }[] {
  return (loaded.used ?? []).flatMap((used) => {
    const { examples } = holdOutCallersRows(used, loaded.examples);
    const folder = examples && configureUsed(used, loaded).lookup;
    return examples && folder ? { folder, examples } : [];
  });
}

/** An agent that uses nothing is given back as it is, and so keeps its identity. */
export function addUsed<T extends Setup>(own: T, loaded: LoadedAgent): T {
  if (!loaded.used?.length) return own;
  const used = loaded.used.map((one) => configureUsed(one, loaded));
  const turns = used.map(({ turn }) => turn);
  return {
    ...own,
    files: withManifests([...own.files, ...used.flatMap(({ files }) => files)]),
    turn: addUsedTurns(own.turn, turns),
  };
}

/**
 * The same for an identity. Their mocks are a part of what the caller is given, and not of its exam. The rows that the
 * caller holds out take no part: revealing one would start a new rate, without the misses of the old.
 */
export function addUsedToIdentity(own: Setup, loaded: LoadedAgent): Setup {
  const { files, turn } = addUsed(own, { ...loaded, examples: undefined });
  const mocks = (loaded.used ?? []).flatMap(({ agent, suite }) =>
    suite.mocks ? jsonFile(`mocks of ${agent.name}`, suite.mocks) : [],
  );
  return { files: [...files, ...mocks], turn };
}
