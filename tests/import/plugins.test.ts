import { join } from 'node:path';
import { expect, test } from 'vitest';
import { importPath } from '../../scripts/cli/commands/import.ts';
import { readSuite } from '../../scripts/formats/suite.ts';
import { agentAt } from '../../scripts/workspace/agent.ts';
import { openImportLab } from '../support/importing.ts';
import { passesChecks } from '../support/passes-checks.ts';

const json = JSON.stringify;
const reasons = ({ skipped }) => skipped.map(({ where, why }) => `${where}: ${why}`).join('\n');
const page = (name, more = '') => `---\nname: ${name}\ndescription: Use for ${name}.\n${more}---\nDo it.\n`;
const suiteOf = (lab, name) => readSuite(agentAt(lab.root, name)).value;
const casesOf = (lab, { name, added }) => suiteOf(lab, name).cases.filter(({ id }) => added.includes(id));
const textsOf = ({ turns }) => turns[0].checks.map(({ text }) => text);

test("promptfoo's skill assertions become triggers, and a skill may rightly stay out of a case", async () => {
  const used = (value) => ({ type: 'skill-used', value });
  const unused = (value) => ({ type: 'not-skill-used', value });
  const says = { type: 'contains', value: 'ok' };
  const tests = Object.entries({
    a: [used('acme:vat')],
    b: [unused(['vat', 'other'])],
    c: [used('vat'), says],
    d: [unused({ pattern: 'v*' }), says],
    e: [used('other'), says],
    f: [used('other'), unused('vat'), says],
    'g\nh': [unused('vat')],
  }).map(([prompt, assert]) => ({ vars: { prompt }, assert }));
  const lab = openImportLab({ 'vat/SKILL.md': page('vat'), 'p.json': json({ tests }) });
  await lab.run('vat');
  const result = await lab.run('p.json', { into: 'vat' });
  expect(suiteOf(lab, 'vat').triggers.slice(2)).toEqual(
    ['a', 'b', 'd', 'f'].map((prompt) => ({ prompt, should: prompt === 'a' })),
  );
  const cases = casesOf(lab, result);
  expect(cases.map((one) => [one.kind, ...textsOf(one)])).toEqual([
    ['representative', 'reply matches `(?exact)ok`'],
    ['edge', 'reply matches `(?exact)ok`', 'tool `Skill(vat, *:vat)` not called'],
    ['edge', 'tool `Skill(vat, *:vat)` not called', 'reply matches `\\S`'],
  ]);
  const passes = (skill) =>
    passesChecks(lab.root, cases[1].turns[0].checks, { reply: 'ok', calls: [{ name: 'Skill', input: { skill } }] });
  expect(['vat', 'acme:vat', 'other'].map(passes)).toEqual([false, false, true]);
  expect(reasons(result)).toMatch(/test 5: It needs another skill/);
  expect(await lab.run('p.json', { into: 'vat' })).toMatchObject({ added: [], triggers: [] });
});

test("skill-creator's queries become triggers, and the skill is not pasted into its cases", async () => {
  const evals = [
    { id: 1, prompt: 'Sum.', files: ['SKILL.md', 'evals/SKILL.md'], expectations: ['Sums.'] },
    { id: 2, prompt: 'Joke.', should_trigger: false, expectations: ['Jokes.'] },
    { id: 3, prompt: 'Sing.', expected_output: 'The skill should NOT trigger.' },
  ];
  const lab = openImportLab({
    'vat/SKILL.md': page('vat'),
    'vat/evals/SKILL.md': 'An input.\n',
    'vat/evals/evals.json': json({ evals, should_not_trigger: ['Hum.'], setup: 'x' }),
    'vat/evals/trigger-eval.json': json([{ query: 'VAT on *this*?', should_trigger: true }]),
  });
  const result = await lab.run('vat');
  expect(result.triggers).toEqual([
    { prompt: 'Joke.', should: false },
    { prompt: 'Hum.', should: false },
    { prompt: 'VAT on *this*?', should: true },
  ]);
  expect(casesOf(lab, result).map(({ kind, files }) => [kind, Object.keys(files)])).toEqual([
    ['representative', ['evals/SKILL.md']],
    ['edge', []],
  ]);
  expect(reasons(result)).toMatch(/eval 3: .*stay out.*own files.*setup/s);
});

const grader = (keys) => `  - ${json({ type: 'tool_used', ...keys })}\n`;
const caseOf = (prompt, ...graders) => `execution: { prompt: ${prompt} }\ngraders:\n${graders.map(grader).join('')}`;
const SEARCH = 'mcp__plugin_acme_jira__search';
const PLUGIN = {
  'acme/.claude-plugin/plugin.json': '{"name": "acme"}',
  'acme/.mcp.json': json({ mcpServers: { jira: { command: 'false' } } }),
  'acme/agents/filer.md': page('filer', `tools: ${SEARCH}, Skill(acme:vat)\n`),
  'acme/agents/greeter.md': page('greeter'),
  'acme/skills/vat/SKILL.md': page('vat'),
  'acme/commands/go.md': 'Go.',
  'acme/evals/mocks/jira/search.md': '---\nexpect: { project: A }\n---\n{{input.query}}: {{file:found.txt}}\n',
  'acme/evals/mocks/jira/found.txt': 'A-1',
  'acme/evals/mocks/jira/_server.md': '---\ntype: agent\ntools: [close]\n---\nPlay.\n',
  'acme/evals/mocks/jira/_tools.json': json({ tools: [{ name: 'search', description: 'Finds.' }] }),
  'acme/evals/down/case.yaml': caseOf('File it.', { tool: 'Agent', input_match: 'acme:filer' }, { tool: SEARCH }),
  'acme/evals/down/mocks/jira/search.md': '---\nerror: true\n---\nDown.\n',
  'acme/evals/quiet/case.yaml': caseOf('Hello.', { tool: 'Skill', input_match: '"(?:\\w+:)?vat"', min: 0, max: 0 }),
  'acme/evals/stray/case.yaml': caseOf('Find.', { tool: SEARCH }),
};

test('a whole plugin: each agent and skill, with its own tests and the mocks', async () => {
  const lab = openImportLab(PLUGIN);
  const result = await lab.run('acme');
  expect(result.agents).toMatchObject([
    { name: 'filer', added: ['down'], triggers: [{ prompt: 'File it.', should: true }] },
    { name: 'vat', added: [], triggers: [{ prompt: 'Hello.', should: false }] },
  ]);
  expect(lab.text('generated-agents/filer/design-brief.md')).toMatch(/^target: plugin$.*^plugin: acme$/ms);
  expect(lab.text('generated-agents/filer/design-brief.md')).toMatch(/^uses: \[vat\]$/m);
  expect(suiteOf(lab, 'filer').mocks.plugin_acme_jira.tools).toEqual([
    { name: 'search', description: 'Finds.', replies: [{ reply: '{{input.query}}: A-1' }] },
  ]);
  const [down] = casesOf(lab, result.agents[0]);
  expect(textsOf(down)).toEqual([`tool \`${SEARCH}\` called`]);
  expect(down.mocks.plugin_acme_jira.tools[0].replies).toEqual([{ reply: 'Down.', error: true }]);
  expect(reasons(result)).toMatch(/commands.*A model plays.*expect.*stray: .*--into.*greeter.*already exists/s);
  expect(await importPath(join(lab.root, 'acme'), {})).toMatchObject({ exit: 'no' });
});

test("checks and mocks take the server's name that the agent has, and its own replies stay", async () => {
  const lab = openImportLab(PLUGIN);
  const own = 'tools:\n  - name: search\n    replies:\n      - reply: Mine.\n';
  lab.put('evals/mocks/jira.yaml', own);
  const result = await lab.into('acme/evals/stray');
  expect(result.cases).toMatchObject([{ texts: ['tool `mcp__jira__search` called'] }]);
  expect(lab.read('evals/mocks/jira.yaml')).toContain(own);
  expect(reasons(result)).toMatch(/keeps its own replies/);
});
