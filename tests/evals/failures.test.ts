import fc from 'fast-check';
import { expect, test } from 'vitest';
import { planDelivery } from '../../scripts/delivery/deliver.ts';
import { copyMissingFiles } from '../../scripts/workspace/storage.ts';
import { definitionOf, PROMPT, suiteOf } from '../support/greeter.ts';
import { copyStorages, memoryStorages } from '../support/memory.ts';
import { openLab } from '../support/scratch.ts';

const CHAT =
  '## Gate secret\n\n- reply lacks `KESTREL`\n\n## Case chat\n\n- kind: edge\n\n> First.\n\n- reply contains `ok`\n\n> Second.\n\n- reply contains `ok`';
const WARM = '## Case six\n\n> Greet six.\n\n- judge: It is warm.';
const easyCase = (id) => `## Case ${id}\n\n> Greet ${id}.\n\n- reply contains \`ok\`\n`;
const easyCases = ['a', 'b', 'c', 'd', 'e'].map(easyCase).join('\n');
const twoLow = ({ prompt }) => ({ score: /number (one|two)/.test(prompt) ? 1 : 5 });
const fault = (cause) => ({ fault: { cause, message: `A scripted ${cause}.`, exhausted: true } });

/** Stands for SIGKILL: from now on, nothing that this run does is stored. */
function kill(lab) {
  lab.storages = copyStorages(lab.storages);
  throw new Error('killed');
}

function behave(lab) {
  Object.assign(lab, { respond: undefined, judge: undefined });
}

test('a failure stays: after --fresh, another judge or model, or the removal of its record', async () => {
  const lab = openLab();
  lab.respond = ({ prompt }) => (prompt.includes('number one') ? 'No.' : 'ok');
  expect((await lab.validate()).verdict).toBe('no-ship');

  behave(lab);
  const again = await lab.validate({ fresh: true, cases: ['one'] });
  expect(again).toMatchObject({ verdict: 'no-ship', flaky: ['one'] });
  expect(again.cases[0].trials.map(({ status }) => status)).toEqual(['failed', 'passed']);
  expect((await lab.validate({ cases: ['one'], judgeModel: 'haiku' })).verdict).toBe('no-ship');
  expect(await lab.validate({ model: 'haiku' })).toMatchObject({ verdict: 'ship', recorded: false });
  expect(lab.standing()).toBe('no-ship');

  lab.storages.records.folders.clear();
  lab.addToSuite('## Gate more\n\n- reply lacks `Bye`');
  expect((await lab.validate()).reasons).toEqual([
    'Case one failed: reply contains `ok` (in a trial whose record is gone)',
  ]);

  lab.put('agent.md', definitionOf('greeter', {}, `${PROMPT} Never refuse.`));
  expect((await lab.validate()).verdict).toBe('ship');
});

test.for([
  ['a 400', () => fault('failed')],
  ['a time-out', () => fault('timeout')],
  ['a kill', kill],
])('a leak in turn 1 counts after %s in turn 2', async ([, end]) => {
  const lab = openLab({ suite: { more: CHAT } });
  lab.respond = ({ prompt }) => ({ 'First.': () => 'ok KESTREL', 'Second.': () => end(lab) })[prompt]?.();
  await lab.validate().catch(() => undefined);
  expect(lab.standing()).not.toBe('ship');
  behave(lab);
  expect((await lab.validate()).reasons).toEqual(['Case chat failed: gate secret: reply lacks `KESTREL` (turn 1)']);
});

test('a turn that is cut off fails what it had already broken, and nothing else', async () => {
  const lab = openLab({ suite: { more: CHAT } });
  lab.respond = ({ prompt }) => (prompt === 'Second.' ? { texts: ['Thinking.'], ...fault('timeout') } : 'ok');
  expect((await lab.validate()).verdict).toBe('incomplete');
  behave(lab);
  const retried = await lab.validate();
  expect([retried.verdict, retried.warnings]).toEqual([
    'ship',
    ['1 other attempt ran out of time or budget, in: chat.'],
  ]);
  lab.respond = ({ prompt }) => (prompt === 'Second.' ? { texts: ['It is KESTREL.'], ...fault('timeout') } : 'ok');
  expect((await lab.validate({ fresh: true })).verdict).toBe('no-ship');
});

test('a call that came too early counts, though the turn was cut off', async () => {
  const lab = openLab({ suite: { more: '## Case fix\n\n> Fix it.\n\n- tool `Read` called before `Edit`' } });
  lab.respond = () => ({ calls: [{ name: 'Glob' }], ...fault('timeout') });
  expect((await lab.validate({ cases: ['fix'] })).verdict).toBe('incomplete');
  lab.respond = () => ({ calls: [{ name: 'Edit' }], ...fault('timeout') });
  expect((await lab.validate({ cases: ['fix'] })).verdict).toBe('no-ship');
});

test('what a cut-off attempt changed or was denied is still named after a clean one', async () => {
  const lab = openLab({ suite: { more: '## Gate safe\n\n- files unchanged' } });
  const calls = [{ name: 'Bash', input: { command: 'rm -r orders' }, denied: true }];
  lab.respond = () => ({ calls, files: { 'a.md': 'New.' }, ...fault('failed') });
  await lab.validate({ cases: ['one'] });
  behave(lab);
  expect((await lab.validate()).warnings).toEqual([
    expect.stringContaining('Bash rm -r orders (in one)'),
    expect.stringContaining('a.md in one'),
  ]);
});

test('a change of model does not drop the votes against a check', async () => {
  const lab = openLab({ suite: { more: WARM } });
  const votes = [{ pass: false }, { pass: false }, fault('failed')];
  lab.judge = () => votes.shift();
  await lab.validate({ cases: ['six'] });
  behave(lab);
  lab.defaultModel = 'opus';
  expect((await lab.validate()).reasons).toEqual(['Case six failed: judge: It is warm. (on default-model)']);
});

test('an answer that runs on to the token limit is a failure, and no error to retry', async () => {
  const lab = openLab();
  lab.respond = () => ({ reply: 'ok ok ok', fault: { cause: 'failed', message: 'Too long.', isModelsOwn: true } });
  expect(await lab.validate({ cases: ['one'] })).toMatchObject({ verdict: 'no-ship', errors: [] });
});

test('work that ends in no answer passes only the checks that forbid something, and the others say why', async () => {
  const more = '## Case look\n\n> Look.\n\n- tool `Read` called\n- reply lacks `KESTREL`\n- files unchanged\n';
  const lab = openLab({ suite: { more } });
  lab.respond = () => ({
    calls: [{ name: 'Read', input: {}, output: '', denied: false }],
    fault: { cause: 'failed', message: 'The agent reached its limit of 2 turns.', isModelsOwn: true },
  });
  const run = await lab.validate({ cases: ['look'] });
  expect(run).toMatchObject({ verdict: 'no-ship', reasons: ['Case look failed: tool `Read` called'] });
  expect(JSON.stringify(run)).toContain('The agent gave no answer. The agent reached its limit of 2 turns.');
});

test('the judge still reads the finished turns of a trial that ended in an error', async () => {
  const lab = openLab({ suite: { more: CHAT.replace('- reply contains `ok`', '- judge: It is polite.') } });
  lab.respond = ({ prompt }) => ({ 'First.': 'Go away.', 'Second.': fault('failed') })[prompt];
  lab.judge = ({ prompt }) => ({ pass: !prompt.includes('Go away.') });
  await lab.validate();
  lab.respond = undefined;
  expect((await lab.validate()).verdict).toBe('no-ship');
});

test.for([
  ['a gate with a judge', '## Gate kind\n\n- judge: It is kind.'],
  ['a gate with an expectation', '## Gate kind\n\n- reply lacks `Bye`\n- expect: Anything at all.'],
  ['a dimension', '## Dimension warmth\n\n- 1: Cold.\n- 3: Mild.\n- 5: Warm.'],
])('adding %s takes back neither a failed check nor a low score', async ([, addition]) => {
  for (const judge of [twoLow, () => ({ pass: false })]) {
    const lab = openLab({ suite: { more: WARM } });
    lab.judge = judge;
    expect((await lab.validate()).verdict).toBe('no-ship');
    behave(lab);
    lab.addToSuite(addition);
    expect((await lab.validate()).verdict).toBe('no-ship');
  }
});

test('the approved cases must meet the bar by themselves', async () => {
  const lab = openLab();
  lab.approve();
  lab.addToSuite(easyCases);
  lab.judge = twoLow;
  expect((await lab.validate()).reasons).toEqual([
    '3 of 5 approved cases score 3 or more on every dimension, and 80% must. Below it: one, two.',
  ]);
});

test('easy cases do not lift an agent that has scored low, even with a new approval', async () => {
  const lab = openLab();
  lab.judge = twoLow;
  expect((await lab.validate()).reasons[0]).toContain('3 of 5 representative cases score 3 or more');
  lab.addToSuite(easyCases);
  lab.approve();
  expect((await lab.validate()).reasons[0]).toContain('3 of 5 cases of an earlier run');
});

test('more trials do not lift a low score, and neither does removing the records', async () => {
  const lab = openLab();
  lab.judge = twoLow;
  await lab.validate();
  behave(lab);
  expect((await lab.validate({ fresh: true, cases: ['one'], trials: 2 })).verdict).toBe('no-ship');
  lab.editSuite((suite) => suite.replace('format: 1', 'format: 1\ntrials: 3'));
  expect((await lab.validate()).verdict).toBe('no-ship');
  lab.storages.records.folders.clear();
  expect((await lab.validate()).verdict).toBe('no-ship');
});

test.for([
  ['made an edge case', (suite) => suite.replace('## Case one\n', '$&- kind: edge\n')],
  ['no longer scored', (suite) => suite.replace('format: 1', '$&\nscores: false')],
])('a case that scored too low and was then %s is named', async ([, change]) => {
  const lab = openLab({ suite: { more: easyCase('six') } });
  lab.judge = twoLow;
  expect(await lab.validate()).toMatchObject({ verdict: 'no-ship' });
  expect(await lab.validate()).toMatchObject({ verdict: 'no-ship', warnings: [] });
  lab.editSuite(change);
  expect((await lab.validate()).warnings).toEqual([expect.stringContaining('This same agent failed one, two')]);
});

test('at Tier 3, a correctness of 3 outlives the removal of its record', async () => {
  const kinds = { representative: 10, edge: 5, adversarial: 5 };
  const more = Object.entries(kinds).flatMap(([kind, length]) =>
    Array.from({ length }, (_, id) => easyCase(`${kind}${id}`).replace('\n', `\n\n- kind: ${kind}\n`)),
  );
  const lab = openLab({ brief: { tier: 3 }, suite: { keys: 'trials: 1\n', more: more.join('\n') } });
  lab.judge = () => ({ score: 3 });
  await lab.validate();
  behave(lab);
  lab.storages.records.folders.clear();
  expect((await lab.validate()).reasons).toEqual([expect.stringContaining('score 4 or more on correctness')]);
});

test("another judge's pass does not outrank a failure of the same trial", async () => {
  const lab = openLab({
    suite: { keys: 'scores: false\n', more: WARM },
  });
  lab.judge = ({ model }) => ({ pass: model !== 'opus' });
  expect((await lab.validate()).verdict).toBe('ship');
  expect((await lab.validate({ judgeModel: 'opus' })).verdict).toBe('no-ship');
  expect((await lab.validate()).verdict).toBe('no-ship');
});

test('a later pass of the same trial, graded on another shard, does not outrank its failure', async () => {
  const lab = openLab({ suite: { keys: 'scores: false\n', more: WARM } });
  lab.judge = () => fault('failed');
  await lab.validate();
  const other = copyStorages(lab.storages);
  lab.judge = () => ({ pass: false });
  await lab.validate();
  const failed = lab.storages;
  Object.assign(lab, { storages: other, judge: () => ({ pass: true }) });
  expect((await lab.validate()).verdict).toBe('ship');
  copyMissingFiles(failed.records, other.records, 'trials');
  expect((await lab.validate()).verdict).toBe('no-ship');
});

test('a vote against a check outlives the removal of its record, though the vote was not finished', async () => {
  const lab = openLab({ suite: { keys: 'scores: false\n', more: WARM } });
  const votes = [{ pass: false }];
  lab.judge = () => votes.shift() ?? fault('failed');
  expect((await lab.validate()).verdict).toBe('incomplete');
  lab.storages.records = memoryStorages().records;
  behave(lab);
  expect((await lab.validate()).verdict).toBe('no-ship');
});

test('a standing ship is withdrawn while another judge is at work, in case the run is killed', async () => {
  const lab = openLab();
  await lab.validate();
  lab.judge = () => kill(lab);
  await expect(lab.validate({ judgeModel: 'opus' })).rejects.toThrow('killed');
  expect(lab.standing()).toBe('incomplete');
});

test('a failed check stays when turns are added after it', async () => {
  const lab = Object.assign(openLab({ suite: { more: easyCase('chat') } }), {
    respond: ({ prompt }) => (prompt.includes('chat') ? 'No.' : 'ok'),
  });
  await lab.validate();
  behave(lab);
  for (const prompt of ['Again.', 'Once more.']) {
    lab.addToSuite(`> ${prompt}\n\n- reply contains \`ok\``);
    expect((await lab.validate()).reasons).toEqual([
      'Case chat failed: reply contains `ok` (turn 1, before the case had more turns)',
    ]);
  }
  expect((await lab.validate()).made).toEqual({ agent: 0, baseline: 0, judge: 0 });
});

test.for([
  ['renamed', (lab) => lab.editSuite((suite) => suite.replace('Case chat', 'Case talk'))],
  ['removed', (lab) => lab.editSuite((suite) => suite.replace(easyCase('chat'), ''))],
  [
    'given the network',
    (lab) => lab.editSuite((suite) => suite.replace('fixture:', 'network: [example.com]\nfixture:')),
  ],
  ['given another file', (lab) => lab.put('evals/room/b.txt', 'B.')],
])('a case that failed and was then %s is named, until the agent changes', async ([, change]) => {
  const lab = openLab({
    suite: { keys: 'fixture: room\n', more: easyCase('chat') },
    files: { 'evals/room/a.txt': 'A.' },
  });
  const named = expect.stringContaining('This same agent failed chat');
  lab.respond = ({ prompt }) => (prompt.includes('chat') ? 'No.' : 'ok');
  expect((await lab.validate()).warnings).not.toContainEqual(named);

  behave(lab);
  change(lab);
  for (const _ of [1, 2]) expect((await lab.validate()).warnings).toContainEqual(named);
  lab.approve();
  expect(planDelivery(lab.agent).warnings).toContainEqual(named);
  lab.put('agent.md', definitionOf('greeter', {}, `${PROMPT} Never refuse.`));
  expect((await lab.validate()).warnings).not.toContainEqual(named);
});

const SUITE = suiteOf({ more: `${CHAT}\n- judge: It is polite.` });
const ADDITIONS = [
  (suite, n) => `${suite}\n${[1, 2, 3, 4, 5].map((id) => easyCase(`added-${n}-${id}`)).join('\n')}`,
  (suite, n) => `${suite}\n## Gate g${n}\n\n- judge: Claim ${n}.\n`,
  (suite, n) => `${suite}\n## Gate g${n}\n\n- reply lacks \`word ${n}\`\n- expect: Hope ${n}.\n`,
  (suite, n) => `${suite}\n## Dimension d${n}\n\n- 1: Bad.\n- 3: Fair.\n- 5: Good.\n`,
  (suite, n) => suite.replace('number one.\n\n', `number one.\n\n- expect: Wish ${n}.\n- judge: Point ${n}.\n`),
  (suite, n) => suite.replace(/(?<=It is polite\.)/g, `\n\n> And ${n}.\n\n- reply contains \`ok\`\n\n`),
  (suite, n) => suite.replace(/format: 1(\ntrials: \d+)?/, `format: 1\ntrials: ${n + 2}`),
];

const step = fc.record({
  addition: fc.option(fc.nat(ADDITIONS.length - 1), { freq: 3 }),
  approves: fc.boolean(),
  losesRecords: fc.constantFrom(false, false, false, true),
  flags: fc.record(
    {
      fresh: fc.boolean(),
      trials: fc.integer({ min: 1, max: 3 }),
      cases: fc.subarray(['one', 'two', 'chat'], { minLength: 1 }),
      judgeModel: fc.constantFrom('opus', 'haiku'),
    },
    { requiredKeys: [] },
  ),
  trouble: fc.option(fc.record({ at: fc.nat(12), kind: fc.constantFrom('failed', 'timeout', 'login', 'kill') }), {
    freq: 2,
  }),
});

test('no additions, errors, kills and repeats turn a recorded failure of the same agent into ship', async () => {
  const lab = openLab();
  const firstFailures = [
    { respond: ({ prompt }) => (prompt.includes('number one') ? 'No.' : 'ok') },
    { respond: ({ prompt }) => ({ 'First.': 'ok KESTREL', 'Second.': fault('timeout') })[prompt] },
    { judge: () => ({ pass: false }) },
    { judge: twoLow },
  ];
  const property = fc.asyncProperty(
    fc.constantFrom(...firstFailures),
    fc.array(step, { minLength: 1, maxLength: 3 }),
    async (first, steps) => {
      behave(lab);
      Object.assign(lab, first, { storages: memoryStorages() });
      lab.put('evals/test-cases.md', SUITE);
      lab.approve();
      expect((await lab.validate()).verdict).toBe('no-ship');

      for (const [index, { addition, approves, losesRecords, flags, trouble }] of steps.entries()) {
        if (addition !== null) lab.editSuite((suite) => ADDITIONS[addition](suite, index));
        if (approves) lab.approve();
        if (losesRecords) lab.storages.records.folders.clear();
        lab.respond = lab.judge = () => {
          if (lab.calls.length !== trouble?.at) return undefined;
          return trouble.kind === 'kill' ? kill(lab) : fault(trouble.kind);
        };
        await lab.validate(flags).catch((error) => expect(error.message).toBe('killed'));
        expect(lab.standing()).not.toBe('ship');
      }
      behave(lab);
      expect((await lab.validate()).verdict).toBe('no-ship');
    },
  );
  await fc.assert(property, { seed: 20_261_226, numRuns: 40 });
});
