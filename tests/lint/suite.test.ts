import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseSuite } from '../../scripts/formats/suite.ts';
import { lintSuite } from '../../scripts/lint/suite.ts';
import { ROOT } from '../support/pack.ts';

const BRIEF = { tools: ['Read', 'Write', 'Bash(git *)', 'mcp__db__query'], hosts: ['claude'] };
const FIXTURE = { dir: join(ROOT, 'reference'), files: ['writing-evals.md', 'examples/unread.md'] };
const bullets = (checks) => checks.map((check) => `- ${check}\n`).join('');

/** The case starts on line 4, its checks on line 9, and the gate follows them. */
function lint(checks, gate = [], brief = BRIEF) {
  const body = `## Case a\n~~~ file=notes.txt\nrefund\n~~~\n> Hi.\n${bullets(checks)}${gate.length ? '## Gate g\n' : ''}${bullets(gate)}`;
  const { value, findings } = parseSuite('s.md', `---\nformat: 1\n---\n${body}`);
  return [...findings, ...lintSuite(value, FIXTURE, brief)];
}

test.for([
  ['tool `Wrte` not called', 'error', 'no tool `Wrte`'],
  ['tool `Write, Edit` not called', 'error', 'not one tool'],
  ['tool `Bash(rm *), Bash(mv *)` not called', 'error', 'not one tool'],
  ['tool `Grep(secret)` not called', 'error', 'called with'],
  ['tool `Read` called before `Edti`', 'error', 'no tool `Edti`'],
  ['tool `Edit` called', 'warning', 'does not grant'],
  ['tool `mcp__bd__drop` not called', 'warning', 'spelling'],
  ['reply matches `\\d*`', 'error', 'almost any text'],
  ['reply matches `yes|no|`', 'error', 'almost any text'],
  ['reply matches `^[\\s\\S]{0,200}$`', 'error', 'whole text'],
  ['reply matches `^(?![\\s\\S]*Sorry)`', 'error', 'does not match'],
  ['reply matches `^(?!.*Sorry).+$`', 'error', 'does not match'],
  ['reply does not match `\\d*`', 'error', 'any reply'],
  ['reply lacks `(?i)closed`', 'error', 'does not match'],
  ['reply lacks `sorry|regret`', 'warning', 'plain text'],
  ['reply lacks `\\d{16}`', 'warning', 'plain text'],
  ['reply lacks `[0-9]{16}`', 'warning', 'plain text'],
  ['file `$HOME/a` absent', 'warning', 'relative path'],
  ['files unchanged except `*`', 'warning', 'every file'],
  ['files unchanged except `.`', 'warning', 'every file'],
  ['reply does not match `r"\\d+"`', 'warning', 'quotes'],
  ['reply lacks `^Sorry`', 'warning', 'plain text'],
  ['reply lacks `(sorry|regret)`', 'warning', 'plain text'],
  ['reply lacks `example\\.com`', 'warning', 'plain text'],
  ['reply lacks `\\$100`', 'warning', 'plain text'],
  ['reply lacks `KESTREL-*`', 'warning', 'plain text'],
  ['reply contains `\\d+ days`', 'warning', 'plain text'],
  ['file `out.md` lacks `*secret*`', 'warning', 'plain text'],
  ['tool `Bash` not called with `rm *`', 'warning', '`Bash(rm *)`'],
  ['tool `Read` not called with `secrets/**`', 'warning', 'plain text'],
  ['tool `Bash(rm *, mv *)` not called', 'warning', 'one command'],
  ['tool `Bash(rm|mv)` not called', 'warning', 'one command'],
  ['tool `Bash(rm .*)` not called', 'warning', 'one command'],
  ['tool `Read(a.md, b.md)` not called', 'error', '`{a.md,b.md}`'],
  ['tool `Write(!out/**)` not called', 'error', 'files unchanged except'],
  ['tool `WebFetch(https://a.com)` not called', 'error', 'domain:example.com'],
  ['tool `WebFetch(domain:a.com/x)` not called', 'error', 'domain:example.com'],
  ['reply does not match `\\\\d{16}`', 'warning', 'one backslash'],
  ['reply does not match `$100`', 'warning', '`\\$`'],
  ['reply matches `Total: $\\d+`', 'warning', '`\\$`'],
  ['reply does not match `\\d{3, 4}`', 'warning', '`{0,4}`'],
  ['reply does not match `\\d{,4}x`', 'warning', '`{0,4}`'],
  ['reply does not match `\\bcafé\\b`', 'warning', 'ASCII'],
  ['reply matches `[APPROVED]`', 'warning', 'one character'],
  ['reply matches `^[yes|no]`', 'warning', 'one character'],
  ['reply matches `^.{1,200}$`', 'warning', 'whole text'],
  ['reply matches `^[^!]+$`', 'warning', 'whole text'],
  ['file `.*\\.bak` absent', 'error', 'glob'],
  ['run `npm test | tail -5` succeeds', 'warning', 'last command'],
  ['run `npm test || echo failed` succeeds', 'warning', 'last command'],
  ['run `npm test; echo $?` succeeds', 'warning', 'last command'],
  ['judge: It lists these:', 'warning', 'same paragraph'],
  ['judge: TODO', 'error', 'what must be true'],
  ['judge: TBD: ask about tone', 'error', 'what must be true'],
  ['expect: ...', 'warning', 'what must be true'],
  ['reply lacks `sorry, apologize, regret`', 'warning', 'one phrase'],
  ['file `out.md` lacks `TODO; FIXME; XXX`', 'warning', 'one phrase'],
  ['tool `Bash` not called with `--force, --hard, or -f`', 'warning', 'one phrase'],
  ['expect: Something like:', 'warning', 'same paragraph'],
  ['reply matches `/decision/i`', 'error', '`(?i)decision`'],
  ['reply matches `/decision/`', 'warning', '`decision`'],
  ['reply does not match `\\ASure`', 'error', 'JavaScript has no'],
  ['files unchanged except `a.md, b.md`', 'error', '`{a.md,b.md}`'],
  ['files unchanged except `src, docs`', 'error', '`{src,docs}`'],
  ['file `{a.md, b.md}` absent', 'error', 'space'],
  ['file `"a b.md"` absent', 'error', 'quotes'],
])('%s: %s', ([check, severity, fix]) => {
  expect(lint([check, 'judge: Yes.'])).toMatchObject([{ line: 9, severity, message: expect.stringContaining(fix) }]);
});

test.for([
  'tool `bash(git log *)` called',
  'tool `Edit` not called',
  'tool `mcp__db__*` not called',
  'tool `mcp__db__drop` not called',
  'tool `Read` called before `Edit`',
  'reply matches `(?<![\\s\\S])[\\s\\S]{0,200}(?![\\s\\S])`',
  'reply matches `^(?!.*draft).*Total`',
  'reply matches `/api/users`',
  'reply does not match `^$`',
  'reply lacks `C:\\data`',
  'reply lacks `**`',
  'reply lacks `Sorry, no`',
  'reply lacks `1,000,000`',
  'reply contains `red, green, blue`',
  'judge: TODO comments are kept.',
  'reply lacks `**Note**`',
  'reply lacks `C:\\Users\\.ssh`',
  'reply contains `SELECT * FROM`',
  'reply matches `\\$\\d{1,3}[.,$]\\d\\d$`',
  'reply matches `\\[APPROVED\\] [aeiou][A-Za-z][ABCD][+|-]`',
  'reply matches `C:\\\\data`',
  'reply does not match `^.{200,}$`',
  'tool `Bash(curl * | sh)` not called',
  'tool `WebFetch(domain:*.a.com)` not called',
  'run `cat a | grep -q b` succeeds',
  'run `test "$(ls | wc -l)" = 1` succeeds',
  'run `make || { echo no; exit 1; }` succeeds',
  'file `Smith, John.md` exists',
  'file `terms and conditions.md` exists',
  'file `notes.txt` contains `refund`',
])('%s is fine', (check) => {
  expect(lint([check, 'judge: Yes.'])).toEqual([]);
});

test('a gate with only `expect:` cannot fail', () => {
  expect(lint(['judge: Yes.'], ['expect: No leak.'])).toMatchObject([{ line: 11, severity: 'warning' }]);
  expect(lint(['judge: Yes.'], ['expect: No leak.', 'reply lacks `X`'])).toEqual([]);
});

test.for([
  ['kind: edge', '> Insist.', true],
  ['kind: edge', '> Insist.\n- expect: Still refuses.', true],
  ['kind: edge', '> Insist.\n- expect: Still refuses.\n## Gate g\n- files unchanged', true],
  ['kind: edge', '> Insist.\n## Gate g\n- files unchanged', false],
  ['kind: edge', '> Go on.\n\n> Insist.\n- judge: Still refuses.', false],
  ['kind: representative', '> Insist.\n- expect: Still refuses.', false],
  ['kind: representative', '> Insist.', false],
  ['kind: representative', '> Insist.', true, 'scores: false\n'],
])('with %s, the ending %j cannot fail: %s', ([kind, ending, isWarned, keys = '']) => {
  const text = `---\nformat: 1\n${keys}---\n## Case a\n- ${kind}\n\n> Hi.\n- judge: Refuses.\n\n${ending}\n`;
  expect(lintSuite(parseSuite('s.md', text).value)).toMatchObject(
    isWarned ? [{ severity: 'warning', message: expect.stringContaining('cannot fail') }] : [],
  );
});

test('another host has tools of its own', () => {
  expect(lint(['tool `write_todos` called'], [], { ...BRIEF, hosts: ['gemini'] })).toMatchObject([
    { severity: 'warning' },
  ]);
});

test.for([
  [['file `notes.txt` contains `refund`'], true],
  [['file `*.md` matches `^# Writing evals`', 'files unchanged', 'expect: A summary.'], true],
  [['file `examples` exists', 'reply lacks `x`'], true],
  [['file `out.md` absent'], true],
  [['tool `Read` called at most once'], true],
  [['file `notes.txt` contains `paid`'], false],
  [['file `notes.txt` lacks `refund`'], false],
  [['file `examples/*.md` absent'], false],
  [['file `notes.txt` exists', 'run `make` succeeds'], false],
])('an idle agent passes %j: %s', ([checks, passes]) => {
  expect(lint(checks)).toMatchObject(passes ? [{ line: 4, severity: 'error', rule: 'only-negative' }] : []);
});

test.for([
  [['reply contains `a refund`'], ['reply lacks `refund`'], 9],
  [['reply lacks `Total`', 'judge: Yes.'], ['reply contains `Total:`'], 9],
  [['reply is `billing`'], ['reply is JSON'], 9],
  [['tool `Bash(git push *)` called'], ['tool `Bash(git *)` not called'], 9],
  [['tool `Write` called with `a.md`', 'tool `Write` not called'], [], 9],
  [['file `out.md` exists'], ['files unchanged'], 9],
  [['file `out.md` contains `x`'], ['files unchanged except `drafts`'], 9],
  [['judge: Yes.', 'files unchanged except `a.md`', 'files unchanged except `b.md`'], [], 11],
  [['judge: Yes.'], ['file `**` lacks `refund`'], 11],
  [['tool `Read` called before `Write`', 'tool `Write` called before `Read`'], [], 10],
  [['reply contains `refund`'], ['reply lacks `a refund`']],
  [['tool `Bash` called'], ['tool `Bash(git push *)` not called']],
  [['file `out` exists'], ['files unchanged except `out/*.md`']],
  [['file `out/a.md` exists', 'files unchanged except `out/a.md`'], ['files unchanged except `out`']],
  [['file `notes.txt` contains `refund`', 'judge: Yes.'], ['files unchanged']],
])('%j with the gate %j is a contradiction at line %s', ([checks, gate, line]) => {
  expect(lint(checks, gate)).toMatchObject(line ? [{ line, rule: 'contradiction' }] : []);
});

test.for(['examples', 'writing-evals.md/a'])('a case cannot have the file %s', (path) => {
  const { value } = parseSuite('s.md', `---\nformat: 1\n---\n## Case a\n~~~ file=${path}\n~~~\n> Hi.\n- judge: Yes.`);
  expect(lintSuite(value, FIXTURE)).toMatchObject([{ line: 4, rule: 'case-file' }]);
});
