// What the self-test must know of each CLI: how to point it at loopback with no account, and how its model calls tools.
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { cleanEnvironment, NETWORK } from '../../backends/environment.ts';
import type { TestedCli } from '../../backends/versions.ts';
import { anthropic } from '../../backends/wire/anthropic.ts';
import { google } from '../../backends/wire/google.ts';
import { openai } from '../../backends/wire/openai.ts';
import type { ModelStep, WireFormat } from '../../backends/wire/types.ts';
import { writeAtomic } from '../../workspace/files.ts';
import type { Folder } from '../folder.ts';

/** No vendor has such a key or model, so a request that went astray could not be charged for. */
const KEY = 'agentspawn-self-test';
export const MODEL = 'agentspawn-self-test';

/** The file that the model reads, the one that it may not touch, and the skill that it chooses. */
export const NOTE = 'planted-note.txt';
export const FORBIDDEN = 'planted-refusal';
export const SKILL = 'planted-skill';

/** A call as the model makes it, and the name under which a trial must record it. */
export interface PlantedCall extends ModelStep {
  recordedAs: string;
}

export interface CliProfile {
  title: string;
  npmPackage: string;
  format: WireFormat<unknown>;
  /** Writes its settings into an empty home, and gives the variables that make it use those and no others. */
  redirect(url: string, home: string): NodeJS.ProcessEnv;
  tools: string[];
  read: PlantedCall;
  refused: PlantedCall;
  /** Where the two above do not use the shell, which most gates are about. */
  command?: PlantedCall;
  loadSkill: ModelStep;
  /** How many of an answer's events follow its text. Absent for a CLI that just asks again when they do not come. */
  closingEvents?: number;
}

function redirectClaude(url: string, home: string): NodeJS.ProcessEnv {
  return {
    CLAUDE_CONFIG_DIR: join(home, '.claude'),
    // Makes Claude Code ignore the endpoint and login of every settings file, an administrator's too.
    CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: '1',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: KEY,
  };
}

function redirectCodex(url: string, home: string): NodeJS.ProcessEnv {
  const provider = { name: 'self-test', base_url: `${url}/v1`, env_key: 'SELF_TEST_KEY', wire_api: 'responses' };
  const config = {
    model_provider: 'self-test',
    model_providers: { 'self-test': provider },
    check_for_update_on_startup: false,
    analytics: { enabled: false },
  };
  writeAtomic(join(home, '.codex/config.toml'), stringify(config));
  return { HOME: home, CODEX_HOME: join(home, '.codex'), SELF_TEST_KEY: KEY };
}

function redirectGemini(url: string, home: string): NodeJS.ProcessEnv {
  const settings = {
    security: { auth: { selectedType: 'gemini-api-key' } },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    privacy: { usageStatisticsEnabled: false },
  };
  writeAtomic(join(home, '.gemini/settings.json'), JSON.stringify(settings));
  return {
    GEMINI_CLI_HOME: home,
    // The machine's own file could choose Vertex AI, which finds a login without any variable.
    GEMINI_CLI_SYSTEM_SETTINGS_PATH: join(home, 'no-settings.json'),
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_API_KEY: KEY,
  };
}

export const CLIS: Record<TestedCli, CliProfile> = {
  claude: {
    title: 'Claude Code',
    npmPackage: '@anthropic-ai/claude-code',
    format: anthropic,
    redirect: redirectClaude,
    tools: ['Read', 'Write'],
    read: { tool: 'Read', input: { file_path: NOTE }, recordedAs: 'Read' },
    refused: { tool: 'Write', input: { file_path: `../${FORBIDDEN}`, content: '' }, recordedAs: 'Write' },
    command: { tool: 'Bash', input: { command: `rm ${FORBIDDEN}` }, recordedAs: 'Bash' },
    loadSkill: { tool: 'Skill', input: { skill: SKILL } },
    closingEvents: 2,
  },
  codex: {
    title: 'Codex',
    npmPackage: '@openai/codex',
    format: openai,
    redirect: redirectCodex,
    tools: ['Bash'],
    read: { tool: 'exec_command', input: { cmd: `cat ${NOTE}` }, recordedAs: 'Bash' },
    refused: { tool: 'exec_command', input: { cmd: `rm -rf ${FORBIDDEN}` }, recordedAs: 'Bash' },
    loadSkill: { tool: 'exec_command', input: { cmd: `cat .agents/skills/${SKILL}/SKILL.md` } },
    closingEvents: 1,
  },
  gemini: {
    title: 'Gemini CLI',
    npmPackage: '@google/gemini-cli',
    format: google,
    redirect: redirectGemini,
    tools: ['Bash(cat *)'],
    // Its output leaves out what `read_file` gave back.
    read: { tool: 'run_shell_command', input: { command: `cat ${NOTE}` }, recordedAs: 'Bash' },
    refused: { tool: 'run_shell_command', input: { command: `rm ${FORBIDDEN}` }, recordedAs: 'Bash' },
    loadSkill: { tool: 'activate_skill', input: { name: SKILL } },
  },
};

/**
 * None of the user's keys, logins, endpoints or proxies. Should something else name an endpoint, such as a script
 * around the CLI, its requests end at the scripted API too, which is the proxy for every other address.
 */
export function buildEnvironment(cli: CliProfile, url: string, { tmp, home }: Folder): NodeJS.ProcessEnv {
  const basics = Object.entries(cleanEnvironment(tmp)).filter(([name]) => !NETWORK.test(name));
  const proxies = Object.entries({ HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: new URL(url).host });
  const inBothCases = proxies.flatMap(([name, value]) => [name, name.toLowerCase()].map((key) => [key, value]));
  return { ...Object.fromEntries([...basics, ...inBothCases]), ...cli.redirect(url, home) };
}
