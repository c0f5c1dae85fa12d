import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readBrief } from '../formats/brief.ts';
import { requireValid } from '../formats/finding.ts';
import { type FileContent, readSource } from '../formats/source.ts';
import { configureAgent } from '../render/config.ts';
import type { Agent } from '../workspace/agent.ts';
import { listFiles, writeAtomic } from '../workspace/files.ts';
import { hash, hashFile } from '../workspace/hash.ts';
import { stateFolder } from '../workspace/paths.ts';
import type { RunnableAgent } from './catalog.ts';

function mirror(files: FileContent[], dir: string): void {
  for (const stale of listFiles(dir).filter((found) => files.every(({ path }) => path !== found)))
    rmSync(join(dir, stale), { force: true });
  for (const { path, content, executable } of files) {
    if (hashFile(join(dir, path)) !== hash(content)) writeAtomic(join(dir, path), content, executable ? 0o755 : 0o644);
  }
}

/** Lays out an agent's skills and knowledge away from its notes and suite, at a path that a resumed session still knows. */
export function writeAgentFiles(agent: Agent): RunnableAgent {
  const blueprint = { brief: requireValid(readBrief(agent)), source: requireValid(readSource(agent)) };
  const home = join(stateFolder(), 'served', hash(agent.dir).slice(0, 16));
  const { model, hosts } = blueprint.brief;
  const { files, turn } = configureAgent(blueprint, hosts[0] ?? 'claude', { target: 'served', home });
  mirror(files, home);
  return { data: { model, ...blueprint.source.definition.data }, hosts, turn };
}
