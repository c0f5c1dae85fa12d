import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bash } from '../support/conversation.ts';
import { putGreeter } from '../support/greeter.ts';
import { markedSleep } from '../support/processes.ts';
import { sandbox } from '../support/scratch.ts';

const VALIDATE = 'validate greeter --json --no-baseline';
const statuses = ({ cases }) => cases.map(({ status }) => status);

async function greeter(respond, options = {}) {
  const box = await sandbox();
  putGreeter(box, { suite: { keys: 'scores: false\n' }, ...options });
  box.model.respond = respond;
  return box;
}

test('a bad login stops the run with its cause, without the ten retries, and scores nothing', async () => {
  const box = await greeter(() => ({ status: 401 }));
  const { code, json } = await box.agentspawn(`${VALIDATE} --concurrency 1`);
  expect([code, json.verdict]).toEqual([3, 'incomplete']);
  expect(json.reasons[0]).toMatch(/401.*claude auth login/);
  expect(json.cases.flatMap(({ trials }) => trials)).toEqual([]);
  expect(box.model.requests.length).toBeLessThan(8);
  expect((await box.agentspawn(VALIDATE, { env: { ANTHROPIC_API_KEY: undefined } })).json.reasons[0]).toContain(
    'claude auth login',
  );
});

test('a usage limit in mid-suite gives incomplete, and the next run goes on from there', async () => {
  let answered = 0;
  const box = await greeter(() => (++answered > 2 ? { status: 429, headers: { 'retry-after': '3600' } } : undefined));
  const { json } = await box.agentspawn(`${VALIDATE} --concurrency 1`);
  expect(json.verdict).toBe('incomplete');
  expect(json.reasons[0]).toMatch(/usage limit.*Run the command again/);

  box.model.respond = () => undefined;
  expect((await box.agentspawn(VALIDATE)).json).toMatchObject({ verdict: 'ship', calls: 3 });
});

test('a temporary 429 or 529 is waited out in the same call, and the wait is shown', async () => {
  const troubles = [{ status: 429, headers: { 'retry-after': '1' } }, { status: 529 }];
  const box = await greeter(() => troubles.shift());
  const { json, stderr } = await box.agentspawn(`${VALIDATE} --case one`);
  expect([json.cases[0].status, json.errors, json.calls]).toEqual(['passed', [], 1]);
  expect(stderr).toMatch(/The API is limiting requests. Waiting \d s/);
});

test.for(['time-out', 'SIGINT', 'SIGTERM'])(
  'a %s leaves no process or folder, and keeps the finished trials',
  async (how) => {
    const sleeper = markedSleep();
    const hangs = (request) =>
      !request.schema && request.raw.includes('number five') ? bash(sleeper.command) : undefined;
    const box = await greeter(hangs, { brief: { tools: ['Bash'] } });
    await box.agentspawn(`${VALIDATE} --case one`);
    const timeout = how === 'time-out' ? 4 : 100;
    const { child, done } = box.start([box.bin, ...`${VALIDATE} --case five --timeout ${timeout}`.split(' ')]);
    await sleeper.started();
    if (how !== 'time-out') child.kill(how);
    const { code, stdout } = await done;

    await sleeper.ended();
    expect(code).toBe(3);
    expect(JSON.parse(stdout).reasons[0]).toMatch(how === 'time-out' ? /no answer within 4 s/ : /interrupted/);
    expect(statuses(JSON.parse(stdout))).toEqual(['passed', ...Array(4).fill('incomplete')]);
    expect(readdirSync(box.env.TMPDIR)).toEqual([]);
  },
);

test('after a kill, the records are whole and the lock is free', async () => {
  const box = await greeter(() => undefined);
  const { child, done } = box.start([box.bin, ...VALIDATE.split(' '), '--concurrency', '1']);
  child.stderr.on('data', (line) => line.includes('[2/5]') && child.kill('SIGKILL'));
  await done;
  expect((await box.agentspawn('status greeter --json')).json.agents[0].verdict).toBe('incomplete');
  const { json } = await box.agentspawn(VALIDATE);
  expect(json.verdict).toBe('ship');
  expect(json.calls).toBeLessThanOrEqual(3);
});

test('--max-cost ends a run as incomplete, and a missing CLI is named', async () => {
  const box = await greeter((request) => (request.schema ? undefined : { text: 'ok', outputTokens: 100_000 }));
  const { code, json } = await box.agentspawn(`${VALIDATE} --concurrency 1 --max-cost 0.5`);
  expect([code, json.calls]).toEqual([3, 1]);
  expect(json.reasons[0]).toContain('--max-cost');
  expect((await box.agentspawn(VALIDATE, { env: { PATH: `${box.root}/bin` } })).json.reasons[0]).toContain(
    'not on the PATH',
  );
});
