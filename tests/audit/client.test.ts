// An error says that Claude Code will not load a file. These tests ask the real client whether that is so.
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { converse, delegate } from '../support/conversation.ts';
import { sandbox } from '../support/scratch.ts';

const page = (keys) => (name) => `---\nname: ${name}\n${keys}\n---\nBody.\n`;
const described = (value) => page(`description: ${value}`);
const beside = (keys) => page(`description: Use it.\n${keys}`);
const plain = beside('');

const FILES = [
  plain,
  () => '# A title\n\nNo front matter.\n',
  () => '',
  (name) => `\n${plain(name)}`,
  (name) => `\uFEFF${described('For: tax')(name).replaceAll('\n', '\r\n')}`,
  (name) => Buffer.from(described('Café')(name), 'latin1'),
  (name) => Buffer.from(`\uFEFF${plain(name)}`, 'utf16le'),
  (name) => plain(name) + 'x'.repeat(1_100_000),
  (name) => plain(name).replace('\n---\n', '\n'),
  (name) => plain(name).replace('\n---\n', '\n ---\n'),
  (name) => plain(name).replace('---', '---yaml'),
  (name) => plain(name).replace('Body.', ''),
  (name) => plain(name).replace('name:', 'Name:'),
  ...['.v2', ' Two', ':x'].map((tail) => (name) => plain(name + tail)),
  (name) => plain(`-${name}`),
  page('tools: Read'),
  ...[
    ...[
      '""',
      '12',
      'true',
      '[a, b]',
      '[beta] Use it',
      'For: tax',
      'Examples:',
      '"Foo" bar',
      '"Foo" bar: baz',
      '"Say "hi""',
      "'It's'",
    ],
    ...[
      '"C:\\dir"',
      '*Bold',
      '@user',
      '`x` y',
      '> Use it',
      '- Use it',
      'Fix #12',
      'One --- two',
      '"One --- two"',
      'word '.repeat(1000),
    ],
    ...[
      'One\ntwo',
      'One\n  two',
      'One\n  user: two',
      'One\n<example>\nuser: hi\n</example>',
      '|\n  One\nx: a: b',
      '|\n\tOne',
    ],
  ].map(described),
  ...[
    ...[
      'description: Again.',
      'tools:\n\t- Read',
      'tools: [Read, Grep',
      'tools: *',
      'tools: Foo',
      'argument-hint: [a] [b]',
      'key2: a: b',
    ],
    ...[
      'model: gpt-9',
      'permissionMode: all',
      'maxTurns: many',
      'hooks:',
      'hooks: abc',
      'hooks:\n  pre: echo x',
      'hooks:\n  Stop: x',
    ],
    ...['hooks:\n  PreToolUse:\n    - command: x', 'hooks:\n  PreToolUse:\n    - hooks:\n        - command: x'],
    'hooks:\n  PreToolUse:\n    - hooks:\n        - type: command\n          command: x',
  ].map(beside),
];

const words = fc.constantFrom(
  'Use',
  'it',
  'for:',
  'a:b',
  '#1',
  '"q"',
  "it's",
  '[x]',
  '{y}',
  '*',
  '-',
  '`z`',
  '\n',
  '\n ',
  '\nuser:',
);
const GENERATED = fc
  .sample(fc.array(words, { minLength: 1, maxLength: 5 }), { seed: 20_261_225, numRuns: 300 })
  .map((parts) => described(`${parts.join(' ')} end`));

async function ask(box, paths, args = []) {
  const { events } = await converse(box, { args }).say('Hello.');
  const { agents, slash_commands: skills } = events.find(({ subtype }) => subtype === 'init');
  const { findings } = (await box.agentspawn(['audit', ...paths, '--json'])).json;
  const errors = new Set(findings.filter(({ severity }) => severity === 'error').map(({ file }) => file));
  return { loads: (name) => [...agents, ...skills].some((found) => found.includes(name)), errors, agents };
}

test.for([
  ['a project agent', (name) => `.claude/agents/${name}.md`, [...FILES, ...GENERATED]],
  ['a skill', (name) => `.claude/skills/${name}/SKILL.md`, FILES.filter((make) => !String(make('a')).includes('\0'))],
  ["a plugin's agent", (name) => `plugin/agents/${name}.md`, FILES.filter((make) => !/\0|name: -/.test(make('a')))],
])('%s has an error exactly when the client drops it', async ([, pathOf, makers]) => {
  const box = await sandbox();
  box.put('plugin/.claude-plugin/plugin.json', { name: 'plugin' });
  const files = makers.map((make, index) => ({ name: `x${index}x`, text: make(`x${index}x`) }));
  for (const { name, text } of files) box.put(pathOf(name), text);
  const { loads, errors } = await ask(box, ['.', 'plugin'], ['--plugin-dir', 'plugin']);
  const disagreements = files.filter(({ name }) => loads(name) === errors.has(box.path(pathOf(name))));
  expect(disagreements.map(({ name, text }) => [loads(name), String(text).slice(0, 120)])).toEqual([]);
  expect(errors.size).toBeGreaterThan(0);
});

test('so has a file in the wrong place; and of two agents with one name, one loads', async () => {
  const box = await sandbox();
  const paths = [
    'agents/N.txt',
    'agents/N.MD',
    'agents/deep/N.md',
    'skills/N.md',
    'skills/N/skill.md',
    'skills/group/N/SKILL.md',
  ];
  const files = paths.map((path, index) => [
    `x${index}x`,
    box.put(join('.claude', path.replace('N', `x${index}x`)), plain(`x${index}x`)),
  ]);
  const twins = ['one', 'two'].map((file) => box.put(`.claude/agents/${file}.md`, plain('twin')));
  const { loads, errors, agents } = await ask(box, []);
  expect(files.map(([, file]) => !errors.has(file))).toEqual(files.map(([name]) => loads(name)));
  expect([agents.filter((name) => name === 'twin').length, twins.filter((file) => errors.has(file)).length]).toEqual([
    1, 1,
  ]);
});

test.for([
  ['allowed-tools: Read', true],
  ['tools:\n  read: true', false],
  ['tools:', false],
  ['tools: Read\nmemory: project', true],
  ['tools: Read', false],
  ['tools: []', false],
])('with %j, whether the agent can write, and is warned of, is %s', async ([keys, canWrite]) => {
  const box = await sandbox();
  box.put('.claude/agents/reader.md', beside(keys)('reader'));
  const { requests } = await converse(box).say('Go.', [delegate('reader')]);
  const { findings } = (await box.agentspawn('audit --json')).json;
  const tools = requests.find(({ inSubagent }) => inSubagent).tools;
  expect([tools.includes('Write'), findings.some(({ rule }) => rule === 'wide-permission')]).toEqual([
    canWrite,
    canWrite,
  ]);
});
