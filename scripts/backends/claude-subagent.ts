// Runs a subagent through the Agent tool itself, with no model call by a parent. Claude Code resumes a conversation
// that ends in a deferred tool call by making that call, so each turn is such a conversation, written here.

import { randomUUID } from 'node:crypto';
import { dirname, join } from 'node:path';
import type { SubagentDefinition } from '../formats/agent-options.ts';
import { READ_TOOLS, toolName } from '../formats/tools.ts';
import { LOOKUP_CALL } from '../lookup/names.ts';
import { unqualifyName } from '../workspace/plugin.ts';
import type { Save, Turn } from './backend.ts';

export const TASK_DESCRIPTION = 'The task';

const ROW_PLUGIN = 'agentspawn-rows';
/** In a process that many rows share, this command hands its arguments to the subagent. */
export const ROW_COMMAND = `${ROW_PLUGIN}:row`;

/** After the call, the parent is prompted to go on. This local command takes that prompt's place. */
export const SUBAGENT_ENV = { CLAUDE_CODE_RESUME_PROMPT: '/cost' };

/** Should a skill of the user's shadow that command, the parent still gets no further. */
export const STOP_PARENT = { UserPromptSubmit: [{ hooks: [{ type: 'command', command: 'exit 2' }] }] };

/** A subagent's mode replaces its parent's, so it is kept only where it grants no more than the turn may. */
const KEPT_MODES: Record<Turn['permission'], string[]> = {
  'read-only': ['plan', 'dontAsk'],
  trial: ['plan', 'dontAsk', 'acceptEdits'],
  'safe-edit': ['plan', 'dontAsk', 'acceptEdits'],
  yolo: ['plan', 'dontAsk', 'acceptEdits', 'default', 'auto', 'bypassPermissions'],
};

export function keepsMode(permission: Turn['permission'], mode: unknown): boolean {
  return KEPT_MODES[permission].includes(String(mode));
}

/** The session of a subagent is its parent's id and its own. */
export function joinSession(parent: string, agent: string): string {
  return `${parent}/${agent}`;
}

export function splitSession(session: string): { parent: string; agent?: string } {
  const [parent = '', agent] = session.split('/');
  return { parent, agent };
}

const listInlineServers = ({ mcpServers = [] }: SubagentDefinition): string[] =>
  mcpServers.flatMap((entry) => (typeof entry === 'string' ? [] : Object.keys(entry)));

/** The turn's servers that the subagent does not start by itself. */
export function selectSharedServers({ mcpServers = {} }: Turn, definition: SubagentDefinition): object | undefined {
  const shared = Object.entries(mcpServers).filter(([name]) => !listInlineServers(definition).includes(name));
  return shared.length > 0 ? Object.fromEntries(shared) : undefined;
}

/** The turn decides how much is permitted. */
function fitToPermission(definition: SubagentDefinition, { permission }: Turn): SubagentDefinition {
  const permissionMode = keepsMode(permission, definition.permissionMode) ? definition.permissionMode : undefined;
  const fitted = { ...definition, permissionMode };
  // A trial's folder is a copy already, and checks would miss what was written in a worktree below it.
  if (permission === 'trial') return { ...fitted, isolation: undefined };
  if (permission !== 'read-only') return fitted;
  const tools = (definition.tools ?? READ_TOOLS).filter((tool) =>
    [...READ_TOOLS, LOOKUP_CALL].includes(toolName(tool)),
  );
  return { ...fitted, tools, memory: undefined, isolation: undefined };
}

/** For the agent that answers, it also decides the model, and what stands behind each server's name. */
function fitToTurn(definition: SubagentDefinition, turn: Turn): SubagentDefinition {
  const inline = Object.entries(turn.mcpServers ?? {}).filter(([name]) => listInlineServers(definition).includes(name));
  const named = (definition.mcpServers ?? []).filter((entry) => typeof entry === 'string');
  const fitted = {
    ...definition,
    // With no model at all, CLAUDE_CODE_SUBAGENT_MODEL would choose one.
    model: turn.model ?? (definition.model ? 'inherit' : undefined),
    mcpServers: [...named, ...inline.map(([name, server]) => ({ [name]: server }))],
  };
  return fitToPermission(fitted, turn);
}

/** A plugin's agent is read from its file, so a turn that needs another model overrules it as the user's settings do. */
export function forcePluginModel({ pluginDir, model = 'inherit' }: Turn, definition: SubagentDefinition): object {
  if (!pluginDir || model === definition.model) return {};
  return { CLAUDE_CODE_SUBAGENT_MODEL: model, CLAUDE_CODE_SUBAGENT_MODEL_FORCE: '1' };
}

function formatParentTranscript(sessionId: string, { agent, prompt, resume, cwd }: Turn): string {
  const to = resume && splitSession(resume.session).agent;
  const [name, input] = to
    ? ['SendMessage', { to, summary: 'The next message', message: prompt }]
    : ['Agent', { subagent_type: agent, description: TASK_DESCRIPTION, prompt }];
  const id = `toolu_${randomUUID().replaceAll('-', '')}`;
  const call = { type: 'tool_use', id, name, input };
  // Claude Code looks for this line in the file's last megabyte, so it must not repeat a long prompt.
  const deferral = { type: 'hook_deferred_tool', toolUseID: id, toolName: name, toolInput: {} };
  const rows = [
    { type: 'user', message: { role: 'user', content: `Run ${agent}.` } },
    { type: 'assistant', message: { id: `msg_${id}`, role: 'assistant', model: '<synthetic>', content: [call] } },
    { type: 'attachment', attachment: { ...deferral, hookName: 'settings', hookEvent: 'PreToolUse' } },
  ].map((row) => ({ ...row, uuid: randomUUID(), sessionId, cwd, timestamp: new Date().toISOString() }));
  return rows
    .map((row, index) => `${JSON.stringify({ ...row, parentUuid: rows[index - 1]?.uuid ?? null })}\n`)
    .join('');
}

/** Definitions go by flag, since an agent file's hooks and servers are skipped in a folder that is not trusted. */
function buildAgentArgs(turn: Turn, own: Record<string, SubagentDefinition>, save: Save): string[] {
  const { agents = {}, plugins = [], folders = [] } = turn.used ?? {};
  const used = Object.entries(agents)
    .filter(([name]) => name === unqualifyName(name))
    .map(([name, definition]) => [name, fitToPermission(definition, turn)]);
  return [
    `--agents=${save('agents.json', JSON.stringify({ ...Object.fromEntries(used), ...own }))}`,
    ...[turn.skillsHome ?? [], plugins].flat().map((folder) => `--plugin-dir=${folder}`),
    ...folders.map((folder) => `--add-dir=${folder}`),
  ];
}

/** For a main conversation that uses other agents. */
export function buildUsedArgs(turn: Turn, save: Save): string[] {
  return turn.used ? buildAgentArgs(turn, {}, save) : [];
}

function buildDefinitionArgs(turn: Turn, definition: SubagentDefinition, save: Save): string[] {
  return [
    '--forward-subagent-text',
    ...buildAgentArgs(turn, turn.pluginDir ? {} : { [String(turn.agent)]: fitToTurn(definition, turn) }, save),
  ];
}

export function buildRowArgs(turn: Turn, definition: SubagentDefinition, save: Save): string[] {
  const matter = `context: fork\nagent: ${JSON.stringify(turn.agent)}\ndisable-model-invocation: true`;
  const command = save(`${ROW_PLUGIN}/commands/row.md`, `---\n${matter}\n---\n$ARGUMENTS`);
  return [...buildDefinitionArgs(turn, definition, save), `--plugin-dir=${dirname(dirname(command))}`];
}

/** Claude Code keeps the subagent's transcript beside its parent's, so one that must last goes in `recordsFolder`. */
export function buildSubagentArgs(
  turn: Turn,
  definition: SubagentDefinition,
  recordsFolder: string,
  save: Save,
): string[] {
  const parent = turn.resume ? splitSession(turn.resume.session).parent : randomUUID();
  const transcript = join(turn.keep ? recordsFolder : '', `${parent}.jsonl`);
  return [
    ...buildDefinitionArgs(turn, definition, save),
    `--resume=${save(transcript, formatParentTranscript(parent, turn))}`,
  ];
}
