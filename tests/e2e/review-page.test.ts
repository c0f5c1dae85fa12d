import { expect, test, vi } from 'vitest';
import { examFiles } from '../support/exam.ts';
import { putGreeter, succeed } from '../support/greeter.ts';
import { sandbox } from '../support/scratch.ts';

const ADDRESS = /http:\/\/127\.0\.0\.1:\d+\/#[\w-]{32}/;
const REVIEW = ['review', 'greeter', '--practice'];

/** Does what the page's script does. */
async function visit(address) {
  const { origin, hash } = new URL(address);
  const post = async (name, body = {}, token = '') => {
    const headers = { origin, authorization: `Bearer ${token}` };
    return (await fetch(`${origin}/api/${name}`, { method: 'POST', headers, body: JSON.stringify(body) })).json();
  };
  const { token } = await post('enter', { code: hash.slice(1) });
  return { script: await (await fetch(`${origin}/page.js`)).text(), call: (name, body?) => post(name, body, token) };
}

test("review opens the browser, shows its address only at the user's terminal, and a mark survives a kill", async () => {
  const box = await sandbox();
  putGreeter(box, { files: examFiles({ practice: 1 }) });
  await succeed(box, 'approve greeter');
  await box.agentspawn('validate greeter --practice');
  const setLauncher = (line) => {
    for (const name of ['xdg-open', 'open']) box.put(`../bin/${name}`, `#!/bin/sh\n${line}\n`, 0o755);
  };
  const find = (read) => vi.waitUntil(() => ADDRESS.exec(read())?.[0], { timeout: 60_000 });

  setLauncher('echo "$1" > opened');
  const first = box.start([box.bin, ...REVIEW]);
  const { script, call } = await visit(await find(() => (box.has('opened') ? box.read('opened') : '')));
  expect(script).toContain('review-token');
  const [{ id }] = (await call('state')).items;
  await call('change', { id, from: { note: '' }, to: { mark: 'bad', note: 'Wrong queue.' } });
  first.child.kill('SIGKILL');
  const { stdout, stderr } = await first.done;
  expect(stdout + stderr).not.toMatch(/127\.0\.0\.1|Parcel/);

  setLauncher('exit 3');
  const unopened = await box.run([box.bin, ...REVIEW]);
  expect(unopened).toMatchObject({ code: 3, stderr: expect.stringContaining('No browser opened the page') });

  const own = box.inTerminal([box.bin, ...REVIEW]);
  const again = await visit(await find(() => own.output.stdout));
  expect(await again.call('reply', { id })).toMatchObject({ mark: 'bad', note: 'Wrong queue.' });
  await again.call('finish');
  expect(await own.done).toMatchObject({ code: 0 });
});
