import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { listCode } from '../agent/code.ts';
import { readExamples } from '../dataset/examples.ts';
import { readBrief } from '../formats/brief.ts';
import { requireValid } from '../formats/finding.ts';
import { type FileContent, readSource, type Source } from '../formats/source.ts';
import { type AgentConfig, configureAgent } from '../render/config.ts';
import type { Agent } from '../workspace/agent.ts';
import { readLocalApproval, readNewerEvidence } from '../workspace/evidence.ts';
import { Failure } from '../workspace/failure.ts';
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

/** A teammate's evidence says that the agent passed. It is no permission to run its hooks and servers here. */
function refuseUnapprovedCode(agent: Agent, source: Source): void {
  if (!readNewerEvidence(agent)) return;
  const approved = readLocalApproval(agent);
  const allowed = approved.state === 'approved' ? approved.approval.code : undefined;
  const labels = listCode(source).flatMap((code) => (allowed?.[code.label] === code.hash ? [] : code.label));
  if (labels.length === 0) return;
  throw new Failure(
    'no',
    `${agent.name} has code that was not approved on this machine: ${labels.join(', ')}. Read it, then approve it with /build ${agent.name}.`,
  );
}

/** Lays out an agent's skills and knowledge away from its notes and suite, at a path that a resumed session still knows. */
export function writeAgentFiles(agent: Agent): RunnableAgent {
  const brief = requireValid(readBrief(agent));
  const examples = brief.lookup ? requireValid(readExamples(agent)) : undefined;
  const blueprint = { brief, source: requireValid(readSource(agent)), examples };
  refuseUnapprovedCode(agent, blueprint.source);
  const home = join(stateFolder(), 'served', hash(agent.dir).slice(0, 16));
  const { model, hosts } = blueprint.brief;
  const configure = (host: Host): AgentConfig => configureAgent(blueprint, host, { target: 'served', home });
  // The back end is chosen later. All but Claude Code take the same configuration.
  const native = configure('claude');
  const other = configure('codex');
  mirror([...native.files, ...other.files], home);
  const lookup = native.lookup && join(home, native.lookup);
  return { data: { model, ...blueprint.source.definition.data }, hosts, lookup, turn: other.turn, native: native.turn };
}
