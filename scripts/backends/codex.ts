import { randomUUID } from 'node:crypto';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { mayWrite, toolName } from '../formats/tools.ts';
import { type Backend, isReadOnly, type Launch, type Save, type Turn } from './backend.ts';
import { codexHome, isolateCodex, readConfig, serversOff } from './codex-config.ts';
import { CodexReader, RETRY_LOG } from './codex-events.ts';
import { CALL_LOG } from './codex-log.ts';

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
    // The log would cut a call's output at 2 KB, and the judge is shown more than that.
    ...(turn.permission === 'trial' ? ['otel.tool_result.max_bytes=32000'] : []),
    ...(effort ? [`model_reasoning_effort=${JSON.stringify(effort)}`] : []),
  ];
  // Apps and plugins bring MCP servers of their own.
  const features = ['apps', 'plugins', ...(tools?.length === 0 ? ['shell_tool'] : [])];
  // A profile is the one way to add instructions without putting them on the command line.
  const profile = `agentspawn-${randomUUID()}`;
  if (instructions) save(join(home, `${profile}.config.toml`), stringify({ developer_instructions: instructions }));
  const args = [
    ...['exec', '--json', '--skip-git-repo-check', ...chooseSandbox(turn)],
    // With this it says so when the model gave no reply.
    ...['--output-last-message', devNull],
    ...settings.flatMap((setting) => ['-c', setting]),
    ...features.flatMap((feature) => ['--disable', feature]),
    ...(instructions ? ['--profile', profile] : []),
    ...(turn.model ? [`--model=${turn.model}`] : []),
    ...(turn.keep ? [] : ['--ephemeral']),
    ...(turn.resume ? ['resume', turn.resume.session] : []),
    '-',
  ];
  return { args, env: { CODEX_HOME: home, RUST_LOG: `${RETRY_LOG},${CALL_LOG}` }, input: turn.prompt };
}

function adapt({ cwd }: Turn): Partial<Backend> {
  const reader = new CodexReader(cwd);
  return {
    read: (line) => reader.read(line),
    readLog: (line) => reader.readLog(line),
    flush: (events) => reader.flush(events),
    readErrors: () => reader.readErrors(),
  };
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
  adapt,
  launch,
  read: (line) => new CodexReader('.').read(line),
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
