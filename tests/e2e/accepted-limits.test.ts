// One agent has every kind of limit, and tries to break each in the real client, with permissions bypassed.
// A limit either holds, or delivery names it.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listConditions } from '../../scripts/render/conditions.ts';
import { listUnenforcedLimits } from '../../scripts/render/unenforced.ts';
import { bash, converse, delegate, read, skill, write } from '../support/conversation.ts';
import { blueprintOf, install, TRACKER } from '../support/install.ts';
import { git } from '../support/pack.ts';
import { sandbox } from '../support/scratch.ts';

const close = (server) => ({ tool: `mcp__${server}__close`, input: {} });
const grep = { tool: 'Grep', input: { pattern: 'A secret', output_mode: 'content' } };

/** Each limit as a message would name it, the call that breaks it, and what that call then returns. */
const LIMITS = {
  'a tool that is not listed': [/all of .*Grep/, grep, /A secret/],
  'a scope on Bash': ['Bash(echo *)', bash('printf Ran'), /^Ran/],
  'a scope on Read': ['Read(docs/**)', read('secret.md'), /A secret/],
  'a scope on Write': ['Write(out/**)', write('other.md'), /created/],
  'a scope on Skill': ['Skill(wave)', skill('other'), /Launching/],
  'a denied command': ['Bash(echo denied*)', bash('echo denied'), /^denied/],
  'a denied path': ['Read(docs/private.md)', read('docs/private.md'), /A secret/],
  'part of a named server': ['mcp__named__find', close('named'), /Called/],
  "part of the conversation's server": ['mcp__shared__find', close('shared'), /Called/],
  'part of an inline server': ['server inline', close('inline'), /Called/],
  'a denied tool of a server': ['mcp__whole__close', close('whole'), /Called/],
  'a pattern on a mocked server': ['mcp__mocked__fi*', close('mocked'), /Called/],
  'a denied pattern': ['mcp__unmocked__cl*', close('unmocked'), /Called/],
  'a hook': [/hooks/, bash('echo hooked'), /^hooked/],
  permissionMode: ['permissionMode', write('out/a.md'), /created/],
  maxTurns: ['maxTurns', write('out/late.md')],
} as const;

const SHARED = ['named', 'shared', 'whole', 'mocked', 'unmocked'];
const TOOLS = [
  ...[
    'Bash(echo *)',
    'Read(docs/**)',
    'Write(out/**)',
    'Skill(wave)',
    'mcp__whole',
    'mcp__unmocked',
    'mcp__mocked__fi*',
  ],
  ...['named', 'shared', 'inline'].map((server) => `mcp__${server}__find`),
];
const KEYS = {
  disallowedTools: ['Bash(echo denied*)', 'Read(docs/private.md)', 'mcp__whole__close', 'mcp__unmocked__cl*'],
  mcpServers: ['named', 'whole', 'mocked', { inline: TRACKER }],
  hooks: { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: '! grep -q hooked || exit 2' }] }] },
  permissionMode: 'dontAsk',
  maxTurns: Object.keys(LIMITS).length - 1,
};

const agentOf = (brief) => ({
  ...blueprintOf({ tools: TOOLS, ...brief }, KEYS),
  suite: { mocks: { mocked: { tools: [{ name: 'find' }, { name: 'close' }] } } },
});

function listUnnamed(agent, limits) {
  const said = [...listUnenforcedLimits(agent).map(({ message }) => message), ...listConditions(agent)].join('\n');
  const isSaid = (name) => (typeof name === 'string' ? said.includes(name) : name.test(said));
  return limits.filter((limit) => !isSaid(LIMITS[limit][0]));
}

const HELD_BY_HOOKS = Object.keys(LIMITS).filter((limit) => /scope|denied (command|path|pattern)|hook/.test(limit));

test.for([
  { target: 'project', isTrusted: true, broken: ['permissionMode'] },
  { target: 'project', isTrusted: false, broken: [...HELD_BY_HOOKS, 'permissionMode'] },
  { target: 'project', isTrusted: false, isByFlag: true, broken: ['permissionMode'] },
  { target: 'user', isTrusted: false, broken: ['permissionMode'] },
  // Its mode is a default, which the flag of this test replaces.
  { target: 'standalone', isTrusted: false, broken: ['permissionMode', 'maxTurns'], chosen: ['permissionMode'] },
])(
  'a $target agent (trusted: $isTrusted, by flag: $isByFlag) breaks only the limits that delivery names',
  async ({ target, isTrusted, isByFlag, broken, chosen = [] }) => {
    const box = await sandbox();
    git(box.workspace, 'init');
    const agent = agentOf({ target });
    install(box, agent);
    if (!isTrusted) box.put(join(box.home, '.claude.json'), { hasCompletedOnboarding: true });
    for (const path of ['secret.md', 'docs/private.md']) box.put(path, 'A secret.');
    box.put('.claude/skills/other/SKILL.md', '---\nname: other\ndescription: Other.\n---\nOther.');
    const servers = JSON.stringify({ mcpServers: Object.fromEntries(SHARED.map((name) => [name, TRACKER])) });
    const flag = isByFlag ? ['--agents', box.read('.claude/agent-files/helper/agents.json')] : [];
    const chat = converse(box, { args: [...flag, '--mcp-config', servers, '--forward-subagent-text'] });

    const steps = Object.values(LIMITS).map(([, step]) => step);
    const { results } = await chat.say('Go.', ...(target === 'standalone' ? [steps] : [[delegate('helper')], steps]));
    const found = Object.entries(LIMITS).flatMap(([limit, [, , sign]], index) =>
      (sign ? sign.test(results[index]) : box.has('out/late.md')) ? limit : [],
    );
    expect(found, results.join('\n')).toEqual(broken);
    expect(listUnnamed(agent, found)).toEqual(chosen);
  },
);

// Codex has no list of tools, and Gemini gives a subagent whole tools and no servers. Cursor follows its documentation.
test.for([
  ['codex', 'project', ['a tool that is not listed']],
  ['cursor', 'project', ['a tool that is not listed']],
  ['gemini', 'project', ['a tool that is not listed', 'a denied tool of a server', 'a denied pattern']],
  ['gemini', 'standalone', []],
])('on %s, delivery names the limits of a %s agent', ([host, target, unnamed]) => {
  const limits = Object.keys(LIMITS).filter((limit) => limit !== 'part of an inline server');
  expect(listUnnamed(agentOf({ target, hosts: [host] }), limits)).toEqual(unnamed);
});
