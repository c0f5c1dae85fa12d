import { appendFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import manifest from '../../package.json';
import { listFiles } from '../../scripts/workspace/files.ts';
import { EXAMPLE, openConsumer } from '../support/consumer.ts';
import { converse } from '../support/conversation.ts';
import { servePack } from '../support/git-server.ts';
import { putGreeter, UNSCORED } from '../support/greeter.ts';
import { buildGreeter } from '../support/journey.ts';
import { follow, INSTALL, readShellBlocks } from '../support/manual.ts';
import { clonePack, git, ROOT } from '../support/pack.ts';
import { sandbox } from '../support/scratch.ts';

const SLOW = { timeout: 600_000 };

/** Goes on as the manual says, and moves the sandbox into the new workspace. */
async function startWorkspace(box) {
  box.workspace = join(box.home, 'my agents');
  box.trust(box.workspace);
  await follow(box, INSTALL.init, { input: 'Hello.' });
  expect(box.model.requests[0].raw).toContain('Rules of the factory');
  expect(listFiles(box.workspace, 'templates')).toEqual(listFiles(ROOT, 'templates'));
  for (const program of ['agentspawn', box.path('bin/agentspawn')])
    expect(await box.run([program, '--version'])).toEqual({ code: 0, stdout: `${manifest.version}\n`, stderr: '' });
}

const TYPED_USE = `
  import { type CustomGrader, openWorkspace } from 'agentspawn';
  const workspace = openWorkspace('.');
  const length: CustomGrader = { name: 'length', grade: async ({ output }) => ({ value: output.length }) };
  export async function use(): Promise<unknown> {
    const { verdict, exam, trials } = await workspace.validate('a', { graders: [length, ({ calls }) => calls.length] });
    const { practice } = await workspace.validate('a', { practice: true });
    // @ts-expect-error
    await workspace.validate('a', { baseline: 'no' });
    // @ts-expect-error
    await workspace.compare('a', { whith: ['shipped'] });
    // @ts-expect-error
    await workspace.validate('a', { graders: [() => 'good'] });
    // @ts-expect-error
    return [verdict === 'shipped', exam?.rate, trials[0]?.grades, practice.passed];
  }
`;

async function expectTypes(project) {
  for (const file of ['use.mts', 'use.cts']) project.put(file, TYPED_USE);
  const settings = [
    ['--module', 'nodenext', 'use.mts', 'use.cts'],
    ['--module', 'preserve', '--moduleResolution', 'bundler', '--lib', 'es2022', 'use.mts'],
  ];
  for (const args of settings)
    expect(await project.runTool('tsc', '--strict', '--noEmit', ...args)).toMatchObject({ code: 0, stdout: '' });
}

/** Starts in another folder, with other arguments, and prints only what it is told to. */
const COMMONJS_USE = `
  const { openWorkspace } = require('agentspawn');
  const listListeners = () => process.eventNames().map((name) => [String(name), process.listenerCount(name)]);
  async function main() {
    const workspace = openWorkspace(__dirname);
    const notices = [];
    const before = listListeners();
    const verified = await workspace.verify(undefined, { onNotice: (line) => notices.push(line) });
    const reply = await workspace.run('generated-agents/greeter/agent.md', 'Hello.');
    const { kind, message } = await workspace.validate('nobody').catch((error) => error);
    console.log(JSON.stringify({ verified, reply, kind, message, notices, before, after: listListeners() }));
  }
  main();
`;

test('the manual has no install command that the tests leave out', () => {
  expect(INSTALL.untested).toEqual([]);
  const installs =
    readShellBlocks('README.md')
      .join('')
      .match(/^.*\b(install|clone|init) .*\n/gm) ?? [];
  for (const command of installs) expect(readShellBlocks('docs/install.md').join('')).toContain(command);
});

test.concurrent(
  'installed from a git URL, even read-only, init makes a workspace like a clone, and the library has types',
  SLOW,
  async (context) => {
    const box = await sandbox({}, context);
    const url = await servePack(box);
    await follow(box, INSTALL.fromGit, { url });
    // Permissions do not stop root, which CI is. A file in the folder's place does.
    box.put('../lib/node_modules/agentspawn/.build', '');
    await startWorkspace(box);
    git(box.workspace, 'add', '--all');

    const turns = await buildGreeter(box, converse(box, { bypass: false }));
    expect(turns.flatMap(({ denials }) => denials)).toHaveLength(1);
    expect(git(box.workspace, 'ls-files', '--others', '--modified', '--exclude-standard')).toBe('');
    expect(box.has('node_modules')).toBe(false);

    const project = await openConsumer(box, '--ignore-scripts', `git+${url}`);
    await expectTypes(project);
    putGreeter(project);
    box.model.respond = () => 'Ahoy.';
    const script = project.put('use.cjs', COMMONJS_USE);
    const { stdout, ...ending } = await project.run(['node', script, 'deliver'], { cwd: box.home });
    expect(ending).toEqual({ code: 0, stderr: '' });
    const seen = JSON.parse(stdout);
    expect(seen).toMatchObject({
      verified: { ok: false },
      reply: { result: 'Ahoy.' },
      kind: 'usage',
      message: expect.stringContaining('Name one of: greeter'),
      notices: [expect.stringContaining('setting up')],
      after: seen.before,
    });
  },
);

test.concurrent(
  'installed from a tarball, init needs no install, and the library passes its example',
  SLOW,
  async (context) => {
    const box = await sandbox({}, context);
    await follow(box, INSTALL.fromTarball, { cwd: clonePack(join(box.root, 'clone')) });
    await startWorkspace(box);
    expect(box.has('node_modules')).toBe(false);

    const project = await openConsumer(box, join(box.root, `clone/agentspawn-${manifest.version}.tgz`));
    putGreeter(project, { suite: UNSCORED });
    project.put('greeter.test.ts', EXAMPLE);
    const tested = await project.runTool('vitest', 'run');
    expect(tested, tested.stdout + tested.stderr).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('1 passed'),
    });

    const script = `
    import { deepEqual } from 'node:assert/strict';
    import { openWorkspace } from 'agentspawn';
    const { trials, graders, ...result } = await openWorkspace('.').validate('greeter', { baseline: false });
    deepEqual(result, JSON.parse(process.argv[1]));
    console.log(result.calls, trials.length);
  `;
    const printed = await project.run([
      'node_modules/.bin/agentspawn',
      'validate',
      'greeter',
      '--no-baseline',
      '--json',
    ]);
    expect(await project.run(['node', '--input-type=module', '--eval', script, printed.stdout])).toEqual({
      code: 0,
      stdout: '0 5\n',
      stderr: '',
    });
  },
);

test("init replaces none of the user's files, and updates its own", async () => {
  const box = await sandbox({ pack: true });
  box.put('../mine/CLAUDE.md', 'Mine.');
  expect((await box.agentspawn('init ../mine')).code).toBe(1);
  expect(readdirSync(box.path('../mine'))).toEqual(['CLAUDE.md']);
  expect((await box.agentspawn('init ../mine --force --json')).json.backups.map(box.read)).toEqual(['Mine.']);

  appendFileSync(box.path('CLAUDE.md'), 'A newer release.\n');
  expect((await box.agentspawn('init ../mine')).code).toBe(0);
  expect(box.read('../mine/CLAUDE.md')).toContain('A newer release.');
});
