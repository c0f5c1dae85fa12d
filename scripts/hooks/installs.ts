import { join } from 'node:path';
import { listAgents } from '../workspace/agent.ts';
import { budgetForAnother } from '../workspace/budget.ts';
import { claudeFolder, resolveWritePath } from '../workspace/paths.ts';
import { type HookContext, stepsBelow } from './context.ts';
import type { HookDecision } from './protocol.ts';

const ANY_HOST = /(?:^|\/)\.(claude|codex|gemini|cursor|agents)\/(agents|skills)\/(.+)$/i;

/** A path from which some host loads an agent or a skill. */
interface Install {
  isClaude: boolean;
  isSkill: boolean;
  isUserAgent: boolean;
  /** The agent's file without its extension, or the skill's folder. */
  name: string;
}

function installAt(path: string): Install | undefined {
  const [, host, ...found] = ANY_HOST.exec(path.replaceAll('\\', '/')) ?? [];
  const home = ['agents', 'skills'].flatMap((kind) => {
    const folder = join(claudeFolder(), kind);
    const steps = stepsBelow(folder, path) ?? stepsBelow(resolveWritePath(folder), path);
    return steps?.length ? [kind, steps.join('/')] : [];
  });
  const [kind, rest] = (home.length > 0 ? home : found).map((part) => part.toLowerCase());
  if (!rest) return undefined;
  const steps = rest.split('/');
  return {
    isClaude: home.length > 0 || host?.toLowerCase() === 'claude',
    isSkill: kind === 'skills',
    isUserAgent: home[0] === 'agents' && rest.endsWith('.md'),
    name: (kind === 'agents' ? steps.at(-1)?.replace(/\.\w+$/, '') : steps[0]) ?? '',
  };
}

/** Rules on a new file outside generated-agents/. `userAgents` is their number without it, when it is already there. */
export function decideInstall(context: HookContext, path: string, userAgents?: number): HookDecision {
  const install = context.isActive ? installAt(path) : undefined;
  if (!install) return {};
  const budget = install.isUserAgent ? budgetForAnother(userAgents) : undefined;
  if (budget?.state === 'full') return { refusal: budget.message };

  const owner = listAgents(context.workspace).find(({ name }) => `${install.name}-`.startsWith(`${name}-`));
  const isInPack = [context.workspace, resolveWritePath(context.workspace)].some((pack) => stepsBelow(pack, path));
  if (owner || (install.isClaude && !context.isPlugin && !isInPack)) {
    const step = owner
      ? `\`agentspawn status ${owner.name}\` gives the next step.`
      : 'Start with `agentspawn new <name>`.';
    return {
      refusal: `${path} would install ${install.isSkill ? 'a skill' : 'an agent'} by hand. \`agentspawn deliver\` installs one, once it has passed its evals and the user has typed /deliver. ${step}`,
    };
  }
  return budget?.state === 'warn' ? { forUser: budget.message } : {};
}
