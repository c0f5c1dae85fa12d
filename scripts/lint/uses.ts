// A brief's `uses`, and the grants that let an agent call another.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { LoadedAgent } from '../agent/load.ts';
import { type Brief, readBrief } from '../formats/brief.ts';
import { error, type FileFinding, isError, type Place, warning } from '../formats/finding.ts';
import type { FrontMatter } from '../formats/front-matter.ts';
import { readPluginName } from '../formats/plugin.ts';
import { splitToolRule } from '../formats/tool-rules.ts';
import { covers } from '../formats/tools.ts';
import { findRefusal } from '../guard/decide.ts';
import { type Blueprint, resolveDisallowed, resolveTools } from '../render/blueprint.ts';
import { type Agent, agentAt, BRIEF, isAgentName, listAgents } from '../workspace/agent.ts';
import { findForm } from '../workspace/forms.ts';
import { qualifyName } from '../workspace/plugin.ts';
import { clip } from '../workspace/text.ts';
import { lintSubagent } from './subagent.ts';

type Called = Pick<Blueprint, 'brief' | 'plugin'>;

const NO_FOLDERS = { project: '', start: '', cwd: '', home: '' };

/** Claude Code gives a subagent at this depth no Agent tool. */
const MAX_DEPTH = 3;

const exists = ({ dir }: Agent): boolean => existsSync(join(dir, BRIEF));

/** The rule that the caller lacks in order to call this one, as the guard decides it. A skill may always load another. */
function findMissingGrant(caller: Brief, used: Called, allow: string[], deny: string[] = []): string | undefined {
  const name = qualifyName(used.brief.name, used.plugin);
  const tool = findForm(used.brief).isChosen ? 'Skill' : 'Agent';
  if (tool === 'Skill' && findForm(caller).isChosen) return undefined;
  const call = { tool, input: { skill: name, subagent_type: name }, folders: NO_FOLDERS };
  return findRefusal({ allow, deny }, call) === undefined ? undefined : `${tool}(${name})`;
}

function findObstacle(used: Brief): string | undefined {
  const { ownsFolder, isHostFile } = findForm(used);
  if (isHostFile) return `${used.name} is an instruction file, which nothing can call. Remove it from \`uses\`.`;
  if (ownsFolder)
    return `${used.name} is standalone, so no other agent can call it. Give it \`target: project\` or \`user\`.`;
  return used.hosts.includes('claude') ? undefined : `${used.name} is not built for claude. Add that to its \`hosts\`.`;
}

function lintPair(caller: Brief, called: Called, place: Place): FileFinding[] {
  const { brief: used } = called;
  const obstacle = findObstacle(used);
  if (obstacle) return [error(place, 'uses', obstacle)];
  const grant = findMissingGrant(caller, called, caller.tools);
  if (grant)
    return [error(place, 'uses', `${caller.name} has no tool to call ${used.name}. Add ${grant} to \`tools\`.`)];
  const isLacked = (tool: string): boolean => !caller.tools.some((granted) => covers(granted, tool));
  const lacked = findForm(used).isChosen ? used.tools.filter(isLacked) : [];
  const message = `A skill works with its caller's tools, and ${used.name} was tested with ${lacked.join(', ')}. Add what it needs to \`tools\`.`;
  return lacked.length > 0 ? [warning(place, 'uses', message)] : [];
}

function describeUnknown({ workspace, name: own }: Agent, name: string): string {
  const known = listAgents(workspace).flatMap((agent) => (agent.name === own ? [] : agent.name));
  const fix = known.length > 0 ? `Name one of ${clip(known.join(', '), 300)}, or build` : 'Build';
  return `This workspace has no agent or skill "${name}". ${fix} it with \`agentspawn new ${name}\`.`;
}

/** `path` leads from the first caller to this one. A brief that many use is read once. */
function lintChain(agent: Agent, brief: Brief, matter: FrontMatter, path: string[], done: Set<string>): FileFinding[] {
  done.add(agent.name);
  return (brief.uses ?? []).flatMap((name, index) => {
    const place = matter.placeOf('uses', index);
    if (path.includes(name)) {
      const circle = [...path.slice(path.indexOf(name)), name].join(' uses ');
      return error(place, 'uses', `These use each other in a circle: ${circle}. Remove one from \`uses\`.`);
    }
    const used = agentAt(agent.workspace, name);
    if (!exists(used)) return error(place, 'uses', describeUnknown(agent, name));
    const read = readBrief(used);
    if (!read.value || !read.matter) return read.findings.filter(isError);
    const below = done.has(name) ? [] : lintChain(used, read.value, read.matter, [...path, name], done);
    return [
      ...lintPair(brief, { brief: read.value, plugin: readPluginName(used, read.value.plugin).value }, place),
      ...below,
    ];
  });
}

/** The subagents along the longest line of calls from this one. A circle ends where it began. */
function findDeepestLine(agent: Agent, known = new Map<string, string[]>()): string[] {
  const earlier = known.get(agent.name);
  if (earlier) return earlier;
  known.set(agent.name, []);
  const brief = readBrief(agent).value;
  const lines = (brief?.uses ?? []).map((name) => findDeepestLine(agentAt(agent.workspace, name), known));
  const [longest = []] = lines.sort((a, b) => b.length - a.length);
  const line = brief && findForm(brief).isSubagent ? [agent.name, ...longest] : longest;
  known.set(agent.name, line);
  return line;
}

function lintDepth(agent: Agent, { uses }: Brief, matter: FrontMatter): FileFinding[] {
  const line = uses?.length ? findDeepestLine(agent) : [];
  const message = `Claude Code nests ${MAX_DEPTH} agents at most, and ${line.join(' uses ')}. Have an earlier one call the last.`;
  return line.length > MAX_DEPTH ? [error(matter.placeOf('uses'), 'uses', message)] : [];
}

/** The agent of this workspace that a rule names is not in a trial, or is there only as an old copy. */
function lintUnlisted(agent: Agent, { tools, uses = [] }: Brief, matter: FrontMatter): FileFinding[] {
  return tools.flatMap((rule, index) => {
    const { name: tool, scope = '' } = splitToolRule(rule);
    const names = ['Agent', 'Skill'].includes(tool) ? scope.split(',').map((name) => name.trim()) : [];
    return names
      .map((name) => name.replace(/^[\w-]+:/, ''))
      .filter((name) => isAgentName(name) && name !== agent.name && !uses.includes(name))
      .filter((name) => exists(agentAt(agent.workspace, name)))
      .map((name) =>
        error(
          matter.placeOf('tools', index),
          'unlisted-use',
          `${rule} calls ${name} of this workspace, which trials would not have as it is now. Add \`uses: [${[...uses, name].join(', ')}]\`.`,
        ),
      );
  });
}

export function lintUses(agent: Agent, brief: Brief, matter: FrontMatter): FileFinding[] {
  return [
    ...lintChain(agent, brief, matter, [agent.name], new Set()),
    ...lintDepth(agent, brief, matter),
    ...lintUnlisted(agent, brief, matter),
  ];
}

/** The source can take away what the brief grants, and Claude Code drops a faulty agent without a word. */
export function lintUsedSources(loaded: LoadedAgent): FileFinding[] {
  const { brief, source, used = [] } = loaded;
  const refused = used
    .filter((one) => brief.uses?.includes(one.brief.name) && !findMissingGrant(brief, one, brief.tools))
    .flatMap((one) => {
      const grant = findMissingGrant(brief, one, resolveTools(loaded), resolveDisallowed(loaded));
      const message = `The brief uses ${one.brief.name}, and this file does not let the agent call it. Allow ${grant}.`;
      return grant ? error(source.definition.placeOf('tools'), 'uses', message) : [];
    });
  const subagents = used.filter((one) => findForm(one.brief).isSubagent);
  return [...refused, ...subagents.flatMap((one) => lintSubagent(one.source.definition).filter(isError))];
}
