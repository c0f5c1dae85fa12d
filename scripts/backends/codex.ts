import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { mayWrite, toolName } from '../formats/tools.ts';
import { type Backend, isReadOnly, type Launch, type Save, type Turn } from './backend.ts';
import { codexHome, isolateCodex, readConfig, serversOff } from './codex-config.ts';
import { RETRY_LOG, readCodexLine, readCodexLog } from './codex-events.ts';

/** Codex has no list of tools. It has a sandbox, so the tools choose that. */
function chooseSandbox(turn: Turn): string[] {
  if (isReadOnly(turn)) return ['--sandbox', 'read-only'];
  const { permission, tools } = turn;
  const isFree = permission === 'yolo' && (!tools || tools.includes('Bash'));
  return isFree ? ['--dangerously-bypass-approvals-and-sandbox'] : ['--sandbox', 'workspace-write'];
}

function launch(turn: Turn, save: Save): Launch {
  const { tools, instructions, effort } = turn;
  const home = turn.settings ?? codexHome(turn.env);
  const settings = [
    'approval_policy="never"',
    'agents.enabled=false',
    serversOff(home, turn.cwd),
    ...(tools && !tools.some((tool) => /^Web/.test(tool)) ? ['web_search="disabled"'] : []),
    // Codex's sandbox opens all of /tmp, where other trials work. A trial has a temporary folder of its own.
    ...(turn.permission === 'trial' ? ['sandbox_workspace_write.exclude_slash_tmp=true'] : []),
    ...(effort ? [`model_reasoning_effort=${JSON.stringify(effort)}`] : []),
  ];
  // Apps and plugins bring MCP servers of their own.
  const features = ['apps', 'plugins', ...(tools?.length === 0 ? ['shell_tool'] : [])];
  // A profile is the one way to add instructions without putting them on the command line.
  const profile = `agentspawn-${randomUUID()}`;
  if (instructions) save(join(home, `${profile}.config.toml`), stringify({ developer_instructions: instructions }));
  const args = [
    ...['exec', '--json', '--skip-git-repo-check', ...chooseSandbox(turn)],
    ...settings.flatMap((setting) => ['-c', setting]),
    ...features.flatMap((feature) => ['--disable', feature]),
    ...(instructions ? ['--profile', profile] : []),
    ...(turn.model ? [`--model=${turn.model}`] : []),
    ...(turn.keep ? [] : ['--ephemeral']),
    ...(turn.resume ? ['resume', turn.resume.session] : []),
    '-',
  ];
  return { args, env: { CODEX_HOME: home, RUST_LOG: RETRY_LOG }, input: turn.prompt };
}

export const codex: Backend = {
  name: 'codex',
  command: 'codex',
  install: 'Install it with `npm install -g @openai/codex`.',
  login: "Log in with `codex login`, or check its provider's key.",
  variables: /^(OPENAI_|CODEX_(API_KEY|CA_CERTIFICATE)$)/,
  waitsForInput: false,
  resumes: true,
  reportsCost: false,
  cumulative: ['inputTokens', 'outputTokens'],
  launch,
  read: readCodexLine,
  readLog: readCodexLog,
  // It reads and searches through its shell, so those calls show only as Bash.
  observes: (tool) => ['Bash', 'Write', 'Edit', 'WebSearch'].includes(toolName(tool)),
  cannotEnforce: ({ tools }) =>
    tools?.length && !tools.includes('Bash')
      ? [
          `Codex cannot withhold or scope its shell: commands run in its ${mayWrite(tools) ? 'workspace' : 'read-only'} sandbox, and can read any file.`,
        ]
      : [],
  isolate: isolateCodex,
  resolveModel: async (model, env) => model ?? readConfig(codexHome(env)).model,
  usesDefaultEndpoint(env) {
    const { model_provider = 'openai', openai_base_url = env.OPENAI_BASE_URL } = readConfig(codexHome());
    return model_provider === 'openai' && !openai_base_url;
  },
};
