// What a host lets an installed agent do beyond its brief. Lint, validation and delivery all ask here.

import { GEMINI_TOOLS } from '../formats/gemini-tools.ts';
import { isScoped, mayWrite, readRule, toolName } from '../formats/tools.ts';
import { findForm } from '../workspace/forms.ts';
import { type Host, hostFolder } from '../workspace/hosts.ts';
import { resolveFrom } from '../workspace/paths.ts';
import { type Blueprint, planLayout, resolveDisallowed, resolveTools } from './blueprint.ts';
import { resolveHooks } from './claude.ts';
import { listLostKeys } from './standalone.ts';

export interface UnenforcedLimit {
  /** The key of agent.md that sets the limit. */
  key: string;
  message: string;
}

const CLAUDE_KEYS = ['hooks', 'mcpServers', 'maxTurns', 'effort', 'permissionMode'];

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
  ];
}

function listOnOtherHost(blueprint: Blueprint, host: Host): UnenforcedLimit[] {
  const tools = resolveTools(blueprint);
  const usable = listUsableTools(blueprint, host);
  const extra = usable.filter((tool) => !tools.includes(tool));
  const denied = resolveDisallowed(blueprint).filter((rule) => isScoped(rule) && usable.includes(toolName(rule)));
  const limits = {
    tools:
      extra.length > 0 &&
      `On ${host} the agent is not limited to its tools (${tools.join(', ') || 'none'}): it has all of ${extra.join(', ')}${listTrialTools(blueprint, host).length < usable.length ? '. It must ask before a shell command, which a trial refuses.' : ', in trials and once installed.'}`,
    disallowedTools: denied.length > 0 && `On ${host} nothing keeps the agent from ${denied.join(', ')}.`,
  };
  return [
    ...Object.entries(limits).flatMap(([key, message]) => (message ? [{ key, message }] : [])),
    ...CLAUDE_KEYS.filter((key) => blueprint.source.definition.data[key]).map((key) => ({
      key,
      message: `The agent's \`${key}\` works only on Claude Code, not on ${host}.`,
    })),
  ];
}

export function listUnenforcedLimits(blueprint: Blueprint, hosts = blueprint.brief.hosts): UnenforcedLimit[] {
  // A skill has the tools of the conversation that loads it, so it sets no limit.
  if (findForm(blueprint.brief).joinsConversation) return [];
  return hosts.flatMap((host) => (host === 'claude' ? listOnClaude(blueprint) : listOnOtherHost(blueprint, host)));
}

/** Trials allow these. A skill cannot grant them to itself, since its own grants need permission too. */
function listSkillPrompts({ brief, source }: Blueprint): string[] {
  const { data } = source.definition;
  const folder = `${hostFolder('claude')}/skills/${brief.name}`.replace(`${resolveFrom('.', '~')}/`, '~/');
  const rules = [
    ...(data['allowed-tools'] || data.hooks ? [`Skill(${brief.name})`] : []),
    ...(brief.target === 'user' && source.files.length > 1
      ? [folder.startsWith('~/') ? `Read(${folder}/**)` : readRule(folder)]
      : []),
  ];
  if (!brief.hosts.includes('claude') || rules.length === 0) return [];
  return [
    `Claude Code will ask for permission to use all of this skill, and \`claude -p\` will refuse. To allow it, as trials did, add ${rules.map((rule) => `\`${rule}\``).join(' and ')} to \`permissions.allow\` in your settings.`,
  ];
}

/** Claude Code skips a project agent's hooks, and so its guard, until the project is trusted. */
export function listTrustConditions(blueprint: Blueprint): string[] {
  if (findForm(blueprint.brief).joinsConversation) return listSkillPrompts(blueprint);
  const { name, target, hosts } = blueprint.brief;
  if (target !== 'project' || !hosts.includes('claude') || !resolveHooks(blueprint, planLayout(name, { target })))
    return [];
  return [
    "The agent's hooks and scoped limits apply only in a folder that is trusted in Claude Code. Before you use `claude -p` in a new clone, start `claude` there once and accept the dialog.",
  ];
}
