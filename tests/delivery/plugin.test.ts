import { lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { forcePluginModel } from '../../scripts/backends/claude-subagent.ts';
import { openDefinitions } from '../../scripts/delivery/definitions.ts';
import { deliver, planDelivery, planUninstall, uninstall } from '../../scripts/delivery/deliver.ts';
import { raiseVersion } from '../../scripts/delivery/plugin.ts';
import { readStatus } from '../../scripts/delivery/status.ts';
import { verifyAgent } from '../../scripts/delivery/verify.ts';
import { configureForTrials } from '../../scripts/evals/prepare/variants.ts';
import { lintAgent } from '../../scripts/lint/agent.ts';
import { readTrustedKeys } from '../../scripts/workspace/signing.ts';
import { briefOf, definitionOf, putUserAgents, UNSCORED } from '../support/greeter.ts';
import { createLab } from '../support/lab.ts';
import { put } from '../support/pack.ts';
import { openLab } from '../support/scratch.ts';
import { TRIGGERS } from '../support/skill.ts';

const MANIFEST = '.claude-plugin/plugin.json';
const MARKETPLACE = '.claude-plugin/marketplace.json';
const HOOKS = 'agent-files/greeter/hooks/hooks.json';
const tools = ['Read', 'Bash(git log *)'];

/** A workspace with the plugin's folder beside it, unless `plugin` says otherwise. Paths start in that folder. */
function openTeam(plugin = '../acme') {
  const { root: top } = openLab();
  const root = join(top, 'factory');
  const path = (file) => join(root, plugin, file);
  const team = {
    top,
    path,
    put: (file, content) => put(path(file), content),
    read: (file) => readFileSync(path(file), 'utf8'),
    json: (file) => JSON.parse(team.read(file)),
    open: (name = 'greeter', more = {}) =>
      createLab(root, { name, brief: { target: 'plugin', plugin, tools }, suite: UNSCORED, ...more }),
    async ship(lab) {
      lab.approve();
      await lab.validate();
      await deliver(planDelivery(lab.agent));
      return lab;
    },
    uninstall: ({ agent }) => uninstall(agent, planUninstall(agent)),
    verify: ({ agent }) =>
      verifyAgent(agent, {
        keys: { place: 'keys', trusted: readTrustedKeys(root) },
        past: [],
        find: openDefinitions(),
      }),
  };
  return team;
}

test('several agents share a new plugin, whose version rises only with a change, and the budget does not count them', async () => {
  const team = openTeam();
  putUserAgents({ put: (path, content) => put(join(team.top, 'factory', path), content) }, 10);
  const greeter = await team.ship(team.open());
  await team.ship(team.open('waver'));
  const hooks = [`./${HOOKS}`, './agent-files/waver/hooks/hooks.json'];
  expect(team.json(MANIFEST)).toMatchObject({ name: 'acme', version: '0.1.1', hooks });
  expect(team.json(MARKETPLACE).plugins).toMatchObject([{ name: 'acme', source: './' }]);

  await team.ship(greeter);
  expect(team.json(MANIFEST).version).toBe('0.1.1');
  greeter.put('agent.md', definitionOf('greeter', {}, 'You greet people briskly.'));
  await team.ship(greeter);
  expect(team.json(MANIFEST)).toMatchObject({ version: '0.1.2', hooks });

  team.uninstall(greeter);
  expect(team.json(MANIFEST)).toMatchObject({ version: '0.1.3', hooks: hooks[1] });
  expect(readdirSync(team.path('agents'))).toEqual(['waver.md']);
});

test("a plugin's own content keeps its text through a delivery and an uninstall", async () => {
  const team = openTeam('../team/plugins/tools');
  const manifest = (version) =>
    `\uFEFF{\r\n\t"name": "acme",\r\n\t"keywords": ["a", "b"],\r\n\t"version": "${version}",\r\n\t"agents": [\r\n\t\t"./mine.md"\r\n\t],\r\n\t"hooks": "./my-hooks.json"\r\n}\r\n`;
  const market = (version) =>
    `{"name": "team", "plugins": [{"name": "other", "source": "./other"},\n  {"name": "acme", "source": "./plugins/tools", "version": "${version}"}]}`;
  team.put('real.json', manifest('1.4.9'));
  mkdirSync(team.path('.claude-plugin'));
  symlinkSync('../real.json', team.path(MANIFEST));
  team.put(`../../${MARKETPLACE}`, market('1.4.9'));
  team.put('hooks/hooks.json', '{"hooks": {}}');

  const lab = await team.ship(team.open());
  expect(JSON.parse(team.read(MANIFEST).slice(1))).toMatchObject({
    agents: ['./mine.md', './agents/greeter.md'],
    hooks: ['./my-hooks.json', `./${HOOKS}`],
  });
  expect(team.read(HOOKS)).toContain('acme:greeter');
  expect(lab.read('README.md')).toContain('marketplace add ../team/` and `claude plugin install acme@team`');

  team.uninstall(lab);
  expect(team.read(MANIFEST)).toBe(manifest('1.4.11'));
  expect(team.read(`../../${MARKETPLACE}`)).toBe(market('1.4.11'));
  expect(lstatSync(team.path(MANIFEST)).isSymbolicLink()).toBe(true);
  expect(readdirSync(team.path('.')).sort()).toEqual(['.claude-plugin', 'hooks', 'real.json']);
});

test('a move between two plugins of one marketplace leaves the first, and lists the second', async () => {
  const team = openTeam('../team/one');
  team.put(`../${MARKETPLACE}`, { name: 'team', plugins: [{ name: 'one', source: './one', version: '2.0.0' }] });
  const lab = await team.ship(team.open());
  lab.put('design-brief.md', briefOf('greeter', { target: 'plugin', plugin: '../team/two', tools }));
  await team.ship(lab);
  expect(team.json(`../${MARKETPLACE}`).plugins).toMatchObject([
    { name: 'one', version: '2.0.2' },
    { name: 'two', source: './two' },
  ]);
  expect(team.json(MANIFEST)).not.toHaveProperty('hooks');
  expect(team.read(`../two/${HOOKS}`)).toContain('two:greeter');
});

test('a version that a colleague raised in the marketplace alone does not fall', async () => {
  const team = openTeam();
  team.put(MANIFEST, { name: 'acme', version: '1.9.0' });
  team.put(MARKETPLACE, { name: 'acme', plugins: [{ name: 'acme', source: './', version: '1.10.0' }] });
  await team.ship(team.open());
  expect(team.json(MANIFEST).version).toBe('1.10.1');
  expect(team.json(MARKETPLACE).plugins).toMatchObject([{ version: '1.10.1' }]);
});

test('an edited agent that an uninstall leaves keeps the hooks that limit it', async () => {
  const team = openTeam();
  const lab = await team.ship(team.open());
  team.put('agents/greeter.md', `${team.read('agents/greeter.md')}Be brief.\n`);
  team.uninstall(lab);
  expect(team.json(MANIFEST).hooks).toEqual([`./${HOOKS}`]);
  expect(team.read(HOOKS)).toContain('git log');
});

test.each(['../acme', 'plugins/acme'])('verify and status hold %s to what was delivered', async (plugin) => {
  const team = openTeam(plugin);
  mkdirSync(team.path('..'), { recursive: true });
  const lab = await team.ship(team.open());
  expect(team.verify(lab)).toMatchObject({ ok: true, notes: [] });
  const manifest = team.json(MANIFEST);
  const changes = [
    ['agents/greeter.md', 'Edited.', 'was edited after delivery'],
    [HOOKS, undefined, 'is missing'],
    [MANIFEST, undefined, 'is missing'],
    [MANIFEST, '{', 'not valid JSON'],
    [MANIFEST, { ...manifest, name: 'other' }, 'no longer has the name acme'],
    [MANIFEST, { ...manifest, hooks: [] }, `does not list ./${HOOKS}`],
    [MANIFEST, { ...manifest, agents: [] }, 'does not list ./agents/greeter.md'],
  ];
  for (const [file, content, problem] of changes) {
    const before = team.read(file);
    if (content) team.put(file, content);
    else rmSync(team.path(file));
    expect(team.verify(lab).problems).toEqual([expect.stringContaining(problem)]);
    expect(readStatus(lab.agent).installs).toMatchObject([{ file: team.path(file) }]);
    team.put(file, before);
  }
  team.put('agents/mine.md', definitionOf('mine'));
  team.put(MANIFEST, { ...manifest, version: '3.0.0', license: 'MIT' });
  expect(team.verify(lab).ok).toBe(true);
  team.put('agents/twin.md', definitionOf('greeter'));
  team.put('agent-files/greeter/docs/added.md', 'Added.');
  expect(team.verify(lab).problems).toEqual([
    expect.stringContaining('was added'),
    expect.stringContaining('is also named "greeter"'),
  ]);

  renameSync(team.path('.'), join(team.top, 'moved'));
  expect(team.verify(lab)).toMatchObject(
    plugin === '../acme' ? { ok: true, notes: ['Its install in the plugin acme is not verified.'] } : { ok: false },
  );
});

test.each([
  ['../missing/acme', {}, 'There is no folder'],
  ['../acme', { '.': 'A file.' }, 'is a file'],
  ['generated-agents/acme', {}, "among the agents' sources"],
  ['../acme', { [MARKETPLACE]: '{\n"name": "a",\n}' }, 'marketplace.json:3: '],
  [
    '../acme',
    { [MARKETPLACE]: { name: 'a', plugins: [{ name: 'acme', source: './x' }] } },
    'another plugin named acme',
  ],
])('a delivery into %s with %j is refused', async (plugin, files, message) => {
  const team = openTeam(plugin);
  for (const [file, content] of Object.entries(files)) team.put(file, content);
  await expect(team.ship(team.open())).rejects.toThrow(message);
});

test.each([
  [{ keys: { permissionMode: 'plan' } }, 'ignores `permissionMode`'],
  [{ keys: { mcpServers: ['tracker'] } }, 'mcp__plugin_acme_SERVER__TOOL'],
  [{ keys: { hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'true' }] }] } } }, 'every conversation'],
  [{ keys: { hooks: { PreToolUse: [{ hooks: [{ type: 'prompt', prompt: 'Safe?' }] }] } } }, 'only a shell command'],
  [{ brief: { target: 'plugin' } }, 'A plugin needs a folder'],
  [{ brief: { plugin: '../acme' } }, 'only for `target: plugin`'],
  [{ brief: { target: 'plugin', plugin: '../acme', hosts: ['claude', 'codex'] } }, 'Only Claude Code'],
  [{ brief: { target: 'plugin', plugin: '../名' } }, 'needs a name'],
])('lint refuses %j', (options, message) => {
  const { findings } = lintAgent(openTeam().open('greeter', options).agent);
  expect(findings).toContainEqual(
    expect.objectContaining({ severity: 'error', message: expect.stringContaining(message) }),
  );
});

test('trials load the plugin under its name, and a delivery does not make them run again', async () => {
  const team = openTeam();
  team.put(MANIFEST, { name: 'team' });
  const lab = await team.ship(team.open('greeter', { keys: { isolation: 'worktree' } }));
  const { turn, files } = configureForTrials(lab.load(), 'claude');
  expect(turn).toMatchObject({ agent: 'team:greeter', pluginDir: '.claude/plugins/team' });
  expect(String(files.find(({ path }) => path.endsWith('greeter.md')).content)).not.toContain('isolation');
  expect(team.read('agents/greeter.md')).toContain('isolation: worktree');
  expect(configureForTrials(lab.load(), 'codex').turn).not.toHaveProperty('pluginDir');
  expect((await lab.validate()).made.agent).toBe(0);

  expect(forcePluginModel(turn, turn.definition)).toEqual({});
  expect(forcePluginModel({ ...turn, model: 'haiku' }, turn.definition)).toMatchObject({
    CLAUDE_CODE_SUBAGENT_MODEL: 'haiku',
  });
});

test('an agent that uses one in a plugin calls it by its full name, and their trials have one plugin', async () => {
  const team = openTeam();
  await team.ship(team.open('labeler'));
  const open = (name, placed, grant) => team.open(name, { brief: { ...placed, tools: [grant], uses: ['labeler'] } });
  const inPlugin = { target: 'plugin', plugin: '../acme' };
  expect(open('greeter', inPlugin, 'Agent(labeler)').approve).toThrow('Add Agent(acme:labeler)');

  const greeter = await team.ship(open('greeter', inPlugin, 'Agent(acme:labeler)'));
  const { turn, files } = configureForTrials(greeter.load(), 'claude');
  expect(turn.used.pluginDirs).toEqual([turn.pluginDir]);
  const manifests = files.filter(({ path }) => path.endsWith(MANIFEST)).map(({ content }) => JSON.parse(content));
  expect(manifests).toEqual([{ name: 'acme', hooks: [`./${HOOKS}`, './agent-files/labeler/hooks/hooks.json'] }]);
  expect(planDelivery(greeter.agent).warnings.join()).not.toContain('It uses');

  const outsider = await team.ship(open('waver', { target: 'user' }, 'Agent(acme:labeler)'));
  expect(planDelivery(outsider.agent).warnings.join()).toContain('has to install the plugin acme too');
});

test.each([
  ['acme:greeter', false],
  ['greeter', true],
])('a parent that calls %s has missed the trigger: %s', async (name, isMissed) => {
  const lab = openTeam().open('greeter', { suite: { ...UNSCORED, more: TRIGGERS } });
  lab.respond = ({ variant, prompt }) =>
    variant.config.pluginDir && prompt.includes('aunt')
      ? { calls: [{ name: 'Agent', input: { subagent_type: name } }] }
      : 'ok';
  lab.approve();
  expect((await lab.validate()).text.includes('Greet my aunt')).toBe(isMissed);
});

test.each([
  ['1.4.9', '1.4.10'],
  ['2.0.0-beta', '2.0.0-beta.1'],
  ['2.0.0-rc.1+build7', '2.0.0-rc.2'],
  [2.3, '2.4'],
  [undefined, '0.1.0'],
])('the version after %s is %s', (version, next) => {
  expect(raiseVersion(version)).toBe(next);
});
