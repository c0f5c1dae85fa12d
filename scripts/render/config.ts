import { basename } from 'node:path';
import type { AgentOptions } from '../formats/agent-options.ts';
import { requireValid } from '../formats/finding.ts';
import { parseFrontMatter } from '../formats/front-matter.ts';
import type { FileContent } from '../formats/source.ts';
import { toList, withoutTools } from '../formats/tools.ts';
import { findForm } from '../workspace/forms.ts';
import type { Host } from '../workspace/hosts.ts';
import { qualifyName } from '../workspace/plugin.ts';
import {
  type Blueprint,
  findLookupFolder,
  type Layout,
  locate,
  locateServers,
  type Placement,
  planLayout,
  renderPrompt,
  resolveModel,
  resolveServers,
  resolveTools,
  supportFiles,
  textFile,
} from './blueprint.ts';
import { guardFiles, renderForClaude, resolveHooks } from './claude.ts';
import { addLookupNote, renderCallerHooks, renderLookupPlugin, renderLookupServer } from './claude-lookup.ts';
import { findHostLookup, instructLookup } from './host-lookup.ts';
import { type OtherHost, promptOn, renderForHost } from './hosts.ts';
import { listCompanions, renderInstructions } from './instructions.ts';
import { lookupFiles } from './lookup.ts';
import { nameLoadedPlugin, renderPluginHooks, withManifests } from './plugin.ts';
import { addReadableDocs } from './readable-docs.ts';
import { renderSkill } from './skill.ts';
import { findSetting } from './standalone.ts';
import { toDefinition } from './subagent.ts';

export interface AgentConfig {
  /** What is installed, by path below the root. */
  files: FileContent[];
  /** What the brief and the source grant. */
  tools: string[];
  /** What a headless turn must add so that this agent answers. Stored trials are found by its JSON, key order included. */
  turn: AgentOptions;
  /** The name of the skill that the conversation has to choose. Absent for an agent. */
  skill?: string;
  /** Only for an instruction file: the other instruction files of the project that it names. */
  companions?: string[];
  /** The folder among `files` that holds its past rows. */
  lookup?: string;
}

/** As it would be rendered with this model adopted, so that the trials of a comparison still count after that. */
function withModel(blueprint: Blueprint, model: string): Blueprint {
  const { brief, source } = blueprint;
  const { data } = source.definition;
  const definition = { ...source.definition, data: data.model ? { ...data, model } : data };
  return { ...blueprint, brief: { ...brief, model }, source: { ...source, definition } };
}

/** A standalone agent's folder, but with absolute paths, since the work is elsewhere. */
function planServedFolder({ brief }: Blueprint, home: string): Layout {
  return { ...planLayout(brief.name, { target: 'standalone', outerRules: [] }), prefix: `${home}/` };
}

function renderServed(blueprint: Blueprint, host: Host, home: string): FileContent[] {
  const { brief, source } = blueprint;
  if (host !== 'claude') return supportFiles(blueprint, planLayout(brief.name, { target: 'served', home }));
  if (findForm(brief).isSubagent) return renderForClaude(blueprint, { target: 'user', home });
  const layout = planServedFolder(blueprint, home);
  return [
    textFile('CLAUDE.md', locate(source.definition.body, layout).trimStart()),
    ...supportFiles(blueprint, layout),
    ...guardFiles(blueprint, layout),
  ];
}

function renderFiles(blueprint: Blueprint, host: Host, placement: Placement): FileContent[] {
  const { brief } = blueprint;
  const { isHostFile, isChosen } = findForm(brief);
  if (isHostFile) return renderInstructions(blueprint, host);
  if (isChosen) {
    const skill = instructLookup(blueprint, findHostLookup(blueprint, host, placement));
    return renderSkill(skill, planLayout(brief.name, placement, host));
  }
  if (placement.target === 'served') return renderServed(blueprint, host, placement.home);
  return host === 'claude' ? renderForClaude(blueprint, placement) : renderForHost(host, blueprint, placement);
}

/** No other CLI can be told to run a subagent, so the main conversation gets its text. */
function selectOnHost(blueprint: Blueprint, host: OtherHost, placement: Placement, files: FileContent[]): AgentOptions {
  if (findForm(placement).ownsFolder) return {};
  if (placement.target !== 'served') return { instructions: promptOn(host, blueprint, placement) };
  return {
    tools: withoutTools(resolveTools(blueprint), toList(blueprint.source.definition.data.disallowedTools) ?? []),
    instructions: renderPrompt(blueprint, planLayout(blueprint.brief.name, placement)),
    readable: files.length > 0 ? [placement.home] : [],
  };
}

function selectStandalone(blueprint: Blueprint, placement: Placement): AgentOptions {
  const { skills, definition } = blueprint.source;
  const effort = findSetting(blueprint, 'effort');
  const options = {
    ...(skills.length > 0 ? { tools: [...resolveTools(blueprint), 'Skill'] } : {}),
    ...(effort ? { effort: String(effort) } : {}),
  };
  if (placement.target !== 'served') return options;
  const { home } = placement;
  // A folder has no setting for this, so its trials go without it.
  const maxSteps = Number(definition.data.maxTurns) || undefined;
  return { ...options, maxSteps, folder: home, hooks: resolveHooks(blueprint, planServedFolder(blueprint, home)) };
}

/** The definition is read back from the rendered file, so that it cannot differ from the installed one. */
function selectSubagent({ brief, source }: Blueprint, placement: Placement, files: FileContent[]): AgentOptions {
  const path = `${planLayout(brief.name, placement).agentsDir}/${brief.name}.md`;
  const text = String(files.find((file) => file.path === path)?.content);
  const options = { agent: brief.name, definition: toDefinition(requireValid(parseFrontMatter(path, text))) };
  if (placement.target !== 'served') return options;
  const { home } = placement;
  // The folder is loaded as a plugin. Without the plugin's name, a skill of the user's or the project's would come first.
  const skills = toList(options.definition.skills)?.map((skill) => `${basename(home)}:${skill}`);
  const definition = { ...options.definition, skills };
  return { ...options, definition, skillsHome: source.skills.length > 0 ? home : undefined, readable: [home] };
}

/** The options that make this agent the one that answers. A skill is only offered, for the model to choose. */
function selectAgent(blueprint: Blueprint, host: Host, placement: Placement, files: FileContent[]): AgentOptions {
  const hostLookup = findHostLookup(blueprint, host, placement);
  const lookup = hostLookup && { hostLookup };
  const { isHostFile, isChosen } = findForm(blueprint.brief);
  if (isHostFile) return {};
  if (isChosen) return { tools: [...new Set([...resolveTools(blueprint), 'Skill'])], ...lookup };
  if (host !== 'claude') return { ...selectOnHost(blueprint, host, placement, files), ...lookup };
  const { isSubagent } = findForm(placement.target === 'served' ? blueprint.brief : placement);
  return isSubagent ? selectSubagent(blueprint, placement, files) : selectStandalone(blueprint, placement);
}

/** Adds what the conversation around a subagent or a skill needs for the lookup. */
function connectLookup(config: AgentConfig, blueprint: Blueprint, layout: Layout, placement: Placement): AgentConfig {
  const { files, turn } = config;
  if (!config.lookup) return config;
  const hooks = renderCallerHooks(blueprint, layout);
  if (!hooks) return { ...config, turn: { ...turn, lookupHook: 'each-task' } };
  const isInstalled = placement.target === 'user' || (placement.target === 'project' && !placement.isTrial);
  const server = renderLookupServer(blueprint, layout);
  return {
    ...config,
    files: [...files, ...renderLookupPlugin(blueprint, layout, isInstalled)],
    turn: server
      ? { ...turn, hooks, lookupHook: 'first-task', mcpServers: { ...turn.mcpServers, ...server } }
      : { ...turn, hooks, lookupHook: 'skill' },
  };
}

/** The plugin brings every hook, in a trial too, so the turn only has to load it. */
function connectPlugin(config: AgentConfig, blueprint: Blueprint, layout: Layout, isLoaded = false): AgentConfig {
  const { plugin = '' } = layout;
  const { skill, lookup } = config;
  const { name } = blueprint.brief;
  const files = [
    ...config.files,
    ...renderLookupPlugin(blueprint, layout, false),
    ...renderPluginHooks(blueprint, layout),
  ];
  if (!isLoaded) return { ...config, files };
  const pluginDir = nameLoadedPlugin(plugin);
  const turn: AgentOptions = {
    ...config.turn,
    pluginDir,
    ...(lookup && { lookupHook: skill ? 'skill' : 'first-task' }),
  };
  return {
    ...config,
    files: withManifests(files.map((file) => ({ ...file, path: `${pluginDir}/${file.path}` }))),
    ...(lookup && { lookup: `${pluginDir}/${lookup}` }),
    ...(skill ? { skill: qualifyName(name, plugin), turn } : { turn: { ...turn, agent: qualifyName(name, plugin) } }),
  };
}

/** Trials, `run`, the MCP server and delivery all take an agent from here, so what was tested is what runs. */
export function configureAgent(
  written: Blueprint,
  host: Host,
  placement: Placement,
  { model = resolveModel(written, host) }: { model?: string } = {},
): AgentConfig {
  const readable = addReadableDocs(written);
  const blueprint =
    host === 'claude' ? addLookupNote(readable, 'plugin' in placement ? placement.plugin : undefined) : readable;
  const files = renderFiles(model ? withModel(blueprint, model) : blueprint, host, placement);
  const tools = resolveTools(blueprint);
  const isServedFolder = placement.target === 'served' && !findForm(blueprint.brief).isSubagent;
  const layout = isServedFolder
    ? planServedFolder(blueprint, placement.home)
    : planLayout(blueprint.brief.name, placement);
  const servers = resolveServers(locateServers(blueprint, layout));
  const mcpServers = Object.keys(servers).length > 0 ? servers : undefined;
  const { isChosen, isHostFile } = findForm(blueprint.brief);
  const skill = isChosen ? { skill: blueprint.brief.name } : {};
  const hostLayout = isServedFolder ? layout : planLayout(blueprint.brief.name, placement, host);
  const lookup = findLookupFolder(blueprint, hostLayout);
  const config = {
    files: [...files, ...lookupFiles(blueprint, hostLayout)],
    tools,
    ...skill,
    ...(isHostFile && { companions: listCompanions(blueprint, host) }),
    ...(lookup && { lookup }),
    turn: { model, tools, mcpServers, ...selectAgent(blueprint, host, placement, files) },
  };
  if (placement.target === 'plugin')
    return connectPlugin(config, blueprint, layout, placement.isTrial || placement.isServed);
  return host === 'claude' ? connectLookup(config, blueprint, layout, placement) : config;
}
