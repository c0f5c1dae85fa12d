import { symlinkSync } from 'node:fs';
import { relative } from 'node:path';
import { expect, test } from 'vitest';
import { lintAgent } from '../../scripts/lint/agent.ts';
import { agentAt } from '../../scripts/workspace/agent.ts';
import { copyExample, filesOf } from '../support/examples.ts';
import { briefOf, definitionOf, putGreeter } from '../support/greeter.ts';
import { sandbox } from '../support/scratch.ts';

function lint(box, name = 'greeter') {
  const agent = agentAt(box.workspace, name);
  return lintAgent(agent).findings.map(
    ({ file, line, severity, rule }) => `${relative(agent.dir, file)}:${line} ${severity} ${rule}`,
  );
}

const withBody = (body) => ({ files: { 'agent.md': definitionOf('greeter', {}, body) } });
const withReference = (from, to) => ({ files: { 'design-brief.md': briefOf().replace(from, to) } });

test.for([
  ['a tool beyond the brief', { keys: { tools: 'Read, Bash' } }, 'agent.md:4 error tools'],
  ['a wider scope', { brief: { tools: ['Bash(git log *)'] }, keys: { tools: 'Bash' } }, 'agent.md:4 error tools'],
  [
    'a scope in the brief that limits nothing',
    { brief: { tools: ['Agent(model:haiku)'] } },
    'design-brief.md:8 error unknown-scope',
  ],
  [
    'a denied scope that limits nothing',
    { keys: { disallowedTools: 'WebSearch(a)' } },
    'agent.md:4 error unknown-scope',
  ],
  [
    'a denied field that the tool lacks',
    {
      brief: { tools: ['mcp__db__set'] },
      keys: { disallowedTools: 'mcp__db__set(stat:closed)' },
      files: {
        'evals/mocks/db.yaml':
          'tools: [{ name: set, inputSchema: { type: object, properties: { state: {} } }, replies: [reply: ok] }]',
      },
    },
    'agent.md:4 error unknown-scope',
  ],
  ['memory, which adds Write', { keys: { memory: 'project' } }, 'agent.md:4 error tools'],
  ['another name', { keys: { name: 'other' } }, 'agent.md:2 error name'],
  ['61 lines at Tier 1', withBody('A rule.\n'.repeat(61)), 'agent.md:65 error line-budget'],
  ['an open slot', withBody('Hello.\n{{TODO: voice}}'), 'agent.md:6 error placeholder'],
  ['a missing page', withBody('See ${AGENT_DIR}/docs/a.md.'), 'agent.md:5 error missing-file'],
  ['an expired fact', withBody('Tea is 2. [Review: 2020-01]'), 'agent.md:5 warning expired-fact'],
  ['a missing skill', { keys: { skills: ['wave'] } }, 'agent.md:4 error missing-skill'],
  [
    'a skill without a description',
    { files: { 'skills/wave/SKILL.md': '---\nname: wave\n---\nWave.' } },
    'skills/wave/SKILL.md:1 error skill',
  ],
  ['a missing heading', withReference('- tools', '- rule:agent.md#limits'), 'design-brief.md:15 error reference'],
  ['a missing case', withReference('case:one', 'case:six'), 'design-brief.md:17 error reference'],
  ['too few cases', { brief: { tier: 2 } }, 'evals/test-cases.md:1 error too-few-cases'],
  ['a missing fixture', { suite: { keys: 'fixture: nowhere\n' } }, 'evals/test-cases.md:3 error fixture'],
  ['a file over 1 MB', withBody('x'.repeat(1_100_000)), 'agent.md:1 error too-large'],
  ['UTF-16', { files: { 'agent.md': Buffer.from(`\uFEFF${definitionOf()}`, 'utf16le') } }, 'agent.md:1 error encoding'],
])('%s is found', async ([, options, finding]) => {
  const box = await sandbox();
  putGreeter(box, options);
  expect([...new Set(lint(box))]).toEqual([finding]);
});

test('a link in the source is refused', async () => {
  const box = await sandbox();
  putGreeter(box, { files: { 'docs/a.md': 'Text.' } });
  symlinkSync(box.put('../outside.md', 'Text.'), box.path('generated-agents/greeter/docs/b.md'));
  expect(lint(box)).toEqual(['docs/b.md:1 error link']);
});

test.for(['commit-message', 'ci-triage', 'support-desk'])(
  '%s has no error, and reads the same with a BOM and CRLF',
  async (name) => {
    const box = await sandbox();
    copyExample(box, name);
    const read = () => {
      const { brief, suite, source } = lintAgent(agentAt(box.workspace, name)).value;
      return [brief, suite, source.definition.data, source.definition.body, lint(box, name)];
    };
    const clean = read();
    expect(lint(box, name).filter((finding) => !finding.endsWith('expired-fact'))).toEqual([]);
    for (const [path, text] of Object.values(filesOf(name))
      .flat()
      .filter(([file]) => file.endsWith('.md')))
      box.put(`generated-agents/${name}/${path}`, `\uFEFF${text.replaceAll('\n', '\r\n')}`);
    expect(read()).toEqual(clean);
  },
);
