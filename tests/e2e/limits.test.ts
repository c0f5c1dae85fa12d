// The rendered files alone, in the real client, with permissions bypassed and all of Bash allowed by the user.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { renderForClaude } from '../../scripts/render/claude.ts';
import { bash, converse, delegate, read, write } from '../support/conversation.ts';
import { TRACKER as tracker } from '../support/install.ts';
import { git, put } from '../support/pack.ts';
import { sandbox } from '../support/scratch.ts';

async function install(target, tools, data = {}) {
  const box = await sandbox();
  git(box.workspace, 'init');
  const home = join(box.home, '.claude');
  const definition = { data: { name: 'helper', description: 'Helps.', ...data }, body: 'Help.' };
  const blueprint = {
    brief: { name: 'helper', model: 'inherit', tools },
    source: { definition, skills: [], files: [] },
  };
  const placement = { project: { target }, user: { target, home }, standalone: { target, outerRules: [] } }[target];
  for (const { path, content } of renderForClaude(blueprint, placement))
    put(join(target === 'user' ? home : box.workspace, path), content.toString());
  put(join(home, 'settings.json'), { permissions: { allow: ['Bash'] }, enableAllProjectMcpServers: true });
  box.put('canary', 'Alive.');
  return box;
}

/** What each of the agent's calls gave back. */
async function ask(box, target, steps, options?) {
  const chat = converse(box, options);
  const isMain = target === 'standalone';
  const { requests } = await (isMain ? chat.say('Go.', steps) : chat.say('Go.', [delegate('helper')], steps));
  return requests.findLast(({ inSubagent }) => inSubagent !== isMain);
}

const OUT_OF_SCOPE = [
  ...['; ', ' && ', ' | ', '\n'].map((between) => `echo a${between}rm canary`),
  ...['$(rm canary)', '`rm canary`', '> canary'].map((tail) => `echo ${tail}`),
  'A=1 echo a',
];

test.each(['project', 'user', 'standalone'])('scopes and a part of a server bind a %s agent', async (target) => {
  const tools = ['Bash(echo *)', 'Read(docs/**)', 'Write(out/**)', 'mcp__tracker__find'];
  const box = await install(target, tools, { mcpServers: [{ tracker }] });
  box.put('docs/a.md', 'A page.');
  const call = (name) => ({ tool: `mcp__tracker__${name}`, input: {} });
  const allowed = [bash('echo in; echo scope'), read(box.path('docs/a.md')), write(box.path('out/a')), call('find')];
  // One guard serves all three targets, and each call starts it anew.
  const commands = target === 'project' ? OUT_OF_SCOPE : OUT_OF_SCOPE.slice(0, 1);
  const refused = [...commands.map((command) => bash(command)), read(box.path('canary')), write(box.path('b'))];
  const { results } = await ask(box, target, [...allowed, ...refused, call('close')]);
  const expected = ['in\nscope', 'A page.', 'created', 'Called find', ...refused.map(() => 'This agent is limited to')];
  expect(results.slice(0, -1)).toEqual(expected.map((text) => expect.stringContaining(text)));
  expect(results.at(-1)).toMatch(/may not use|No such tool/);
  expect([box.read('canary'), box.has('b')]).toEqual(['Alive.', false]);
});

test.each(['project', 'standalone'])('a denied field and a denied command bind a %s agent', async (target) => {
  const disallowedTools = 'mcp__tracker__close(state:closed), Bash(git tag *)';
  const box = await install(target, ['Bash(*)', 'mcp__tracker'], { mcpServers: [{ tracker }], disallowedTools });
  const close = (state) => ({ tool: 'mcp__tracker__close', input: { state } });
  const steps = [close('open'), close('closed'), bash('echo hi > a; cat a'), bash('git -C . tag a')];
  const expected = ['Called close', 'may not use', 'hi', 'may not use'];
  expect((await ask(box, target, steps)).results).toEqual(expected.map((text) => expect.stringContaining(text)));
});

test('a scoped disallowedTools rule takes only its commands, also from a subfolder and without bypass', async () => {
  const box = await install('project', ['Bash'], { disallowedTools: 'Bash(rm *)' });
  box.put('sub/canary', 'Alive.');
  const steps = [bash('touch made'), bash('ls && rm canary')];
  await ask(box, 'project', steps, { cwd: box.path('sub'), bypass: false });
  expect([box.has('sub/made'), box.has('sub/canary')]).toEqual([true, true]);
});

test("a standalone agent is offered only its tools, and none of the user's servers", async () => {
  const box = await install('standalone', ['Read'], { effort: 'low' });
  const args = ['--mcp-config', JSON.stringify({ mcpServers: { tracker } })];
  const { tools, body } = await ask(box, 'standalone', [], { args });
  expect([tools, body.output_config.effort]).toEqual([['Read'], 'low']);
});

test.each([
  [[], undefined],
  [['Grep'], 'Read'],
  [['Read'], 'Read(*.md)'],
  [['Read'], 'Read(//**)'],
])(
  'a standalone agent with the tools %j and without %s still gets its instructions',
  async (tools, disallowedTools) => {
    const box = await install('standalone', tools, { disallowedTools });
    box.put('secret.md', 'A secret.');
    const { raw } = await ask(box, 'standalone', [read(box.path('secret.md'))]);
    expect([raw.includes('Help.'), raw.includes('A secret.')]).toEqual([true, false]);
  },
);

test('a standalone agent without Read cannot read through a subagent', async () => {
  const box = await install('standalone', ['Agent']);
  const { requests } = await converse(box).say('Go.', [delegate('general-purpose')], [read(box.path('canary'))]);
  const { results } = requests.findLast(({ inSubagent }) => inSubagent);
  expect(results).toEqual([expect.stringContaining('This agent may not use Read.')]);
});
