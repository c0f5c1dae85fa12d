// What a host lets an installed agent do beyond its brief. Lint, validation and delivery all ask here.

import { GEMINI_TOOLS } from '../formats/gemini-tools.ts';
import { isMcpTool, isScoped, mayWrite, READ_TOOLS, toolName } from '../formats/tools.ts';
import { findForm } from '../workspace/forms.ts';
import type { Host } from '../workspace/hosts.ts';
import { type Blueprint, preloadedSkills, resolveDisallowed, resolveTools } from './blueprint.ts';
import { listLostKeys } from './standalone.ts';

export interface UnenforcedLimit {
  /** The key of agent.md that sets the limit. */
  key: string;
  message: string;
}

const CLAUDE_KEYS = ['hooks', 'mcpServers', 'maxTurns', 'effort', 'permissionMode', 'isolation'];

/** The keys that limit an agent. */
const LIMIT_KEYS = ['tools', 'disallowedTools', ...CLAUDE_KEYS];

const SKILL_KEYS = ['hooks', 'disallowed-tools'];

const STRICT_MODES = ['default', 'plan', 'dontAsk'];

/** Claude Code skips any other value of these keys, and says nothing. */
const VALUES: Record<string, string[]> = {
  permissionMode: [...STRICT_MODES, 'acceptEdits', 'auto', 'bypassPermissions'],
  isolation: ['worktree', 'remote'],
};

/** The tools that can reach what a scope on another tool keeps out. */
const WAYS_ROUND: Record<string, string[]> = {
  Read: ['Grep', 'Bash'],
  Edit: ['Write', 'Bash'],
  Write: ['Edit', 'Bash'],
  WebFetch: ['Bash'],
};

/** The tools that the installed agent really has on a host. */
export function listUsableTools(blueprint: Blueprint, host: Host): string[] {
  const tools = resolveTools(blueprint);
  const { isSubagent } = findForm(blueprint.brief);
  const wholeWith = (more: string[]): string[] => [...new Set([...tools.map(toolName), ...more])];
  switch (host) {
    case 'claude':
      return tools;
    case 'codex':
      return wholeWith(['Bash', 'Write', 'Edit', 'WebSearch']);
    case 'gemini':
      return wholeWith(isSubagent ? [] : GEMINI_TOOLS);
    case 'cursor':
      return wholeWith(!isSubagent || mayWrite(tools) ? ['Bash', 'Write', 'Edit'] : []);
  }
}

/**
 * A trial gets the same, so that it is no stricter than real use. But Gemini and Cursor ask their user before a shell
 * command, and have no sandbox here, so a shell that the brief does not grant at all is refused as that user would.
 */
export function listTrialTools(blueprint: Blueprint, host: Host): string[] {
  const hasShell = host === 'codex' || resolveTools(blueprint).map(toolName).includes('Bash');
  return listUsableTools(blueprint, host).filter((tool) => hasShell || tool !== 'Bash');
}

/** What looks like a limit, but is one on no host. */
function listMisread({ source }: Blueprint): UnenforcedLimit[] {
  const simplify = (key: string): string => key.toLowerCase().replace(/[-_ ]|^allowed|s$/g, '');
  return Object.entries(source.definition.data).flatMap(([key, value]) => {
    const meant = LIMIT_KEYS.find((known) => simplify(known) === simplify(key));
    const ignored = (fix: string): UnenforcedLimit[] => [
      { key, message: `\`${key}\` limits nothing as written. ${fix}` },
    ];
    if (!meant || value === null) return [];
    if (meant !== key) return ignored(`The key is \`${meant}\`.`);
    if (key === 'maxTurns' && !/^[1-9]\d*$/.test(String(value))) return ignored('Give a whole number above 0.');
    return VALUES[key]?.includes(String(value)) === false ? ignored(`Give one of ${VALUES[key].join(', ')}.`) : [];
  });
}

function listOnSubagent(blueprint: Blueprint): UnenforcedLimit[] {
  const mode = String(blueprint.source.definition.data.permissionMode);
  const acting = resolveTools(blueprint).filter((rule) => !READ_TOOLS.includes(toolName(rule)));
  const message = `On claude \`permissionMode: ${mode}\` does not hold when the calling conversation accepts edits, is in auto mode or bypasses permissions. It then does not restrict ${acting.join(', ')}.`;
  return [
    ...(STRICT_MODES.includes(mode) && acting.length > 0 ? [{ key: 'permissionMode', message }] : []),
    ...preloadedSkills(blueprint).flatMap(({ name, matter }) =>
      SKILL_KEYS.filter((key) => matter.data[key]).map((key) => ({
        key: 'skills',
        message: `On claude a subagent starts with the skill ${name}, but without its \`${key}\`. Set that limit in agent.md.`,
      })),
    ),
  ];
}

function listOnClaude(blueprint: Blueprint): UnenforcedLimit[] {
  const tools = resolveTools(blueprint);
  const findGaps = (key: string, rules: string[], isBound: (tool: string) => boolean): UnenforcedLimit[] =>
    rules.flatMap((rule) => {
      const others = (WAYS_ROUND[toolName(rule)] ?? []).filter((tool) => tools.includes(tool) && !isBound(tool));
      const message = `${rule} does not restrict ${others.join(' or ')}, which can reach the same things.`;
      return others.length > 0 ? [{ key, message }] : [];
    });
  const scopes = tools.filter((rule) => !tools.includes(toolName(rule)));
  const denied = resolveDisallowed(blueprint).filter(isScoped);
  const isEditDenied = denied.some((rule) => toolName(rule) === 'Edit');
  const lost = findForm(blueprint.brief).ownsFolder ? listLostKeys(blueprint) : [];
  return [
    ...findGaps('tools', scopes, () => false),
    ...findGaps('disallowedTools', denied, (tool) => isEditDenied && ['Write', 'Edit'].includes(tool)),
    ...lost.map((key) => ({
      key,
      message: `A standalone folder cannot keep \`${key}: ${blueprint.source.definition.data[key]}\`. Only a subagent can.`,
    })),
    ...(findForm(blueprint.brief).isSubagent ? listOnSubagent(blueprint) : []),
  ];
}

function listOnOtherHost(blueprint: Blueprint, host: Host): UnenforcedLimit[] {
  const tools = resolveTools(blueprint);
  const usable = listUsableTools(blueprint, host);
  const extra = usable.filter((tool) => !tools.includes(tool));
  const isInReach = (tool: string): boolean => [tool, ...(WAYS_ROUND[tool] ?? [])].some((way) => usable.includes(way));
  // Only a Gemini subagent is kept from the MCP servers of its user.
  const hasUsersServers = host !== 'gemini' || !findForm(blueprint.brief).isSubagent;
  const denied = resolveDisallowed(blueprint).filter((rule) =>
    isMcpTool(rule) ? hasUsersServers : isScoped(rule) && isInReach(toolName(rule)),
  );
  const limits = {
    tools:
      extra.length > 0 &&
      `On ${host} the agent is not limited to its tools (${tools.join(', ') || 'none'}): it has all of ${extra.join(', ')}${listTrialTools(blueprint, host).length < usable.length ? '. It must ask before a shell command, which a trial refuses.' : ', in trials and once installed.'}`,
    disallowedTools: denied.length > 0 && `On ${host} nothing keeps the agent from ${denied.join(', ')}.`,
  };
  return [
    ...Object.entries(limits).flatMap(([key, message]) => (message ? [{ key, message }] : [])),
    ...(hasUsersServers && tools.some(isMcpTool)
      ? [
          {
            key: 'tools',
            message: `On ${host} the agent has every tool of its user's MCP servers, not only ${tools.filter(isMcpTool).join(', ')}.`,
          },
        ]
      : []),
    ...blueprint.source.skills.flatMap(({ name, matter }) =>
      SKILL_KEYS.filter((key) => matter.data[key]).map((key) => ({
        key: 'skills',
        message: `The \`${key}\` of the skill ${name} works only on Claude Code, not on ${host}.`,
      })),
    ),
    ...CLAUDE_KEYS.filter((key) => blueprint.source.definition.data[key]).map((key) => ({
      key,
      message: `The agent's \`${key}\` works only on Claude Code, not on ${host}.`,
    })),
  ];
}

export function listUnenforcedLimits(blueprint: Blueprint, hosts = blueprint.brief.hosts): UnenforcedLimit[] {
  // A skill or an instruction file has the tools of the conversation that loads it, so it sets no limit.
  if (findForm(blueprint.brief).joinsConversation) return [];
  return [
    ...listMisread(blueprint),
    ...hosts.flatMap((host) => (host === 'claude' ? listOnClaude(blueprint) : listOnOtherHost(blueprint, host))),
  ];
}
