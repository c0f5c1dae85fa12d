import { expect, test } from 'vitest';
import { version } from '../../package.json';
import { putGreeter, succeed, UNSCORED } from '../support/greeter.ts';
import { sandbox } from '../support/scratch.ts';

test('--version and --help answer on stdout', async () => {
  const box = await sandbox();
  expect((await succeed(box, '--version')).stdout).toBe(`${version}\n`);
  expect((await succeed(box, 'validate --help')).stdout).toContain('--max-cost');
});

test.for([
  ['frobnicate', 'unknown command'],
  ['new ../up', 'cannot name an agent'],
  ['lint nobody', 'Name one of: greeter'],
  ['validate greeter --trials 21', 'from 1 to 20'],
  ['validate greeter --all', "either an agent's name or --all"],
  ['validate greeter --case six', 'no case "six"'],
  ['validate greeter --backend vim', 'claude'],
])('`%s` is wrong usage, in text and in JSON', async ([args, cause]) => {
  const box = await sandbox();
  putGreeter(box);
  expect(await box.agentspawn(args)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(cause) });
  expect(await box.agentspawn(`${args} --json`)).toMatchObject({
    code: 2,
    json: { error: expect.stringContaining(cause) },
  });
});

test('new overwrites nothing, and the phase follows the files', async () => {
  const box = await sandbox();
  const status = async () =>
    (await succeed(box, 'status --json', { cwd: box.path('generated-agents/greeter/notes') })).json.agents[0];
  box.put('generated-agents/greeter/notes/decisions.md', 'Mine.');
  await succeed(box, 'new greeter');
  expect(box.read('generated-agents/greeter/notes/decisions.md')).toBe('Mine.');
  expect((await box.agentspawn('new greeter')).code).toBe(2);
  expect(await status()).toMatchObject({ name: 'greeter', phase: 'classify', approved: false, verdict: null });

  for (const [note, phase] of [
    ['classification', 'interview'],
    ['interview', 'research'],
    ['research', 'design'],
  ]) {
    box.put(`generated-agents/greeter/notes/${note}.md`, 'Done.');
    expect((await status()).phase).toBe(phase);
  }
  expect((await box.agentspawn('approve greeter')).code).toBe(1);
  putGreeter(box, { source: false });
  await succeed(box, 'approve greeter');
  expect(await status()).toMatchObject({ phase: 'build', approved: true });
  putGreeter(box);
  expect((await status()).phase).toBe('validate');
});

test('lint takes a name, a folder or a file, and exits 1 on an error', async () => {
  const box = await sandbox();
  putGreeter(box, { keys: { tools: 'Bash' } });
  const file = box.path('generated-agents/greeter/agent.md');
  for (const target of ['greeter', 'generated-agents/greeter', file]) {
    expect(await box.agentspawn(['lint', target, '--json'])).toMatchObject({
      code: 1,
      json: {
        findings: [{ file, line: 4, severity: 'error', rule: 'tools', message: expect.stringContaining('Bash') }],
      },
    });
  }
});

test('progress is a bar on a terminal, and plain lines elsewhere', async () => {
  const box = await sandbox();
  putGreeter(box, { suite: UNSCORED });
  const plain = await box.agentspawn('validate greeter --no-baseline --case one');
  expect(plain.stderr).toMatch(/^(Calls to .* are billed to .*\n)+\[1\/1\] one: passed\n$/);
  const shown = await box.inTerminal([box.bin, 'validate', 'greeter', '--no-baseline']).done;
  expect(shown.stdout).toMatch(/░+ 0\/4 {2}0 failed.*greeter: ship/s);
});
