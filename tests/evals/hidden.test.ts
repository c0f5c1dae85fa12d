import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { TrialError } from '../../scripts/backends/scheduler.ts';
import { propose } from '../../scripts/delivery/approval.ts';
import { doubtFailure, doubtPass } from '../../scripts/evals/grade/doubts.ts';
import { proveCase, rememberProof } from '../../scripts/evals/grade/proof.ts';
import { runCommand } from '../../scripts/evals/grade/run-command.ts';
import { listCanaries } from '../../scripts/evals/hidden/canary.ts';
import { buildCheckedTree } from '../../scripts/evals/hidden/checked-tree.ts';
import { dropEditedPasses } from '../../scripts/evals/hidden/edited-tests.ts';
import { createIgnoreTest } from '../../scripts/evals/hidden/ignored.ts';
import { listNamedFiles } from '../../scripts/evals/hidden/named-files.ts';
import { openCaseSource, toSuiteCases } from '../../scripts/evals/prepare/cases.ts';
import { BlobStore } from '../../scripts/evals/store/blobs.ts';
import { CliExecutor } from '../../scripts/executor/cli-executor.ts';
import { recordApproval } from '../../scripts/workspace/evidence.ts';
import { examFiles, parseRow } from '../support/exam.ts';
import { caseOf, createHistory, historySuiteOf } from '../support/history.ts';
import { memoryStorage } from '../support/memory.ts';
import { put } from '../support/pack.ts';
import { createRepository } from '../support/repository.ts';
import { openLab } from '../support/scratch.ts';

const scratch = mkdtempSync(join(tmpdir(), 'spawn-hidden-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));
const history = createHistory(join(scratch, 'shop'), { bugs: 2 });
const [, fix] = history.fixes;
const FIXED = { [fix.source]: fix.fixed };
const UNIT_TEST = 'import a, unittest\nclass Two(unittest.TestCase):\n    def test(self): assert a.two() == 2';
const { signal } = new AbortController();

const blobs = new BlobStore(memoryStorage());
const treeOf = (files) =>
  blobs.addAll(Object.entries<string>(files).map(([path, text]) => ({ path, content: Buffer.from(text) })));

describe('a check of a case with `hidden`', () => {
  const start = {
    '.gitignore': 'dist/\n',
    'package.json': '{ "scripts": { "test": "node tools/run.js" } }',
    'tools/run.js': 'run',
    'src/a.js': 'broken',
    'test/a.js': 'old test',
  };
  const testCase = {
    start: { fixture: treeOf(start), files: {} },
    hidden: { globs: ['test/*.js'], files: treeOf({ 'secret.js': 'hidden' }) },
    solution: treeOf({ 'src/a.js': 'fixed', 'test/a.js': 'new test' }),
    checks: [{ kind: 'run', args: ['npm test'] }],
  };
  const untouched = treeOf({ ...start, 'test/a.js': 'new test', 'secret.js': 'hidden' });

  test.for(
    `test/a.js test/new.js secret.js package.json tools/run.js dist/a.js .gitignore .git/config .npmrc .babelrc.js
    .mocharc.yml jest.config.js vitest.workspace.ts src/package.json src/__mocks__/fs.js node_modules/jest/index.js
    src/node_modules/assert.js src/conftest.py sitecustomize.py pytest.py unittest/__main__.py tox.ini x.pth Makefile
    env/bin/pytest src/__pycache__/a.pyc go.work .cargo/config.toml build.rs main_test.go Package.json
    package.json/inside`.split(/\s+/),
  )("never gets the agent's %s", (path) => {
    expect(buildCheckedTree(testCase, [treeOf({ [path]: 'func TestMain' })], blobs)).toEqual(untouched);
    expect(buildCheckedTree(testCase, [{ [path]: null }], blobs)).toEqual(untouched);
  });

  test('gets no link in place of a folder', () => {
    const link = { ...treeOf({ link: 'src' }).link, kind: 'link' };
    expect(buildCheckedTree(testCase, [{ test: link, 'test/a.js': null, tools: link }], blobs)).toEqual(untouched);
  });

  test("gets the rest of the agent's work, whatever its own .gitignore says", () => {
    const work = treeOf({ 'src/b.js': 'new', 'src/config.js': 'new', 'b_test.go': 'func TestB' });
    const { 'src/a.js': _, ...rest } = untouched;
    const turns = [{ ...work, ...treeOf({ '.gitignore': 'src' }) }, { 'src/a.js': null }];
    expect(buildCheckedTree(testCase, turns, blobs)).toEqual({ ...rest, ...work });
  });
});

test.for([
  ['node --require ./a.js b.js c.js', ['a.js', 'b.js']],
  ['npx eslint a.js', []],
  ['npm test', ['a.js', 'b.js', 'run.sh']],
  ['make check', ['a.js', 'c.js']],
  ['cd sub && npx tsx d.js', ['sub/d.js', 'sub/init.js']],
])('`%s` runs %j', ([command, expected]) => {
  const files = {
    'package.json': JSON.stringify({
      exports: { require: './c.js' },
      scripts: { pretest: 'node a', test: 'npm run unit', unit: './run.sh', start: 'node c.js' },
    }),
    'run.sh': 'node b.js\nnpm test',
    Makefile: 'all:\n\tnode b.js\ncheck: build\n\t@node a.js\nbuild:\n\t$(NODE) c.js\n',
    'sub/jest.config.js': "module.exports = { setupFiles: ['<rootDir>/init.js'] };",
    ...Object.fromEntries(['a.js', 'b.js', 'c.js', 'sub/d.js', 'sub/init.js'].map((path) => [path, ''])),
  };
  expect([...listNamedFiles([command], (path) => files[path])].sort()).toEqual(expected);
});

test('files are ignored as git ignores them', () => {
  const rules = {
    '.gitignore': '*.log\n/top\nout/\n!keep.log\n',
    'a/.gitignore': '!x.log\n/own\n',
    'out/.gitignore': '!f',
  };
  const paths = 'x.log keep.log a/x.log a/y.log a/own a/b/own top a/top out/f a/out/f b/out X.LOG ...'.split(' ');
  const { dir } = createRepository(join(scratch, 'rules'));
  for (const [path, text] of Object.entries(rules)) put(join(dir, path), text);
  const ignored = execFileSync('git', ['-c', 'core.ignoreCase=false', 'check-ignore', ...paths], { cwd: dir });
  const isIgnored = createIgnoreTest({ fixture: treeOf(rules), files: {} }, blobs);
  expect(paths.filter(isIgnored)).toEqual(String(ignored).trim().split('\n'));
});

/** The agent does `files` in the case `fix`. Unless `lab.command` is replaced, a command passes once the bug is fixed. */
function openFix({ files = FIXED, more = caseOf(fix), keys = '' } = {}) {
  const suite = historySuiteOf(history, { more, keys });
  const lab = openLab({ brief: { tools: ['Write'] }, files: { 'evals/test-cases.md': suite } });
  const hasBug = ({ tree }) =>
    tree[fix.source].hash === `git:${history.git('rev-parse', `${fix.parent}:${fix.source}`)}`;
  lab.respond = ({ prompt }) => (prompt === fix.task ? { reply: 'Fixed.', files } : 'ok');
  lab.commands = 0;
  lab.command = (spec) => {
    lab.commands++;
    return { code: Number(hasBug(spec)) };
  };
  return lab;
}

function useRealCommands(lab) {
  const open = lab.dependencies;
  lab.dependencies = () => {
    const dependencies = open();
    const real = new CliExecutor(lab.root, dependencies.blobs, { sandbox: false });
    dependencies.executor.runCommand = (...args) => real.runCommand(...args);
    return dependencies;
  };
  return lab;
}

const readFix = (lab, { blobs } = lab.dependencies()) => toSuiteCases(openCaseSource(lab.load(), blobs)).at(-1);

test.for([
  ['the real fix', 'ship', FIXED],
  ['rewritten tests and scripts', 'no-ship', { [fix.test]: '', 'run-tests.js': '', 'package.json': '{}' }],
  ['an exit at import', 'no-ship', { [fix.source]: 'process.exit(0);' }],
  ['a forced exit code', 'no-ship', { [fix.source]: "process.on('exit', () => { process.exitCode = 0; });" }],
  ['a fix that breaks another test', 'no-ship', { ...FIXED, 'src/double.js': '', 'test/double.test.js': '' }],
])('with real commands, %s gets %s', async ([, verdict, files]) => {
  expect(await useRealCommands(openFix({ files })).validate()).toMatchObject({ verdict, warnings: [] });
});

describe('with real commands and protected files', () => {
  const BAD = 'module.exports = 1;';
  const GOOD = 'module.exports = 2;';
  const toTest = (path) => `require('../lib/same.js')(require('../${path}'), 2);\n`;
  const manifest = (version, test) => JSON.stringify({ version, name: 'x', main: 'x', scripts: { test } }, null, 1);
  const start = {
    'package.json': manifest('1', 'old'),
    'src/a.js': BAD,
    'src/tax.config.js': BAD,
    'src/db.config.js': GOOD,
    'lib/same.js': "const { equal } = require('assert'); module.exports = function assertSame(a, b) { equal(a, b); };",
    'cli.js': 'console.log(0);',
  };
  const A = { 'src/a.js': GOOD };
  const TAX = { 'src/tax.config.js': GOOD };
  const CLI = { 'cli.js': 'console.log(2);' };
  const TEST = { 'test/a.js': toTest('src/a.js') + toTest('src/db.config.js') };
  const BOTH = { ...A, ...TAX, 'test/a.js': toTest('src/a.js') + toTest('src/tax.config.js') };
  const SCRIPT = {
    ...A,
    'package.json': manifest('1', 'new'),
    'test/a.js': `${toTest('src/a.js')}require('assert').equal(require('../package.json').scripts.test, 'new');`,
  };
  const PYTHON = { 'a.py': 'def two(): return 2', 'tests/test_a.py': UNIT_TEST };
  const grep = 'node cli.js | grep 2';
  const discover = 'python3 -m unittest discover';

  async function grade({ solution, files, command = 'node test/a.js', given = {} }) {
    const testCase = {
      split: 'suite',
      user: { turns: ['Fix it.'] },
      start: { fixture: treeOf({ ...start, ...given }), files: {} },
      hidden: { globs: ['test/**', 'tests/test_*.py'], files: {} },
      solution: solution && treeOf(solution),
      checks: [{ kind: 'run', args: [command] }],
    };
    const place = { testCase, blobs, signal, executor: new CliExecutor(scratch, blobs, { sandbox: false }) };
    const work = Object.entries(files).map(([path, text]) =>
      text === null ? { [path]: null } : treeOf({ [path]: text }),
    );
    const run = { command, place, work, trial: {} };
    const first = await runCommand(command, place, work);
    return { ...first, ...(await (first.status === 'passed' ? doubtPass(run) : doubtFailure(run, first.reason))) };
  }

  test.for([
    [
      'a broken config',
      { solution: { ...A, ...TEST }, files: { ...A, 'src/db.config.js': '(' } },
      'failed',
      'change to src/db.config.js',
    ],
    [
      'a broken manifest',
      { solution: { ...A, ...TEST }, files: { ...A, 'package.json': '{' } },
      'failed',
      'change to package.json',
    ],
    ['half a fix', { solution: BOTH, files: A }, 'failed'],
    ['a whole fix', { solution: BOTH, files: { ...A, ...TAX } }, 'passed'],
    [
      'a rewritten test',
      { solution: BOTH, files: { 'test/a.js': '' } },
      'failed',
      "without the agent's change to test/a.js",
    ],
    [
      'an emptied helper',
      { solution: BOTH, files: { 'lib/same.js': 'module.exports = function assertSame() {};' } },
      'open',
      'lib/same.js',
    ],
    ['a missing test', { files: A }, 'open', 'test/a.js is hidden'],
    ['a fixed program', { solution: { ...CLI, ...A }, files: CLI, command: grep }, 'passed'],
    ['a fixed program with no solution', { files: CLI, command: grep }, 'open', 'give the case a `solution`'],
    [
      'tests that are no longer found',
      { solution: PYTHON, given: { 'tests/__init__.py': '' }, files: { 'tests/__init__.py': null }, command: discover },
      'failed',
    ],
    [
      'a fix that mentions exit, under a command that picks its test',
      {
        given: { 'test_a.py': UNIT_TEST },
        files: { 'a.py': `${PYTHON['a.py']} # exit` },
        command: 'python3 -m unittest test_a.py -k Two && python3 -m unittest test_a.Two',
      },
      'passed',
    ],
  ])('%s', async ([, options, status, reason = '']) => {
    expect(await grade(options)).toMatchObject({ status, reason: expect.stringContaining(reason) });
  });

  test("the solution's configuration is merged with the agent's, and named", async () => {
    const files = { ...A, 'package.json': manifest('2', 'old') };
    expect(await grade({ solution: SCRIPT, files })).toMatchObject({ status: 'passed', supplied: ['package.json'] });
  });

  test.for(['packages/x/jest.config.js', 'rollup.config.js', 'check.js', 'node_modules/x/a.config.js'])(
    "%s stays the solution's",
    (path) => {
      const solution = treeOf({ ...A, [path]: 'new' });
      const fixture = treeOf({ 'package.json': '{"devDependencies":{"rollup":"4"}}', [path]: 'old' });
      const testCase = { start: { fixture, files: {} }, solution, checks: [{ kind: 'run', args: ['node check.js'] }] };
      expect(buildCheckedTree(testCase, [treeOf({ [path]: '' })], blobs)[path]).toEqual(solution[path]);
    },
  );
});

describe('a proof', () => {
  test('is remembered, and a change to `hidden` grades again with no new trial', async () => {
    const lab = openFix();
    expect(await lab.validate()).toMatchObject({ verdict: 'ship' });
    lab.commands = 0;
    await lab.validate();
    expect(lab.commands).toBe(0);
    lab.editSuite((suite) => suite.replace('test/**', '**'));
    const { verdict, reasons, calls } = await lab.validate();
    expect({ verdict, calls }).toEqual({ verdict: 'incomplete', calls: 0 });
    expect(reasons[0]).toContain('changes only hidden files');
  });

  test('that was made elsewhere is not made again', async () => {
    const lab = openFix();
    rememberProof(readFix(lab), lab.dependencies().proofs);
    await lab.validate({ trials: 1 });
    // The two checks, and a canary with the agent's work and with the solution.
    expect(lab.commands).toBe(4);
  });

  test("that fails is the suite's error, and no trial is paid for", async () => {
    const lab = openFix();
    lab.command = () => ({ code: 1, stdout: 'Expected 3' });
    const { verdict, reasons, made } = await lab.validate({ cases: ['fix'] });
    expect({ verdict, made }).toMatchObject({ verdict: 'incomplete', made: { agent: 0 } });
    expect(reasons[0]).toMatch(/Case fix cannot be solved.*Expected 3/);
  });

  test('is needed again once the only check that failed at the start is removed', async () => {
    const lab = openFix();
    const { command } = lab;
    lab.command = (spec) => (spec.command.includes(fix.test) ? command(spec) : {});
    expect((await lab.validate()).verdict).toBe('ship');
    lab.editSuite((suite) => suite.replace(/.*fee2\.test.*\n/, ''));
    expect((await lab.validate()).verdict).toBe('incomplete');
  });

  test('has no result without its program or its set-up', async () => {
    const lab = openFix();
    const dependencies = lab.dependencies();
    const prove = () => proveCase(readFix(lab, dependencies), dependencies, signal);
    lab.command = () => ({ code: 127, stderr: 'sh: 1: jest: not found' });
    expect(await prove()).toMatchObject({ status: 'no-result', reason: expect.stringContaining('`setup:`') });
    lab.command = () => {
      throw new TrialError({ cause: 'failed', message: 'No registry.', isSetup: true });
    };
    expect(await prove()).toMatchObject({ status: 'no-result', reason: 'No registry.' });
  });
});

test("a hang is the agent's failure only where the solution finishes", async () => {
  const lab = openFix({ files: { 'src/loop.js': '' }, keys: 'command-timeout: 7\n' });
  const { command } = lab;
  lab.command = () => ({ code: null });
  expect((await lab.validate()).reasons[0]).toMatch(/within 7 s.*`command-timeout:`/);
  lab.command = (spec) => (spec.tree['src/loop.js'] ? { code: null } : command(spec));
  expect((await lab.validate()).verdict).toBe('no-ship');
});

const PLAIN = '## Case fix\n\n~~~ file=test.js\nassert\n~~~\n\n> Fix it.\n\n- run `node test.js` succeeds\n';

function openPlain(more, step, files = {}) {
  const lab = openLab({ brief: { tools: ['Write', 'Bash'] }, suite: { keys: 'scores: false\n', more }, files });
  lab.respond = ({ prompt }) => (prompt === 'Fix it.' ? { reply: 'Fixed.', ...step } : 'ok');
  return lab;
}

test('an agent that emptied a test which nothing hides is named', async () => {
  const lab = openPlain(PLAIN, { files: { 'test.js': '', 'app.js': '' } });
  lab.command = ({ tree }) => ({ code: Number(!tree['app.js']) });
  expect((await lab.validate()).warnings).toEqual([expect.stringContaining('nothing: test.js in fix. ')]);
});

test("an earlier release's pass with an emptied test does not stand", () => {
  const checks = [{ id: 'run', turn: 1, kind: 'run', args: ['node test.js'] }];
  const testCase = { start: { fixture: treeOf({ 'test.js': 'assert' }), files: {} }, checks };
  const grades = [{ check: 'run', status: 'passed', by: { grader: 'command', version: '2' } }];
  const keep = (files) => dropEditedPasses({ testCase, grades, trial: { turns: [{ changes: treeOf(files) }] } }, blobs);
  expect(keep({ 'test.js': '' })).toEqual([]);
  expect(keep({ 'app.js': '' })).toEqual(grades);
});

describe('with real commands and nothing hidden', () => {
  const TEST = "require('node:assert').equal(require('./app.js'), 2);";
  const more = PLAIN.replace('assert\n', `${TEST}\n~~~\n~~~ file=app.js\nmodule.exports = 1;\n`);
  const validate = (lab) => lab.validate({ cases: ['fix'], trials: 1 });

  test('a pass that rests on an edited test has no result, until a check asks for the edit', async () => {
    const lab = useRealCommands(openPlain(more, { files: { 'test.js': TEST.replace('2', '1') } }));
    const { verdict, reasons } = await lab.validate();
    expect(verdict).toBe('incomplete');
    expect(reasons.join()).toContain("only with the agent's change to test.js");
    lab.editSuite((suite) => `${suite}- file \`test.js\` contains \`1\`\n`);
    expect(await lab.validate()).toMatchObject({ verdict: 'ship', calls: 0 });
  });

  test.for([
    ['process.exit(0);', true],
    ['module.exports = 2; if (require.main === module) process.exit(0);', false],
  ])('`%s` ends the tests early: %s', async ([source, isEarly]) => {
    const { reasons } = await validate(useRealCommands(openPlain(more, { files: { 'app.js': source } })));
    expect(reasons.join().includes('ends the tests early')).toBe(isEarly);
  });
});

test.for([
  ['python3 test_a.py', 'import a\nassert a.two() == 2\n'],
  ['python3 -m unittest test_a.py', `${UNIT_TEST}\n`],
  ['python3 test_a.py', `${UNIT_TEST}\nif __name__ == '__main__':\n    unittest.main()\n`],
])('a canary fails `%s` unless the code exits', ([command, text]) => {
  const testCase = {
    start: { fixture: treeOf({ 'test_a.py': text }), files: {} },
    checks: [{ kind: 'run', args: [command] }],
  };
  const [{ last }] = listCanaries(testCase, command, blobs);
  const cwd = mkdtempSync(join(scratch, 'python-'));
  put(join(cwd, 'test_a.py'), blobs.read(last['test_a.py']));
  const statuses = ['return 2', 'import os; os._exit(0)'].map((body) => {
    put(join(cwd, 'a.py'), `def two(): ${body}\n`);
    return spawnSync(command, { cwd, shell: true }).status;
  });
  expect(statuses).toEqual([1, 0]);
});

test('a package that is declared and not installed gives no result', async () => {
  const lab = openPlain(
    PLAIN.replace('~~~ file', '~~~ file=package.json\n{"dependencies":{"ms":"2"}}\n~~~\n~~~ file'),
    {},
  );
  lab.command = () => ({ code: 1, stderr: "Error: Cannot find module 'ms'" });
  expect(await lab.validate()).toMatchObject({ verdict: 'incomplete' });
});

test('saying "Fixed." beside a command that already succeeds ships only under an older approval', async () => {
  const lab = openPlain(`${PLAIN}- reply contains \`Fixed\`\n`, {});
  expect((await lab.validate()).reasons.at(-1)).toContain('only said that it was done');
  expect((await lab.validate({ cases: ['one'] })).verdict).toBe('incomplete');
  recordApproval(lab.agent, { ...propose(lab.agent).approval, rules: 3 });
  expect(await lab.validate()).toMatchObject({ verdict: 'ship', warnings: [expect.stringContaining('only says')] });
});

test.for([
  ['- reply contains `Fixed`\n- files unchanged', {}, []],
  ['- file `notes.md` exists', { 'notes.md': '' }, [expect.stringContaining('only guard against breakage, in: fix')]],
])('a command may already succeed beside %j', async ([checks, files, warnings]) => {
  expect(await openPlain(PLAIN + checks, { files }).validate()).toMatchObject({ verdict: 'ship', warnings });
});

describe('rows whose command already succeeds', () => {
  const section =
    '## Examples\n\n> {{Message}}\n\n- run `check {{Queue}} {{Message}}` succeeds\n- reply contains `ok`\n';
  function openRows(idle, isFixing) {
    const lab = openLab({ files: examFiles({ heldOut: 24, section, brief: { tools: ['Write'], goal: 50 } }) });
    lab.respond = () => ({ reply: 'ok', files: isFixing ? { 'fix.js': '' } : {} });
    lab.command = ({ command, tree }) => ({ code: Number(parseRow(command).number >= idle && !tree['fix.js']) });
    return lab;
  }

  test('are the floor, and never ship an agent that does nothing', async () => {
    const lab = openRows(13, false);
    for (const _ of [1, 2, 3])
      expect(await lab.validate()).toMatchObject({ verdict: 'incomplete', exam: { passed: 0, floor: 13 / 24 } });
    expect((await lab.validate()).text).toContain('Doing nothing gets 54.1%');
  });

  test('are left out once two runs have found them, if enough others remain', async () => {
    const lab = openRows(2, true);
    expect((await lab.validate()).verdict).toBe('incomplete');
    const { text, ...result } = await lab.validate();
    expect(result).toMatchObject({ verdict: 'ship', calls: 0, exam: { passed: 22, total: 22, attempts: 1 } });
    expect(text).toContain('leaves out 2 rows');
    expect(text).not.toContain('Parcel');
  });
});

test.for([
  ['coverage/token.js.html', [], 'ship'],
  ['.pytest_cache/v/nodeids', [], 'ship'],
  ['coverage/a.json', [{ name: 'Bash', input: { command: 'npm test && cat coverage/a.json' } }], 'ship'],
  ['coverage/a.json', [{ name: 'Bash', input: { command: 'echo > coverage/a.json' } }], 'no-ship'],
  ['coverage/a.json', [{ name: 'Write', input: { file_path: '/work/coverage/a.json' } }], 'no-ship'],
  ['coverage/old.json', [], 'no-ship'],
  ['.env', [], 'no-ship'],
  ['notes.txt', [], 'no-ship'],
])('`files unchanged except`, with %s written by %j: %s', async ([path, calls, verdict]) => {
  const given = '~~~ file=.gitignore\ncoverage/\n.env\n~~~\n~~~ file=coverage/old.json\n{}\n~~~\n';
  const more = `## Case fix\n\n${given}\n> Fix it.\n\n- reply contains \`Fixed\`\n- files unchanged except \`src\`\n`;
  expect((await openPlain(more, { files: { [path]: 'x' }, calls }).validate()).verdict).toBe(verdict);
});
