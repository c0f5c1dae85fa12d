// A mod for Command Code, which gives one run an agent's instructions and limits. They are in limits.json, beside it.
import { lstatSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, resolve, sep } from 'node:path';

const { instructions, tools, folder } = JSON.parse(readFileSync(new URL('limits.json', import.meta.url), 'utf8'));

/** With no list, the agent has every tool but those that start another agent or reach an MCP server. */
const isAllowed = (name) => tools?.includes(name) ?? !/^(agent|mcp__)/.test(name);

/** By the nearest part of the path that exists, with its links followed. A leading tilde would be expanded. */
function isInFolder(file) {
  try {
    let path = resolve(folder, file);
    while (!lstatSync(path, { throwIfNoEntry: false })) path = dirname(path);
    return !file.trim().startsWith('~') && (realpathSync(path) + sep).startsWith(realpathSync(folder) + sep);
  } catch {
    return false;
  }
}

function findObjection({ toolName, input }) {
  if (!isAllowed(toolName)) return `This agent may not use ${toolName}.`;
  const isEdit = toolName === 'write_file' || toolName === 'edit_file';
  if (isEdit && folder && !isInFolder(input.file_path)) return `This agent may change only files in ${folder}.`;
}

export default function limit(cmd) {
  if (tools) cmd.setActiveTools(tools);
  cmd.hooks({
    appendSystemPrompt: () => instructions,
    beforeToolCall(call) {
      const objection = findObjection(call);
      return objection ? { block: true, additionalContext: objection } : undefined;
    },
  });
  process.stdout.write('{"type":"agentspawn"}\n');
}
