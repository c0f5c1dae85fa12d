import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { Failure } from '../workspace/failure.ts';
import type { Backend, Launch, Save, Turn } from './backend.ts';
import { shareLogin } from './environment.ts';
import { readConfigWithoutServers } from './opencode-config.ts';
import { OpencodeReader, readOpencodeLog } from './opencode-events.ts';
import { buildRules, listUnenforced } from './opencode-permissions.ts';
import { isOpencode2 } from './opencode-version.ts';

/** Runs that share its database lock one another out, so each gets folders of its own, with the user's login. */
function createFolders(scratch: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const data = join(scratch, 'data');
  const state = join(scratch, 'state');
  const users = resolve(env.XDG_DATA_HOME || join(homedir(), '.local/share'), 'opencode');
  mkdirSync(join(data, 'opencode'), { recursive: true });
  shareLogin(users, join(data, 'opencode'), ['auth.json']);
  return { XDG_DATA_HOME: data, XDG_STATE_HOME: state, OPENCODE_DB: undefined };
}

/** Defines the agent that takes the turn, and gives its name. */
function configure(turn: Turn, instructions: string, version: 1 | 2): { agent: string; env: NodeJS.ProcessEnv } {
  const base = readConfigWithoutServers(turn.cwd, turn.env, version);
  // A user's or project's rule can outrank OPENCODE_PERMISSION, which version 2 ignores, but not the rules of an agent
  // that it cannot name. Version 2 stops if it does not find the agent.
  const agent = `agentspawn-${randomUUID()}`;
  const config = {
    ...base,
    agent: { ...base.agent, [agent]: { mode: 'primary', permission: buildRules(turn, version), steps: turn.maxSteps } },
    instructions: [...(base.instructions ?? []), instructions],
    share: 'disabled',
    snapshot: false,
  };
  return { agent, env: { OPENCODE_CONFIG_CONTENT: JSON.stringify(config), OPENCODE_DISABLE_AUTOUPDATE: '1' } };
}

function listCommonArgs({ permission }: Turn, agent: string): string[] {
  // Without a title, it asks a model for one.
  return [
    'run',
    '--format',
    'json',
    '--agent',
    agent,
    '--title=agentspawn',
    ...(permission === 'yolo' ? ['--auto'] : []),
  ];
}

function launch(turn: Turn, save: Save): Launch {
  const instructions = save('instructions.md', turn.instructions ?? '');
  const { agent, env } = configure(turn, instructions, 1);
  return {
    args: [
      ...listCommonArgs(turn, agent),
      ...['--print-logs', '--log-level', 'ERROR', `--dir=${turn.cwd}`],
      ...(turn.model ? [`--model=${turn.model}`] : []),
      ...(turn.effort ? [`--variant=${turn.effort}`] : []),
    ],
    env: {
      ...env,
      ...createFolders(dirname(instructions), turn.env),
      OPENCODE_PERMISSION: JSON.stringify(buildRules(turn)),
    },
    input: turn.prompt,
  };
}

/** Version 2 keeps its logins in its database, so it gets no folders of its own. */
function launchVersion2(turn: Turn, save: Save): Launch {
  const { model, effort } = turn;
  if (effort && !model)
    throw new Failure('usage', 'OpenCode 2 takes an effort only with a model. Set AGENT_MODEL, or remove the effort.');
  const { agent, env } = configure(turn, save('instructions.md', turn.instructions ?? ''), 2);
  return {
    args: [
      // Otherwise the turn goes to a background service, which never sees our configuration.
      ...[...listCommonArgs(turn, agent), '--standalone'],
      ...(model ? [`--model=${effort ? model.replace(/(#.*)?$/, () => `#${effort}`) : model}`] : []),
    ],
    env: { ...env, PWD: turn.cwd },
    input: turn.prompt,
  };
}

async function adapt({ env }: Turn): Promise<Partial<Backend>> {
  const reader = new OpencodeReader();
  return {
    launch: (await isOpencode2(env)) ? launchVersion2 : launch,
    read: (line) => reader.read(line),
    finish: () => reader.finish(),
  };
}

export const opencode: Backend = {
  name: 'opencode',
  command: 'opencode',
  install: 'Install it with `npm install -g @opencode/cli`, or version 1 with `npm install -g opencode-ai`.',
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
