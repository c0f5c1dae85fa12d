import { randomUUID } from 'node:crypto';
import { existsSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { SubagentDefinition } from '../formats/agent-options.ts';
import { listEntries } from '../workspace/files.ts';
import { claudeFolder, currentWorkspace, foldersUpFrom, isInside } from '../workspace/paths.ts';
import { parseObject, readObject } from '../workspace/records.ts';
import { literalGlob } from '../workspace/text.ts';
import { listTranscriptFolders, transcriptFolder } from '../workspace/transcripts.ts';
import type { Backend, Launch, Save, Turn } from './backend.ts';
import {
  listKeyFiles,
  listModelSettings,
  listSettingsFiles,
  readSettings,
  saveAccountSettings,
  selectVariables,
  VARIABLES,
} from './claude-account.ts';
import { checkCost, readClaudeLine, readOfferByResult } from './claude-events.ts';
import { buildLookupEnvironment } from './claude-lookup.ts';
import { buildGrant } from './claude-permissions.ts';
import {
  buildRowArgs,
  buildSubagentArgs,
  buildUsedArgs,
  forcePluginModel,
  STOP_PARENT,
  SUBAGENT_ENV,
  selectSharedServers,
  splitSession,
} from './claude-subagent.ts';
import { SubagentReader } from './claude-subagent-events.ts';
import { describeLoginFix } from './conversation.ts';
import { run } from './process.ts';
import { onlyReadsOnce } from './reuse-rules.ts';
import { buildSandboxSettings } from './sandbox.ts';
import { withScratchFiles } from './scratch.ts';

interface Settings {
  hooks?: Turn['hooks'];
  permissions?: { allow?: string[] };
}

const FOREGROUND = { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1' };

const readAccountVariables = (): Record<string, string> =>
  selectVariables(readSettings(listSettingsFiles(currentWorkspace())));

/** The instruction files that Claude Code would pick up from the folders above `dir`. */
export function rulesAbove(dir: string): string[] {
  const names = ['CLAUDE.md', 'CLAUDE.local.md', 'AGENTS.md', '.claude/CLAUDE.md'];
  const [, ...parents] = foldersUpFrom(dir);
  return parents.flatMap((parent) => names.map((name) => join(parent, name))).filter(existsSync);
}

/** `--settings` counts only once, so ours are laid over any that the turn names. */
function buildSettings(turn: Turn, allow: string[], save: Save): object {
  const { permission, withoutAccount, settings: path, cwd, hooks = {} } = turn;
  const trial = (): object => ({
    ...(!withoutAccount && saveAccountSettings(currentWorkspace(), cwd, save)),
    claudeMdExcludes: rulesAbove(cwd).map(literalGlob),
    autoMemoryEnabled: false,
  });
  const named = path ? readObject(statSync(path).isDirectory() ? join(path, 'settings.json') : path) : {};
  const base: Settings = permission === 'trial' ? trial() : named;
  const added = Object.entries(hooks).map(([event, list]) => [event, [...(base.hooks?.[event] ?? []), ...list]]);
  return {
    ...base,
    hooks: { ...base.hooks, ...Object.fromEntries(added) },
    permissions: { ...base.permissions, allow: [...(base.permissions?.allow ?? []), ...allow] },
  };
}

/** Whatever carries the login is a secret to a shell. */
function confineShell({ sandbox, env }: Turn): object | undefined {
  if (!sandbox) return undefined;
  const all = { ...env, ...readAccountVariables() };
  const isShown = (file: string): boolean => !sandbox.hidden.some((folder) => isInside(folder, file));
  const hidden = [...sandbox.hidden, ...listKeyFiles(all).filter(isShown)];
  const secrets = Object.keys(all).filter((name) => VARIABLES.test(name));
  return { sandbox: buildSandboxSettings({ ...sandbox, hidden }, secrets) };
}

const buildEnvironment = (turn: Turn): NodeJS.ProcessEnv => ({
  ...(turn.permission === 'trial' && !turn.withoutAccount && readAccountVariables()),
  ...buildLookupEnvironment(turn),
  ...FOREGROUND,
  // Otherwise the calls of a subagent's own subagents do not show.
  CLAUDE_CODE_FORWARD_SUBAGENT_TEXT: '1',
  ...(turn.folder && !turn.definition && { CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: '1' }),
});

const withoutToolList = (args: string[]): string[] =>
  args.filter((arg, index) => arg !== '--tools' && args[index - 1] !== '--tools');

/**
 * `--max-budget-usd` does not stop a subagent. It also tells the model what its process has spent, so a turn that may
 * share a process goes without it. The cost of such turns is asked for as they work.
 */
const isCostPolled = (turn: Turn): boolean => turn.definition !== undefined || onlyReadsOnce(turn);

export function buildPoll(turn: Turn): string | undefined {
  return turn.maxCostUsd && isCostPolled(turn)
    ? formatControlRequest('get_usage', { skip_behaviors: true })
    : undefined;
}

function buildArgs(turn: Turn, save: Save, overrides?: object): string[] {
  const flag = (name: string, value: string | number | undefined): string[] => (value ? [`${name}=${value}`] : []);
  const system = turn.bare ? '--system-prompt-file' : '--append-system-prompt-file';
  const grant = buildGrant(turn);
  const settings = { ...buildSettings(turn, grant.allow, save), ...confineShell(turn), ...overrides };
  return [
    ...['-p', '--verbose', '--input-format', 'stream-json', '--output-format', 'stream-json', '--strict-mcp-config'],
    // A subagent has its own list of tools, which it draws from its parent's.
    ...(turn.definition ? withoutToolList(grant.args) : grant.args),
    ...(turn.permission === 'trial' ? ['--setting-sources', 'project'] : []),
    ...flag('--settings', save('settings.json', JSON.stringify(settings))),
    ...flag(system, turn.instructions && save('system.md', turn.instructions)),
    ...flag('--mcp-config', turn.mcpServers && save('mcp.json', JSON.stringify({ mcpServers: turn.mcpServers }))),
    ...flag('--add-dir', turn.folder),
    ...[...new Set([turn.pluginDir ?? [], turn.used?.pluginDirs ?? []].flat())].flatMap((dir) =>
      flag('--plugin-dir', resolve(turn.cwd, dir)),
    ),
    ...flag('--model', turn.model),
    ...flag('--effort', turn.effort),
    ...flag('--max-turns', turn.maxSteps),
    ...flag('--max-budget-usd', isCostPolled(turn) ? undefined : turn.maxCostUsd),
    ...flag('--json-schema', turn.schema && JSON.stringify(turn.schema)),
    ...flag('--resume', turn.resume?.session),
    ...(turn.lookupHook || turn.used?.hasLookup ? ['--include-hook-events'] : []),
    ...(turn.keep ? [] : ['--no-session-persistence']),
  ];
}

export function formatControlRequest(subtype: string, fields?: object, id: string = randomUUID()): string {
  return `${JSON.stringify({ type: 'control_request', request_id: id, request: { subtype, ...fields } })}\n`;
}

export function formatControlResponse(id: string, response: object): string {
  return `${JSON.stringify({ type: 'control_response', response: { subtype: 'success', request_id: id, response } })}\n`;
}

function launchSubagent(turn: Turn, definition: SubagentDefinition, save: Save): Launch {
  const mcpServers = selectSharedServers(turn, definition);
  const parent: Turn = { ...turn, mcpServers, hooks: { ...turn.hooks, ...STOP_PARENT }, resume: undefined };
  return {
    args: [...buildArgs(parent, save), ...buildSubagentArgs(turn, definition, transcriptFolder(turn.cwd), save)],
    env: { ...buildEnvironment(turn), ...SUBAGENT_ENV, ...forcePluginModel(turn, definition) },
    // The CLI waits for this before it makes the deferred call.
    input: formatControlRequest('initialize'),
    interrupt: formatControlRequest('interrupt'),
    poll: buildPoll(turn),
  };
}

/** Each turn of a subagent has a new parent, so its usage is that turn's alone. */
function adapt(turn: Turn): Partial<Backend> {
  if (!turn.definition)
    return {
      read: (line) =>
        line.type === 'control_response'
          ? checkCost(line, turn.maxCostUsd)
          : readClaudeLine(line).map((event) => (turn.used ? readOfferByResult(event) : event)),
    };
  const reader = new SubagentReader(turn);
  return { cumulative: [], read: (line) => reader.read(line) };
}

function launch(turn: Turn, save: Save): Launch {
  if (turn.definition) return launchSubagent(turn, turn.definition, save);
  // `client_composed` keeps the prompt text: without it, `/x` runs as a command and `@path` pulls in a file.
  const message = { type: 'user', message: { role: 'user', content: turn.prompt }, client_composed: true };
  return {
    args: [...buildArgs(turn, save), ...buildUsedArgs(turn, save)],
    env: buildEnvironment(turn),
    input: `${JSON.stringify(message)}\n`,
    interrupt: formatControlRequest('interrupt'),
    poll: buildPoll(turn),
  };
}

/** A process that takes its rows as messages, one after another. */
export function launchForRows(turn: Turn, save: Save): Pick<Launch, 'args' | 'env'> {
  const { definition } = turn;
  if (!definition) return launch(turn, save);
  const parent: Turn = { ...turn, mcpServers: selectSharedServers(turn, definition) };
  return {
    args: [...buildArgs(parent, save), ...buildRowArgs(turn, definition, save)],
    // A forked subagent's retries do not show, so a row that needs one goes to a fresh process.
    env: { ...buildEnvironment(turn), CLAUDE_CODE_MAX_RETRIES: '0' },
  };
}

/** Starts the CLI as a trial would, but with no prompt and no hooks, and asks for the settings that it applied. */
async function resolveModel(
  model: string | undefined,
  env: NodeJS.ProcessEnv,
  cwd: string,
): Promise<string | undefined> {
  const turn: Turn = { cwd, env, model, prompt: '', permission: 'trial', tools: [] };
  const options = {
    cwd,
    env: { ...env, ...buildEnvironment(turn) },
    input: formatControlRequest('get_settings'),
    timeoutMs: 15_000,
  };
  const { stdout } = await withScratchFiles(env, (save) =>
    run([claude.command, ...buildArgs(turn, save, { disableAllHooks: true })], options),
  );
  const answer = stdout
    .split('\n')
    .map((line) => parseObject(line))
    .find((line) => line?.type === 'control_response');
  return Object(answer).response?.response?.applied?.model;
}

function forget(id: string): void {
  const session = splitSession(id).parent;
  for (const folder of listTranscriptFolders()) {
    const record = join(folder, session);
    if (!existsSync(`${record}.jsonl`) && !existsSync(record)) continue;
    for (const path of [`${record}.jsonl`, record]) rmSync(path, { recursive: true, force: true });
    if (listEntries(dirname(record)).length === 0) rmdirSync(dirname(record));
  }
  rmSync(join(claudeFolder(), 'session-env', session), { recursive: true, force: true });
}

export const claude: Backend = {
  name: 'claude',
  command: 'claude',
  install: 'Install it with `npm install -g @anthropic-ai/claude-code`.',
  login: describeLoginFix(),
  variables: VARIABLES,
  waitsForInput: true,
  retriesLimits: true,
  resumes: true,
  reportsCost: true,
  cumulative: ['inputTokens', 'outputTokens', 'costUsd'],
  adapt,
  launch,
  read: readClaudeLine,
  observes: () => true,
  cannotEnforce: () => [],
  resolveModel,
  listModelSettings,
  usesDefaultEndpoint: (env) =>
    !Object.entries({ ...env, ...readAccountVariables() }).some(
      ([name, value]) => /^(ANTHROPIC_BASE_URL|CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY))$/.test(name) && value,
    ),
  forget,
  recordsFolder: transcriptFolder,
};
