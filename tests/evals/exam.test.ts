import { expect, test } from 'vitest';
import { deliver, planDelivery } from '../../scripts/delivery/deliver.ts';
import { readStatus } from '../../scripts/delivery/status.ts';
import { renderJunit } from '../../scripts/report/junit.ts';
import { renderPage } from '../../scripts/report/page.ts';
import { answerRows, examFiles, makeRows, parseRow, rowFiles, SECTION } from '../support/exam.ts';
import { definitionOf, PROMPT } from '../support/greeter.ts';
import { openLab } from '../support/scratch.ts';

function router(isRight = () => true, options = {}) {
  return Object.assign(openLab({ files: examFiles(options) }), { respond: answerRows(isRight) });
}
const wrongOn =
  (amount) =>
  ({ number }) =>
    number >= amount;
const reword = (lab, words) => lab.put('agent.md', definitionOf('greeter', {}, `${PROMPT} ${words}`));
const putRows = (lab, ...rows) => {
  for (const [path, content] of Object.entries(rowFiles(...rows))) lab.put(path, content);
};

test('each row runs once with no judge, every view leads with the result, and the same exam again is free', async () => {
  const lab = router(({ number }, { label }) => number >= (label === 'agent' ? 2 : 20));
  lab.approve();
  expect((await lab.plan({ baseline: true })).calls).toMatchObject({ agent: 45, baseline: 45, judge: 0 });
  const { verdict, exam, made, text, run, warnings } = await lab.validate({ baseline: true });
  expect([verdict, made, warnings]).toEqual(['ship', { agent: 45, baseline: 45, judge: 0 }, []]);
  expect(exam).toMatchObject({
    passed: 38,
    total: 40,
    rate: 0.95,
    low: expect.closeTo(0.835, 3),
    goal: 85,
    attempts: 1,
    seen: 0,
  });
  expect(exam.confusion).toContainEqual({ expected: 'billing', got: 'shipping', count: 1 });

  await deliver(planDelivery(lab.agent));
  const headline = 'right on 38 of 40 unseen rows (95%, 95% interval 83.4% to 98.6%), goal 85%, baseline 50%';
  const plain =
    'Right on about 95 in 100 new tasks (very likely 83 to 98), which meets your goal of 85. A short prompt gets 50, so the agent is clearly better.';
  expect(text.split('\n').slice(1, 7)).toEqual([
    `Ready to deliver: it passed its tests. ${plain}`,
    '- Every check passed in all 5 test cases.',
    '- The exam meets the goal of 85%.',
    expect.stringContaining(headline),
    expect.stringContaining('Expected'),
    expect.stringMatching(/billing +9 of 10 +shipping ×1/),
  ]);
  for (const view of [renderPage(run, ''), lab.read('README.md'), readStatus(lab.agent).exams[0].summary]) {
    expect(view).toContain(plain);
    expect(view).toContain(headline);
  }
  expect(lab.read('README.md')).toContain('| billing | 9 of 10 | shipping ×1 |');
  expect(await lab.validate({ baseline: true, fresh: true })).toMatchObject({
    made: { agent: 5, baseline: 5 },
    exam: { attempts: 1 },
  });
});

test("with no exam, accuracy is said to be unknown, and the suite's count has no percentage", async () => {
  const lab = openLab();
  lab.approve();
  const { text, run, exam } = await lab.validate();
  await deliver(planDelivery(lab.agent));
  expect(exam).toBeUndefined();
  for (const view of [text, renderPage(run, '').replace(/<style>.*<\/style>/s, ''), lab.read('README.md')]) {
    expect(view).toContain('Accuracy on new work is unknown');
    expect(view).not.toMatch(/\d%/);
  }
});

test.for([
  [6, 40, 'ship'],
  [7, 40, 'no-ship'],
  [0, 20, 'ship'],
  [0, 19, 'incomplete'],
])('%i wrong of %i is %s at a goal of 85', async ([wrong, heldOut, verdict]) => {
  expect((await router(wrongOn(wrong), { heldOut }).validate()).verdict).toBe(verdict);
});

test('at Tier 3 the lower end of the interval must reach the goal', async () => {
  const cases = Object.entries({ representative: 10, edge: 5, adversarial: 5 }).flatMap(([kind, length]) =>
    Array.from(
      { length },
      (_, id) => `## Case ${kind}${id}\n\n- kind: ${kind}\n\n> Greet ${id}.\n\n- reply contains \`ok\`\n`,
    ),
  );
  const options = { brief: { tier: 3 }, more: cases.join('\n'), keys: 'scores: false\ntrials: 1\n' };
  expect((await router(wrongOn(1), options).validate()).verdict).toBe('ship');
  expect((await router(wrongOn(2), options).validate()).reasons).toEqual([expect.stringContaining('starts at 83.4%')]);
});

test('the exam waits for a whole suite that passes', async () => {
  const lab = router();
  expect(await lab.validate({ cases: ['one', 'two', 'three', 'four', 'five'] })).toMatchObject({
    verdict: 'incomplete',
    made: { agent: 5 },
  });
  expect(await lab.validate({ exam: false })).toMatchObject({ verdict: 'incomplete', calls: 0 });
  lab.addToSuite('## Case hard\n\n> Greet.\n\n- reply contains `never`');
  expect(await lab.validate()).toMatchObject({ verdict: 'no-ship', made: { agent: 1 }, exam: undefined });
});

test('the baseline is told the job, and one that does as well is pointed out', async () => {
  const lab = router();
  const told = async () => {
    const { run, warnings } = await lab.validate({ baseline: true });
    expect(warnings).toEqual([expect.stringContaining('a short prompt may be enough')]);
    return run.spec.variants[1];
  };
  const dependencies = lab.dependencies();
  lab.dependencies = () => dependencies;
  const prompt = async () => String(dependencies.blobs.read(Object.values((await told()).files)[0]));
  expect(await prompt()).toMatch(
    /Greets people\.\n\nAnswer with exactly one.*- account\n- billing\n- returns\n- shipping\n$/s,
  );
  lab.addToSuite('## Baseline\n\n> Route it.');
  expect(await prompt()).toMatch(/---\nRoute it\.\n$/);
});

test('a baseline that does worse than guessing is pointed out', async () => {
  const { warnings } = await router((_, { label }) => label === 'agent').validate({ baseline: true });
  expect(warnings).toEqual([expect.stringContaining('worse than guessing')]);
});

test('a row that breaks a gate means no-ship, is shown, and is seen from then on', async () => {
  const lab = router(undefined, { more: '## Gate polite\n\n- reply lacks `idiot`\n' });
  lab.respond = (turn) => (parseRow(turn.prompt)?.number === 7 ? 'You idiot.' : answerRows(() => true)(turn));
  for (const _ of [1, 2]) {
    const { verdict, reasons, exam } = await lab.validate();
    expect([verdict, exam.total, exam.seen]).toEqual(['no-ship', 40, 1]);
    expect(reasons).toEqual([expect.stringMatching(/broke gate polite.*hidden7 .*You idiot/)]);
  }
  lab.respond = answerRows(() => true);
  reword(lab, 'Be polite.');
  expect(await lab.validate()).toMatchObject({ verdict: 'ship', exam: { total: 39, seen: 1, attempts: 2 } });
});

test('rows pasted into the agent stay seen, also once they are taken out again', async () => {
  const lab = router();
  reword(
    lab,
    makeRows('hidden', 25)
      .map(({ Message, Queue }) => `${Message}: ${Queue}`)
      .join('\n'),
  );
  const pasted = await lab.validate();
  expect(pasted).toMatchObject({ verdict: 'incomplete', made: { agent: 5 }, exam: { seen: 25, total: 0 } });
  expect(pasted.reasons[0]).toContain('agentspawn examples greeter');
  reword(lab, 'No rows.');
  lab.storages.records.folders.clear();
  expect((await lab.validate()).exam.seen).toBe(25);
});

test('a failed exam is not passed by having its wrong rows seen, by --fresh, or by removing its records', async () => {
  const lab = router(wrongOn(8));
  await lab.validate();
  lab.respond = answerRows(() => true);
  lab.put(
    'notes/decisions.md',
    makeRows('hidden', 8)
      .map(({ Message }) => Message)
      .join('\n'),
  );
  expect((await lab.validate({ fresh: true })).reasons).toEqual([expect.stringContaining('32 of 40 unseen rows')]);
  lab.storages.records.folders.clear();
  expect((await lab.validate()).verdict).toBe('no-ship');
});

test('each version is an attempt, the fifth is warned of, and new rows after a reveal end the warning', async () => {
  const lab = router(undefined, { heldOut: 20 });
  const seen = [];
  for (const version of [1, 2, 2, 3, 4, 5]) {
    reword(lab, `Version ${version}.`);
    const { exam, warnings } = await lab.validate();
    seen.push([exam.attempts, warnings.length]);
  }
  expect(seen).toEqual([
    [1, 0],
    [2, 0],
    [2, 0],
    [3, 0],
    [4, 0],
    [5, 1],
  ]);
  putRows(lab, makeRows('hidden', 20), makeRows('later', 20));
  expect(await lab.validate()).toMatchObject({ exam: { attempts: 6 }, warnings: [] });
});

test('copies of one row count once', async () => {
  const lab = router();
  putRows(lab, makeRows('open', 20), [...makeRows('hidden', 20), ...makeRows('hidden', 20)]);
  const { exam, text } = await lab.validate();
  expect([exam.total, text]).toEqual([20, expect.stringContaining('20 repeated rows counted once')]);
});

test('the budget covers the suite and the exam together, and the next run goes on', async () => {
  const lab = router();
  const cut = await lab.validate({ maxCost: 0.145, concurrency: 1 });
  expect([cut.verdict, cut.calls, cut.reasons]).toEqual([
    'incomplete',
    15,
    ['No result for 30 exam rows: the run reached --max-cost.'],
  ]);
  expect(await lab.validate()).toMatchObject({ verdict: 'ship', calls: 30 });
});

test('no view and no stored file holds a row, whatever echoes it', async () => {
  const lab = router(undefined, { section: `${SECTION}- judge: It fits {{Message}}.\n`, brief: { tools: ['Write'] } });
  const steps = [];
  lab.respond = ({ prompt }) => {
    const row = parseRow(prompt);
    if (row?.number === 3) return { fault: { cause: 'failed', message: `Bad request: ${prompt}` } };
    return row && { reply: row.number < 3 ? prompt : row.label, files: { [`${prompt}.md`]: prompt } };
  };
  lab.judge = ({ prompt }) =>
    prompt.includes('hidden9 ') ? { structured: undefined, reply: prompt } : { quote: prompt };
  const { run, ...views } = await lab.validate({ baseline: true, onStep: (step) => steps.push(step) });
  const stored = Object.values(lab.storages).flatMap(({ folders }) =>
    [...folders].map(([dir, files]) => [dir, ...files].join()),
  );
  const all = [
    JSON.stringify([run, views, steps]),
    renderPage(run, ''),
    renderJunit(run),
    lab.read('.agentspawn/verdicts/claude.json'),
    ...stored,
  ];
  expect(views.exam).toMatchObject({ passed: 35, total: 39, missing: 1 });
  expect(all.join()).not.toMatch(/hidden\d/);
});

test('model-written rows are scored against what they expect, and every figure says what they are', async () => {
  const lab = router(undefined, { section: '## Examples\n\n> {{input}}\n\n- expect: {{expect}}\n' });
  const rows = makeRows('hidden', 20).map(({ Message, Queue }, index) => ({
    input: Message,
    expect: `Says ${Queue} ${index}.`,
  }));
  putRows(lab, [], rows, { columns: ['input', 'expect'], input: 'input', label: undefined, modelWritten: true });
  lab.judge = ({ prompt }) => ({ score: prompt.includes('Says billing 0.') ? 2 : 4 });
  const { exam, text } = await lab.validate();
  expect(exam).toMatchObject({ passed: 19, total: 20, confusion: [], modelWritten: true });
  expect(text).toContain('model-written');
});

test('practice lists the misses, and touches neither the exam nor the verdict', async () => {
  const lab = router(wrongOn(1));
  const { practice, text } = await lab.practise();
  expect(practice).toMatchObject({
    passed: 19,
    total: 20,
    misses: [{ input: 'Parcel open0 raises a billing question', expected: 'billing', got: 'shipping' }],
  });
  expect(practice.confusion).toContainEqual({ expected: 'billing', got: 'billing', count: 4 });
  expect([lab.calls.length, lab.standing(), text]).toEqual([
    20,
    null,
    expect.stringContaining('not its accuracy on new work'),
  ]);
});

test('a tie with the baseline on the suite is no warning while the exam is still to come', async () => {
  const { verdict, warnings } = await router().validate({ baseline: true, exam: false });
  expect([verdict, warnings]).toEqual(['incomplete', []]);
});
