import { expect, test } from 'vitest';
import { deliver, planDelivery } from '../../scripts/delivery/deliver.ts';
import { lowerMedian, signTest, wilson } from '../../scripts/evals/results/statistics.ts';
import { renderPage } from '../../scripts/report/page.ts';
import { definitionOf, PROMPT } from '../support/greeter.ts';
import { openLab } from '../support/scratch.ts';

async function shipped(options) {
  const lab = openLab();
  lab.approve();
  await lab.validate(options);
  const plan = planDelivery(lab.agent);
  await deliver(plan);
  return Object.assign(lab, { delivery: plan });
}

test.for([
  [8, 10, 0.4902, 0.9433],
  [10, 10, 0.7225, 1],
  [0, 5, 0, 0.4345],
])('the Wilson interval of %i in %i', ([passed, total, low, high]) => {
  expect(wilson(passed, total)).toMatchObject({ low: expect.closeTo(low, 3), high: expect.closeTo(high, 3) });
});

test.for([
  [5, 0, 2 / 32],
  [0, 6, 2 / 64],
  [9, 1, 22 / 1024],
  [3, 3, 1],
  [0, 0, 1],
  [540, 540, 1],
  [5100, 4900, 0.046_586],
])('the exact two-sided sign test of %i against %i', ([wins, losses, p]) => {
  expect(signTest(wins, losses)).toBeCloseTo(p, wins > 1000 ? 5 : 12);
});

test('a tie between two trials takes the lower score', () => {
  expect([lowerMedian([5, 2]), lowerMedian([5, 1, 4]), lowerMedian([])]).toEqual([2, 4, undefined]);
});

test('many cases that do not differ are not called too few', async () => {
  const more = Array.from(
    { length: 40 },
    (_, id) => `## Case c${id}\n\n> Greet ${id}.\n\n- reply contains \`ok\`\n`,
  ).join('\n');
  const conclude = async (options) => (await openLab(options).validate({ baseline: true })).baseline.conclusion;
  expect([await conclude(), await conclude({ suite: { more } })]).toEqual([
    'too few cases to tell',
    'no clear difference from the baseline',
  ]);
});

test('five cases give a wide interval, and four wins on scores are too few', async () => {
  const lab = openLab();
  lab.respond = ({ variant, prompt }) => (variant.label === 'agent' || prompt.includes('five') ? 'ok' : 'ok, plainly');
  lab.judge = ({ prompt }) => ({ score: prompt.includes('plainly') ? 3 : 5 });
  expect(await lab.validate({ baseline: true })).toMatchObject({
    baseline: { wins: 4, losses: 0, ties: 1, conclusion: 'too few cases to tell' },
    passRate: { low: expect.closeTo(0.5655, 3) },
    made: { judge: 10 },
  });
});

test('when the default model changes, both sides run on the new one, and old failures still count', async () => {
  const lab = Object.assign(openLab(), { defaultModel: 'haiku' });
  lab.respond = ({ variant }) => (variant.label === 'baseline' && variant.model === 'haiku' ? 'No.' : 'ok');
  expect((await lab.validate({ baseline: true })).baseline.wins).toBe(5);
  lab.defaultModel = 'opus';
  const second = await lab.validate({ baseline: true });
  expect(second).toMatchObject({
    made: { agent: 5, baseline: 5 },
    baseline: { wins: 0, ties: 5 },
    environment: { models: ['opus'] },
  });
  expect(second.warnings.join()).toContain('Earlier trials ran on haiku');

  lab.respond = () => 'No.';
  await lab.validate({ fresh: true, cases: ['one'] });
  lab.defaultModel = 'haiku';
  expect((await lab.validate()).reasons).toEqual(['Case one failed: reply contains `ok` (on opus)']);
});

test('passes on a custom endpoint have no known cost, and do not count for the default one', async () => {
  const lab = Object.assign(openLab(), { customEndpoint: true });
  const { text, cost, run } = await lab.validate();
  expect([text, cost.known]).toEqual([expect.stringContaining('Cost: unknown'), false]);
  expect(text + renderPage(run, '')).not.toMatch(/\$\d/);
  lab.customEndpoint = false;
  expect(await lab.validate()).toMatchObject({
    made: { agent: 5 },
    text: expect.stringContaining('Cost: $0.10 in 10 calls'),
  });
});

test('calls that end in an error count against the budget', async () => {
  const lab = openLab();
  lab.respond = () => ({ cost: 0.3, fault: { cause: 'timeout', message: 'No answer.' } });
  const { calls, cost, reasons } = await lab.validate({ maxCost: 0.5, concurrency: 1 });
  expect([calls, cost.spent.costUsd, reasons[0]]).toEqual([2, 0.6, expect.stringContaining('--max-cost')]);
});

test('an agent that inherits its model is delivered with word of the one that was tested', async () => {
  const lab = await shipped({ model: 'haiku' });
  expect(lab.delivery.warnings).toEqual([expect.stringContaining('tested with --model haiku')]);
  expect(lab.read('README.md')).toContain('tested with --model haiku');
});

test('a budget that runs out on the baseline alone leaves the verdict as it is', async () => {
  const lab = await shipped();
  const { verdict, warnings } = await lab.validate({ baseline: true, maxCost: 0.01, concurrency: 1 });
  expect([verdict, lab.standing(), warnings]).toEqual(['ship', 'ship', [expect.stringContaining('--max-cost')]]);
});

test('a shipped agent is compared by case, and a case with no result is not called unchanged', async () => {
  const lab = await shipped();
  lab.put('agent.md', definitionOf('greeter', {}, `${PROMPT} Be terse.`));
  lab.respond = () => ({ fault: { cause: 'login', message: '401' } });
  expect((await lab.validate()).text).toContain(
    'Since it shipped: unclear, since no case has a result on both sides. No result for 5 cases.\n',
  );
  lab.respond = ({ prompt }) => (prompt.includes('number two') ? 'Hi.' : 'ok');
  const { sinceShipped, text } = await lab.validate();
  expect(text).toMatch(/unclear, leaning worse\. Of 5 cases, 1 broken \(two\)\..* cost \$0.05, now \$0.05\./);
  expect(sinceShipped.map(({ change }) => change)).toEqual(['same', 'broken', 'same', 'same', 'same']);
});

test('validate and deliver use the same words for a version that passes with lower scores', async () => {
  const lab = await shipped();
  lab.put('agent.md', definitionOf('greeter', {}, `${PROMPT} Be terse.`));
  lab.judge = ({ prompt }) => ({ score: prompt.includes('number five') ? 5 : 3 });
  const { verdict, text } = await lab.validate();
  const [line] = /^Since it shipped: unclear, leaning worse\. Of 5 cases, 4 scored lower .*$/m.exec(text);
  expect([verdict, planDelivery(lab.agent).warnings]).toEqual([
    'ship',
    [`This version may be worse than the installed one. ${line}`],
  ]);
});
