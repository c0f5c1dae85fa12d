import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readBrief } from '../formats/brief.ts';
import { requireValid } from '../formats/finding.ts';
import { type FileContent, readSource } from '../formats/source.ts';
import { type AgentConfig, configureAgent } from '../render/config.ts';
import type { Agent } from '../workspace/agent.ts';
import { listFiles, writeAtomic } from '../workspace/files.ts';
import { hash, hashFile } from '../workspace/hash.ts';
import type { Host } from '../workspace/hosts.ts';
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
  const configure = (host: Host): AgentConfig => configureAgent(blueprint, host, { target: 'served', home });
  // The back end is chosen later. All but Claude Code take the same configuration.
  const [native, other] = [configure('claude'), configure('codex')];
  mirror([...native.files, ...other.files], home);
  return { data: { model, ...blueprint.source.definition.data }, hosts, turn: other.turn, native: native.turn };
}
