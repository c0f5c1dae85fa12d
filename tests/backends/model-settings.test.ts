import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { listModelSettings } from '../../scripts/backends/claude-account.ts';
import { CliExecutor } from '../../scripts/executor/cli-executor.ts';
import { put } from '../support/pack.ts';
import { openLab } from '../support/scratch.ts';

test("effort and an override tell a model's trials apart, and the override itself is not shown", () => {
  const { root } = openLab();
  for (const name of ['CLAUDE_CODE_EFFORT_LEVEL', 'MAX_THINKING_TOKENS']) vi.stubEnv(name, undefined);
  expect(listModelSettings(root, 'opus')).toEqual([]);
  put(join(root, '.claude/settings.local.json'), { effortLevel: 'low', modelOverrides: { opus: 'arn:123456789012' } });
  expect(listModelSettings(root, 'opus')).toEqual(['effort low', expect.stringMatching(/^override \w{8}$/)]);
});

test("the cost on Codex is unknown, also at its vendor's own endpoint", async () => {
  const lab = openLab();
  for (const name of ['CODEX_HOME', 'OPENAI_BASE_URL']) vi.stubEnv(name, undefined);
  expect(await new CliExecutor(lab.root, lab.dependencies().blobs).probe('codex', { model: 'gpt-5' })).toMatchObject({
    model: 'gpt-5',
    defaultEndpoint: true,
    costKnown: false,
  });
});
