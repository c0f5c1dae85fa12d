import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Backend, Launch, Save, Turn } from './backend.ts';
import { shareLogin } from './environment.ts';
import { readConfigWithoutServers } from './opencode-config.ts';
import { OpencodeReader, readOpencodeLog } from './opencode-events.ts';
import { buildRules, listUnenforced } from './opencode-permissions.ts';

/** Runs that share its database lock one another out, so each gets folders of its own, with the user's login. */
function createFolders(scratch: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const data = join(scratch, 'data');
  const state = join(scratch, 'state');
  const users = resolve(env.XDG_DATA_HOME || join(homedir(), '.local/share'), 'opencode');
  mkdirSync(join(data, 'opencode'), { recursive: true });
  shareLogin(users, join(data, 'opencode'), ['auth.json']);
  return { XDG_DATA_HOME: data, XDG_STATE_HOME: state, OPENCODE_DB: undefined };
}

function launch(turn: Turn, save: Save): Launch {
  const instructions = save('instructions.md', turn.instructions ?? '');
  const permission = buildRules(turn);
  const base = readConfigWithoutServers(turn.cwd, turn.env);
  // A user's or project's rule can outrank OPENCODE_PERMISSION, but not the rules of an agent that it cannot name.
  const agent = `agentspawn-${randomUUID()}`;
  const config = {
    ...base,
    agent: { ...base.agent, [agent]: { mode: 'primary', permission, steps: turn.maxSteps } },
    instructions: [...(base.instructions ?? []), instructions],
    share: 'disabled',
    snapshot: false,
  };
  return {
    args: [
      ...['run', '--format', 'json', '--print-logs', '--log-level', 'ERROR', '--agent', agent, `--dir=${turn.cwd}`],
      // Without a title, it asks a model for one.
      '--title=agentspawn',
      ...(turn.permission === 'yolo' ? ['--auto'] : []),
      ...(turn.model ? [`--model=${turn.model}`] : []),
      ...(turn.effort ? [`--variant=${turn.effort}`] : []),
    ],
    env: {
      ...createFolders(dirname(instructions), turn.env),
      OPENCODE_PERMISSION: JSON.stringify(permission),
      OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
      OPENCODE_DISABLE_AUTOUPDATE: '1',
    },
    input: turn.prompt,
  };
}

function adapt(): Partial<Backend> {
  const reader = new OpencodeReader();
  return { read: (line) => reader.read(line), finish: () => reader.finish() };
}

export const opencode: Backend = {
  name: 'opencode',
  command: 'opencode',
  install: 'Install it with `npm install -g opencode-ai`.',
  login: "Log in with `opencode auth login`, or check its provider's key.",
  variables: /^(OPENCODE_|XDG_(CONFIG|DATA)_HOME$)/,
  waitsForInput: false,
  resumes: false,
  // It reports zero for a model whose price it does not know.
  reportsCost: false,
  cumulative: [],
  adapt,
  launch,
  read: (line) => new OpencodeReader().read(line),
  readLog: readOpencodeLog,
  observes: () => false,
  cannotEnforce: listUnenforced,
  resolveModel: async (model) => model,
  usesDefaultEndpoint: () => false,
};
