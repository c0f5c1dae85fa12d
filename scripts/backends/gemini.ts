import { join } from 'node:path';
import { toGeminiTools } from '../formats/gemini-tools.ts';
import { LOOKUP_SERVER } from '../lookup/names.ts';
import { readText, writeAtomic } from '../workspace/files.ts';
import { hostFolder } from '../workspace/hosts.ts';
import { readObject } from '../workspace/records.ts';
import { fillTemplate } from '../workspace/templates.ts';
import type { Backend, Launch, Save, Turn } from './backend.ts';
import { shareLogin } from './environment.ts';
import { classifyGeminiExit, GeminiReader, readGeminiLog } from './gemini-events.ts';
import { saveLookupHome } from './gemini-lookup.ts';
import { renderPolicy } from './gemini-policy.ts';

const MODES = { 'read-only': 'default', 'safe-edit': 'auto_edit', yolo: 'yolo', trial: 'default' };

/** Otherwise Gemini starts itself a second time, even to print its version. */
const ONE_PROCESS = { GEMINI_CLI_NO_RELAUNCH: 'true' };

const home = (env = process.env): string => hostFolder('gemini', env);

/** The first of these that names a model wins. Gemini calls its own choice for each request `auto`. */
async function resolveModel(model: string | undefined, env: NodeJS.ProcessEnv, cwd: string): Promise<string> {
  const readName = (folder: string): string | undefined => Object(readObject(join(folder, 'settings.json')).model).name;
  return model || env.GEMINI_MODEL || readName(join(cwd, '.gemini')) || readName(home(env)) || 'auto';
}

/** Gemini would run a leading `/x` as a command, and pull in the file at an `@path` whatever the policy says. */
function asText(prompt: string): string {
  const text = prompt.replace(/^\//, '\n/').replace(/(?<!\\)@(?=\S)/g, '\\@');
  return text.trim() === prompt.trim()
    ? text
    : `${text}\n\n(The backslash before each at sign above is only an escape.)`;
}

/** Gemini exits without waiting for its output, so after a long prompt the end of the turn would be lost. */
function blockOnOutput({ env: { NODE_OPTIONS = '' } }: Turn, save: Save): NodeJS.ProcessEnv {
  const code = `${fillTemplate('block-output.cjs', {})}process.env.NODE_OPTIONS = ${JSON.stringify(NODE_OPTIONS)};`;
  return { NODE_OPTIONS: `${NODE_OPTIONS} --require ${JSON.stringify(save('block.cjs', code))}` };
}

function launch(turn: Turn, save: Save): Launch {
  const policy = renderPolicy(turn);
  const server = turn.hostLookup?.way === 'tool' ? LOOKUP_SERVER : '__none__';
  const args = [
    ...['--skip-trust', '--output-format', 'stream-json', '--allowed-mcp-server-names', server],
    ...['--approval-mode', MODES[turn.permission]],
    ...(policy ? ['--policy', save('policy.toml', policy)] : []),
    ...(turn.readable ?? []).flatMap((folder) => ['--include-directories', folder]),
    ...(turn.model ? [`--model=${turn.model}`] : []),
    ...(turn.resume ? ['--resume', turn.resume.session] : []),
  ];
  const system = turn.instructions ? { GEMINI_SYSTEM_MD: save('system.md', turn.instructions) } : {};
  const env = { ...ONE_PROCESS, ...system, ...blockOnOutput(turn, save), ...saveLookupHome(turn, save) };
  return { args, env, input: asText(turn.prompt) };
}

function adapt(): Partial<Backend> {
  let recording = '';
  const reader = new GeminiReader(() => readText(recording) ?? '');
  return {
    launch(turn, save) {
      recording = save('responses.jsonl', '');
      const { args, ...rest } = launch(turn, save);
      return { ...rest, args: [...args, '--record-responses', recording] };
    },
    read: (line) => reader.read(line),
    flush: () => reader.flush(),
  };
}

function isolate(scratch: string): NodeJS.ProcessEnv {
  const { security, model, privacy, telemetry } = readObject(join(home(), 'settings.json'));
  const general = { enableAutoUpdate: false, enableAutoUpdateNotification: false };
  const own = join(scratch, '.gemini');
  writeAtomic(
    join(own, 'settings.json'),
    JSON.stringify({ security: { auth: Object(security).auth }, model, privacy, telemetry, general }),
  );
  shareLogin(home(), own, ['oauth_creds.json', 'google_accounts.json', 'gemini-credentials.json', '.env']);
  return { ...ONE_PROCESS, GEMINI_CLI_HOME: scratch };
}

export const gemini: Backend = {
  name: 'gemini',
  command: 'gemini',
  install: 'Install it with `npm install -g @google/gemini-cli`.',
  login: 'Set GEMINI_API_KEY, or set up Vertex AI: Gemini CLI no longer takes a personal Google login.',
  variables: /^(GOOGLE_|GEMINI_(API_KEY|MODEL)$)/,
  waitsForInput: false,
  resumes: true,
  reportsCost: false,
  cumulative: [],
  adapt,
  launch,
  read: (line) => new GeminiReader().read(line),
  readLog: readGeminiLog,
  classifyExit: classifyGeminiExit,
  observes: (tool) => toGeminiTools(tool).length > 0,
  cannotEnforce: () => [],
  isolate,
  resolveModel,
  usesDefaultEndpoint: (env) => !env.GOOGLE_GEMINI_BASE_URL && !env.GOOGLE_VERTEX_BASE_URL,
};
