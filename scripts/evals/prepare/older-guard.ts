// Release 225d8bf had its guard, an awk program, inside the hook's command, and so inside the identity of each trial.
// For an agent with no scoped rule, that guard and today's give the same answers. Such an agent keeps its identity,
// and so its trials and its exam. The old program is only hashed here, and never runs.
import { requireValid } from '../../formats/finding.ts';
import { parseFrontMatter, withFrontMatter } from '../../formats/front-matter.ts';
import type { FileContent } from '../../formats/source.ts';
import { GUARD_STATUS } from '../../formats/tools.ts';
import { type Blueprint, jsonFile, resolveDisallowed, resolveTools, textFile } from '../../render/blueprint.ts';
import type { AgentConfig } from '../../render/config.ts';
import { hasScopes } from '../../render/guard.ts';
import { fillTemplate } from '../../workspace/templates.ts';
import { shellWord } from '../../workspace/text.ts';

function renderOlderCommand(allow: string[], deny: string[]): string {
  const quote = (rules: string[]): string =>
    shellWord(rules.map((rule) => rule.replace(/^Task\b/, 'Agent')).join('\n'));
  const program = shellWord(fillTemplate('older-guard.txt', {}));
  return `ALLOW=${quote(allow)} DENY=${quote(deny)} LC_ALL=C awk ${program} || exit 2`;
}

function replaceGuard<T>(value: T, blueprint: Blueprint): T {
  return JSON.parse(JSON.stringify(value), (_, hook) => {
    if (hook?.statusMessage !== GUARD_STATUS) return hook;
    const command = String(hook.command).startsWith('echo ')
      ? renderOlderCommand([], ['Read'])
      : renderOlderCommand(resolveTools(blueprint), resolveDisallowed(blueprint));
    return { ...hook, command };
  });
}

/** The files and options that a trial's identity is computed from. */
export function withOlderGuard(config: AgentConfig, blueprint: Blueprint): Pick<AgentConfig, 'files' | 'turn'> {
  if (hasScopes(blueprint) || config.turn.pluginDir) return config;
  const { name } = blueprint.brief;
  const files = config.files.flatMap((file): FileContent | [] => {
    const { path, content } = file;
    if (path === `.claude/agent-files/${name}/guard.cjs`) return [];
    if (!content.includes(GUARD_STATUS)) return file;
    if (path === '.claude/settings.json') return jsonFile(path, replaceGuard(JSON.parse(String(content)), blueprint));
    if (path !== `.claude/agents/${name}.md`) return file;
    const { data, body } = requireValid(parseFrontMatter(path, String(content)));
    return textFile(path, withFrontMatter(replaceGuard(data, blueprint), body));
  });
  const { definition } = config.turn;
  if (!definition?.hooks) return { files, turn: config.turn };
  const hooks = replaceGuard(definition.hooks, blueprint);
  return { files, turn: { ...config.turn, definition: { ...definition, hooks } } };
}
