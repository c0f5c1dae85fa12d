import { expect, test } from 'vitest';
import { requireConsent } from '../../scripts/consent/consent.ts';
import { propose } from '../../scripts/delivery/approval.ts';
import { lintAgent } from '../../scripts/lint/agent.ts';
import { describeAbsentServers } from '../../scripts/mocks/servers.ts';
import { recordApproval } from '../../scripts/workspace/evidence.ts';
import { briefOf, definitionOf, UNSCORED } from '../support/greeter.ts';
import { openLab } from '../support/scratch.ts';

const MOCK = 'tools:\n  - name: search\n    replies:\n      - reply: none\n';
const MOCKED = {
  brief: { tools: ['mcp__tracker__search'] },
  suite: UNSCORED,
  files: { 'evals/mocks/tracker.yaml': MOCK },
};
const GUARD = 'node "${AGENT_DIR}/scripts/guard.cjs"';
const hooksOf = (command) => ({ hooks: { Stop: [{ hooks: [{ type: 'command', command }] }] } });
const blockOf = (server, tool) => `~~~ mock=${server}\n${MOCK.replace('search', tool).replace('none', 'own')}~~~\n`;

function refusal(lab) {
  try {
    requireConsent(lab.load());
  } catch (error) {
    return error.message;
  }
}

test.for([
  { brief: { tools: ['mcp__tracker__search'] } },
  { brief: { tools: ['mcp__tracker'] } },
  { keys: { mcpServers: ['tracker'] } },
  { keys: { mcpServers: [{ tracker: { command: 'false' } }] } },
])('a server without a mock is refused first, approved or not: %j', async (options) => {
  const git = Array.from({ length: 30 }, (_, index) => [`evals/repo/.git/objects/${index}`, 'x']);
  const lab = openLab({ ...options, suite: { keys: 'fixture: repo\n' }, files: Object.fromEntries(git) });
  expect(refusal(lab)).toMatch(
    /^The server tracker .*`agentspawn mock greeter tracker`.*\n.*\n.*\.git\/ \(30 files\)\n/,
  );
  lab.approve();
  await expect(lab.validate({ allowRun: false })).rejects.toThrow(/^The server tracker[^\n]*$/);
  expect(lab.calls).toEqual([]);
  lab.put('evals/mocks/tracker.yaml', MOCK);
  expect(refusal(lab)).toBeUndefined();
  expect(propose(lab.agent).changes).toEqual(['mock tracker was added']);
  expect(describeAbsentServers(lab.load(), 'codex')).toEqual([expect.stringContaining('no server tracker')]);
});

test('code that is added or changed after /build needs consent', () => {
  const lab = openLab({ files: { 'scripts/guard.cjs': "require('./rules');", 'scripts/rules.js': '1' } });
  lab.approve();
  lab.put('agent.md', definitionOf('greeter', hooksOf(GUARD)));
  expect(refusal(lab)).toContain(`a hook in agent.md: ${GUARD}`);
  lab.approve();
  expect(refusal(lab)).toBeUndefined();
  lab.put('scripts/rules.js', '2');
  expect(refusal(lab)).toContain('scripts/rules.js, changed since /build');
});

test("so do a skill's hooks and commands, but not under an approval of the first release", () => {
  const lab = openLab({ brief: { skills: ['wave'] }, source: false });
  lab.approve();
  lab.put('agent.md', definitionOf());
  lab.put('skills/wave/SKILL.md', definitionOf('wave', hooksOf('date'), 'Now: !`whoami`\n\n```!\nuptime\n```'));
  expect(refusal(lab)).toMatch(/hook in skills.*: date\n.*: whoami\n.*: uptime\n/);
  recordApproval(lab.agent, { ...propose(lab.agent).approval, code: undefined });
  expect(refusal(lab)).toBeUndefined();
});

test('a hook that the brief planned is agreed to, and nothing that rides along with it', () => {
  const lab = openLab({ source: false });
  lab.put('design-brief.md', briefOf().replace('- tools', '- hook:scripts/guard.cjs'));
  lab.approve();
  lab.put('scripts/guard.cjs', '');
  lab.put('agent.md', definitionOf('greeter', hooksOf(GUARD)));
  expect(refusal(lab)).toBeUndefined();
  lab.put('agent.md', definitionOf('greeter', hooksOf(`${GUARD}; date`)));
  expect(refusal(lab)).toContain('; date');
});

test('a changed reply runs again the cases that could get it, and needs approval', async () => {
  const lab = openLab(MOCKED);
  lab.approve();
  const { made } = await lab.validate();
  lab.put('evals/mocks/tracker.yaml', `# A comment.\n${MOCK}`);
  expect((await lab.validate()).made.agent).toBe(0);
  lab.editSuite((suite) => suite.replace('## Case one\n', `$&${blockOf('tracker', 'search')}`));
  expect((await lab.validate()).made.agent).toBe(made.agent / 5);
  lab.put('evals/mocks/tracker.yaml', MOCK.replace('none', 'some'));
  expect((await lab.validate()).made.agent).toBe(made.agent);
  expect(propose(lab.agent).changes).toEqual(['case one was changed', 'mock tracker was changed']);
});

test('lint names what the mock lacks', () => {
  const lab = openLab({ ...MOCKED, brief: { tools: ['mcp__tracker__find', 'mcp__tracker__search'] } });
  lab.addToSuite('## Gate open\n\n- tool `mcp__tracker__close` not called');
  lab.editSuite((suite) => suite.replace('## Case one\n', `$&${blockOf('tracker', 'get')}${blockOf('pager', 'x')}`));
  const messages = lintAgent(lab.agent).findings.flatMap(({ rule, message }) => (rule === 'mock' ? message : []));
  expect(messages.join('\n')).toMatch(/no tool `get`.*\n.*pager.*\n.*no tool `close`.*\n.*no tool `find`/);
});
