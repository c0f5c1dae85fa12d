import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import { expect, test, vi } from 'vitest';
import { putGreeter, succeed } from '../support/greeter.ts';
import { fire, tryWrite } from '../support/hooks.ts';
import { ROOT } from '../support/pack.ts';
import { sandbox } from '../support/scratch.ts';

const APPROVAL = 'generated-agents/greeter/.agentspawn/approval.json';
const readStatus = async (box) => (await box.agentspawn('status greeter --json')).json.agents[0];

/** A program made of the workspace's own modules. */
function program(box, code) {
  const outfile = join(box.root, 'program.cjs');
  const stdin = { contents: code, resolveDir: join(ROOT, 'scripts/workspace') };
  buildSync({ stdin, outfile, bundle: true, platform: 'node' });
  return ['node', outfile];
}

test('conversations that approve at the same moment, with no key yet, all leave a valid record', async () => {
  const box = await sandbox();
  const names = ['one', 'two', 'three'];
  for (const name of names) putGreeter(box, { name, source: false });
  const typed = (name) =>
    fire(box, 'typed-command', { hook_event_name: 'UserPromptExpansion', command_name: 'build', command_args: name });
  await Promise.all([...names, ...names].map(typed));
  expect((await box.agentspawn('status --json')).json.agents.map((agent) => agent.approved)).toEqual([
    true,
    true,
    true,
  ]);
});

test('writers that are killed in mid-write leave a whole record', async () => {
  const box = await sandbox();
  putGreeter(box, { source: false });
  await succeed(box, 'approve greeter');
  const writer = program(
    box,
    `import { agentAt } from './agent.ts';
     import { readVerified, writeRecord } from './records.ts';
     import { unknown } from './shape.ts';
     const agent = agentAt(process.cwd(), 'greeter');
     for (let round = 0; ; round++) {
       writeRecord(agent, 'approval', { ...readVerified(agent, 'approval', unknown), padding: 'x'.repeat(2e6) });
       if (round === 0) require('fs').writeSync(1, 'writing');
     }`,
  );
  for (const wait of [7, 43]) {
    const writers = [box.start(writer), box.start(writer)];
    await vi.waitFor(() => expect(writers.map(({ output }) => output.stdout)).toEqual(['writing', 'writing']), 30_000);
    await sleep(wait);
    for (const { child } of writers) child.kill('SIGKILL');
    await Promise.all(writers.map(({ done }) => done));
    expect((await readStatus(box)).approved).toBe(true);
  }
});

test('a lock admits one holder at a time, also after its holder died', async () => {
  const box = await sandbox();
  const { child, done } = box.start(['true']);
  await done;
  box.put('lock', String(child.pid));
  box.put('count', '0');
  const adder = program(
    box,
    `import { readFileSync, writeFileSync } from 'node:fs';
     import { withLock } from './lock.ts';
     withLock('lock', async () => {
       const seen = Number(readFileSync('count', 'utf8'));
       await new Promise((resolve) => setTimeout(resolve, 30));
       writeFileSync('count', String(seen + 1));
     });`,
  );
  await Promise.all(Array.from({ length: 8 }, () => box.run(adder)));
  expect(box.read('count')).toBe('8');
  expect(readdirSync(box.workspace).sort()).toEqual(['count', 'generated-agents']);
});

test('a record from another machine is readable, unverified, and opens no gate', async () => {
  const box = await sandbox();
  putGreeter(box, { source: false });
  await succeed(box, 'approve greeter');
  const file = box.path('generated-agents/greeter/agent.md');
  expect((await tryWrite(box, file)).refusal).toBeUndefined();
  rmSync(join(box.home, '.local/state/agentspawn'), { recursive: true });
  expect(await readStatus(box)).toMatchObject({ approved: false, unverified: ['approval'] });
  expect((await tryWrite(box, file)).refusal).toContain('not signed on this machine');
});

test('a record of a newer format is refused with the fix', async () => {
  const box = await sandbox();
  putGreeter(box);
  box.put(APPROVAL, { format: 2 });
  const { code, stderr } = await box.agentspawn('status greeter');
  expect([code, stderr]).toEqual([2, expect.stringMatching(/approval\.json has format 2.*Update agentspawn/)]);
});
