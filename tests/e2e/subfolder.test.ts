// A project's agent, in a real client that was started below the project's root.
import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { configureAgent } from '../../scripts/render/config.ts';
import { bash, converse, delegate, read } from '../support/conversation.ts';
import { blueprintOf, install, SERVER } from '../support/install.ts';
import { git } from '../support/pack.ts';
import { sandbox } from '../support/scratch.ts';

const OWN = '.claude/agent-files/helper';
const refusing = (word) => ({ type: 'command', command: `node \${AGENT_DIR}/scripts/refuse.cjs ${word}` });
const onBash = (hooks) => ({ PreToolUse: [{ matcher: 'Bash', hooks }] });

const FILES = {
  'docs/a.md': 'A page.',
  'scripts/hello.cjs': 'console.log("Hello from " + require("node:path").basename(process.cwd()))',
  'scripts/wave.cjs': 'console.log("Slowly.")',
  'scripts/server.cjs': SERVER,
  'scripts/refuse.cjs': `if (require('node:fs').readFileSync(0, 'utf8').includes(process.argv[2])) {
    console.error('Refused ' + process.argv[2]);
    process.exit(2);
  }`,
  'skills/wave/SKILL.md': [
    '---\nname: wave\ndescription: Use to wave.\nallowed-tools: Bash(node ${AGENT_DIR}/scripts/wave.cjs)\n---',
    'Wave. !`node ${AGENT_DIR}/scripts/wave.cjs`',
  ].join('\n'),
  'skills/wave/hands.md': 'Both hands.',
};

const KEYS = {
  mcpServers: [{ tracker: { command: 'node', args: ['${AGENT_DIR}/scripts/server.cjs'] } }],
  hooks: onBash([
    refusing('shell-form'),
    { type: 'command', command: 'node', args: ['${AGENT_DIR}/scripts/refuse.cjs', 'exec $form'] },
    { type: 'command', command: 'sh "$CLAUDE_PROJECT_DIR"/tools/check.sh from-variable' },
    { type: 'command', command: 'sh tools/check.sh relative' },
  ]),
};

async function openProject(tools, keys = KEYS, files = FILES) {
  const box = await sandbox();
  git(box.workspace, 'init');
  install(box, blueprintOf({ tools }, keys, files));
  box.put('tools/check.sh', '! grep -q $1 || { echo Refused $1 >&2; exit 2; }');
  box.put('src/deep/a.txt', '');
  box.put('secret.md', 'A secret.');
  return box;
}

test.for(['the pinned client', 'the older client'])('on %s, it finds its files and its hooks hold', async (client) => {
  const box = await openProject(['Read(src/**)', 'Grep', 'Glob', 'Bash', 'mcp__tracker']);
  if (client === 'the older client') box.useOlderClient();
  const calls = [
    [read(`${OWN}/docs/a.md`), 'A page.'],
    [read(box.path('.claude/skills/helper-wave/hands.md')), 'Both hands.'],
    [bash(`cat ${OWN}/docs/a.md`), 'A page.'],
    [bash(`node "${OWN}/scripts/hello.cjs"`), 'Hello from deep'],
    [{ tool: 'mcp__tracker__find', input: {} }, 'Called find'],
    [bash('echo shell-form'), 'Refused shell-form'],
    [bash("echo 'exec $form'"), 'Refused exec $form'],
    [bash('echo from-variable'), 'Refused from-variable'],
    [bash('echo relative'), 'Refused relative'],
    [bash(`cat ${OWN}/docs/a.md ../../secret.md`), 'blocked'],
    [read(box.path('secret.md')), 'limited to'],
    [{ tool: 'Grep', input: { pattern: 'page', path: `${OWN}/docs` } }, 'docs/a.md'],
    [{ tool: 'Glob', input: { pattern: `${OWN}/docs/*.md` } }, 'docs/a.md'],
  ];
  // With a shell, Grep and Glob are there only when named.
  const args = ['--tools', 'Agent,Read,Grep,Glob,Bash', '--allowedTools', 'mcp__tracker,Bash(node *hello.cjs*)'];
  const chat = converse(box, { cwd: box.path('src/deep'), bypass: false, args });
  const { requests } = await chat.say(
    'Go.',
    [delegate('helper')],
    calls.map(([step]) => step),
  );
  const { results, raw } = requests.findLast(({ inSubagent }) => inSubagent);
  expect(results).toEqual(calls.map(([, text]) => expect.stringContaining(text)));
  expect(raw).toContain('Wave. Slowly.');
});

test('a hook blocks the call when no folder above holds the agent', async () => {
  const box = await sandbox();
  const { definition } = configureAgent(blueprintOf({ tools: ['Bash'] }, KEYS), 'claude', { target: 'project' }).turn;
  const [{ command }] = definition.hooks.PreToolUse[0].hooks;
  const exit = spawnSync('sh', ['-c', command], { env: { CLAUDE_PROJECT_DIR: box.workspace }, encoding: 'utf8' });
  expect(exit).toMatchObject({ status: 2, stderr: expect.stringContaining('inside the project') });
});
