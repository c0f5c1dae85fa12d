// What a plugin cannot hold for one agent alone. Claude Code would drop it, and say nothing.
import type { LoadedAgent } from '../agent/load.ts';
import { error, type FileFinding } from '../formats/finding.ts';
import { readPluginName } from '../formats/plugin.ts';
import { PLUGIN_EVENTS } from '../render/plugin.ts';
import { findForm } from '../workspace/forms.ts';

const OR_MOVE = 'or choose `target: project` or `user`.';

function listHookFaults(hooks: unknown): string[] {
  return Object.entries(Object(hooks)).flatMap(([event, groups]) => {
    if (!Object.hasOwn(PLUGIN_EVENTS, event))
      return `In a plugin, a hook on ${event} would run for every conversation. Use ${Object.keys(PLUGIN_EVENTS).join(', ')}, ${OR_MOVE}`;
    const handlers = [groups].flat().flatMap((group) => Object(group).hooks ?? []);
    return handlers.map(Object).some(({ type, shell }) => type !== 'command' || shell === 'powershell')
      ? `In a plugin, only a shell command can be kept to one agent. Give each hook on ${event} \`type: command\` and no \`shell\`, ${OR_MOVE}`
      : [];
  });
}

export function lintPlugin({ agent, brief, source: { definition } }: LoadedAgent): FileFinding[] {
  if (brief.plugin === undefined) return [];
  const { value: plugin = 'PLUGIN', findings } = readPluginName(agent, brief.plugin);
  if (!findForm(brief).isSubagent) return findings;
  const { hooks, mcpServers, permissionMode } = definition.data;
  const faults = {
    hooks: listHookFaults(hooks),
    mcpServers: mcpServers
      ? [
          `A plugin's agent ignores \`mcpServers\`. Declare the server in the plugin's .mcp.json and grant its tools as mcp__plugin_${plugin}_SERVER__TOOL, ${OR_MOVE}`,
        ]
      : [],
    permissionMode: permissionMode
      ? [`A plugin's agent ignores \`permissionMode\`. Limit it with \`tools\` instead, ${OR_MOVE}`]
      : [],
  };
  return [
    ...findings,
    ...Object.entries(faults).flatMap(([key, messages]) =>
      messages.map((message) => error(definition.placeOf(key), 'plugin-limit', message)),
    ),
  ];
}
