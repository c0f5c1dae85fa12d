import { expect, test } from 'vitest';
import { buildSetup } from '../../scripts/migrations/format-1-setup.ts';
import { configureAgent } from '../../scripts/render/config.ts';

const blueprint = (data) => ({
  brief: { name: 'helper', target: 'project', model: 'inherit', tools: ['Read', 'Bash'] },
  source: { definition: { data, body: 'Help.' }, skills: [], files: [] },
});

test("the turn's JSON, by which the first release's trials are found, keeps its order", () => {
  const data = { hooks: {}, mcpServers: [{ db: {} }] };
  const { turn } = buildSetup(blueprint(data), 'claude', 'haiku');
  expect(JSON.stringify(turn)).toBe(
    '{"model":"haiku","tools":["Read","Bash"],"mcpServers":{"db":{}},"agent":"helper","instructions":"","hooks":{}}',
  );
});

test('a scoped disallowedTools rule takes the whole tool from an agent that is served on another CLI', () => {
  const data = { disallowedTools: 'Bash(rm *)' };
  expect(configureAgent(blueprint(data), 'codex', { target: 'served', home: '/home' }).turn.tools).toEqual(['Read']);
});

test.each([undefined, 'haiku'])("with the model %s, a mock's other tools are withheld by name", (model) => {
  const { brief, source } = blueprint({ mcpServers: ['db'] });
  const suite = { mocks: { db: { tools: [{ name: 'find_one' }, { name: 'close' }] } } };
  const agent = { brief: { ...brief, tools: ['mcp__db__find_*'] }, source, suite };
  const { turn } = configureAgent(agent, 'claude', { target: 'project' }, { model });
  expect(turn.definition.disallowedTools).toEqual(['mcp__db__close']);
});
