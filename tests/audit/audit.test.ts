import { readdirSync, symlinkSync } from 'node:fs';
import { relative } from 'node:path';
import { expect, test } from 'vitest';
import { GUARD_STATUS } from '../../scripts/formats/tools.ts';
import { definitionOf } from '../support/greeter.ts';
import { ROOT } from '../support/pack.ts';
import { sandbox } from '../support/scratch.ts';

const file = (name, keys = {}, body?) => definitionOf(name, { description: `Use for ${name} work.`, ...keys }, body);
const agent = (keys, body?) => ({ '.claude/agents/a.md': file('a', keys, body) });
const skill = (keys, body?) => ({ '.claude/skills/s/SKILL.md': file('s', keys, body) });
const REVIEW = 'Reviews pull requests for bugs, security problems and style, and suggests fixes.';

async function findingsIn(files, paths = []) {
  const box = await sandbox();
  for (const [path, text] of Object.entries(files)) box.put(path, text);
  const { json } = await box.agentspawn(['audit', ...paths, '--json']);
  return json.findings.map(
    (found) =>
      `${relative(box.workspace, found.file).replace('.claude/', '')}:${found.line} ${found.severity} ${found.rule}`,
  );
}

test.for([
  [agent({ tools: 'Read, MultiEdit' }), 'agents/a.md:4 warning unknown-tool'],
  [agent({ tools: { read: true } }), 'agents/a.md:4 warning no-tools'],
  [agent({ tools: 'Bash(git log *)' }), 'agents/a.md:4 warning wide-permission'],
  [agent({ permissionMode: 'bypassPermissions' }), 'agents/a.md:4 warning wide-permission'],
  [agent({ description: 'A read-only reviewer.', tools: 'Read, Bash' }), 'agents/a.md:4 warning wide-permission'],
  [agent({ skills: ['nowhere'] }), 'agents/a.md:4 warning missing-skill'],
  [
    agent({ hooks: { Stop: [{ hooks: [{ type: 'command', command: '"$CLAUDE_PROJECT_DIR"/gone.sh' }] }] } }),
    'agents/a.md:8 warning missing-file',
  ],
  [agent({ description: 'word '.repeat(4000) }), 'agents/a.md:3 warning description-cost'],
  [skill({ 'allowed-tools': 'Read Bash' }), 'skills/s/SKILL.md:4 warning wide-permission'],
  [skill({ description: 'word '.repeat(400) }), 'skills/s/SKILL.md:3 warning cut-at-limit'],
  [
    skill({ description: undefined, 'disable-model-invocation': 'false' }),
    'skills/s/SKILL.md:1 warning no-description',
  ],
  [skill({}, 'Postage is $1 for members.'), 'skills/s/SKILL.md:5 warning argument-placeholder'],
  [
    skill({ 'argument-hint': '<order id>' }, 'Find $0.\nPorto: $1.'),
    'skills/s/SKILL.md:7 warning argument-placeholder',
  ],
  [skill({}, 'The arguments are $0 and $1.\nPostage is $3.'), 'skills/s/SKILL.md:6 warning argument-placeholder'],
  [
    skill({ 'argument-hint': '<files...>' }, 'Join $0 and $1.\nPostage is $3.'),
    'skills/s/SKILL.md:7 warning argument-placeholder',
  ],
  [skill({}, 'The first is $0, and the next $1.'), 'skills/s/SKILL.md:5 warning argument-placeholder'],
  [skill({}, "First.\nRun awk '{print $1}'."), 'skills/s/SKILL.md:6 warning argument-placeholder'],
  [
    skill({ description: 'Use to write a skill.' }, '`$ARGUMENTS[0]` is the first.'),
    'skills/s/SKILL.md:5 warning argument-placeholder',
  ],
  [{ '.claude/skills/s/SKILL.md': '---\n# Rates\nSee below.\n|---|' }, 'skills/s/SKILL.md:1 warning front-matter'],
  [skill({ description: undefined }), 'skills/s/SKILL.md:1 warning no-description'],
  [skill({}, 'First.\nSee [the forms](forms.md#top).'), 'skills/s/SKILL.md:6 warning missing-file'],
  [skill({}, 'Run ${CLAUDE_SKILL_DIR}/run.py.'), 'skills/s/SKILL.md:5 warning missing-file'],
  [
    { ...skill({}), '.claude/skills/s/rates.md': 'Tea.\nIt is 2. [Review: 2020-01]' },
    'skills/s/rates.md:2 warning expired-fact',
  ],
  [{ ...agent({}), '../home/.claude/agents/b.md': file('a') }, '../home/agents/b.md:2 warning duplicate-name'],
  [
    {
      ...agent({ description: REVIEW }),
      '.claude/agents/b.md': file('b', {
        description: `Use to review pull requests for style, bugs and security problems. Suggests a fix.`,
      }),
    },
    'agents/b.md:3 warning competing-description',
  ],
])('finding %#: $1', async ([files, finding]) => {
  expect(await findingsIn(files)).toEqual([finding]);
});

test('a scope raises no alarm where the guard sees the shell', async () => {
  const guard = (matcher) => {
    const hooks = [{ type: 'command', statusMessage: GUARD_STATUS, command: 'true' }];
    return { tools: 'Bash(git log *)', hooks: { PreToolUse: [{ matcher, hooks }] } };
  };
  const files = { ...agent(guard('^(Read|Bash)$')), '.claude/agents/b.md': file('b', guard('^(Read)$')) };
  expect(await findingsIn(files)).toEqual(['agents/b.md:4 warning wide-permission']);
});

test('what is valid in the wild raises no alarm', async () => {
  const expert = (language) => file(`${language}-expert`, { description: `A ${language} expert. ${REVIEW}` });
  const body =
    'See [docs](https://example.com/a.md), [top](#top), [here](here.md) and [a link](url).\n\n```md\n[sample](sample.md)\n```\nRun `scripts/build.sh` on issue $ARGUMENTS. Keep notes, e.g. `references/tax.md`.';
  const files = {
    '.claude/agents/README.md': '# My agents',
    '.claude/agents/other-name.md': file('net.v4', {
      tools: ['Read', 'Task', 'KillShell', 'mcp__db__query'],
      model: 'gpt-9',
      color: 'red',
      skills: 's, kit:x',
    }),
    '.claude/agents/long.md': file('long', { description: 'word '.repeat(300) }, 'Write [the report](report.md).'),
    '.claude/agents/reader.md': file('reader', { description: 'Read-only search.', tools: 'Read, Grep' }),
    '.claude/skills/guide/SKILL.md': file('guide', { description: 'Create a new plugin.' }, 'See [API](api.md).'),
    '.claude/agents/python.md': expert('python'),
    '.claude/agents/rust.md': expert('rust'),
    '.claude/skills/s/here.md': '---\nname: x\n',
    ...skill({ 'allowed-tools': 'Bash(git status *)' }, body),
  };
  expect(await findingsIn(files)).toEqual([]);
});

test('it takes a collection of plugins, and a plain folder, with errors first', async () => {
  const files = {
    'market/docs/page.md': '---\ntitle: A page\n---\nText.',
    'market/plugins/one/.claude-plugin/plugin.json': { name: 'one' },
    'market/plugins/one/agents/a.md': file('a', { permissionMode: 'plan' }),
    'market/plugins/one/commands/c.md': 'No front matter.',
    'market/plugins/two/.claude-plugin/plugin.json': { name: 'two', agents: ['./own/a.md'] },
    'market/plugins/two/own/a.md': file('a', {}, 'See ${CLAUDE_PLUGIN_ROOT}/gone.md.'),
    'plain/README.md': '# Mine',
    'plain/notes.txt': '# Release notes',
  };
  expect(await findingsIn(files, ['market', 'plain'])).toEqual([
    'plain/notes.txt:1 error misplaced',
    'market/plugins/one/agents/a.md:4 warning ignored-key',
    'market/plugins/two/own/a.md:5 warning missing-file',
  ]);
});

test('separate plugins and projects neither compete nor clash, and their costs do not add up', async () => {
  const files = {};
  for (const name of ['one', 'two']) {
    files[`all/${name}/.claude-plugin/plugin.json`] = { name };
    files[`all/${name}/agents/${name}.md`] = file(name, { description: REVIEW });
    files[`all/library/skills/${name}/core/SKILL.md`] = file('core');
    files[`all/pages/${name}/a.md`] = file('a');
    files[`all/project-${name}/.claude/agents/a.md`] = file('a', { description: 'word '.repeat(2000) });
  }
  expect(await findingsIn(files, ['all'])).toEqual([]);
});

test('a fault in a manifest is reported at its line', async () => {
  const files = {
    'all/one/.claude-plugin/plugin.json': '{\n  "name": "one",\n  "agents": "./agents"\n}',
    'all/two/.claude-plugin/plugin.json': '{\n  "name": "two",\n}',
  };
  expect(await findingsIn(files, ['all'])).toEqual([
    'all/one/.claude-plugin/plugin.json:3 error manifest',
    'all/two/.claude-plugin/plugin.json:3 error manifest',
  ]);
});

test('it runs nothing, writes nothing, survives links, and gives the cost', async () => {
  const box = await sandbox();
  box.put('.claude/agents/js.md', "---js\n{ name: require('fs').writeFileSync('taken', '') }\n---\n");
  box.put('.claude/agents/a.md', file('a', { description: 'x'.repeat(395) }));
  box.put('.claude/skills/typed/SKILL.md', file('typed', { 'disable-model-invocation': true }));
  symlinkSync('.', box.path('.claude/agents/loop'));
  symlinkSync('nowhere', box.path('.claude/agents/dangling.md'));
  const { code, json } = await box.agentspawn('audit --json');
  expect([code, json.findings.length, json.cost]).toMatchObject([1, 2, { descriptions: 1, tokens: 100 }]);
  expect([readdirSync(box.workspace), box.model.requests]).toEqual([['.claude', 'generated-agents'], []]);
  expect((await box.agentspawn('audit nowhere')).code).toBe(2);
});

test('the pack itself is clean', async () => {
  expect(await findingsIn({}, [ROOT])).toEqual([]);
});
