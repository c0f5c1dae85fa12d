// An error says that Claude Code will not load a file. These tests ask the real client whether that is so.
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { audit } from '../../scripts/audit/audit.ts';
import { converse, delegate, skill } from '../support/conversation.ts';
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
  (name) => plain(name).replaceAll('\n', '\r'),
  ...['> -\n  One', '| +\n  One', '> -'].map(described),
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
  const twins = ['one', '.old/commands/two'].map((file) => box.put(`.claude/agents/${file}.md`, plain('twin')));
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

/** Gives a plugin the agents a, b and o, and the skills s, t and m. Only a, b, s and t lie in the default folders. */
function putPlugin(box, dir) {
  for (const path of ['agents/a', 'agents/b', 'own/o']) box.put(`${dir}/${path}.md`, plain(path.at(-1)));
  for (const path of ['skills/s', 'skills/t', 'more/m']) box.put(`${dir}/${path}/SKILL.md`, plain(path.at(-1)));
}

/** Each row ends with what loads, and the rules of the errors. Plugin `pN` is in the folder `pN`. */
async function expectAgreement(box, rows, args) {
  const { events } = await converse(box, { args }).say('Hello.');
  const { agents, slash_commands: skills } = events.find(({ subtype }) => subtype === 'init');
  for (const [index, row] of rows.entries()) {
    const [loads, errors] = row.slice(-2);
    const loaded = [...agents, ...skills].filter((name) => name.startsWith(`p${index}:`)).map((name) => name.at(-1));
    const result = audit([box.path(`p${index}`)]);
    const rules = new Set(result.findings.filter(({ severity }) => severity === 'error').map(({ rule }) => rule));
    expect
      .soft([loaded.sort().join(''), result.agents + result.skills, [...rules].join(' ')], JSON.stringify(row))
      .toEqual([loads, loads.length, errors]);
  }
}

test('a plugin.json loads what the client loads', async () => {
  const rejected = [
    ...['./agents', 'agents/a.md', null, {}].map((agents) => ({ agents })),
    ...['skills', [{ name: 's' }]].flatMap((value) => [{ skills: value }, { commands: value }]),
    ...['hooks', 'mcpServers', 'lspServers', 'outputStyles'].map((key) => ({ [key]: 'x.json' })),
    ...[{ hooks: './hooks' }, { name: undefined }, { name: 'a b' }, { version: 1 }],
    ...['{"name": "NAME",}', '// Mine\n{"name": "NAME"}', '', '[]'],
  ];
  const rows = [
    ...rejected.map((manifest) => [manifest, '', 'manifest']),
    [{ author: 'Me', other: 1, commands: {}, hooks: {} }, 'abst', ''],
    ['\uFEFF{"name": "NAME"}', 'abst', ''],
    [{ agents: ['./agents/a.md'] }, 'ast', 'unlisted'],
    [{ agents: ['./agents/a.md', './agents/b.md', './own/o.md'] }, 'abost', ''],
    [{ agents: ['./gone.md'] }, 'st', 'manifest unlisted'],
    [{ skills: './more' }, 'abmst', ''],
    [{ skills: ['./more/m', './skills/s'] }, 'abmst', ''],
    [{ skills: './' }, 'abst', ''],
    [{ skills: './gone' }, 'abst', 'manifest'],
    [{ commands: './gone' }, 'abst', 'manifest'],
  ];
  const box = await sandbox();
  for (const [index, [manifest]] of rows.entries()) {
    const text = typeof manifest === 'string' ? manifest : JSON.stringify({ name: 'NAME', ...manifest });
    box.put(`p${index}/.claude-plugin/plugin.json`, text.replace('NAME', `p${index}`));
    putPlugin(box, `p${index}`);
  }
  await expectAgreement(
    box,
    rows,
    rows.flatMap((_, index) => ['--plugin-dir', `p${index}`]),
  );
});

test('so does a marketplace', async () => {
  // An entry, and the plugin's own manifest if it has one.
  const rows = [
    [{}, undefined, 'abst', ''],
    [{ agents: ['./own/o.md'], skills: ['./skills/s'] }, undefined, 'abost', ''],
    [{ agents: ['./own/o.md'] }, { agents: ['./agents/a.md'] }, 'aost', 'unlisted'],
    [{ source: './', skills: ['./skills/s'] }, undefined, 'abs', 'unlisted'],
    [{ agents: './agents' }, {}, '', 'manifest'],
    [{ agents: ['./agents/a.md'], strict: false }, {}, '', 'manifest'],
    [{ strict: false }, {}, 'abst', ''],
    [{ source: 'plugin' }, {}, '', 'manifest'],
    [{ source: './gone' }, null, '', 'manifest'],
  ];
  const box = await sandbox();
  const settings = { extraKnownMarketplaces: {}, enabledPlugins: {} };
  for (const [index, [entry, own]] of rows.entries()) {
    const name = `p${index}`;
    const root = entry.source === './' ? name : `${name}/plugin`;
    const plugins = [{ name, source: './plugin', ...entry }];
    box.put(`${name}/.claude-plugin/marketplace.json`, { name, owner: { name: 'Me' }, plugins });
    if (own) box.put(`${root}/.claude-plugin/plugin.json`, { name, ...own });
    if (own !== null) putPlugin(box, root);
    settings.extraKnownMarketplaces[name] = { source: { source: 'directory', path: box.path(name) } };
    settings.enabledPlugins[`${name}@${name}`] = true;
  }
  await expectAgreement(box, rows, ['--settings', JSON.stringify(settings)]);
});

test.for([
  ['claude-haiku-4-5', 25, /about (\d+) of/],
  ['sonnet', 60, /and of (\d+) with/],
])('the warning counts the descriptions that %s is not shown, of %i', async ([model, total, pattern]) => {
  const box = await sandbox();
  for (let index = 0; index < total; index++)
    box.put(`.claude/skills/s${index}/SKILL.md`, described('SHOWN'.padEnd(480, 'x'))(`s${index}`));
  const { sent } = await converse(box, { args: ['--model', model] }).say('Hello.');
  const { message } = audit([box.workspace]).findings.find(({ rule }) => rule === 'listing-budget');
  expect(Number(pattern.exec(message)[1])).toBe(total - sent.match(/SHOWN/g).length);
});

test('a price is warned of when the client replaces it, and a tool when the client skips it', async () => {
  const box = await sandbox();
  const prices = ['$2', '$1.50', '$1,000', '$1k', 'US$2', '\\$2', '$20'];
  const tools = ['KillShell', 'KillBash', 'BashOutput', 'TodoWrite'];
  const files = [
    ...prices.map((price, index) =>
      box.put(`.claude/skills/s${index}/SKILL.md`, `${plain(`s${index}`)}Rate ${index}: ${price} a day.`),
    ),
    ...tools.map((tool) => box.put(`.claude/agents/${tool}.md`, beside(`tools: Read, ${tool}`)(tool))),
  ];
  const steps = [
    ...prices.map((_, index) => skill(`s${index}`, 'ARG ARG ARG')),
    ...tools.map((tool) => delegate(tool)),
  ];
  const { sent, requests } = await converse(box).say('Go.', steps);
  const warned = audit([box.workspace]).findings.filter(({ rule }) => /argument-placeholder|unknown-tool/.test(rule));
  expect(files.map((path) => warned.some(({ file }) => file === path))).toEqual([
    ...prices.map((_, index) => new RegExp(`Rate ${index}: \\S*ARG`).test(sent)),
    ...requests.filter(({ inSubagent }) => inSubagent).map((request) => request.tools.length === 1),
  ]);
});
