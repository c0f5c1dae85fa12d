import type { Tool } from '@modelcontextprotocol/server';
import { describe, type Entry } from '../runner/catalog.ts';
import { clip } from '../workspace/text.ts';
import inputSchema from './run-agent.json';

export const TOOL = 'run_agent';

/** The description is in every conversation of the client, so a long list gives up its details, and then its end. */
const MOST_CHARS = 6000;
const MOST_DESCRIBED = 50;

function roster(entries: Entry[]): string {
  if (entries.length === 0) return 'There are no agents yet.';
  if (entries.length <= MOST_DESCRIBED) {
    const room = Math.min(400, MOST_CHARS / entries.length);
    const lines = entries.map(describe).map(({ name, description }) => `- ${name}: ${clip(description, room)}`);
    return `Agents:\n${lines.join('\n')}`;
  }
  return `The resource agents://list describes all ${entries.length} agents: ${clip(entries.map(({ name }) => name).join(', '), MOST_CHARS)}`;
}

export function toolFor(entries: Entry[]): Tool {
  return {
    name: TOOL,
    description: `Gives a task to a specialised agent, which works in a context of its own and returns its answer.\n${roster(entries)}`,
    inputSchema: inputSchema as Tool['inputSchema'],
  };
}
