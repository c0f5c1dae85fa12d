// Limits that hold, but only when the host is started in a certain way. Delivery and the agent's README name them.

import { SKILL_COMMAND } from '../agent/code.ts';
import { isWholeTool } from '../formats/limit-scopes.ts';
import { findScopeKind, splitToolRule } from '../formats/tool-rules.ts';
import { isScoped, readRule, toolName } from '../formats/tools.ts';
import { findForm } from '../workspace/forms.ts';
import { hostFolder } from '../workspace/hosts.ts';
import { resolveFrom } from '../workspace/paths.ts';
import { qualifyName } from '../workspace/plugin.ts';
import { oneLine } from '../workspace/text.ts';
import { type Blueprint, namesOwnFiles, resolveDisallowed, resolveServers, resolveTools } from './blueprint.ts';
import { describeLookupNeeds, hasLookup } from './claude-lookup.ts';
import { listLookupConditions } from './host-lookup.ts';
import { isPartialWildcard } from './servers.ts';

/** The agent for `claude --agents`, among its installed files. An agent that is given by flag needs no trust. */
export const FLAG_DEFINITION = 'agents.json';

/** Trials allow these. A skill cannot grant them to itself, since its own grants need permission too. */
function listSkillPrompts({ brief, source }: Blueprint, plugin?: string): string[] {
  const { data } = source.definition;
  const folder = `${hostFolder('claude')}/skills/${brief.name}`.replace(`${resolveFrom('.', '~')}/`, '~/');
  const rules = [
    ...(data['allowed-tools'] || data.hooks ? [`Skill(${qualifyName(brief.name, plugin)})`] : []),
    ...(brief.target === 'user' && source.files.length > 1
      ? [folder.startsWith('~/') ? `Read(${folder}/**)` : readRule(folder)]
      : []),
  ];
  if (!brief.hosts.includes('claude') || rules.length === 0) return [];
  return [
    `Claude Code will ask for permission to use all of this skill, and \`claude -p\` will refuse. To allow it, as trials did, add ${rules.map((rule) => `\`${rule}\``).join(' and ')} to \`permissions.allow\` in your settings.`,
  ];
}

/** What Claude Code does not do for a project's agent until the project is trusted, since it skips hooks and servers. */
export function listNeedingTrust(blueprint: Blueprint): string[] {
  const tools = resolveTools(blueprint);
  const isGuarded = (rule: string): boolean => isScoped(rule) || isPartialWildcard(rule);
  const whole = tools.filter((rule) => isWholeTool(rule, 'allow')).map(toolName);
  const scopes = tools.filter((rule) => isPartialWildcard(rule) || !whole.includes(toolName(rule)));
  const parts: [string, string[]][] = [
    ['limit the agent to', scopes.filter(isGuarded)],
    ['keep the agent from', resolveDisallowed(blueprint).filter(isGuarded)],
    ["run the agent's hooks on", Object.keys(Object(blueprint.source.definition.data.hooks))],
    ["start the agent's server", Object.keys(resolveServers(blueprint))],
    ['show the agent', hasLookup(blueprint) ? ['its past work'] : []],
  ];
  return parts.flatMap(([what, names]) => (names.length > 0 ? `${what} ${names.join(', ')}` : []));
}

function describeTrust(blueprint: Blueprint): string[] {
  const { name } = blueprint.brief;
  const needs = listNeedingTrust(blueprint);
  if (needs.length === 0) return [];
  return [
    `In a folder that is not trusted, such as a new clone under \`claude -p\`, Claude Code does not ${needs.join('; or ')}. Start \`claude\` there once and accept the dialog, or add \`--agents "$(cat .claude/agent-files/${name}/${FLAG_DEFINITION})"\`.`,
  ];
}

/** Claude Code itself decides whether to run such a hook, so the hook cannot look for the root first. */
function describeRelativeConditions({ source }: Blueprint): string[] {
  const groups = Object.values(Object(source.definition.data.hooks)).flat();
  const rules: string[] = groups.flatMap((group) => Object(group).hooks ?? []).flatMap((hook) => Object(hook).if ?? []);
  return rules.flatMap((rule) => {
    const { name, scope = '' } = splitToolRule(String(rule));
    if (findScopeKind(name) !== 'path' || /^(\/\/|~\/)|^$/.test(scope)) return [];
    return `Claude Code reads a hook's \`if: ${rule}\` from the folder where it was started, so below the project's root the hook can miss a call. Remove \`if\`, and check the path in the hook.`;
  });
}

/** A skill's `!` command passes no hook, so nothing can allow it to read above the working folder. */
function describeReadingCommands({ source }: Blueprint): string[] {
  return source.skills
    .flatMap(({ matter }) => matter.body.match(SKILL_COMMAND) ?? [])
    .filter((command) => namesOwnFiles(command.replaceAll(/\S*\/scripts\//g, '')))
    .map(
      (command) =>
        `Below the project's root Claude Code may refuse a skill's ${oneLine(command)}, and the agent then does not start. Have the agent read that file itself.`,
    );
}

function listClaudeConditions(blueprint: Blueprint, plugin?: string): string[] {
  const { brief } = blueprint;
  const { joinsConversation, isChosen } = findForm(brief);
  if (joinsConversation) return isChosen ? listSkillPrompts(blueprint, plugin) : [];
  if (brief.target !== 'project' || !brief.hosts.includes('claude')) return [];
  return [...describeTrust(blueprint), ...describeRelativeConditions(blueprint), ...describeReadingCommands(blueprint)];
}

/** `plugin` is the name of the plugin that it is in. */
export function listConditions(blueprint: Blueprint, plugin?: string): string[] {
  return [
    ...listClaudeConditions(blueprint, plugin),
    ...describeLookupNeeds(blueprint),
    ...listLookupConditions(blueprint),
  ];
}
