import { expect, test } from 'vitest';
import { configureAgent } from '../../scripts/render/config.ts';

const blueprint = (data) => ({
  brief: { name: 'helper', target: 'project', model: 'inherit', tools: ['Read', 'Bash'] },
  source: { definition: { data, body: 'Help.' }, skills: [], files: [] },
});

test("the turn's JSON, by which stored trials are found, keeps its order", () => {
  const data = { hooks: {}, mcpServers: [{ db: {} }] };
  const { turn } = configureAgent(blueprint(data), 'claude', { target: 'project' }, { model: 'haiku' });
  expect(Object.keys(turn)).toEqual(['model', 'tools', 'mcpServers', 'agent', 'instructions', 'hooks']);
});

test('a scoped disallowedTools rule takes the whole tool from a served agent, as from an installed one', () => {
  const data = { disallowedTools: 'Bash(rm *)' };
  expect(configureAgent(blueprint(data), 'claude', { target: 'served', home: '/home' }).turn.tools).toEqual(['Read']);
});
