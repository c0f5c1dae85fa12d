// How the first release set an agent up for a trial. Its trials are found by a hash of this, key order included.
import { stringify } from 'smol-toml';
import type { AgentOptions } from '../formats/agent-options.ts';
import { withFrontMatter } from '../formats/front-matter.ts';
import { toGeminiTools } from '../formats/gemini-tools.ts';
import type { FileContent } from '../formats/source.ts';
import { covers, mayWrite, toList, toolName } from '../formats/tools.ts';
import {
  type Blueprint,
  jsonFile,
  type Layout,
  locate,
  planLayout,
  preloadedSkills,
  renderPrompt,
  resolveServers,
  skillsAsText,
  supportFiles,
  textFile,
} from '../render/blueprint.ts';
import { type Hooks, locateHooks } from '../render/hooks.ts';
import { promptOn } from '../render/hosts.ts';
import type { Host } from '../workspace/hosts.ts';

interface Setup {
  files: FileContent[];
  turn: AgentOptions;
}

const DENIABLE_TOOLS = `Agent Bash CronCreate CronDelete CronList Edit EnterWorktree ExitWorktree Glob Grep ListAgents
  ListMcpResourcesTool LSP McpTaskCheck Monitor NotebookEdit PowerShell Read ReadMcpResourceTool ReportFindings
  ScheduleWakeup SendMessage TaskCreate TaskGet TaskList TaskStop TaskUpdate WebFetch WebSearch Workflow Write`.split(
  /\s+/,
);
const UNREADABLE = ['notes/**', 'evals/**', '.agentspawn/**', 'design-brief.md'];

/** What the baseline's turn held, and the agent's began with. */
export function buildSharedTurn(blueprint: Blueprint, model: string | undefined): AgentOptions & { tools: string[] } {
  const { brief, source } = blueprint;
  const refused = toList(source.definition.data.disallowedTools) ?? [];
  const listed = toList(source.definition.data.tools)?.flatMap((tool) => (tool === '*' ? brief.tools : tool));
  const isIn = (rules: string[], tool: string): boolean => rules.some((rule) => covers(rule, tool));
  const tools = (listed ?? brief.tools).filter((tool) => isIn(brief.tools, tool) && !isIn(refused, tool));
  const servers = resolveServers(blueprint);
  return { model, tools, mcpServers: Object.keys(servers).length > 0 ? servers : undefined };
}

/** Its settings denied Read, so Claude Code did not load its CLAUDE.md. */
export function hidInstructions(blueprint: Blueprint): boolean {
  const { tools } = buildSharedTurn(blueprint, undefined);
  return blueprint.brief.target === 'standalone' && !tools.map(toolName).includes('Read');
}

function setUpOnClaude(blueprint: Blueprint, layout: Layout, model: string | undefined): Setup {
  const { brief, source } = blueprint;
  const { tools, mcpServers } = buildSharedTurn(blueprint, model);
  const hooks = locateHooks(source.definition.data.hooks as Hooks | undefined, layout);
  const body = locate(source.definition.body, layout);
  if (brief.target === 'standalone') {
    const denied = DENIABLE_TOOLS.filter((tool) => !tools.map(toolName).includes(tool));
    const deny = [...denied, ...UNREADABLE.map((path) => `Read(/${path})`)];
    const files = [
      textFile('CLAUDE.md', body.trimStart()),
      jsonFile('.claude/settings.json', { model, claudeMdExcludes: [], permissions: { deny }, hooks }),
      ...(mcpServers ? [jsonFile('.mcp.json', { mcpServers })] : []),
    ];
    return { files, turn: source.skills.length > 0 ? { tools: [...tools, 'Skill'] } : {} };
  }
  const skills = preloadedSkills(blueprint);
  const data = {
    ...source.definition.data,
    tools: tools.length > 0 ? tools.join(', ') : [],
    model: model ?? 'inherit',
    skills: skills.length > 0 ? skills.map(({ name }) => layout.skillName(name)) : undefined,
    hooks,
  };
  return {
    files: [textFile(`${layout.agentsDir}/${brief.name}.md`, withFrontMatter(data, body))],
    turn: { agent: brief.name, instructions: skillsAsText(skills, layout), hooks },
  };
}

function setUpElsewhere(blueprint: Blueprint, host: Exclude<Host, 'claude'>, layout: Layout, model?: string): Setup {
  const { name, target } = blueprint.brief;
  const { description } = blueprint.source.definition.data;
  if (target === 'standalone') {
    const prompt = renderPrompt(blueprint, layout);
    const file = {
      codex: textFile('AGENTS.md', prompt),
      gemini: textFile('GEMINI.md', prompt),
      cursor: textFile(`.cursor/rules/${name}.mdc`, withFrontMatter({ description, alwaysApply: true }, prompt)),
    }[host];
    return { files: [file], turn: {} };
  }
  const { tools } = buildSharedTurn(blueprint, model);
  const prompt = promptOn(host, blueprint, { target: 'project', isTrial: true });
  const head = { name, description, model };
  const text = {
    codex: stringify({
      ...head,
      sandbox_mode: mayWrite(tools) ? undefined : 'read-only',
      developer_instructions: prompt,
    }),
    gemini: withFrontMatter({ ...head, tools: [...new Set(tools.flatMap(toGeminiTools))] }, prompt),
    cursor: withFrontMatter({ ...head, readonly: !mayWrite(tools) }, prompt),
  }[host];
  const path = `${layout.agentsDir}/${name}.${host === 'codex' ? 'toml' : 'md'}`;
  return { files: [textFile(path, text)], turn: { instructions: prompt } };
}

export function buildSetup(blueprint: Blueprint, host: Host, model: string | undefined): Setup {
  const { name, target } = blueprint.brief;
  const layout = planLayout(name, target === 'standalone' ? { target, outerRules: [] } : { target: 'project' }, host);
  const { files, turn } =
    host === 'claude' ? setUpOnClaude(blueprint, layout, model) : setUpElsewhere(blueprint, host, layout, model);
  return {
    files: [...files, ...supportFiles(blueprint, layout)],
    turn: { ...buildSharedTurn(blueprint, model), ...turn },
  };
}
