import { expect, test } from 'vitest';
import { renderForClaude } from '../../scripts/render/claude.ts';
import { listConditions } from '../../scripts/render/conditions.ts';
import { listTrialTools, listUnenforcedLimits, listUsableTools } from '../../scripts/render/unenforced.ts';

const blueprint = (brief, data = {}) => ({
  brief: { name: 'helper', target: 'project', model: 'inherit', hosts: ['claude'], tools: ['Read'], ...brief },
  source: { definition: { data, body: 'Help.' }, skills: [], files: [] },
});

test.each([
  [{ tools: ['Read', 'Bash(git log *)'] }, { maxTurns: 3 }, []],
  [{ tools: ['Read(docs/**)', 'Grep'] }, {}, ['Read(docs/**) does not restrict Grep']],
  [{ tools: ['Write', 'Bash'] }, { disallowedTools: 'Edit(a/**)' }, ['Edit(a/**) does not restrict Bash,']],
  [{ target: 'standalone' }, { effort: 'low', permissionMode: 'plan', maxTurns: 3 }, ['`maxTurns: 3`']],
  [{ hosts: ['codex'] }, {}, ['all of Bash, Write, Edit, WebSearch']],
  [{ hosts: ['gemini'] }, {}, []],
  [{ hosts: ['gemini'], target: 'standalone' }, {}, ['all of Glob, Grep, Write']],
  [{ hosts: ['gemini'], tools: ['Bash(git log *)'] }, { hooks: {} }, ['all of Bash', '`hooks`']],
  [{ hosts: ['cursor'], tools: ['Bash', 'Write', 'Edit'] }, { disallowedTools: 'Bash(rm *)' }, ['from Bash(rm *)']],
  [{ hosts: ['gemini'], tools: ['Write'] }, { disallowedTools: 'Edit(a/**)' }, ['from Edit(a/**)']],
  [{ tools: ['Read'] }, { permissionMode: 'plan' }, []],
  [{}, { permissionMode: 'readonly', maxTurns: 'few' }, ['Give one of default, plan', 'Give a whole number']],
  [{}, { 'disallowed-tools': 'Read', max_turns: 3 }, ['is `disallowedTools`', 'is `maxTurns`']],
  [{ target: 'standalone' }, { isolation: 'worktree' }, ['`isolation: worktree`']],
])('%j with %j leaves unenforced %j', (brief, data, parts) => {
  const messages = listUnenforcedLimits(blueprint(brief, data)).map(({ message }) => message);
  expect(messages).toEqual(parts.map((part) => expect.stringContaining(part)));
});

test('a trial gets the tools that the installed agent has', () => {
  const scoped = blueprint({ tools: ['Read', 'Bash(git log *)'] });
  expect(listUsableTools(scoped, 'gemini')).toEqual(['Read', 'Bash']);
  expect(listTrialTools(scoped, 'gemini')).toEqual(['Read', 'Bash']);
  expect(listTrialTools(blueprint({ tools: ['Write'] }), 'cursor')).toEqual(['Write', 'Edit']);
  expect(listUsableTools(blueprint({ tools: [] }), 'codex')).toContain('Bash');
});

test('only a project agent with hooks depends on trust', () => {
  const briefs = [{ tools: ['Bash(ls *)'] }, { tools: ['Bash(ls *)'], target: 'user' }, {}];
  expect(briefs.map((brief) => listConditions(blueprint(brief)).length)).toEqual([1, 0, 0]);
});

test("a preloaded skill's hooks, and what works only in the project's root, are named", () => {
  const hooks = { PreToolUse: [{ hooks: ['Edit(src/**)', 'Edit(~/a)', 'Bash(rm *)'].map((rule) => ({ if: rule })) }] };
  const agent = blueprint({}, { hooks });
  const body = '!`cat ${AGENT_DIR}/docs/a.md` !`node ${AGENT_DIR}/scripts/a.js`';
  agent.source.skills.push({ name: 'wave', matter: { data: { hooks }, body } });
  expect(listUnenforcedLimits(agent)).toMatchObject([{ message: expect.stringMatching(/wave.*`hooks`/) }]);
  expect(listConditions(agent).slice(1)).toEqual(
    ['`if: Edit(src/**)`', 'docs/a.md'].map((text) => expect.stringContaining(text)),
  );
});

test("a standalone folder's settings keep effort, permissionMode and disallowedTools", () => {
  const data = { effort: 'low', permissionMode: 'plan', disallowedTools: 'Read(.env)' };
  const files = renderForClaude(blueprint({}, data), { target: 'standalone', outerRules: [] });
  expect(JSON.parse(files.find(({ path }) => path === '.claude/settings.json').content)).toMatchObject({
    effortLevel: 'low',
    permissions: { defaultMode: 'plan', deny: expect.arrayContaining(['Read(.env)']) },
  });
});
