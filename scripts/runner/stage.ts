import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readBrief } from '../formats/brief.ts';
import { requireValid } from '../formats/finding.ts';
import { type FileContent, readSource } from '../formats/source.ts';
import { planLayout, renderPrompt, resolveServers, resolveTools, supportFiles } from '../render/blueprint.ts';
import { resolveHooks } from '../render/claude.ts';
import type { Agent } from '../workspace/agent.ts';
import { listFiles, writeAtomic } from '../workspace/files.ts';
import { hash, hashFile } from '../workspace/hash.ts';
import { stateFolder } from '../workspace/paths.ts';
import type { Role } from './catalog.ts';

function mirror(files: FileContent[], dir: string): void {
  for (const stale of listFiles(dir).filter((found) => files.every(({ path }) => path !== found)))
    rmSync(join(dir, stale), { force: true });
  for (const { path, content, executable } of files) {
    if (hashFile(join(dir, path)) !== hash(content)) writeAtomic(join(dir, path), content, executable ? 0o755 : 0o644);
  }
}

/** Lays out an agent's skills and knowledge away from its notes and suite, at a path that a resumed session still knows. */
export function stage(agent: Agent): Role {
  const blueprint = { brief: requireValid(readBrief(agent)), source: requireValid(readSource(agent)) };
  const home = join(stateFolder(), 'served', hash(agent.dir).slice(0, 16));
  const layout = planLayout(agent.name, { target: 'user', home });
  const files = supportFiles(blueprint, layout);
  const servers = resolveServers(blueprint);
  mirror(files, home);
  return {
    data: { model: blueprint.brief.model, ...blueprint.source.definition.data },
    hosts: blueprint.brief.hosts,
    instructions: renderPrompt(blueprint, layout),
    tools: resolveTools(blueprint),
    readable: files.length > 0 ? [home] : [],
    hooks: resolveHooks(blueprint, layout),
    mcpServers: Object.keys(servers).length > 0 ? servers : undefined,
  };
}
