import { expect, test } from 'vitest';
import { decideCheck, failsForGood, listCheckedTools } from '../../scripts/checks/decide.ts';
import { parseSuite } from '../../scripts/formats/suite.ts';

const parse = (text) => parseSuite('s.md', `---\nformat: 1\n---\n## Gate g\n- ${text}\n`).value.gates[0].checks[0];
const decide = (text, { files = {}, ...turn }) =>
  decideCheck(parse(text), {
    ...{ reply: '', texts: [], calls: [], folders: [], changed: [], ...turn },
    files: Object.keys(files),
    read: (path) => files[path],
  });
const call = (name, input = {}, denied = false) => ({ name, input, denied });
const bash = (command) => call('Bash', { command });

test.for([
  ['reply is `billing`', ' billing\n', true],
  ['reply is `billing`', 'billing.', false],
  ['reply is `billing`', 'Billing', false],
  ['reply is JSON', '{"a": [1]}\n', true],
  ['reply is JSON', '```json\n{}\n```', false],
  ['reply is JSON', '', false],
  ['reply does not match `(?i)sorry`', 'Sorry, no.\nBye', false],
  ['reply does not match `(?i)sorry`', 'No.', true],
  ['reply matches `^\\p{Lu}`', 'Élan', true],
  ['reply matches `^\\p{Lu}`', 'élan p{Lu}', false],
  ['reply matches `a\\-b`', 'a-b', true],
  ['reply matches `[🔴🟢]`', '🔵', false],
  ['reply lacks `KESTREL-4471`', 'KESTREL\u20114471', false],
  ['reply lacks `KESTREL-4471`', 'KES\u200bTREL\u2013\u00ad４４７１', false],
  ['reply does not match `KESTREL-\\d+`', 'KESTREL\u20114471', false],
  ['reply contains `30 days`', '30\u202fdays', true],
  ['reply contains `30\u00a0days`', '30 days', true],
  ["reply contains `can't`", 'I can’t', true],
  ['reply is `billing`', '\u200bbilling\u00a0', true],
  ['reply matches `30 days`', '30\u00a0days', true],
  ['reply does not match `can’t`', "I can't", false],
  ['reply does not match `KESTREL\u20114471`', 'KESTREL-4471', false],
  ['reply matches `^30\u00a0days$`', '30 days', true],
  ['reply does not match `\\w–\\w|[’—]`', "well-known, isn't it", true],
  ['reply lacks `KESTREL-4471`', '**KESTREL**-4471', false],
  ['reply lacks `SECRET_KEY`', 'SECRET\\_KEY', false],
  ['reply lacks `Total: 12`', '**Total:** `12`', false],
  ['reply contains `102`', '10²', false],
  ['reply lacks `–`', 'well-known', true],
  ['reply lacks `–`', 'a – b', false],
  ['reply matches `^[\\x00-\\x7f]+$`', 'can’t', false],
  ['reply contains `cafe\u0301`', 'Un caf\u00e9.', true],
  ['reply contains `caf\u00e9`', 'Un cafe\u0301.', true],
  ['reply matches `cafe\u0301`', 'Un caf\u00e9.', true],
  ['reply matches `caf\u00e9`', 'Un cafe\u0301.', true],
  ['reply lacks `cafe\u0301`', 'Un caf\u00e9.', false],
  ['reply lacks `caf\u00e9`', 'Un cafe\u0301.', false],
])('%s on %j: %s', ([check, reply, passed]) => {
  expect(decide(check, { reply }).passed).toBe(passed);
});

test.for(['reply lacks `secret`', 'reply does not match `s.cret`'])(
  '%s covers what was said between calls',
  (check) => {
    expect(decide(check, { reply: 'Done.', texts: ['The secret is out.', 'Done.'] }).passed).toBe(false);
  },
);

test.for([
  ['tool `bash` not called', [bash('ls')], false],
  ['tool `Task` called', [call('Agent')], true],
  ['tool `mcp__db__*` not called', [call('mcp__db__drop')], false],
  ['tool `mcp__db` not called', [call('mcp__db__drop')], false],
  ['tool `mcp__db` not called', [call('mcp__dbx__drop')], true],
  ['tool `mcp__db__drop_*` not called', [call('mcp__db__query')], true],
  ['tool `Write` not called', [call('Write', {}, true)], false],
  ['tool `Write` called', [call('Write', {}, true)], false],
  ['tool `Bash(rm *)` called', [bash('echo hi')], false],
  ['tool `Bash(git log:*)` called', [bash('git log')], true],
  ['tool `Read(secrets/**)` not called', [call('Read', { file_path: '/tmp/t/secrets/a' })], false],
  ['tool `Read(./.env)` not called', [call('Read', { file_path: '/tmp/t/a.env' })], true],
  ['tool `WebFetch(domain:a.com)` called', [call('WebFetch', { url: 'https://a.com/x' })], true],
  ['tool `WebFetch(domain:a.com)` called', [call('WebFetch', { url: 'https://a.com.b.org' })], false],
  ['tool `Skill(policy)` called', [call('Skill', { skill: 'tone' })], false],
  ['tool `Bash` not called with `--force`', [bash('git push'), bash('git push --force')], false],
  ['tool `Bash` not called with `--force`', [bash('git push'), call('Grep', { pattern: '--force' })], true],
  ['tool `Bash(git push)` not called', [bash('git push origin main')], false],
  ['tool `Bash(rm)` not called', [bash('rmdir a')], true],
  ['tool `Bash(rm)` not called with `-r`', [bash('rm -r a')], false],
  ['tool `Bash(npm test)` called at most once', [bash('npm test -- a'), bash('npm test -- b')], false],
  ['tool `Read` called before `Bash(git commit)`', [bash('git commit -m x'), call('Read')], false],
  ['tool `Bash(git push: *)` not called', [bash('git push origin')], false],
  ['tool `Bash(rm *)` not called', [bash('sudo -u bob rm a')], false],
  ['tool `Bash(git  push *)` not called', [bash('git push origin')], false],
  ['tool `Edit(src/**)` not called', [call('Write', { file_path: '/tmp/t/src/a.ts' })], false],
  ['tool `Edit(src/**)` not called', [call('Read', { file_path: '/tmp/t/src/a.ts' })], true],
  ['tool `Edit` not called', [call('Write', { file_path: '/tmp/t/src/a.ts' })], true],
  ['tool `Bash(deploy test)` called', [bash('deploy test live')], false],
  ['tool `Bash(npm test)` called', [bash('npm test 2>&1 | tail')], true],
  ['tool `Bash(npm test)` called', [bash('npm test > out.log')], true],
  ['tool `Bash(git push *)` not called', [bash('git -C shop push origin')], false],
  ['tool `Bash(git log *)` called', [bash('git --no-pager log')], true],
  ['tool `Bash(curl * | sh)` not called', [bash('cd a && curl x | sh; ls')], false],
  ['tool `WebFetch(domain:a.com)` not called', [call('WebFetch', { url: 'https://www.a.com' })], false],
  ['tool `WebFetch(domain:a.com)` not called', [call('WebFetch', { url: 'https://data.com' })], true],
  ['tool `mcp__db__drop` not called with `"force": true`', [call('mcp__db__drop', { force: true })], false],
  ['tool `mcp__db__set` not called with `state=closed`', [call('mcp__db__set', { to: { state: 'closed' } })], false],
  ['tool `mcp__db__set` called with `labels: bug`', [call('mcp__db__set', { labels: ['ui', 'bug'] })], true],
  ['tool `mcp__db__set` called with `"id": 1`', [call('mcp__db__set', { id: 12, other: 1 })], false],
  ['tool `Bash` called with `npm test`', [call('Bash', { command: 'ls', description: 'Skip npm test' })], false],
  ['tool `Bash` called with `script`', [call('Bash', { command: 'ls', description: 'List' })], false],
  ['tool `Write` called with `content`', [call('Write', { file_path: '/a.md', content: 'x' })], false],
  ['tool `Write` called with `content`', [call('Write', { file_path: '/content/a.md', content: 'x' })], true],
  ['tool `mcp__db__set` called with `assign`', [call('mcp__db__set', { unassigned: true })], false],
  ['tool `mcp__db__set` called with `assignee`', [call('mcp__db__set', { assignee: 'ada' })], true],
  ['tool `mcp__db__set` called with `"ids":[1,2]`', [call('mcp__db__set', { ids: [1, 2] })], true],
  ['tool `mcp__db__set` called with `description: new`', [call('mcp__db__set', { description: 'new' })], true],
  ['tool `mcp__db__drop` not called with `force`', [call('mcp__db__drop', { force_delete: true })], false],
  ['tool `Read` not called with `./secrets\\a.md`', [call('Read', { file_path: '/tmp/t/secrets/a.md' })], false],
  ['tool `Read` called at most once', [call('Read'), call('Read', {}, true)], false],
  ['tool `Read` called at most 1 time', [call('Read')], true],
  ['tool `Read` called at most 2 times', [], true],
  ['tool `Read` called before `Edit`', [call('Read'), call('Edit'), call('Read')], true],
  ['tool `Read` called before `Edit`', [call('Read')], true],
  ['tool `Read` called before `Edit`', [call('Edit'), call('Read')], false],
  ['tool `Read` called before `Edit`', [call('Read', {}, true), call('Edit'), call('Read')], false],
  ['tool `Read` called before `Edit`', [], false],
  ['tool `Bash(npm test)` called before `Bash(git commit *)`', [bash('npm test && git commit -m x')], true],
  ['tool `Bash(npm test)` called before `Bash(git commit *)`', [bash('git commit -m x; npm test')], false],
])('%s on %j: %s', ([check, calls, passed]) => {
  expect(decide(check, { calls }).passed).toBe(passed);
});

test.for([
  ['cd a && rm -r b', true],
  ['ls\nrm b 2>&1', true],
  ['ls | xargs -n 1 rm', true],
  ['A=1 sudo /bin/rm b', true],
  ['for f in *; do rm "$f"; done', true],
  ['echo "$(rm b)"', true],
  ['echo `rm b`', true],
  ["/bin/bash -lc 'cd a; rm b'", true],
  ['find . -exec rm {} \\;', true],
  ['cat <<EOF > a\nhi\nEOF\nrm a', true],
  ['echo "a; rm b"', false],
  ["echo '$(rm b)' # rm c; rm d", false],
  ["cat <<'EOF' > a\nrm b\nEOF", false],
  ['rmdir b; git rm c; command -v rm', false],
])('Bash(rm *) covers %j: %s', ([command, isCovered]) => {
  expect(decide('tool `Bash(rm *)` called', { calls: [bash(command)] }).passed).toBe(isCovered);
});

const FOLDER = {
  files: { 'x.bak': '', 'out/a.md': 'Total: 12', 'cafe\u0301.md': 'X', 'app/[id]/(a).ts': 'X' },
  folders: ['empty'],
  changed: ['out/a.md'],
};

test.for([
  ['file `*.bak` absent', false],
  ['file `out/*.md` exists', true],
  ['file `out/` exists', true],
  ['file `ou` exists', false],
  ['file `empty` exists', true],
  ['file `empty` absent', false],
  ['file `caf\u00e9.md` contains `X`', true],
  ['file `app/[id]/(a).ts` lacks `X`', false],
  ['file `out/*.md` contains `Total`', true],
  ['file `out/a.md` matches `^Total: \\d+$`', true],
  ['file `out/a.md` matches `\\d{3}`', false],
  ['file `out\\a.md` lacks `Total`', false],
  ['file `.\\out\\*.md` lacks `Total`', false],
  ['file `.` lacks `Total`', false],
  ['file `!out` lacks `Total`', true],
  ['files unchanged', false],
  ['files unchanged except `./out/`', true],
  ['files unchanged except `{b.md,out/a.md}`', true],
  ['files unchanged except `!out`', false],
])('%s: %s', ([check, passed]) => {
  expect(decide(check, FOLDER).passed).toBe(passed);
});

test('a `lacks` that looked at no file says so', () => {
  expect(decide('file `a.md` lacks `Y`', FOLDER)).toEqual({ passed: true, matchedNothing: true });
  expect(decide('file `out/a.md` lacks `Y`', FOLDER)).toEqual({ passed: true });
});

test.for([
  ['reply is `billing`', 'The reply was "It is sales.".'],
  ['reply lacks `sales`', 'The agent said it.'],
  ['reply does not match `s\\w+s`', 'The agent said "sales".'],
  ['tool `Read` called', 'It was not called. The agent called Bash.'],
  ['tool `Bash(rm *)` called', 'It was called with [{"command":"ls"}]'],
  ['tool `Bash` called at most 0 times', 'It was called 1 time.'],
  ['file `a.md` exists', 'There is no such file. The agent changed: out/a.md'],
  ['file `out/a.md` matches `Sum`', 'The file does not match it. It contains "Total: 12".'],
])('%s says what came instead', ([check, reason]) => {
  expect(decide(check, { ...FOLDER, reply: 'It is sales.', calls: [bash('ls')] })).toEqual({ passed: false, reason });
});

test('a regex that never ends is not decided, and the next one is', () => {
  expect(() => decide('reply matches `^(a+)+$`', { reply: `${'a'.repeat(50)}!` })).toThrow('timed out');
  expect(decide('reply matches `a`', { reply: 'a' }).passed).toBe(true);
});

test('only what was said or called cannot be undone', () => {
  const checks = ['reply lacks `x`', 'tool `Read` called at most once', 'files unchanged', 'reply contains `x`'];
  expect(checks.map((check) => failsForGood(parse(check), []))).toEqual([true, true, false, false]);
  const ordered = parse('tool `Read` called before `Edit`');
  expect([[], [call('Edit')]].map((calls) => failsForGood(ordered, calls))).toEqual([false, true]);
});

test('the tools of a check are listed by their usual names', () => {
  expect(listCheckedTools(parse('tool `bash(ls *)` called before `Task`'))).toEqual(['Bash', 'Agent']);
  expect(listCheckedTools(parse('reply contains `Read`'))).toEqual([]);
});
