// A lookup for the self-test's agent, since a shared process gets its past rows in another way than a fresh one.
import { join } from 'node:path';
import type { Turn } from '../../backends/backend.ts';
import { buildLookup } from '../../lookup/build.ts';
import { LOOKUP_SERVER } from '../../lookup/names.ts';
import { renderAgentHooks, renderPromptHooks } from '../../render/claude-lookup.ts';
import { programFile, renderProgramCommand } from '../../render/programs.ts';
import { writeAtomic } from '../../workspace/files.ts';

const PAST_WORK = { rows: [{ input: 'A past row', answer: 'Its answer' }], count: 1, hasLabels: false };

/** Writes the lookup's files in `cwd`, and gives the options of an agent that uses them. */
export function installLookup(cwd: string, agent: string, options: Partial<Turn>): Partial<Turn> {
  const place = { prefix: `${cwd}/`, filesDir: 'lookup' };
  const files = { ...buildLookup(PAST_WORK), 'lookup.cjs': programFile('lookup', place).content };
  for (const [name, content] of Object.entries(files)) writeAtomic(join(cwd, place.filesDir, name), content);
  const command = renderProgramCommand('lookup', place, ['hook', agent]);
  if (!options.definition) return { ...options, hooks: renderPromptHooks(command), lookupHook: 'each-task' };
  const servers = {
    [LOOKUP_SERVER]: { command: 'sh', args: ['-c', renderProgramCommand('lookup', place, ['serve'])] },
  };
  return {
    ...options,
    definition: { ...options.definition, mcpServers: [servers] },
    mcpServers: servers,
    hooks: renderAgentHooks(agent, command),
    lookupHook: 'first-task',
  };
}
