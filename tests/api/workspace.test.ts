import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { begin } from '../../scripts/delivery/journal.ts';
import { openWorkspace } from '../../scripts/index.ts';
import { hash } from '../../scripts/workspace/hash.ts';
import { withLock } from '../../scripts/workspace/lock.ts';
import { programPath } from '../../scripts/workspace/records.ts';
import { putGreeter, UNSCORED } from '../support/greeter.ts';
import { put } from '../support/pack.ts';
import { openLab, sandbox } from '../support/scratch.ts';

const refusal = (text, kind = 'usage') => ({ kind, message: expect.stringContaining(text) });

/** The sandbox's workspace, opened in this process, whose environment is then the sandbox's alone. */
async function openInSandbox(greeter = {}) {
  const box = await sandbox();
  for (const name of Object.keys({ ...process.env, ...box.env })) vi.stubEnv(name, box.env[name]);
  onTestFinished(() => vi.unstubAllEnvs());
  putGreeter(box, { suite: UNSCORED, ...greeter });
  return { box, workspace: openWorkspace(box.workspace) };
}

const same = () => true;

test.each([
  ['validate', { baselin: false }, 'validate has no option "baselin". It has: signal,'],
  ['validate', { trials: 21 }, 'trials cannot be 21. Give a whole number from 1 to 20.'],
  ['validate', { maxCost: '5' }, "maxCost cannot be '5'. Give a number from 0"],
  ['validate', { case: 'one' }, 'Give a list of one or more strings.'],
  ['validate', { shard: { index: 3, count: 2 } }, 'index from 1 to count'],
  ['validate', { practice: true, trials: 2 }, 'practice and trials cannot be used together'],
  ['validate', { graders: [{ name: 'idle' }] }, 'a list of functions'],
  ['validate', { graders: [same, same] }, 'Two graders are named "same"'],
  ['validate', null, 'Give an object.'],
  ['compare', { backend: 'vim' }, 'Give one of claude, codex, gemini, cursor.'],
  ['tune', { signal: true }, 'Give an AbortSignal.'],
  ['run', undefined, 'The prompt cannot be undefined.'],
  ['verify', { keys: 'gone' }, 'There is no file'],
])('%s refuses %j', async (method, options, message) => {
  await expect(openWorkspace(openLab().root)[method]('greeter', options)).rejects.toMatchObject(refusal(message));
});

test('a folder that is not there is named', async () => {
  const dir = join(openLab().root, 'gone');
  await expect(openWorkspace(dir).verify()).rejects.toMatchObject(refusal(`There is no folder ${dir}.`));
});

test("inside a conversation's sandbox, the refusal names the method's command", async () => {
  const { root } = openLab();
  vi.stubEnv('CLAUDECODE', '1');
  vi.stubEnv('SANDBOX_RUNTIME', '1');
  await expect(openWorkspace(root).tune('greeter')).rejects.toMatchObject(refusal('"agentspawn tune *"'));
});

test('a call waits for the lock, tells only its caller, and can be cancelled', async () => {
  const { root, agent } = openLab();
  const write = vi.spyOn(process.stderr, 'write');
  onTestFinished(() => write.mockRestore());
  const controller = new AbortController();
  const lines = [];
  const onWait = (line) => lines.push(line) === 2 && controller.abort();
  await withLock(programPath(agent, 'validate.lock'), async () => {
    const waiting = openWorkspace(root).validate('greeter', { signal: controller.signal, onWait });
    await expect(waiting).rejects.toMatchObject({ kind: 'unfinished' });
  });
  expect(lines).toEqual([expect.stringContaining('Another run'), expect.stringContaining('Waiting for the lock')]);
  expect(write).not.toHaveBeenCalled();
});

test('an interrupted delivery is undone first', async () => {
  const { root, agent } = openLab();
  const file = put(join(root, 'half.md'), 'Half.');
  const holder = { pid: process.pid, started: 'An earlier process with this id.', command: 'deliver' };
  begin({ dir: programPath(agent), holder, changes: [{ file, after: hash('Half.') }], folders: [], roots: [] });
  const onNotice = vi.fn();
  const { terminal } = await openWorkspace(root).verify(undefined, { onNotice });
  expect(terminal).toMatchObject({ exit: 'no', text: expect.stringContaining('greeter') });
  expect(onNotice).toHaveBeenCalledWith(expect.stringContaining('`agentspawn deliver` was interrupted'));
  expect(existsSync(file)).toBe(false);
});

test('a `run` check needs approval', async () => {
  const more = '## Case six\n\n> Greet.\n\n- run `true` succeeds\n';
  const { box, workspace } = await openInSandbox({ suite: { more } });
  await expect(workspace.validate('greeter')).rejects.toMatchObject({
    message: expect.stringContaining('--allow-run'),
  });
  expect(box.model.requests).toEqual([]);
});

test('a callback that throws cancels the run, and files go where the workspace was opened', async () => {
  const { box, workspace } = await openInSandbox();
  const onStep = () => {
    throw new Error('Enough.');
  };
  const options = { baseline: false, concurrency: 1, case: ['ONE', 'two', 'three'], junit: 'out.xml', onStep };
  await expect(workspace.validate('greeter', options)).rejects.toMatchObject(refusal('Enough.', 'unfinished'));
  expect(box.model.requests.length).toBeLessThan(3);
  expect(box.read('out.xml')).toContain('<testsuite');
  expect(box.read('generated-agents/greeter/.agentspawn/reports/claude.html')).toContain(
    'agentspawn validate greeter --no-baseline --concurrency 1 --case ONE --case two --case three --junit out.xml',
  );
});
