import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { bundleProgram } from '../../scripts/boot/agent-programs.ts';
import { renderGuard } from '../../scripts/render/guard.ts';
import { put, ROOT } from '../support/pack.ts';

function createFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "guard's project ")));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Installs a guard in a project. `run` calls it as a `claude` that was started in a subfolder would. */
function install() {
  const project = createFolder();
  const limits = { allow: ['Write(out/**)'], deny: [], hasServers: false };
  const { entries, files } = renderGuard(limits, { filesDir: '.claude/agent-files/a', prefix: '' });
  const file = put(join(project, files[0].path), files[0].content);
  const start = join(project, 'src');
  mkdirSync(start);
  const toEvent = (path) => JSON.stringify({ tool_name: 'Write', tool_input: { file_path: join(project, path) } });
  const run = ({ path = 'out/a', input = toEvent(path), PATH = process.env.PATH } = {}) =>
    spawnSync('/bin/sh', ['-c', entries[0].hooks[0].command], {
      input,
      env: { PATH, CLAUDE_PROJECT_DIR: start },
      encoding: 'utf8',
    });
  return { project, file, run };
}

test('the installed guard takes paths from its project, whatever its line ends', () => {
  const { file, run } = install();
  expect(run({ path: 'src/out/a' }).stdout).toContain('"deny"');
  put(file, readFileSync(file, 'utf8').replaceAll('\n', '\r\n'));
  expect(run()).toMatchObject({ status: 0, stdout: '', stderr: '' });
});

test('it blocks a call that it cannot read, and every call without Node or without its own file', () => {
  const { project, file, run } = install();
  expect(run({ input: 'not JSON' }).stdout).toContain('"deny"');
  expect(run({ PATH: project })).toMatchObject({ status: 2, stderr: expect.stringContaining('needs Node.js') });
  const blocked = { status: 2, stderr: expect.stringContaining('is missing or was edited') };
  put(file, '');
  expect(run()).toMatchObject(blocked);
  rmSync(file);
  expect(run()).toMatchObject(blocked);
});

test('an installed package builds the same bytes as a clone, with the licences', () => {
  const modules = join(createFolder(), 'node_modules');
  for (const name of ['unbash', 'ignore'])
    cpSync(join(ROOT, 'node_modules', name), join(modules, name), { recursive: true });
  for (const path of ['scripts', 'package.json', 'tsconfig.json'])
    cpSync(join(ROOT, path), join(modules, 'agentspawn', path), { recursive: true });
  put(
    join(modules, 'esbuild/index.js'),
    `module.exports = require(${JSON.stringify(`${ROOT}/node_modules/esbuild`)});`,
  );
  const code = bundleProgram(ROOT, 'guard');
  expect(bundleProgram(join(modules, 'agentspawn'), 'guard') === code).toBe(true);
  expect(code.split('*/')[0]).toMatch(/ignore \d.*Permission is hereby granted.*unbash \d.*ISC License/s);
});
