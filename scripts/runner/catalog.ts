import type { AgentOptions } from '../formats/agent-options.ts';
import { errorMessage, Failure } from '../workspace/failure.ts';
import type { Host } from '../workspace/hosts.ts';

/** An agent's main file, as a listing shows it. */
export interface Page {
  description: string;
  text: string;
}

/** An agent made ready to run. Its front matter can narrow what the settings allow, and never widen it. */
export interface RunnableAgent {
  /** Its model is chosen again for each run, since the back end may differ. */
  turn: AgentOptions;
  /** Takes the place of `turn` on Claude Code, which can run the agent as it is installed. */
  native?: AgentOptions;
  data: Record<string, unknown>;
  /** Those on which it passed its evals. Absent for an agent that has none. */
  hosts?: Host[];
  /** The absolute path of the folder with its past rows. */
  lookup?: string;
}

/** Nothing is read until it is asked for, and each method throws for this agent alone. */
export interface CatalogEntry {
  name: string;
  file: string;
  read(): Page;
  load(): Promise<RunnableAgent>;
}

export interface Listing extends CatalogEntry {
  description: string;
  /** Why it cannot run, in which case that is its description too. */
  fault?: string;
}

export function describe(entry: CatalogEntry): Listing {
  try {
    return { ...entry, description: entry.read().description };
  } catch (error) {
    return { ...entry, description: `Cannot run: ${errorMessage(error)}`, fault: errorMessage(error) };
  }
}

export function findEntry(entries: CatalogEntry[], name: string): CatalogEntry {
  const entry = entries.find((candidate) => candidate.name === name);
  if (entry) return entry;
  const names = [...new Set(entries.map((candidate) => candidate.name))];
  const fix =
    names.length > 0
      ? `Name one of: ${names.slice(0, 50).join(', ')}.`
      : 'Deliver an agent, or set AGENTS_DIR to a folder of agent files.';
  throw new Failure('usage', `Agent '${name}' not found. ${fix}`, { available_agents: names });
}
