import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { findUses } from '../../scripts/checks/calls.ts';
import { renderGuardCommand } from '../../scripts/render/guard.ts';

const project = realpathSync(mkdtempSync(join(tmpdir(), "guard's [project] ")));
afterAll(() => rmSync(project, { recursive: true }));
mkdirSync(join(project, 'docs'));
mkdirSync(join(project, 'secrets'));
symlinkSync('../secrets', join(project, 'docs/link'));

/** The guard only reads the call: no command in this file is ever run. */
function runGuard({ allow, deny = [] }, input, PATH = process.env.PATH) {
  const env = { PATH, HOME: '/home/someone', CLAUDE_PROJECT_DIR: project };
  return spawnSync('/bin/sh', ['-c', renderGuardCommand({ allow, deny })], { input, env, encoding: 'utf8' });
}

function allows(limits, tool_name, tool_input) {
  const { status, stdout, stderr } = runGuard(limits, JSON.stringify({ tool_name, tool_input }));
  expect([status, stderr]).toEqual([0, '']);
  return stdout === '' || JSON.parse(stdout).hookSpecificOutput.permissionDecision !== 'deny';
}

const SCOPED = { allow: ['Bash(git log *)', 'Bash(head:*)', 'Bash(npm test)'] };
const NO_RM = { allow: ['Bash'], deny: ['Bash(rm *)'] };
const isCheckedAsRm = (command) => findUses([{ name: 'Bash', input: { command } }], 'Bash(rm *)').length > 0;

test.each([
  'git log',
  'npm test',
  'git log -3 | head -1 && npm test',
  `git log --format='%h; $(x) > "y"' --grep="a|b$" -- café\\ x`,
  'git log 2>&1',
  'npm test 2>/dev/null',
  'git log \\\n  -3 # rm x',
  "head <<'EOF'\n$(rm x)\nEOF",
  'head < notes.txt',
  'git log --output=elsewhere',
])('a scope allows %j', (command) => expect(allows(SCOPED, 'Bash', { command })).toBe(true));

test.each([
  ...['; ', ' && ', ' || ', ' | ', ' & ', '\n', ' # x\n', " # '\n"].map((between) => `git log${between}rm x`),
  ...['$(rm x)', '"$(rm x)"', '`rm x`', '"`rm x`"', '<(rm x)', '${x@P}', "$'\\''; rm x #'", '"$\\\n(rm x)"'].map(
    (word) => `git log ${word}`,
  ),
  ...['> x', '>> x', '&> x', '>&x', '2>x', '<> x', '>/dev/null.txt', '"x'].map((tail) => `git log ${tail}`),
  'git log \\\\; rm x',
  'head <<EOF\n$(rm x)\nEOF',
  "head <<'EOF'\nx\nEOF\nrm x",
  "head <<'EOF'; rm x\nx\nEOF",
  'GIT_PAGER=x git log',
  './git log',
  'git logs',
  'npm test -u',
  'cd elsewhere && npm test',
  '',
])('a scope refuses %j', (command) => expect(allows(SCOPED, 'Bash', { command })).toBe(false));

test.each([
  ...['rm x', 'rm', 'ls; rm x', 'ls | xargs rm', '/bin/rm x', '"rm" x', 'A=1 rm x', 'sudo -n rm x', 'echo $(rm x)'],
  ...[
    'echo "a $(rm x)"',
    'echo `rm x`',
    "sh -c 'ls; rm x'",
    'eval rm x',
    'find . -exec rm {} +',
    'if a; then rm x; fi',
  ],
  ...['(rm x)', 'timeout 5 rm x', 'cat <<EOF\na\nEOF\nrm x'],
])('a denied scope refuses %j, which a check also finds', (command) => {
  expect([allows(NO_RM, 'Bash', { command }), isCheckedAsRm(command)]).toEqual([false, true]);
});

test.each(['ls > x', 'echo "rm x"', 'rmdir x', 'git rm x', 'echo $(date)', 'command -v rm', 'cat <<EOF\nrm x\nEOF'])(
  'a denied scope allows %j, which no check finds',
  (command) => expect([allows(NO_RM, 'Bash', { command }), isCheckedAsRm(command)]).toEqual([true, false]),
);

test('the guard and the checks agree on any line', () => {
  const simple = fc.constantFrom('rm x', 'ls', "echo 'a; rm b'", 'A=1 rm y', 'env ls > z', 'echo "$(rm x)"', 'ls 2>&1');
  const part = fc.tuple(simple, fc.constantFrom('; ', ' && ', ' | ', '\n', ' # rm x\n')).map((pair) => pair.join(''));
  const line = fc.array(part, { maxLength: 3 }).map((parts) => `${parts.join('')}ls`);
  const agree = (command) => allows(NO_RM, 'Bash', { command }) !== isCheckedAsRm(command);
  fc.assert(fc.property(line, agree), { seed: 1, numRuns: 40 });
});

test.each([
  ['docs/**', 'docs/a/b.md', true],
  ['./docs', 'docs/a.md', true],
  ['/docs/*.{md,txt}', 'docs/a.txt', true],
  ['docs/*.md', 'docs/a/b.md', false],
  ['docs/**', 'docs-old/a.md', false],
  ['docs/**', 'src/docs/a.md', false],
  ['docs/**', 'docs/link/new.md', false],
  ['*.md', 'src/a.md', true],
  ['**', '/elsewhere/a.md', false],
  ['~/notes/**', '/home/someone/notes/a', true],
  ['//elsewhere/\\[a\\]/**', '/elsewhere/[a]/b', true],
])('Write(%s) on %s: %s', (scope, path, isAllowed) => {
  const file_path = path.startsWith('/') ? path : join(project, path);
  expect(allows({ allow: [`Write(${scope})`] }, 'Write', { content: '{"file_path":"x"}', file_path })).toBe(isAllowed);
});

const MIXED = {
  allow: ['Read', 'Write', 'WebFetch(domain:*.example.com)', 'Task(a, b)', 'mcp__db__find', 'mcp__wiki', 'Bash(git *)'],
  deny: ['Read(.env)', 'Edit(secrets/**)', 'mcp__wiki__delete*', 'Bash(* --output*)'],
};

test.each([
  ['Read', { file_path: `${project}/a/.env` }, false],
  ['Read', { file_path: `${project}/a/.envoy` }, true],
  ['Write', { file_path: `${project}/docs/link/key` }, false],
  ['Write', { file_path: `${project}/docs/key` }, true],
  ['WebFetch', { url: 'https://Docs.example.com:8443/a' }, true],
  ['WebFetch', { url: 'https://docs.example.com.test/' }, false],
  ['WebFetch', { url: 'https://docs.example.com@other.test/' }, false],
  ['WebFetch', { url: 'https://other.test/.example.com' }, false],
  ['Agent', { subagent_type: 'b' }, true],
  ['Agent', {}, false],
  ['mcp__db__find', {}, true],
  ['mcp__db__find__all', { tool_name: 'mcp__db__find' }, false],
  ['mcp__db__added_later', {}, false],
  ['mcp__wiki__added_later', {}, true],
  ['mcp__wiki__delete_page', {}, false],
  ['Bash', { command: 'git log --output=x' }, false],
])('%s with %j: %s', (tool, input, isAllowed) => expect(allows(MIXED, tool, input)).toBe(isAllowed));

test('a guard that cannot run, or cannot read the call, blocks it', () => {
  expect(runGuard(SCOPED, '{}', project).status).toBe(2);
  expect(runGuard(SCOPED, 'not JSON').stdout).toContain('"deny"');
});
