import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { listCode } from '../agent/code.ts';
import { loadUsedAgents, type UsedAgent } from '../agent/used.ts';
import { readExamples } from '../dataset/examples.ts';
import type { AgentOptions } from '../formats/agent-options.ts';
import { readBrief } from '../formats/brief.ts';
import { requireValid } from '../formats/finding.ts';
import { type FileContent, readSource, type Source } from '../formats/source.ts';
import { type AgentConfig, configureAgent } from '../render/config.ts';
import { withManifests } from '../render/plugin.ts';
import { addUsedTurns } from '../render/uses.ts';
import type { Agent } from '../workspace/agent.ts';
import { readLocalApproval, readNewerEvidence } from '../workspace/evidence.ts';
import { Failure } from '../workspace/failure.ts';
import { listFiles, writeAtomic } from '../workspace/files.ts';
import { findForm } from '../workspace/forms.ts';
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

const findHome = ({ dir }: Agent): string => join(stateFolder(), 'served', hash(dir).slice(0, 16));

/** Claude Code loads a skill under its own name only from a `.claude` folder. */
function writeUsedFiles(used: UsedAgent): AgentOptions {
  refuseUnapprovedCode(used.agent, used.source);
  const { isChosen } = findForm(used.brief);
  const folder = findHome(used.agent);
  const home = isChosen ? join(folder, '.claude') : folder;
  const { files, turn } = configureAgent(used, 'claude', { target: 'served', home });
  // A run of that agent by itself may be using the folder, on any back end.
  mirror(isChosen ? files : [...files, ...configureAgent(used, 'codex', { target: 'served', home }).files], home);
  return isChosen ? { ...turn, used: { agents: {}, folders: [folder] } } : turn;
}

/** The caller has its own copy of each plugin, since two folders cannot be loaded under one name. */
function writeUsedPlugins(caller: Agent, used: UsedAgent[]): AgentOptions[] {
  const home = `${findHome(caller)}-plugins`;
  const configs = used.flatMap((one) => {
    if (!one.plugin) return [];
    refuseUnapprovedCode(one.agent, one.source);
    return configureAgent(one, 'claude', { target: 'plugin', plugin: one.plugin, isServed: true });
  });
  if (configs.length > 0) mirror(withManifests(configs.flatMap(({ files }) => files)), home);
  return configs.map(({ turn }) => ({ ...turn, pluginDir: join(home, turn.pluginDir ?? '') }));
}

/** Lays out an agent's skills and knowledge away from its notes and suite, at a path that a resumed session still knows. */
export function writeAgentFiles(agent: Agent): RunnableAgent {
  const brief = requireValid(readBrief(agent));
  const examples = brief.lookup ? requireValid(readExamples(agent)) : undefined;
  const used = requireValid(loadUsedAgents(agent));
  const blueprint = { brief, source: requireValid(readSource(agent)), examples, used };
  refuseUnapprovedCode(agent, blueprint.source);
  const home = findHome(agent);
  const { model, hosts } = blueprint.brief;
  const configure = (host: Host): AgentConfig => configureAgent(blueprint, host, { target: 'served', home });
  // The back end is chosen later. All but Claude Code take the same configuration.
  const native = configure('claude');
  const other = configure('codex');
  mirror([...native.files, ...other.files], home);
  const lookup = native.lookup && join(home, native.lookup);
  return {
    data: { model, ...blueprint.source.definition.data },
    hosts,
    lookup,
    turn: other.turn,
    native: addUsedTurns(native.turn, [
      ...used.filter(({ plugin }) => !plugin).map(writeUsedFiles),
      ...writeUsedPlugins(agent, used),
    ]),
  };
}
