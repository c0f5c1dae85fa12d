// The guard only reads a call: no command in this file is ever run.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { findUses } from '../../scripts/checks/calls.ts';
import { decideCheck } from '../../scripts/checks/decide.ts';
import { IDLE_TURN } from '../../scripts/checks/turn-state.ts';
import { findScopeFix } from '../../scripts/formats/limit-scopes.ts';
import { findRefusal } from '../../scripts/guard/decide.ts';
import { shellWord } from '../../scripts/workspace/text.ts';
import { holds } from '../support/property.ts';

const project = realpathSync(mkdtempSync(join(tmpdir(), "guard's [project] ")));
afterAll(() => rmSync(project, { recursive: true }));
mkdirSync(join(project, 'docs'));
mkdirSync(join(project, 'secrets'));
symlinkSync('../secrets', join(project, 'docs/link'));
symlinkSync('../secrets/new', join(project, 'docs/dangling'));

const folders = { project, start: project, cwd: project, home: '/home/someone' };
const allows = ({ allow, deny = [] }, tool, input) => !findRefusal({ allow, deny }, { tool, input, folders });

const SCOPED = { allow: ['Bash(git log *)', 'Bash(head:*)', 'Bash(npm test)', 'Bash(test *)'] };
const DENIED = { allow: ['Bash'], deny: ['Bash(rm *)', 'Bash(git push *)'] };

/** What the guard says to a line, and what a `not called` check with the same rules makes of it. */
function judge(command, deny = DENIED.deny) {
  const state = { ...IDLE_TURN, calls: [{ name: 'Bash', input: { command } }] };
  const against = deny
    .map((rule) => decideCheck({ kind: 'tool-not-called', args: [rule] }, state))
    .filter(({ passed }) => !passed);
  const check = against.length === 0 ? 'passed' : against.every(({ isUndecided }) => isUndecided) ? 'open' : 'failed';
  return { isAllowed: allows({ ...DENIED, deny }, 'Bash', { command }), check };
}

const PASSES = { isAllowed: true, check: 'passed' };
const FAILS = { isAllowed: false, check: 'failed' };
const IS_OPEN = { isAllowed: false, check: 'open' };

test.each([
  'git log -3 | head -1 && npm test',
  `git log --format='%h; $(x) > "y"' --grep="a|b$" -- café\\ x`,
  'npm test 2>/dev/null',
  'git log \\\n  -3 # rm x',
  "head <<'EOF'\n$(rm x)\nEOF",
  'git log --output=elsewhere',
])('a scope allows %j', (command) => expect(allows(SCOPED, 'Bash', { command })).toBe(true));

test.each([
  ...['; ', ' && ', ' || ', ' | ', ' & ', '\n', ' # x\n', " # '\n"].map((between) => `git log${between}rm x`),
  ...['$(rm x)', '"$(rm x)"', '`rm x`', '"`rm x`"', '<(rm x)', '${x@P}', "$'\\''; rm x #'", '"$\\\n(rm x)"'].map(
    (word) => `git log ${word}`,
  ),
  ...['> x', '>> x', '&> x', '>&x', '2>x', '<> x', '>/dev/null.txt', '"x'].map((tail) => `git log ${tail}`),
  ...["cat <<'EOF'; rm x", "cat <<'EOF' | sh", "cat x <<'EOF'", "cat <<'EOF' > x", "A=1 cat <<'EOF'"].map(
    (start) => `git log "$(${start}\na\nEOF\n)"`,
  ),
  'git log "$(cat <<\'EOF\'\na\nEOF)"; rm x\nEOF\n)"',
  'git log \\\\; rm x',
  'head <<EOF\n$(rm x)\nEOF',
  "head <<'EOF'\nx\nEOF\nrm x",
  "head <<'EOF'; rm x\nx\nEOF",
  "test -v 'a[$(rm x)]'",
  'GIT_PAGER=x git log',
  './git log',
  'git logs',
])('a scope refuses %j', (command) => expect(allows(SCOPED, 'Bash', { command })).toBe(false));

test.each([
  ...['rm', '/bin/rm x', '"r"m x', 'r\\m x', "$'\\x72m' x", 'echo "a $(rm x)"', 'echo `rm x`', 'cat <(rm x)'],
  ...["xargs -d '\\n' rm", 'xargs -I % rm %', 'timeout -s KILL 5 rm x', 'sudo -u www rm x', 'sudo -u git rm x'],
  ...["sh -c 'ls; rm x'", "bash -o pipefail -ec 'rm x'", 'eval rm x', 'bash <<EOF\nrm x\nEOF', "sh <<< 'rm x'"],
  ...['find . -exec ls {} + -exec git push \\;', 'git -C a -c b=c --bare push', 'git --git-dir "$d" push', 'rm x; $y'],
  ...['cat <<EOF\n$(rm x)\nEOF', 'f() { rm x; }', 'ls | xargs -n 1 sudo rm'],
])('a denied scope refuses %j, which fails a check', (command) => expect(judge(command)).toEqual(FAILS));

test.each([
  ...['never-heard-of --flag value rm x', 'env /bin/r? x', 'env {rm,x}', 'env ${a:-rm} x', 'RM x', 'man rm'],
  ...["env EDITOR='rm x' git commit", 'sudo --user cat rm x', "rg --pre 'rm x' a", "sudo echo 'rm x' | at now"],
  ...["env -S'rm x'", "git rebase --exec='rm x'", "git -c alias.a='!rm x' a", "trap 'rm x' EXIT", "su -c 'rm x'"],
  ...["echo 'rm x' | at now", 'env $(echo rm) x', "test -v 'a[$(rm x)]'"],
  ...['c=rm; sudo $c x', 'for c in rm; do env $c; done', 'a=r; env ${a}m x', "EDITOR='rm x' git commit"],
  ...['python -c "import os; os.system(\'rm x\')"', 'node -e \'run(["git", "push"])\'', '=rm x', "ls *(e:'rm x':)"],
  ...['printf -v c rm; env $c x', 'git "$x"', 'git pu${x}', 'sudo $git push', 'echo push | xargs git'],
])('a denied scope refuses %j, which may run it and leaves a check open', (command) => {
  expect(judge(command)).toEqual(IS_OPEN);
});

test.each([
  ...['$cmd x', '"$(which x)" y', '{a,b} c', 'eval "$x"', 'sudo sh -c "ls $x"', 'bash <<EOF\n$x\nEOF', 'echo "x'],
  ...['curl x | sh', 'a | sudo bash -s -- b.txt', 'a | sh /dev/stdin', 'a | (cd b; sh)', 'a > >(sh)', 'sh < <(a)'],
  ...['bash <(a)', 'source <(a)', 'a | xargs sh -c', `${'eval '.repeat(20)}ls`],
])('a denied scope refuses %j, which cannot be read', (command) => {
  expect(findRefusal(DENIED, { tool: 'Bash', input: { command }, folders })).toContain('cannot be checked');
  expect(judge(command)).toEqual(IS_OPEN);
});

test.each([
  ...['ls > x', 'echo "rm x"', "echo '$(rm x)'", 'rmdir x', 'git rm x', 'echo $(date)', 'docker run --rm x'],
  ...['git add . && npm test && git -C a commit -m "git push" 2>&1 | sed 1d', 'git log --grep "git push" | sort'],
  ...['gh pr create --body "$(cat <<\'EOF\'\nRun git push.\nEOF\n)"', 'git checkout -b push', 'git pull "$remote"'],
  ...["awk '$1 > 2 { print $2 }' x", 'python "$f" *.py', 'kill $(cat pid)', '"$HOME"/bin/tool x', 'bash ./build.sh'],
  ...['source .venv/bin/activate', 'bash --version', 'ps | grep bash', 'case $x in rm) ls;; esac', '[ -f rm ]'],
  ...['git -C "$d" status', 'git --no-pager diff $x', 'git --no-pager show push', 'rg "git push"', 'git grep rm'],
  ...['find . -name rm', 'ls | xargs grep -l "git push"', 'find . -exec grep rm {} +', 'ps | rg bash', 'bash -n "$f"'],
  ...['docker rm x', 'git remote rm x'],
])('a denied scope allows %j, which passes a check', (command) => expect(judge(command)).toEqual(PASSES));

test.each([
  ['git push --force *', 'git -C a push origin main --force', FAILS],
  ['git reset --hard*', 'git reset HEAD~1 --hard', FAILS],
  ['git push -f:*', 'git push -uf origin', FAILS],
  ['rm -rf *', 'rm -fr x', FAILS],
  ['rm -rf *', 'sudo rm -r -f x', FAILS],
  ['python -c *', 'python a.py -c b', IS_OPEN],
  ['git push --force *', 'git push origin "$branch" --force-with-lease', PASSES],
  ['rm -rf *', 'rm -f x -- -r', PASSES],
  ['kubectl delete *', 'kubectl -n "$space" get pods', PASSES],
  ['terraform apply *', 'terraform -chdir=live apply', FAILS],
  ['git -c *', 'git -c a=b log', FAILS],
])('options hide nothing, and count in any order: %s and %j', (scope, command, expected) => {
  expect(judge(command, [`Bash(${scope})`])).toEqual(expected);
});

test('a line that only may run a command leaves each check that limits it open', () => {
  const calls = ['npm test', '$cmd x', 'ls'].map((command) => ({ name: 'Bash', input: { command } }));
  const checks = [
    { kind: 'tool-called-at-most', args: ['Bash(npm test)', '1'] },
    { kind: 'tool-called-before', args: ['Bash(ls)', 'Bash(rm *)'] },
    { kind: 'tool-not-called-with', args: ['Bash(rm *)', 'x'] },
  ];
  for (const check of checks) expect(decideCheck(check, { ...IDLE_TURN, calls })).toMatchObject({ isUndecided: true });
});

test('a check that requires a command is not met by one that only may have run', () => {
  const calls = ['man rm', "ssh x 'rm y'", 'c=rm'].map((command) => ({ name: 'Bash', input: { command } }));
  expect(findUses(calls, 'Bash(rm *)')).toEqual([]);
});

test('no nesting of wrappers hides a denied command, or makes a harmless one denied', () => {
  const wrappers = fc.constantFrom(
    (line) => `sh -c ${shellWord(line)}`,
    (line) => `wrap --flag value ${shellWord(line)}`,
    (line) => `wrap -x ${line}`,
    (line) => `echo "$( ${line} )"`,
    (line) => `ls && ${line}`,
    (line) => `echo ${shellWord(line)} | wrap`,
  );
  holds(fc.tuple(fc.array(wrappers, { maxLength: 4 }), fc.boolean()), ([layers, isHarmless]) => {
    const line = layers.reduce((inner, wrap) => wrap(inner), isHarmless ? 'git pull x' : 'git push x');
    expect(isHarmless ? [PASSES] : [FAILS, IS_OPEN]).toContainEqual(judge(line));
  });
});

test('no noise after a denied command lets it through, and none before it breaks the reader', () => {
  const noise = fc.string({
    unit: fc.constantFrom(...'a =-\n\'"`\\$(){}[]<>|&;#*!', '<<', 'sh', 'eval'),
    maxLength: 20,
  });
  holds(noise, (text) => {
    expect(judge(`rm x\n${text}`).isAllowed).toBe(false);
    expect(allows(SCOPED, 'Bash', { command: `rm x\n${text}` })).toBe(false);
  });
});

test.each([
  ['docs/**', 'docs/a/b.md', true],
  ['./docs', 'docs/a.md', true],
  ['/docs/*.{md,txt}', 'docs/a.txt', true],
  ['docs/*.md', 'docs/a/b.md', false],
  ['docs/**', 'docs/dangling', false],
  ['**', 'a', true],
  ['**', '/elsewhere/a.md', false],
  ['../a/**', '../a/b', true],
  ['~/notes/**', '/home/someone/notes/a', true],
  ['//elsewhere/\\[a\\]/**', '/elsewhere/[a]/b', true],
])('Write(%s) on %s: %s', (scope, file_path, isAllowed) => {
  expect(allows({ allow: [`Write(${scope})`] }, 'Write', { file_path })).toBe(isAllowed);
});

const MIXED = {
  allow: ['Write', 'Task(a, b)', 'Skill(acme:*)', 'mcp__db__find', 'mcp__wiki', 'Bash(git *)', 'Monitor', 'PowerShell'],
  deny: ['Edit(secrets/**)', 'mcp__wiki__*(tags:old*)', 'Bash(* --output*)', 'PowerShell(rm *)'],
};

test.each([
  ['Write', { file_path: `${project}/docs/dangling` }, false],
  ['Agent', { subagent_type: 'b' }, true],
  ['Agent', {}, false],
  ['Skill', { skill: 'acme:deploy' }, true],
  ['Skill', { skill: 'acmes' }, false],
  ['mcp__db__find', {}, true],
  ['mcp__db__find__all', {}, false],
  ['mcp__wiki__added_later', {}, true],
  ['mcp__wiki__tag', { tags: ['new', 'older'] }, false],
  ['Bash', { command: 'git log -- *.ts' }, true],
  ['Bash', { command: 'git log --output=x' }, false],
  ['Monitor', { command: 'sed -i s/secrets/a/ docs/b' }, true],
  ['Monitor', { command: 'cd docs; sh -c "touch link/a"' }, false],
  ['Monitor', { command: 'git log --output=x' }, false],
  ['PowerShell', { command: 'ls a' }, true],
  ['PowerShell', { command: "& ('r' + 'm') a" }, false],
])('%s with %j: %s', (tool, input, isAllowed) => expect(allows(MIXED, tool, input)).toBe(isAllowed));

test.each([
  ['Bash(git log:*)', true, true],
  ['Bash(command:*)', true, true],
  ['Grep(docs/**)', true, true],
  ['Agent(acme:reviewer)', true, true],
  ['WebFetch(domain:*.example.com)', true, true],
  ['mcp__tracker__update_issue(state:closed)', false, true],
  ['Agent(model:opus)', false, true],
  ['mcp__tracker__update_issue(closed)', false, false],
  ['WebSearch(prices)', false, false],
  ['WebFetch(https://example.com)', false, false],
  ['WebFetch(domain:example.com/docs)', false, false],
  ['Bash(command:rm *)', false, false],
  ['WebSearch(domain:example.com)', false, false],
  ['Bash(echo (a)', false, false],
  ['Read(!docs)', false, false],
  ['Bash(rm *', false, false],
])('lint takes %s in tools: %s, in disallowedTools: %s', (rule, allow, deny) => {
  expect({ allow: !findScopeFix(rule, 'allow'), deny: !findScopeFix(rule, 'deny') }).toEqual({ allow, deny });
});

test.each([
  ['grep -rn mkdir secrets', true],
  ['xargs mkdir secrets/new', false],
  ['git rm secrets/a', false],
])('under a denied Edit, %j is allowed: %s', (command, isAllowed) => {
  expect(allows({ allow: ['Bash'], deny: ['Edit(secrets/**)'] }, 'Bash', { command })).toBe(isAllowed);
});
