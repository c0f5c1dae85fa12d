// Faults of the machine, met by the real program. None of them may exit 1, which means no.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { run } from '../../scripts/backends/process.ts';
import { createScratchFolder } from '../../scripts/backends/scratch.ts';
import { gradeExit } from '../../scripts/evals/grade/exit.ts';
import { unpack } from '../compat/a163897/stored.ts';
import { putGreeter, succeed, UNSCORED } from '../support/greeter.ts';
import { sandbox } from '../support/scratch.ts';

const FLOOD = 'head -c 700000000 /dev/zero';
const preload = (box, code) => ({ env: { NODE_OPTIONS: `--require ${box.put('../preload.cjs', code)}` } });
const listDrafts = (box) =>
  readdirSync(box.root, { recursive: true }).filter((path) => /~$|journal/.test(String(path)));

/** Has the program send itself a signal right after it renames something to or from `part`. */
const signalAfter = (box, signal, part) =>
  preload(
    box,
    `const fs = require('fs'), rename = fs.renameSync;
     fs.renameSync = (...paths) => {
       rename(...paths);
       if (paths.join().includes('${part}')) process.kill(process.pid, '${signal}');
     };`,
  );

test('a killed uninstall is undone by the next command, and Ctrl-C lets one finish', async () => {
  const box = unpack(await sandbox());
  const installed = '../shop/.claude/agents/greeter.md';
  const killed = await box.agentspawn('uninstall greeter', signalAfter(box, 'SIGKILL', 'agents/greeter.md'));
  expect([killed.code, box.has(installed)]).toEqual([null, false]);
  expect(await box.agentspawn('status greeter --json')).toMatchObject({
    stderr: expect.stringContaining('`agentspawn uninstall` was interrupted'),
    json: { agents: [{ phase: 'delivered', installs: [] }] },
  });
  expect(listDrafts(box)).toEqual([]);

  await succeed(box, 'uninstall greeter', signalAfter(box, 'SIGINT', 'agents/greeter.md'));
  expect([box.has(installed), listDrafts(box)]).toEqual([false, []]);
});

test('a killed init is completed by the next', async () => {
  const box = await sandbox();
  expect((await box.agentspawn('init ../new', signalAfter(box, 'SIGKILL', 'CLAUDE.md'))).code).toBe(null);
  expect((await succeed(box, 'init ../new')).stderr).toContain('undone');
  expect([box.has('../new/bin/agentspawn'), listDrafts(box).filter((path) => !path.endsWith('.ts'))]).toEqual([
    true,
    [],
  ]);
});

test.for(['throw new Error("Boom")', 'Promise.reject("Boom")'])('an uncaught %s exits 3', async (code) => {
  const box = await sandbox();
  const result = await box.agentspawn('status', preload(box, `process.once('beforeExit', () => { ${code} })`));
  expect(result).toMatchObject({ code: 3, stderr: 'agentspawn could not finish: Boom\n' });
});

test('a `run` check that floods stderr is stopped, and is left open', async () => {
  const exit = await run(['sh', '-c', `${FLOOD} >&2; sleep 600`]);
  expect(gradeExit('noisy', exit)).toEqual({
    status: 'open',
    error: 'overflow',
    reason: expect.stringContaining('`noisy` printed more than 64 MB on stderr'),
  });
});

test("a CLI that floods stdout makes the run incomplete, and that run clears a killed one's folder", async () => {
  const box = await sandbox();
  putGreeter(box, { suite: UNSCORED });
  const script = `#!/bin/sh\ncase "$*" in *--version*) echo 2.1.0;; *) exec ${FLOOD};; esac\n`;
  const claude = box.put('../bin/claude', script, 0o755);
  const stale = createScratchFolder(box.env.TMPDIR).replace(`-${process.pid}-`, `-${spawnSync('true').pid}-`);
  mkdirSync(join(stale, 'work'), { recursive: true });
  const { code, stdout, stderr } = await box.agentspawn('validate greeter --no-baseline --case one');
  expect([code, stdout + stderr]).toEqual([3, expect.stringContaining(`${claude} printed more than 64 MB on stdout`)]);
  expect(existsSync(stale)).toBe(false);
});

// Permissions do not bind root, which CI is, so these mount a folder of their own.
const canMount = spawnSync('bwrap', ['--dev-bind', '/', '/', 'true']).status === 0;

describe.skipIf(!canMount && !process.env.CI)('on a disk that takes no writes', () => {
  const runWith = (box, mount, args) =>
    box.run(['bwrap', '--dev-bind', '/', '/', ...mount, box.bin, ...args.split(' ')]);

  test.for([
    ['new other', 'generated-agents'],
    ['validate greeter', 'generated-agents/greeter/.agentspawn'],
    ['uninstall greeter', '../shop/.claude/agents'],
  ])('%s names the read-only folder', async ([args, path]) => {
    const box = unpack(await sandbox());
    const folder = box.path(path);
    expect(await runWith(box, ['--ro-bind', folder, folder], args)).toMatchObject({
      code: 3,
      stderr: expect.stringContaining(`${folder} is read-only. Make it writable`),
    });
    expect(listDrafts(box)).toEqual([]);
  });

  test('init names the full disk', async () => {
    const box = await sandbox();
    const folder = box.path('small');
    mkdirSync(folder);
    const { code, stderr } = await runWith(box, ['--size', '262144', '--tmpfs', folder], 'init small');
    expect([code, stderr]).toEqual([3, expect.stringContaining(`the disk that holds ${folder}`)]);
    expect(stderr).toMatch(/^Nothing was changed.*is full\. Free some space/);
  });
});
