import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { definitionOf, PROMPT, passGreeter, putGreeter, succeed, suiteOf } from '../support/greeter.ts';
import { grade } from '../support/model.ts';
import { sandbox } from '../support/scratch.ts';

const DIR = 'generated-agents/greeter';

/** Validates, and counts the requests that reached the model. */
async function validate(box, flags = '') {
  box.model.requests.length = 0;
  const result = await box.agentspawn(`validate greeter --json ${flags}`.trim());
  const kinds = box.model.requests.map(({ schema, system }) =>
    schema ? 'judge' : system.includes('You greet') ? 'agent' : 'baseline',
  );
  const [agent, baseline, judge] = ['agent', 'baseline', 'judge'].map(
    (kind) => kinds.filter((other) => other === kind).length,
  );
  return { ...result.json, made: { agent, baseline, judge } };
}

test('only what changed is paid for, and --dry-run says so beforehand', async () => {
  const box = await sandbox();
  putGreeter(box);
  let suite = suiteOf();
  const afterChanging = async (from, to) => {
    suite = suite.replace(from, to);
    box.put(`${DIR}/evals/test-cases.md`, suite);
    const { calls, made } = await validate(box, '--dry-run');
    expect(made).toEqual({ agent: 0, baseline: 0, judge: 0 });
    const run = await validate(box);
    expect(calls).toMatchObject(run.made);
    return run.made;
  };
  expect(await afterChanging('', '')).toEqual({ agent: 5, baseline: 5, judge: 10 });
  expect(await afterChanging('## Case two\n', '## Case two\n\nA comment.\n')).toEqual({
    agent: 0,
    baseline: 0,
    judge: 0,
  });
  expect(await afterChanging('number two.', 'number 2.')).toEqual({ agent: 1, baseline: 1, judge: 2 });
  expect(await afterChanging('contains `ok`', 'matches `o.`')).toEqual({ agent: 0, baseline: 0, judge: 0 });
  expect(await afterChanging('reply contains `ok`', 'judge: It is warm.')).toEqual({ agent: 0, baseline: 0, judge: 2 });
  box.put(`${DIR}/agent.md`, definitionOf('greeter', {}, `${PROMPT} Smile.`));
  expect(await afterChanging('', '')).toEqual({ agent: 5, baseline: 0, judge: 5 });
});

test('a failure cannot be rolled again: not by --fresh, another judge or model, or removing its record', async () => {
  const box = await sandbox();
  putGreeter(box);
  box.model.respond = (request) => (!request.schema && request.raw.includes('number one') ? 'No.' : undefined);
  expect((await validate(box, '--no-baseline')).verdict).toBe('no-ship');

  box.model.respond = () => undefined;
  const again = await validate(box, '--no-baseline --fresh --case one');
  expect(again).toMatchObject({ verdict: 'no-ship', flaky: ['one'] });
  expect(again.cases[0].trials.map(({ status }) => status)).toEqual(['failed', 'passed']);
  expect((await validate(box, '--no-baseline --case one --judge-model haiku')).verdict).toBe('no-ship');
  expect(await validate(box, '--no-baseline --model haiku')).toMatchObject({ verdict: 'ship', recorded: false });
  expect((await box.agentspawn('status greeter --json')).json.agents[0].verdict).toBe('no-ship');

  rmSync(box.path(`${DIR}/.agentspawn`), { recursive: true });
  expect((await validate(box, '--no-baseline --case one')).verdict).toBe('no-ship');

  box.put(`${DIR}/agent.md`, definitionOf('greeter', {}, `${PROMPT} Never refuse.`));
  expect((await validate(box, '--no-baseline')).verdict).toBe('ship');
});

test('fewer trials cannot ship, low scores do not, and the slots are kept full', async () => {
  const box = await sandbox();
  putGreeter(box, { suite: { keys: 'trials: 2\n' } });
  const isWeak = (request) => /number (one|two)/.test(request.raw);
  box.model.respond = (request) => ({
    ...(request.schema ? grade(request, { score: isWeak(request) ? 2 : 5 }) : { text: 'ok' }),
    delay: 700,
  });
  expect((await validate(box, '--no-baseline --trials 1 --concurrency 3')).verdict).toBe('incomplete');
  expect(box.model.mostInFlight).toBe(3);
  const { stdout, stderr } = await box.agentspawn('validate greeter --no-baseline');
  expect(stdout).toContain('3 of 5 representative cases score 3 or more');
  expect(stderr).toMatch(/^\[1\/5\] \w+: passed$/m);
  expect(box.read(/^- one: (.*)$/m.exec(stdout)[1])).toContain('correctness 2');
});

test('two runs at once pay once, and a shipped agent is compared by case', async () => {
  const box = await sandbox();
  await passGreeter(box);
  await succeed(box, 'deliver greeter');
  box.put(`${DIR}/agent.md`, definitionOf('greeter', {}, `${PROMPT} Be terse.`));
  box.model.respond = (request) => (!request.schema && request.raw.includes('number two') ? 'Hi.' : undefined);
  const runs = await Promise.all([1, 2].map(() => box.agentspawn('validate greeter --json --no-baseline')));
  expect(runs.map(({ json }) => json.calls).sort()).toEqual([0, 10]);
  expect(runs[0].json.sinceShipped.map(({ change }) => change)).toEqual(['same', 'broken', 'same', 'same', 'same']);
});
