import type { Tool } from '@modelcontextprotocol/server';
import { type CatalogEntry, describe } from '../runner/catalog.ts';
import { clip, oneLine } from '../workspace/text.ts';
import inputSchema from './run-agent.json';
import outputSchema from './run-agent-result.json';

export const TOOL = 'run_agent';

/** As the `agent` of a call, asks for the whole list: some clients show their model no resources. */
export const LIST_AGENTS = '?';

/** Claude Code cuts a tool's description at about 4,100 characters. */
const MOST_CHARS = 4000;
const SUMMARY_CHARS = { least: 40, most: 400 };

const PURPOSE = 'Gives a task to a specialised agent, which works in a context of its own and returns its answer.';
const HOW_TO_LIST = `To list every agent with its description, call this tool with agent "${LIST_AGENTS}" and any prompt and cwd.`;

/** A line for each agent, when each can have a summary that is long enough to be of use. */
function listSummaries(entries: CatalogEntry[], room: number): string | undefined {
  const labels = entries.reduce((sum, { name }) => sum + `\n- ${name}: `.length, 0);
  const share = Math.min(SUMMARY_CHARS.most, Math.floor((room - labels) / entries.length));
  if (share < SUMMARY_CHARS.least) return undefined;
  return entries
    .map(describe)
    .map(({ name, description }) => `\n- ${name}: ${clip(oneLine(description), share)}`)
    .join('');
}

/** As many whole names as fit, and how many do not. */
function listNames(entries: CatalogEntry[], room: number): string {
  const ending = (left: number): string => (left > 0 ? `\n…and ${left} more.` : '');
  let text = '';
  for (const [index, { name }] of entries.entries()) {
    const longer = `${text}\n${name}`;
    if (longer.length + ending(entries.length - index - 1).length > room) return text + ending(entries.length - index);
    text = longer;
  }
  return text;
}

function describeTool(entries: CatalogEntry[]): string {
  if (entries.length === 0) return `${PURPOSE}\nThere are no agents yet.`;
  const opening = `${PURPOSE}\n${HOW_TO_LIST}\nAgents:`;
  const room = MOST_CHARS - opening.length;
  return opening + (listSummaries(entries, room) ?? listNames(entries, room));
}

export function toolFor(entries: CatalogEntry[]): Tool {
  return {
    name: TOOL,
    description: describeTool(entries),
    inputSchema: inputSchema as Tool['inputSchema'],
    outputSchema: outputSchema as Tool['outputSchema'],
  };
}

export function summarizeAgents(entries: CatalogEntry[]): { name: string; description: string }[] {
  return entries
    .map(describe)
    .map(({ name, description }) => ({ name, description: clip(description, SUMMARY_CHARS.most) }));
}
