// The places and names in a Claude Code plugin.

export const PLUGIN_MANIFEST = '.claude-plugin/plugin.json';
export const MARKETPLACE = '.claude-plugin/marketplace.json';

/** Claude Code fills this in, in a plugin's agents and skills, with the folder where it has installed the plugin. */
export const PLUGIN_ROOT = `\${CLAUDE_PLUGIN_ROOT}`;

/** The name by which a conversation knows an agent or a skill. */
export function qualifyName(name: string, plugin?: string): string {
  return plugin ? `${plugin}:${name}` : name;
}

export function unqualifyName(name: string): string {
  return name.slice(name.lastIndexOf(':') + 1);
}

/** An agent's hooks have a file of their own, which the manifest lists. So the plugin's other hooks are never edited. */
export function namePluginHooks(name: string): string {
  return `agent-files/${name}/hooks/hooks.json`;
}
