import { execFileSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { describeBilling } from '../../scripts/backends/billing.ts';
import { claude } from '../../scripts/backends/claude.ts';
import { saveAccountSettings } from '../../scripts/backends/claude-account.ts';
import { describeLoginFix } from '../../scripts/backends/conversation.ts';
import { cleanEnvironment } from '../../scripts/backends/environment.ts';
import { listBillingNotices } from '../../scripts/evals/prepare/billing.ts';
import { put } from '../support/pack.ts';

const [USER, PROJECT, LOCAL] = ['.claude/settings.json', 'w/.claude/settings.json', 'w/.claude/settings.local.json'];
const SUBSCRIBED = { '.claude/.credentials.json': { claudeAiOauth: { accessToken: 'SECRET' } } };

/** A home with these files and a workspace `w`, and only these variables. */
function openHome(files = {}, env = {}) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'spawn-account-')));
  for (const name of Object.keys(process.env)) if (name !== 'PATH') vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries({ HOME: home, ...env })) vi.stubEnv(name, value);
  for (const [path, content] of Object.entries(files)) put(join(home, path), content);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(home, { recursive: true });
  });
  const save = (name, content) => {
    put(join(home, 'scratch', name), content);
    return join(home, 'scratch', name);
  };
  const cwd = join(home, 'w');
  return { cwd, forTrial: () => saveAccountSettings(cwd, join(home, 'trial'), save) };
}

test.for([
  [{ [USER]: { model: 'haiku', effortLevel: 'low' } }, { model: 'haiku', effortLevel: 'low' }],
  [{ [USER]: { model: 'haiku' }, [PROJECT]: { model: 'opus' } }, { model: 'opus' }],
  [{ [PROJECT]: { model: 'opus' }, [LOCAL]: { model: 'sonnet' } }, { model: 'sonnet' }],
  [{ [USER]: { model: 'haiku' }, 'trial/.claude/settings.json': { model: 'opus' } }, {}],
  [
    { [USER]: { modelOverrides: { a: '1' } }, [LOCAL]: { modelOverrides: { b: '2' } } },
    { modelOverrides: { a: '1', b: '2' } },
  ],
  [{ [USER]: { model: 4, effortLevel: 'huge', apiKeyHelper: [] } }, {}],
  [{ [USER]: { hooks: { Stop: [] }, enabledPlugins: { a: true }, env: { GITHUB_TOKEN: 'x' } } }, {}],
])('settings %j give a trial %j', ([files, expected]) => {
  expect(openHome(files).forTrial()).toEqual({ env: {}, modelOverrides: {}, ...expected });
});

test.for([
  ...`ANTHROPIC_MODEL ANTHROPIC_DEFAULT_HAIKU_MODEL CLAUDE_CODE_EFFORT_LEVEL CLAUDE_CODE_OAUTH_TOKEN CLAUDE_CODE_USE_FOUNDRY
    AWS_PROFILE CLOUD_ML_REGION GCLOUD_PROJECT AZURE_CLIENT_SECRET AZURE_TENANT_ID HTTPS_PROXY no_proxy NODE_EXTRA_CA_CERTS
    CLAUDE_CODE_CLIENT_CERT`
    .split(/\s+/)
    .map((name) => [name, 'x']),
  ...['GITHUB_TOKEN', 'AZURE_DEVOPS_EXT_PAT', 'CLAUDE_CODE_SUBAGENT_MODEL'].map((name) => [name, undefined]),
])('%s, from the environment or from settings, reaches a trial as %s', ([name, expected]) => {
  const { forTrial } = openHome({ [LOCAL]: { env: { [name]: 'x' } } }, { [name]: 'x' });
  expect([forTrial().env[name], cleanEnvironment('/tmp', claude)[name]]).toEqual([expected, expected]);
});

test.for(['apiKeyHelper', 'awsAuthRefresh', 'awsCredentialExport', 'gcpAuthRefresh', 'proxyAuthHelper'])(
  "%s runs in the workspace, with the user's variables",
  (key) => {
    const files = { [LOCAL]: { [key]: 'sh key.sh', env: { B: 'b' } }, 'w/key.sh': 'echo "$A$B"' };
    const settings = openHome(files, { A: "it's $a\n", 'odd.name': '1' }).forTrial();
    expect(execFileSync('/bin/sh', ['-c', settings[key]], { env: {}, encoding: 'utf8' })).toBe("it's $a\nb\n");
    expect(JSON.stringify(settings)).not.toContain("it's");
  },
);

test.for([
  ['claude', {}, { ANTHROPIC_API_KEY: 'SECRET' }, 'the API key in ANTHROPIC_API_KEY (from the environment).'],
  [
    'claude',
    { [LOCAL]: { env: { ANTHROPIC_AUTH_TOKEN: 'SECRET' } } },
    { ANTHROPIC_API_KEY: 'SECRET' },
    'settings.local.json).',
  ],
  ['claude', { [USER]: { apiKeyHelper: 'echo SECRET' } }, {}, 'the API key of apiKeyHelper'],
  ['claude', {}, { CLAUDE_CODE_OAUTH_TOKEN: 'SECRET' }, 'the Claude subscription in CLAUDE_CODE_OAUTH_TOKEN'],
  [
    'claude',
    { ...SUBSCRIBED, [USER]: { model: 'haiku' } },
    {},
    'Calls to haiku are billed to your Claude subscription.',
  ],
  ['claude', SUBSCRIBED, { CLAUDE_CODE_USE_BEDROCK: '1', ANTHROPIC_API_KEY: 'SECRET' }, 'your Amazon Bedrock account.'],
  ['claude', SUBSCRIBED, { CLAUDE_CODE_USE_VERTEX: '0' }, 'your Claude subscription'],
  ['claude', {}, { ANTHROPIC_BASE_URL: 'https://SECRET:SECRET@gate.example/SECRET?SECRET' }, 'through gate.example.'],
  ['claude', {}, { ANTHROPIC_BASE_URL: 'https://SECRET:12/3@gate.example' }, 'through a custom endpoint.'],
  ['claude', {}, { ANTHROPIC_BASE_URL: 'SECRET' }, 'through a custom endpoint.'],
  ['codex', {}, { CODEX_API_KEY: 'SECRET' }, 'the API key in CODEX_API_KEY'],
  ['codex', { '.codex/auth.json': { tokens: { id: 'SECRET' } } }, { OPENAI_API_KEY: 'SECRET' }, 'your ChatGPT plan'],
  [
    'codex',
    { '.codex/config.toml': 'model_provider="p"\n[model_providers.p]\nenv_key="K"\nbase_url="https://p.example"' },
    { K: 'SECRET' },
    'key in K, through p.example',
  ],
  ['gemini', {}, { GEMINI_API_KEY: 'SECRET' }, 'the API key in GEMINI_API_KEY'],
  ['gemini', {}, { GOOGLE_GENAI_USE_VERTEXAI: 'true' }, 'Vertex AI'],
])('%s with %j and %j is billed to %s', ([host, files, env, said]) => {
  const lines = describeBilling(host, undefined, openHome(files, env));
  expect(lines).toEqual([expect.stringContaining(said)]);
  expect(lines[0]).not.toMatch(/secret/i);
});

test('a stray key that outranks a subscription gets a warning', () => {
  const lines = describeBilling('claude', 'opus', openHome(SUBSCRIBED, { ANTHROPIC_API_KEY: 'SECRET' }));
  expect(lines[1]).toContain('ANTHROPIC_API_KEY (from the environment) takes precedence over your Claude subscription');
});

test('each model that will be called is named once, and none when only code grades', () => {
  openHome();
  const cell = { variant: { backend: 'codex', modelName: 'gpt' }, testCase: { user: { turns: ['Hi.'] } } };
  const name = (...jobs) => listBillingNotices(jobs, {}).map((line) => line.split(' are billed')[0]);
  expect(name({ cell }, { cell, needsJudge: true })).toEqual(['Calls to gpt', 'Calls to the judge (sonnet)']);
  expect(name({ cell, context: {} })).toEqual([]);
});

test.for([
  [{}, /ANTHROPIC_API_KEY\.$/],
  [{ CLAUDECODE: '1' }, /CLAUDE_CODE_OAUTH_TOKEN.*in a terminal/],
  [{ CLAUDECODE: '1', SANDBOX_RUNTIME: '1' }, /sandbox\.excludedCommands/],
])('the advice for a missing login, with %j', ([env, advice]) => {
  openHome({}, env);
  expect(describeLoginFix()).toMatch(advice);
});
