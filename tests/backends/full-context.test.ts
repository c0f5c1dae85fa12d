import { expect, test, vi } from 'vitest';
import { classifyError } from '../../scripts/backends/api-errors.ts';
import { BACKENDS } from '../../scripts/backends/registry.ts';
import { runTurn } from '../../scripts/backends/turn.ts';
import { sandbox } from '../support/scratch.ts';

const ANTHROPIC = 'prompt is too long: 208310 tokens > 200000 maximum';
const OPENAI = 'Your input exceeds the context window of this model. Please adjust your input and try again.';
const GOOGLE = 'The input token count (1054016) exceeds the maximum number of tokens allowed (1048576).';
const SUBAGENT = { agent: 'helper', definition: { description: 'Helps.', prompt: 'Help.', tools: ['Read'] } };
const ofMegabytes = (size) => ({ prompt: 'word '.repeat(size * 200_000) });

/** Without a message the API would answer, but the CLI refuses by itself. */
test.each([
  ['claude', 'the API', ANTHROPIC, {}],
  ['claude', 'the API, in a subagent', ANTHROPIC, { ...SUBAGENT, ...ofMegabytes(1.1) }],
  ['codex', 'the API', OPENAI, {}],
  ['codex', 'the CLI', undefined, ofMegabytes(1.1)],
  ['gemini', 'the CLI', undefined, ofMegabytes(4.5)],
])("%s: a request that is too long for %s is the agent's own doing", async (host, _, message, more) => {
  const box = await sandbox();
  vi.stubEnv('HOME', box.home);
  vi.stubEnv('CLAUDE_CONFIG_DIR', `${box.home}/.claude`);
  box.model.respond = () => message && { status: 400, message };
  const turn = { cwd: box.workspace, env: box.env, prompt: 'Go.', permission: 'trial', tools: ['Read'], ...more };
  const { fault } = await runTurn(BACKENDS[host], turn as never, { timeoutMs: 60_000 });
  expect(fault).toMatchObject({ cause: 'failed', isModelsOwn: true });
  expect(fault).not.toHaveProperty('isSetup');
  expect(box.model.requests.some(({ raw }) => raw.includes(turn.prompt))).toBe(message !== undefined);
});

test.each([
  [GOOGLE, undefined, true],
  ["Codex ran out of room in the model's context window. Start a new thread.", undefined, true],
  ['Request too large (max 32MB).', 413, true],
  ['Request too large for gpt-5 on tokens per min (TPM): Limit 30000, Requested 41000.', 429, undefined],
  ['Too many tokens, please wait before trying again.', undefined, undefined],
  ['max_tokens: 99999 > 64000, which is the maximum allowed', 400, undefined],
])('%s', (message, status, isModelsOwn) => {
  expect(classifyError(message, status).isModelsOwn).toBe(isModelsOwn);
});
