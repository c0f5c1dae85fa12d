import { expect, test } from 'vitest';
import { warnOfOlderGuard, wasTestedWithOlderGuard } from '../../scripts/delivery/older-guard.ts';
import { withOlderGuard } from '../../scripts/evals/prepare/older-guard.ts';
import { configureAgent } from '../../scripts/render/config.ts';
import { hash } from '../../scripts/workspace/hash.ts';
import { readFixture } from '../compat/fixtures.ts';
import { sandbox } from '../support/scratch.ts';

const createBlueprint = (tools, data = {}) => ({
  brief: { name: 'helper', model: 'inherit', hosts: ['claude'], tools },
  source: {
    definition: { data: { name: 'helper', description: 'Helps.', ...data }, body: 'Help.' },
    skills: [],
    files: [],
  },
});

// The hashes are of what release 225d8bf rendered.
test.each([
  [[], {}, '82fcd7d534868e6d'],
  [
    ['Grep', 'mcp__db'],
    { mcpServers: [{ db: { command: 'db' } }], disallowedTools: 'mcp__db__drop' },
    '75c643e79196b6ac',
  ],
])('a standalone agent with the tools %j keeps the identity of its trials', (tools, data, released) => {
  const blueprint = createBlueprint(tools, data);
  const config = configureAgent(blueprint, 'claude', { target: 'standalone', outerRules: [] });
  const { files, turn } = withOlderGuard(config, blueprint);
  const texts = files.map(({ path, content }) => [path, String(content)]);
  expect(hash(JSON.stringify([texts, turn])).slice(0, 16)).toBe(released);
});

test.each([
  ['Bash(git log *)', 2, true],
  ['Bash(git log *)', 3, false],
  ['Bash', 2, false],
])('an agent with %s and a verdict of set-up %i must be validated again: %s', (tool, setup, isOutdated) => {
  const verdict = { environment: { backend: 'claude', setup } };
  expect(wasTestedWithOlderGuard(createBlueprint([tool]), verdict)).toBe(isOutdated);
});

test('an installed awk guard gets a warning only if it has a scope', async () => {
  const box = await sandbox();
  const path = '.claude/agents/on-call.md';
  const text = readFixture('225d8bf', 'workspace').committed[path];
  expect(warnOfOlderGuard('on-call', [box.put(path, text)])).toEqual([]);
  const scoped = text.replace('ALLOW=mcp__tracker__search_issues', "ALLOW='Bash(git log *)'");
  expect(warnOfOlderGuard('on-call', [box.put(path, scoped)])).toEqual([expect.stringContaining('older guard')]);
});
