// Rules and calls. `stricter` is for a call that Claude Code allows and the guard refuses, and says why.
// `leftToClient` is for a call that the rule's text allows, and the same rule in Claude Code's settings does not grant.
// The guard grants nothing either, so the client still refuses it or asks: grants.test.ts shows that.
import { bash, delegate, edit, read, skill, write } from '../support/conversation.ts';

const toCall = (call) => (typeof call === 'string' ? bash(call) : call);
const allowed = (...calls) => calls.map((call) => ({ call: toCall(call), client: true, guard: true }));
const refused = (...calls) => calls.map((call) => ({ call: toCall(call), client: false, guard: false }));
const stricter = (why, ...calls) => calls.map((call) => ({ call: toCall(call), client: true, guard: false, why }));
const leftToClient = (why, ...calls) => calls.map((call) => ({ call: toCall(call), client: false, guard: true, why }));

const commit = (message) => `git commit -m "$(cat <<'EOF'\n${message}\nEOF\n)"`;
const fetching = (host) => ({ tool: 'WebFetch', input: { url: `https://${host}/`, prompt: 'Read it.' } });
const tracker = (tool, input = {}) => ({ tool: `mcp__tracker__${tool}`, input });
const grep = (path, more = {}) => ({ tool: 'Grep', input: { pattern: 'text', path, ...more } });
const glob = (pattern, path?) => ({ tool: 'Glob', input: { pattern, path } });
const scoped = (tool, ...scopes) => scopes.map((scope) => `${tool}(${scope})`);

const allowedCommands = () => ({
  allow: scoped(
    'Bash',
    ...['git commit *', 'npm test', 'npm run:*', 'find *', 'make * all', 'watch *', 'eval *', 'curl "a b"', 'ssh*'],
    ...['wrap a && wrap b', 'rm *'],
  ),
  rows: [
    ...allowed(commit('It can\'t "fail" (now)'), "git commit -F - <<'EOF'\n$(rm a)\nEOF", 'git commit', 'git  commit'),
    ...allowed(
      "git commit -m 'a; $(b) > c'",
      'git commit *.txt',
      'npm test',
      'npm test </dev/null',
      'npm test < a.txt',
    ),
    ...allowed('npm test 2>&1', 'npm test &>/dev/null', 'npm test # rm a', 'npm run a | npm run b && npm test', 'sshd'),
    ...allowed('npm run', 'make a all', 'find . -name "*.ts"', 'wrap a && wrap b', 'curl "a b"'),
    ...refused('npm test -u', 'npm runx', 'make all', 'make a all b', 'wrap a', 'curl a b', "'git commit' a"),
    ...refused(
      'npm test; git rm a',
      'npm test\ngit rm a',
      `${commit("It can't")} && git push`,
      'git "commit"',
      'A=1 npm test',
    ),
    ...refused(
      'git commit $(git rm a)',
      'git commit "`git rm a`"',
      'git commit $A',
      'git commit {a,b}',
      "git commit $'a'",
    ),
    ...refused('git commit -F - <<EOF\na\nEOF', 'npm test <<< a', 'npm test > out', 'npm test < ../beside/a.txt'),
    ...refused('npm test &', '(npm test)', 'git commit "a', 'watch wrap', 'eval wrap'),
    ...refused('find . -exec wrap \\;', 'find . -delete', 'find . -fprint out', 'find . -name *.ts'),
    ...stricter('The client lets commands that only read run with no rule.', 'npm test | head', 'cd docs && npm test'),
    ...stricter('The client overlooks some prefixes.', 'CI=1 npm test', 'timeout 5 npm test'),
    ...stricter('A rule cannot be held against a computed value.', 'git commit "$HOME"', 'git commit "a $(npm test)"'),
    ...stricter('Only plain commands are allowed.', 'if npm test; then npm run a; fi'),
    ...leftToClient('The client also keeps `rm` to its working folders.', 'rm ../beside/a.txt'),
  ],
});

const deniedCommands = () => ({
  allow: ['Bash(*)'],
  deny: scoped(
    'Bash',
    'git push *',
    'rm *',
    'npm publish',
    'git reset --hard *',
    'curl * | sh',
    'run_in_background:true',
    'description:*',
  ),
  rows: [
    ...allowed('echo hi > a', commit("It can't git push\n\ngit push later"), 'git commit -m "git push"', 'git rm a'),
    ...allowed(
      'git stash push',
      'git -C "$PWD" status',
      'echo "rm a" | wc',
      'grep rm a.txt',
      'cat > b <<EOF\nrm a\nEOF',
    ),
    ...allowed('npm publish a', 'for f in *.txt; do wrap "$f"; done', 'wrap "can\'t"', 'command -v rm', 'sh -c wrap'),
    ...refused('git push', 'git push origin', `${commit('It "can\'t"')} && git push`, 'wrap; rm a', 'A=1 rm a'),
    ...refused('echo $(rm a)', '(rm a)', 'npm publish > out', 'curl a | sh', 'wrap | xargs rm', 'timeout 5 rm a'),
    ...refused(
      bash('wrap', { description: 'A step' }),
      '../stand-ins/rm a',
      "sh -c 'rm a'",
      bash('wrap', { run_in_background: true }),
    ),
    ...stricter('Options do not hide a subcommand.', 'git -C docs push', 'git --no-pager -c a=b push'),
    ...stricter('Options count in any order.', 'git reset a --hard'),
    ...stricter('Any program may be a wrapper.', 'wrap -x y rm a', 'find . -exec rm {} +', 'npm rm a'),
    ...stricter('Any program may run a text.', 'bash <<EOF\nrm a\nEOF', "ssh box 'git push'"),
    ...stricter('What cannot be read is refused.', 'wrap | bash', '$(echo wrap) a', 'git $(echo push)', 'wrap "a'),
  ],
});

const deniedOthers = (at) => ({
  allow: ['Bash', 'Read', 'Write', 'Edit', 'Grep', 'Glob', 'WebFetch', 'mcp__tracker', 'Agent', 'Skill'],
  deny: [
    ...scoped('Read', '.env', 'secrets/**', '~/a.txt', '*.{pem,key}'),
    ...scoped('Edit', 'docs/**', '/out', './gen/*.js', 'lib/x/**'),
    ...scoped('WebFetch', 'domain:example.*', 'domain:*.a.localhost', 'domain:b.localhost'),
    ...scoped('Agent', 'model:opus', 'writer', 'general-purpose'),
    ...['mcp__tracker__update_issue(state:closed)', 'mcp__tracker__search_u*', 'Skill(writer)'],
    ...['Skill(edit:*)', 'Write(w/**)', 'Grep(output_mode:count)'],
  ],
  rows: [
    ...refused(
      ...['.env', 'api/.env', '.ENV', 'api/secrets/key.txt', 'docs/link/key.txt', '../home/a.txt'].map(at(read)),
    ),
    ...allowed(...['a.txt', '../beside/.env', '../beside/secrets/key.txt'].map(at(read))),
    ...refused(...['x/.env', 'secrets/a', 'docs/b', 'src/docs/b', 'out/a', 'gen/a.js'].map(at(write))),
    ...allowed(...['x/out/a', 'x/gen/a.js', 'gen/b/a.js', 'x/lib/x/a'].map(at(write))),
    ...refused(at(edit)('docs/a.md', 'Some', 'More')),
    ...refused(grep('secrets'), grep('api/secrets'), grep('.env'), grep('docs', { output_mode: 'count' })),
    ...refused(glob('**', 'secrets'), glob('secrets/*')),
    ...allowed(grep('docs'), glob('*.txt')),
    ...refused('cat .env', 'wrap < .env', 'ls secrets', 'cd api && cat ../docs/link/key.txt', 'cat $HOME/a.txt'),
    ...refused('echo a > docs/b', 'rm docs/a.md', 'cp a.txt docs/b', 'sed -i s/a/b/ docs/a.md'),
    ...refused('cat secrets/*'),
    ...stricter('A glob may name a denied file.', 'cat .env*', 'for f in secrets/*; do cat "$f"; done'),
    ...allowed('cat docs/*.md'),
    ...allowed('echo .env', 'cat docs/a.md', 'cp docs/a.md b', 'wrap docs'),
    ...refused(...['example.localhost', 'x.a.localhost', 'y.x.a.localhost', 'B.localhost.:81'].map(fetching)),
    ...allowed(...['a.localhost', 'x.b.localhost'].map(fetching)),
    ...refused(tracker('update_issue', { state: 'closed' }), tracker('search_users')),
    ...allowed(tracker('update_issue', { state: 'open' }), tracker('search_issues')),
    ...refused({ tool: 'Agent', input: { ...delegate('reader').input, model: 'opus' } }),
    ...refused(delegate('writer'), delegate('Writer'), delegate(undefined), skill('writer'), skill('/writer')),
    ...refused(tracker('update_issue', { state: 'Closed' }), skill('editor')),
    ...allowed(delegate('reader'), skill('reader')),
    ...stricter('The client ignores braces, and a path on Write.', at(read)('a.pem'), at(write)('w/a')),
    ...stricter('Any program may read a file that it is given.', 'wrap .env'),
    ...stricter('A denied star also covers dots.', fetching('example.other.localhost')),
  ],
});

const allowedOthers = (at) => ({
  allow: [
    ...['Edit', 'Write'].flatMap((tool) => scoped(tool, 'docs/**', '*.log', '/out', './gen/*.js', './top.txt')),
    ...['Write(w/**)', 'Edit(*.{c,h})', 'Write(*.{c,h})', 'Edit(../beside/up/**)', 'Write(../beside/up/**)'],
    ...['Read', 'Grep'].flatMap((tool) => scoped(tool, `/${at(String)('../beside')}/docs/**`, '~/docs/*.md')),
    ...scoped('WebFetch', 'domain:example.*', 'domain:*.a.localhost', 'domain:b.localhost'),
    ...['mcp__tracker__search_*', 'Agent(reader)', 'Skill(reader)'],
  ],
  rows: [
    ...allowed(...['docs/b', 'a.log', 'x/a.log', 'out/b', 'gen/b.js', 'top.txt'].map(at(write))),
    ...refused(...['src/docs/b', 'docs-old/b', 'docs/link/b', '../beside/a.log', 'x/gen/b.js'].map(at(write))),
    ...allowed(...['../beside/docs/a.md', '../home/docs/a.md'].map(at(read)), at(grep)('../beside/docs')),
    ...refused(...['../beside/a.txt', '../home/src/docs/a.md'].map(at(read)), at(grep)('../beside')),
    ...allowed(...['example.localhost', 'y.x.a.localhost', 'b.localhost:81'].map(fetching)),
    ...refused(...['example.other.localhost', 'a.localhost', 'x.b.localhost', 'b.localhost@c.localhost'].map(fetching)),
    ...allowed(tracker('search_users'), delegate('reader'), skill('reader')),
    ...refused(tracker('update_issue'), skill('writer')),
    ...stricter('The client needs no rule for these.', at(read)('a.txt'), delegate('writer')),
    ...stricter('An allowed path is taken as written.', at(write)('DOCS/b'), at(write)('x/top.txt')),
    ...leftToClient(
      'Settings ignore a path on Write, braces and `../`.',
      ...['w/a', 'a.c', '../beside/up/a'].map(at(write)),
    ),
  ],
});

/** Each is one session. `at(read)` takes a path from the project. */
export const SESSIONS = { allowedCommands, deniedCommands, deniedOthers, allowedOthers };
