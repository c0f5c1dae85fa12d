import type { Examples } from '../dataset/examples.ts';
import type { Brief } from '../formats/brief.ts';
import { isUserOnly, withFrontMatter } from '../formats/front-matter.ts';
import type { Mocks } from '../formats/mocks.ts';
import { modelOn } from '../formats/models.ts';
import type { FileContent, Source } from '../formats/source.ts';
import { covers, toList } from '../formats/tools.ts';
import { toText } from '../workspace/files.ts';
import { findForm } from '../workspace/forms.ts';
import type { Host } from '../workspace/hosts.ts';
import { PLUGIN_ROOT, qualifyName } from '../workspace/plugin.ts';

export interface Blueprint {
  brief: Brief;
  source: Source;
  /** Its mocks tell which tools a server has. */
  suite?: { mocks?: Mocks };
  /** `lookup` installs its practice rows. */
  examples?: Examples;
  /** For one that is used by another: the name of the plugin that it is in. */
  plugin?: string;
  /** The agents and skills that it calls, and those that they call. */
  used?: Blueprint[];
}

export type Placement =
  /** A trial starts in the project's root and needs no trust, so it goes without what an install has for those. */
  | { target: 'project'; isTrial?: boolean }
  /** `home` is the host's configuration folder, and the install's root. */
  | { target: 'user'; home: string }
  /** In the Claude Code plugin of this name, whose folder is the install's root. A trial or a run has one of its own. */
  | { target: 'plugin'; plugin: string; isTrial?: boolean; isServed?: boolean }
  /** Run by `agentspawn run` or the MCP server. `home` holds its skills and knowledge, and its prompt goes with the turn. */
  | { target: 'served'; home: string }
  /** `outerRules` are instruction files above the agent's folder, which it must not inherit. */
  | { target: 'standalone'; outerRules: string[] };

/** Where an agent's files go below the install's root, and how its own text names them. */
export interface Layout {
  agentsDir: string;
  filesDir: string;
  skillName(skill: string): string;
  skillsDir: string;
  /** Put before a path in text. Empty when the root is the working folder. */
  prefix: string;
  /** The name of the plugin that it is in. */
  plugin?: string;
}

const AGENT_DIR = /\$\{AGENT_DIR\}(?:\/skills\/([\w-]+))?/g;

export function planLayout(name: string, placement: Placement, host: Host = 'claude'): Layout {
  const base = 'home' in placement || 'plugin' in placement ? '' : `.${host}/`;
  return {
    agentsDir: `${base}agents`,
    filesDir: `${base}agent-files/${name}`,
    skillsDir: `${base}skills`,
    skillName: (skill) => (findForm(placement).ownsFolder ? skill : `${name}-${skill}`),
    prefix: 'home' in placement ? `${placement.home}/` : '',
    ...('plugin' in placement && { prefix: `${PLUGIN_ROOT}/`, plugin: placement.plugin }),
  };
}

export function resolveDisallowed({ source }: Blueprint): string[] {
  return toList(source.definition.data.disallowedTools) ?? [];
}

/** Never more than the brief grants. */
export function resolveTools(blueprint: Blueprint): string[] {
  const { brief, source } = blueprint;
  const refused = resolveDisallowed(blueprint);
  const listed = toList(source.definition.data.tools)?.flatMap((tool) => (tool === '*' ? brief.tools : tool));
  const isIn = (rules: string[], tool: string): boolean => rules.some((rule) => covers(rule, tool));
  return (listed ?? brief.tools).filter((tool) => isIn(brief.tools, tool) && !isIn(refused, tool));
}

/** A skill is not among them, since it works with its caller's tools. */
export function listUsedSubagents({ used = [] }: Blueprint): Blueprint[] {
  return used.filter(({ brief }) => findForm(brief).isSubagent);
}

export function nameUsedSubagents(blueprint: Blueprint): string[] {
  return listUsedSubagents(blueprint).map(({ brief, plugin }) => qualifyName(brief.name, plugin));
}

/** Nothing when the agent inherits its model on this host. */
export function resolveModel({ brief, source }: Blueprint, host: Host = 'claude'): string | undefined {
  return modelOn(host, source.definition.data.model ?? brief.model);
}

/** The servers that `mcpServers` defines in place. A bare name refers to the user's own, and is left out. */
export function resolveServers({ source }: Blueprint): Record<string, unknown> {
  const entries = [source.definition.data.mcpServers].flat().filter((entry) => typeof entry === 'object');
  return Object.assign({}, ...entries);
}

/** The agent with these keys of its front matter replaced. */
export function editDefinition(blueprint: Blueprint, keys: Record<string, unknown>): Blueprint {
  const { source } = blueprint;
  const definition = { ...source.definition, data: { ...source.definition.data, ...keys } };
  return { ...blueprint, source: { ...source, definition } };
}

/** A value of `mcpServers`, with a change to each server that it defines in place. */
export function mapInlineServers(value: unknown, change: (entry: unknown, name: string) => unknown): unknown {
  if (Array.isArray(value)) return value.map((group) => mapInlineServers(group, change));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([name, entry]) => [name, change(entry, name)]));
}

/** The folders of the agent's skills, docs and scripts. */
export function listOwnFolders({ source }: Blueprint, layout: Layout): string[] {
  if (source.files.length <= 1) return [];
  const skillDirs = source.skills.map(({ name }) => `${layout.skillsDir}/${layout.skillName(name)}`);
  return [layout.filesDir, ...skillDirs].map((dir) => layout.prefix + dir);
}

export function namesOwnFiles(text: string): boolean {
  return text.search(AGENT_DIR) >= 0;
}

/** The agent, with `${AGENT_DIR}` replaced in the servers that it defines. */
export function locateServers(blueprint: Blueprint, layout: Layout): Blueprint {
  const text = JSON.stringify(blueprint.source.definition.data.mcpServers ?? null);
  if (!namesOwnFiles(text)) return blueprint;
  const mcpServers = JSON.parse(text, (_, value) => (typeof value === 'string' ? locate(value, layout) : value));
  return editDefinition(blueprint, { mcpServers });
}

/** Replaces `${AGENT_DIR}`. `spell` gets the path below the root, and the text before it. */
export function locate(
  text: string,
  layout: Layout,
  spell = (path: string, _before: string): string => layout.prefix + path,
): string {
  return text.replace(AGENT_DIR, (_mark, skill: string | undefined, offset: number) =>
    spell(skill ? `${layout.skillsDir}/${layout.skillName(skill)}` : layout.filesDir, text.slice(0, offset)),
  );
}

export function textFile(path: string, text: string): FileContent {
  return { path, content: Buffer.from(text) };
}

export function jsonFile(path: string, value: object): FileContent {
  return textFile(path, `${JSON.stringify(value, null, 2)}\n`);
}

/** Skills, docs and scripts in their installed places. */
export function supportFiles({ source }: Blueprint, layout: Layout): FileContent[] {
  return source.files.flatMap((file) => {
    const [top, name = '', ...rest] = file.path.split('/');
    if (!name) return [];
    const path =
      top === 'skills'
        ? [layout.skillsDir, layout.skillName(name), ...rest].join('/')
        : `${layout.filesDir}/${file.path}`;
    if (!path.endsWith('.md')) return [{ ...file, path }];
    const page = source.skills.find((skill) => file.path === `skills/${skill.name}/SKILL.md`)?.matter;
    const text = page
      ? withFrontMatter({ ...page.data, name: layout.skillName(name) }, page.body)
      : toText(file.content);
    // Nothing fills in a plugin's root in a page that is read as a file. There the finder corrects the short path.
    return [textFile(path, locate(text, layout.plugin && !page ? { ...layout, prefix: '' } : layout))];
  });
}

/** The skills that a subagent starts with: those that it lists, or else all. */
export function preloadedSkills({ source }: Blueprint): Source['skills'] {
  const listed = toList(source.definition.data.skills);
  return source.skills.filter(({ name, matter }) => listed?.includes(name) ?? !isUserOnly(matter));
}

/** Skills as prompt text, for wherever a CLI would not load them by itself. */
export function skillsAsText(skills: Source['skills'], layout: Layout): string {
  const sections = skills.map(({ name, matter }) => {
    const folder = `${layout.prefix}${layout.skillsDir}/${layout.skillName(name)}`;
    const body = locate(matter.body, layout).replace(/\$\{CLAUDE_SKILL_DIR\}/g, () => folder);
    return `# Skill: ${name}\n\n${matter.data.description}\nIts files are in ${folder}.\n\n${body.trim()}\n`;
  });
  return sections.join('\n');
}

/** The agent and its skills as one prompt. */
export function renderPrompt(blueprint: Blueprint, layout: Layout): string {
  const body = locate(blueprint.source.definition.body, layout).trim();
  return `${`${body}\n\n${skillsAsText(preloadedSkills(blueprint), layout)}`.trim()}\n`;
}

/** Below the install's root. Nothing for an agent that looks nothing up. */
export function findLookupFolder({ brief, examples }: Blueprint, layout: Layout): string | undefined {
  if (!brief.lookup || !examples) return undefined;
  return `${findForm(brief).joinsConversation ? `${layout.skillsDir}/${brief.name}` : layout.filesDir}/lookup`;
}
