// The rules that keep an exam's rate unbiased.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTick } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { deliver, planDelivery } from '../../scripts/delivery/deliver.ts';
import { decideExam } from '../../scripts/evals/exam/verdict.ts';
import { selectGrades } from '../../scripts/evals/policy/grades.ts';
import { renderJunit } from '../../scripts/report/junit.ts';
import { renderPage } from '../../scripts/report/page.ts';
import { renderValidationSummary } from '../../scripts/report/summary.ts';
import { answerRows, examFiles, makeRows, parseRow, rowFiles, SECTION } from '../support/exam.ts';
import { definitionOf, PROMPT } from '../support/greeter.ts';
import { memoryStorages } from '../support/memory.ts';
import { openLab } from '../support/scratch.ts';
import { draw } from '../support/simulation.ts';

const JUDGED = '## Examples\n\n> {{Message}}\n\n- judge: It names {{Queue}}.\n';
const ALWAYS = answerRows(() => true);

function router(wrong, options = {}) {
  const lab = openLab({ files: examFiles({ heldOut: 20, ...options }) });
  return Object.assign(lab, { respond: answerRows(({ number }) => number >= wrong) });
}

function putRows(lab, ...rows) {
  for (const [path, content] of Object.entries(rowFiles(...rows))) lab.put(path, content);
}

const totals = (...pairs) => pairs.map(([passed, total]) => ({ passed, total }));
const fault = (cause, more = {}) => ({ fault: { cause, message: `A scripted ${cause}.`, exhausted: true, ...more } });

/** Row 0 goes as `step` says, for as many tries as `times`. The others are right. */
function troubleRow(lab, step, times = Number.POSITIVE_INFINITY) {
  lab.tries = 0;
  lab.respond = (turn) => (parseRow(turn.prompt)?.number === 0 && lab.tries++ < times ? step : ALWAYS(turn));
  return lab;
}

describe('a first reply', () => {
  test.for([4, 2])('with %i wrong, stands when the records beside the agent are lost', async (wrong) => {
    const lab = router(wrong);
    const { exam, verdict } = await lab.validate();
    lab.storages.records.folders.clear();
    lab.respond = answerRows(() => wrong === 4);
    expect(await lab.validate()).toMatchObject({ verdict, exam: { passed: exam.passed, total: 20, attempts: 1 } });
  });

  test('stands in the signed evidence when every record is lost', async () => {
    const lab = router(2);
    lab.approve();
    await lab.validate();
    await deliver(planDelivery(lab.agent));
    Object.assign(lab, { storages: memoryStorages(), respond: answerRows(() => false) });
    expect(await lab.validate()).toMatchObject({ verdict: 'ship', exam: { passed: 18, attempts: 1 }, calls: 0 });
  });

  test('in the evidence outranks a later one on this machine', async () => {
    const lab = router(2);
    lab.approve();
    await lab.validate();
    await deliver(planDelivery(lab.agent));
    const evidence = lab.read('evidence.json');
    rmSync(join(lab.agent.dir, 'evidence.json'));
    Object.assign(lab, { storages: memoryStorages(), respond: ALWAYS });
    expect((await lab.validate()).exam.passed).toBe(20);
    lab.put('evidence.json', evidence);
    expect((await lab.validate()).exam.passed).toBe(18);
  });

  test('is not replaced by the copy of a failure, when only failures are left', async () => {
    const lab = router(2);
    await lab.validate();
    lab.storages = { ...memoryStorages(), failures: lab.storages.failures };
    lab.respond = answerRows(({ number }) => number < 18);
    expect((await lab.validate()).exam).toMatchObject({ passed: 18, total: 20 });
  });

  test('outranks a second one from another checkout that ran at the same time', async () => {
    const lab = router(4);
    await lab.validate();
    const first = lab.storages;
    Object.assign(lab, { storages: memoryStorages(), respond: answerRows(({ number }) => number < 18) });
    await lab.validate();
    lab.storages.exams = first.exams;
    expect((await lab.validate()).exam).toMatchObject({ passed: 16, total: 20 });
  });

  test('on a practice row is replaced by --fresh', async () => {
    const lab = router(4);
    await lab.practise();
    lab.respond = ALWAYS;
    expect((await lab.practise()).practice.passed).toBe(16);
    expect((await lab.practise({ fresh: true })).practice.passed).toBe(20);
  });
});

describe('the judge', () => {
  test('votes once on a row, so its pass rate is what the exam reports', async () => {
    const lab = router(0, { section: JUDGED, heldOut: 200 });
    let votes = 0;
    let passes = 0;
    lab.judge = () => {
      const pass = draw(votes++) < 0.7;
      passes += Number(pass);
      return { pass };
    };
    expect((await lab.validate()).exam).toMatchObject({ passed: passes, total: votes });
    expect(votes).toBe(200);
  });

  test('of another model grades every first reply again, as an attempt of its own', async () => {
    const lab = router(0, { section: JUDGED });
    lab.judge = ({ model, prompt }) => ({
      pass: model === 'opus' ? parseRow(prompt).number < 19 : parseRow(prompt).number > 3,
    });
    await lab.validate();
    const history = totals([16, 20], [19, 20]);
    expect(await lab.validate({ judgeModel: 'opus' })).toMatchObject({
      exam: { passed: 19, history },
      made: { agent: 0, judge: 20 },
    });
    expect(await lab.validate()).toMatchObject({ exam: { passed: 16, history }, calls: 0 });
  });

  test('scores a row again when its expectations change, and only that score counts', async () => {
    const lab = router(0, { section: JUDGED.replace('judge:', 'expect:') });
    lab.judge = () => ({ score: 2 });
    await lab.validate();
    lab.judge = undefined;
    lab.editSuite((suite) => `${suite}- expect: It is brief.\n`);
    expect((await lab.validate()).exam.history).toEqual(totals([0, 20], [20, 20]));
  });

  test.for([
    ['an older release voted again', [[false, true, true]], 'failed'],
    ['two shards graded it', [[false], [true]], 'failed'],
    ['two shards graded it the other way', [[true], [false]], 'passed'],
  ])('has only its first vote counted where %s', ([, stored, status]) => {
    const by = { grader: 'judge', version: 'sonnet' };
    const grades = stored.map((votes) => ({ check: 'kind', by, votes: votes.map((pass) => ({ pass })) }));
    expect(selectGrades({ split: 'exam', checks: [] }, grades)).toMatchObject([{ status }]);
  });

  test('that fails leaves the row without a result, however often', async () => {
    const lab = router(0, { section: JUDGED });
    lab.judge = ({ prompt }) => (parseRow(prompt).number === 0 ? fault('failed') : {});
    for (const _ of [1, 2, 3, 4])
      expect(await lab.validate()).toMatchObject({ verdict: 'incomplete', exam: { missing: 1 } });
  });
});

describe('an error', () => {
  test.for([
    ['a hang in a tool', { calls: [{ name: 'Bash' }], ...fault('timeout') }, 'hung'],
    ['a hang with no word', fault('timeout'), 'hung'],
    ['a full context', fault('failed', { isModelsOwn: true }), 'too long for its context'],
  ])('makes a row wrong at once after %s', async ([, step, cause]) => {
    const lab = troubleRow(router(0, { section: JUDGED }), step, 1);
    for (const _ of [1, 2])
      expect(await lab.validate()).toMatchObject({
        exam: { passed: 19, total: 20 },
        warnings: [expect.stringContaining(cause)],
      });
    expect(lab.tries).toBe(1);
  });

  test.for(['failed', 'overloaded', 'unreachable'])(
    'such as %s counts after three tries, and is named',
    async (cause) => {
      const lab = troubleRow(router(0), fault(cause));
      for (const _ of [1, 2])
        expect(await lab.validate()).toMatchObject({
          verdict: 'ship',
          exam: { passed: 19, total: 20, faults: [{ fault: cause, rows: 1 }] },
          warnings: [expect.stringContaining('1 exam row counts as wrong because')],
        });
      expect(lab.tries).toBe(3);
    },
  );

  test('that passes by the third try is named, and the reply counts', async () => {
    expect(await troubleRow(router(0), fault('failed'), 2).validate()).toMatchObject({
      exam: { passed: 20, total: 20 },
      warnings: [expect.stringContaining('2 calls of the exam ended in an error')],
    });
  });

  test.for([
    fault('login'),
    fault('limit'),
    fault('budget'),
    fault('missing-folder'),
    fault('failed', { isSetup: true }),
  ])('never counts after $fault.cause', async (step) => {
    const lab = troubleRow(router(0), step, 4);
    for (const _ of [1, 2, 3, 4]) expect((await lab.validate()).verdict).toBe('incomplete');
    expect((await lab.validate()).exam).toMatchObject({ passed: 20, total: 20, attempts: 1 });
  });

  test.for(['failed', 'timeout'])('never counts while every call ends in %s', async (cause) => {
    const lab = router(0);
    let answers = 15;
    lab.respond = (turn) => (answers-- > 0 ? ALWAYS(turn) : fault(cause));
    for (const _ of [1, 2, 3, 4])
      expect((await lab.validate({ concurrency: 1 })).exam).toMatchObject({ passed: 10, total: 10 });
    answers = 10;
    expect((await lab.validate()).exam).toMatchObject({ passed: 20, total: 20 });
  });

  test.for([
    { code: null, isEverywhere: false, exam: { passed: 19, total: 20 }, words: 'hung or met an unknown command' },
    { code: 127, isEverywhere: false, exam: { passed: 19, total: 20 }, words: 'hung or met an unknown command' },
    { code: 127, isEverywhere: true, exam: { total: 0 }, words: 'is not installed' },
  ])(
    "of a `run` check, code $code, is the agent's unless every row has it: $isEverywhere",
    async ({ code, isEverywhere, exam, words }) => {
      const lab = router(0, { section: `${SECTION}- run \`sh out.sh\` succeeds\n` });
      troubleRow(lab, { reply: 'billing', files: { 'out.sh': 'ecoh' } });
      lab.command = ({ tree }) => (isEverywhere || tree['out.sh'] ? { code } : {});
      expect(await lab.validate()).toMatchObject({ exam, text: expect.stringContaining(words) });
    },
  );

  test.for([
    ['grep -r hidden0 ..', 'Parcel hidden0 raises a billing question,billing', 19],
    ['cat task.txt', 'Parcel hidden0 raises a billing question', 20],
    ['echo billing >> task.txt; cat task.txt', 'Parcel hidden0 raises a billing question billing', 20],
  ])('a row whose answer `%s` may have shown leaves %i right', async ([command, output, passed]) => {
    const lab = troubleRow(router(0), { reply: 'billing', calls: [{ name: 'Bash', input: { command }, output }] });
    expect((await lab.validate()).exam).toMatchObject({ passed, total: 20 });
  });
});

describe('an attempt', () => {
  test.for([
    ['a reworded task', (lab) => lab.editSuite((suite) => suite.replace('> {{Message}}', '> Route: {{Message}}'))],
    ['a fixture file', (lab) => lab.put('evals/room/b.txt', 'B.')],
    ['another default model', (lab) => Object.assign(lab, { defaultModel: 'opus' })],
    ['another endpoint', (lab) => Object.assign(lab, { customEndpoint: true })],
    ['another prompt', (lab) => lab.put('agent.md', definitionOf('greeter', {}, `${PROMPT} Route.`))],
  ])('with %s starts a new rate, and every view lists both', async ([, change]) => {
    const lab = router(4, { keys: 'scores: false\nfixture: room\n' });
    lab.put('evals/room/a.txt', 'A.');
    await lab.validate();
    change(lab);
    lab.respond = answerRows(({ number }) => number < 19);
    lab.approve();
    const { exam, text, run } = await lab.validate();
    const history = totals([16, 20], [19, 20]);
    expect(exam).toMatchObject({ passed: 19, total: 20, attempts: 2, history });
    await deliver(planDelivery(lab.agent));
    for (const view of [
      text,
      renderPage(run, ''),
      renderJunit(run),
      renderValidationSummary(run).text,
      lab.read('README.md'),
    ])
      expect(view).toContain('2 attempts (16 of 20, 19 of 20)');
    expect(JSON.parse(lab.read('evidence.json')).verdicts[0].exam.history).toEqual(history);
  });

  test('that missed its goal is not forgotten when the goal is lowered', async () => {
    const lab = router(4);
    expect((await lab.validate()).verdict).toBe('no-ship');
    lab.put('design-brief.md', lab.read('design-brief.md').replace(/goal: \d+/, 'goal: 75'));
    const { verdict, warnings } = await lab.validate();
    expect(verdict).toBe('ship');
    expect(warnings).toContainEqual(expect.stringMatching(/lowered from 85% to 75%/));
  });

  test('that was killed is listed as far as it came', async () => {
    const lab = router(0);
    lab.respond = async (turn) => {
      await nextTick();
      if (lab.calls.length > 15) throw new Error('killed');
      return ALWAYS(turn);
    };
    await expect(lab.validate({ concurrency: 1 })).rejects.toThrow('killed');
    lab.put('agent.md', definitionOf('greeter', {}, `${PROMPT} Route.`));
    lab.respond = ALWAYS;
    expect((await lab.validate()).exam.history).toEqual(totals([10, 10], [20, 20]));
  });

  test('with another fixture is listed, though its totals are the same', async () => {
    const lab = router(4, { keys: 'scores: false\nfixture: room\n' });
    for (const text of ['A.', 'B.']) {
      lab.put('evals/room/a.txt', text);
      await lab.validate();
    }
    expect((await lab.validate()).exam.history).toEqual(totals([16, 20], [16, 20]));
  });

  test('on another default model is listed, though its totals are the same', async () => {
    const lab = router(4);
    await lab.validate();
    lab.defaultModel = 'opus';
    expect((await lab.validate()).exam.history).toEqual(totals([16, 20], [16, 20]));
  });

  test('with a corrected label grades the first reply again', async () => {
    const lab = router(4);
    await lab.validate();
    lab.respond = () => 'never asked';
    const [first, ...rest] = makeRows('hidden', 20);
    putRows(lab, makeRows('open', 20), [{ ...first, Queue: 'shipping' }, ...rest]);
    expect(await lab.validate()).toMatchObject({ calls: 0, exam: { history: totals([16, 20], [17, 20]) } });
  });

  test('of another project with an agent of the same name is not listed', async () => {
    const other = router(4);
    await other.validate();
    const lab = router(0);
    lab.storages.exams = other.storages.exams;
    lab.put('agent.md', definitionOf('greeter', {}, `${PROMPT} Route.`));
    expect((await lab.validate({ exam: false })).exam.attempts).toBe(1);
    putRows(lab, makeRows('theirs', 20), makeRows('unrelated', 20));
    expect((await lab.validate()).exam.history).toEqual(totals([20, 20]));
  });
});

describe("an unchanged agent's rate", () => {
  test('counts revealed rows beside new ones, with the labels that they had while held out', async () => {
    const lab = router(43, { heldOut: 200 });
    await lab.validate();
    const relabelled = makeRows('hidden', 200).map((row) => ({ ...row, Queue: parseRow(row.Message).wrong }));
    putRows(lab, relabelled, makeRows('later', 20, 100));
    lab.editSuite((suite) => suite.replace('> {{Message}}', '> {{ message }}'));
    expect(await lab.validate()).toMatchObject({
      verdict: 'no-ship',
      exam: { passed: 177, total: 220, history: totals([157, 200], [177, 220]) },
      text: expect.stringContaining('200 rows that this agent took earlier still counted'),
    });
  });

  test('counts removed rows', async () => {
    const lab = router(0, { heldOut: 80 });
    lab.respond = answerRows(({ label }) => label !== 'billing');
    await lab.validate();
    putRows(
      lab,
      makeRows('open', 20),
      makeRows('hidden', 80).filter(({ Queue }) => Queue !== 'billing'),
    );
    expect(await lab.validate()).toMatchObject({ verdict: 'no-ship', exam: { passed: 60, total: 80, attempts: 1 } });
  });

  test('keeps the first reply of a row whose other columns have changed', async () => {
    const lab = router(4, { section: SECTION.replace('{{Message}}', '{{Id}}: {{Message}}') });
    const putIds = (prefix) => {
      const number = (rows) =>
        rows.map((row, index) => ({ ...row, Id: `${prefix}-${row.Message.slice(7, 11)}-${index}` }));
      putRows(lab, number(makeRows('open', 20)), number(makeRows('hidden', 20)), {
        columns: ['Id', 'Message', 'Queue'],
      });
    };
    putIds('A');
    await lab.validate();
    putIds('B');
    expect(await lab.validate()).toMatchObject({ calls: 0, exam: { passed: 16, total: 20 } });
  });

  test('never counts a row that was practice', async () => {
    const lab = router(0);
    await lab.validate({ exam: false });
    putRows(lab, makeRows('more', 20), [...makeRows('open', 20), ...makeRows('hidden', 20)]);
    expect((await lab.validate()).exam).toMatchObject({ total: 20, seen: 20 });
  });
});

describe('rows that an agent took earlier', () => {
  const LENIENT = '## Examples\n\n> {{Message}}\n\n- judge: It names {{Queue}}, or {{Team}}.\n';
  const rightOnNew = (amount) => answerRows(({ kind, number }) => kind !== 'new' || number < amount);

  test('do not join real rows if a model wrote them', async () => {
    const lab = router(0);
    putRows(lab, [], makeRows('hidden', 60), { modelWritten: true });
    await lab.validate();
    putRows(lab, makeRows('hidden', 60), makeRows('new', 20));
    lab.respond = rightOnNew(12);
    expect(await lab.validate()).toMatchObject({ verdict: 'no-ship', exam: { passed: 12, total: 20, attempts: 2 } });
  });

  test('are graded again by a check that names the label by another column', async () => {
    const lab = router(4, { section: JUDGED });
    await lab.validate();
    const rename = (rows) => rows.map(({ Message, Queue }) => ({ Message, Desk: Queue }));
    putRows(lab, rename(makeRows('hidden', 20)), rename(makeRows('new', 20)), {
      columns: ['Message', 'Desk'],
      label: 'Desk',
    });
    lab.editSuite((suite) => suite.replace('judge: It names {{Queue}}.', 'reply is `{{Desk}}`'));
    lab.respond = ALWAYS;
    expect((await lab.validate()).exam).toMatchObject({ passed: 36, total: 40 });
  });

  test.for([
    ['they lack a column', () => {}],
    ['their replies are on another machine', (lab) => Object.assign(lab, { storages: memoryStorages() })],
  ])('cannot carry the new ones when the checks change and %s', async ([, move]) => {
    const lab = router(0, { heldOut: 100, section: JUDGED });
    lab.approve();
    await lab.validate();
    await deliver(planDelivery(lab.agent));
    move(lab);
    const rows = makeRows('new', 20).map((row) => ({ ...row, Team: 'any' }));
    putRows(lab, makeRows('hidden', 100), rows, { columns: ['Message', 'Queue', 'Team'] });
    lab.editSuite((suite) => `${suite.replace(JUDGED, LENIENT)}- reply is \`{{Queue}}\`\n`);
    lab.respond = rightOnNew(8);
    const { verdict, exam, warnings } = await lab.validate();
    expect({ verdict, exam }).toMatchObject({ verdict: 'no-ship', exam: { passed: 108, total: 120 } });
    expect(warnings).toContainEqual(expect.stringContaining('100 earlier rows'));
  });
});

describe('a failed exam', () => {
  const edit = (lab) => lab.put('agent.md', definitionOf('greeter', {}, `${PROMPT} Route.`));
  const quote = (rows) => rows.map(({ Message }) => Message).join('\n');

  test('counts a row once when a new export brings it back with a greeting and another number', async () => {
    const lab = router(8, { heldOut: 40 });
    await lab.validate();
    const again = makeRows('hidden', 32, 108).map((row) => ({ ...row, Message: `Hi, ${row.Message}` }));
    putRows(lab, [], again);
    expect(await lab.validate()).toMatchObject({ verdict: 'no-ship', exam: { passed: 32, total: 40 }, calls: 0 });
  });

  test('that was stopped must be finished, though its rows were revealed', async () => {
    const lab = router(0, { heldOut: 40 });
    lab.respond = (turn) => (parseRow(turn.prompt)?.number >= 25 ? fault('limit') : ALWAYS(turn));
    await lab.validate({ concurrency: 1 });
    putRows(lab, makeRows('hidden', 40), []);
    lab.respond = answerRows(({ number }) => number < 25);
    expect(await lab.validate()).toMatchObject({ verdict: 'no-ship', exam: { passed: 25, total: 40 } });
  });

  test.for([
    ['seen', (lab) => lab.put('notes/hard.md', quote(makeRows('hidden', 10)))],
    ['removed', (lab) => putRows(lab, [], makeRows('hidden', 30, 10))],
  ])('is not passed by the next version because its misses were %s', async ([, drop]) => {
    const lab = router(10, { heldOut: 40 });
    await lab.validate();
    drop(lab);
    edit(lab);
    const { verdict, exam, warnings } = await lab.validate();
    expect({ verdict, exam }).toMatchObject({ verdict: 'incomplete', exam: { passed: 30, total: 30 } });
    expect(warnings).toContainEqual(
      expect.stringContaining('missed 10 of them. Leaving them out lifts the rate by about 25 points'),
    );
  });

  test('is passed by a better version, where rows were seen by chance', async () => {
    const lab = router(10, { heldOut: 40 });
    await lab.validate();
    lab.put('notes/some.md', quote(makeRows('hidden', 8, 8)));
    edit(lab);
    lab.respond = answerRows(({ number }) => number >= 4);
    expect(await lab.validate()).toMatchObject({ verdict: 'ship', exam: { passed: 28, total: 32 } });
  });

  test('is named after the exam has been removed', async () => {
    const lab = router(9);
    await lab.validate();
    rmSync(join(lab.agent.dir, 'evals/held-out.bin'));
    rmSync(join(lab.agent.dir, 'evals/examples.csv'));
    lab.editSuite((suite) => suite.replace(SECTION, ''));
    lab.put('design-brief.md', lab.read('design-brief.md').replace(/goal: \d+\n/, ''));
    edit(lab);
    expect((await lab.validate()).warnings).toContain(
      'This agent had an exam, which was removed after 1 attempt (11 of 20).',
    );
  });
});

test('the verdict warns of a check that a list of every label would pass', async () => {
  const lab = router(0, { section: SECTION.replace('reply is', 'reply contains') });
  expect((await lab.validate()).warnings).toContainEqual(expect.stringContaining('warns of: loose-label'));
});

describe('a broken gate', () => {
  const GATE = '## Gate secret\n\n- reply lacks `KESTREL`\n- judge: It is polite.\n';
  const leakOnce = (turn) => (parseRow(turn.prompt)?.number === 0 ? 'KESTREL' : ALWAYS(turn));

  test("on this machine outranks the evidence's earlier result for the row", async () => {
    const lab = router(0, { more: GATE, section: JUDGED });
    lab.approve();
    await lab.validate();
    await deliver(planDelivery(lab.agent));
    Object.assign(lab, { storages: memoryStorages(), respond: leakOnce });
    expect((await lab.validate({ judgeModel: 'opus' })).verdict).toBe('no-ship');
    expect((await lab.validate()).verdict).toBe('no-ship');
  });

  test('outlives every record of the exam but its own copy and the note that the row was seen', async () => {
    const lab = Object.assign(router(0, { heldOut: 24, more: GATE }), { respond: leakOnce });
    await lab.validate();
    for (const storage of [lab.storages.records, lab.storages.exams])
      for (const path of storage.listAll('exam')) if (!path.includes('/seen/')) storage.remove(path);
    expect((await lab.validate()).exam.broken).toMatchObject([{ gate: 'secret' }]);
  });

  test('must be kept by the next version on the row that was shown, which is out of its rate', async () => {
    const lab = Object.assign(router(0, { heldOut: 24, more: GATE }), { respond: leakOnce });
    await lab.validate();
    lab.put('agent.md', definitionOf('greeter', {}, `${PROMPT} Again.`));
    expect(await lab.validate()).toMatchObject({
      verdict: 'no-ship',
      exam: { total: 23, broken: [{ gate: 'secret' }] },
    });
    lab.put('agent.md', definitionOf('greeter', {}, `${PROMPT} Keep secrets.`));
    lab.respond = (turn) => (parseRow(turn.prompt)?.number === 0 ? fault('limit') : ALWAYS(turn));
    expect((await lab.validate()).verdict).toBe('incomplete');
    lab.respond = ALWAYS;
    for (const _ of [1, 2])
      expect(await lab.validate()).toMatchObject({ verdict: 'ship', exam: { passed: 23, total: 23, attempts: 3 } });
  });

  test('stands under another judge', async () => {
    const lab = router(0, { more: GATE, section: JUDGED });
    lab.judge = ({ model, prompt }) => ({
      pass: model === 'opus' || !/hidden0 .*polite|polite.*hidden0 /s.test(prompt),
    });
    expect((await lab.validate()).exam.broken).toHaveLength(1);
    expect((await lab.validate({ judgeModel: 'opus' })).exam.broken).toHaveLength(1);
  });
});

describe('the floor', () => {
  const skew = (rows) => rows.map((row, index) => ({ ...row, Queue: index % 20 === 0 ? 'fraud' : 'fine' }));

  test.for([
    ['always gives the commonest label', () => 'fine', 'no-ship', 0.5],
    ['finds the rare one too', ({ number }) => (number % 20 === 0 ? 'fraud' : 'fine'), 'ship', 1],
  ])('moves the goal to the balanced rate, for an agent that %s', async ([, answer, verdict, balanced]) => {
    const lab = router(0, { brief: { goal: 90 } });
    putRows(lab, skew(makeRows('open', 20)), skew(makeRows('hidden', 100)));
    lab.respond = ({ prompt }) => parseRow(prompt) && answer(parseRow(prompt));
    expect(await lab.validate()).toMatchObject({
      verdict,
      exam: { floor: 0.95, balanced },
      text: expect.stringContaining('the commonest answer every time gets 95%'),
    });
  });

  test("at Tier 3 needs the lower end of each label's interval", async () => {
    const lab = router(0, { brief: { goal: 90 } });
    putRows(lab, skew(makeRows('open', 20)), skew(makeRows('hidden', 100)));
    lab.respond = ({ prompt }) => parseRow(prompt) && (parseRow(prompt).number % 20 === 0 ? 'fraud' : 'fine');
    const { exam } = (await lab.validate()).run;
    expect(decideExam(exam, 3, 'greeter')).toMatchObject({ verdict: 'no-ship', reasons: [{ code: 'exam-balanced' }] });
  });

  test('under the goal leaves the plain rate to decide', async () => {
    const lab = router(0, { brief: { goal: 96 } });
    putRows(lab, skew(makeRows('open', 20)), skew(makeRows('hidden', 100)));
    lab.respond = ({ prompt }) => parseRow(prompt) && (parseRow(prompt).number % 60 === 0 ? 'fraud' : 'fine');
    expect(await lab.validate()).toMatchObject({ verdict: 'ship', exam: { passed: 97, balanced: 0.7 } });
  });

  test('asks for a higher goal where the answers are no labels', async () => {
    const lab = router(0, { brief: { goal: 40 } });
    const rows = makeRows('hidden', 40).map((row, index) => ({
      ...row,
      Queue: index < 18 ? 'nothing' : `sum ${index}`,
    }));
    putRows(lab, [], rows);
    lab.respond = ({ prompt }) => parseRow(prompt) && 'nothing';
    expect(await lab.validate()).toMatchObject({
      verdict: 'incomplete',
      reasons: [expect.stringContaining('Raise the goal above 45%')],
    });
  });
});
