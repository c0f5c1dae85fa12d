import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { recallSelection } from '../../scripts/api/review.ts';
import { deliver, planDelivery } from '../../scripts/delivery/deliver.ts';
import { readStatus } from '../../scripts/delivery/status.ts';
import { verifyAgent } from '../../scripts/delivery/verify.ts';
import { renderJunit } from '../../scripts/report/junit.ts';
import { renderPage } from '../../scripts/report/page.ts';
import { renderValidationSummary } from '../../scripts/report/summary.ts';
import { openQueue } from '../../scripts/review/rows.ts';
import { examStateFolder } from '../../scripts/workspace/paths.ts';
import { readTrustedKeys } from '../../scripts/workspace/signing.ts';
import { examFiles, makeRows, parseRow, rowFiles } from '../support/exam.ts';
import { briefOf, definitionOf, PROMPT } from '../support/greeter.ts';
import { createLab } from '../support/lab.ts';
import { openLab } from '../support/scratch.ts';

const section = '## Examples\n\n> {{Message}}\n\n- reply contains `Dear`\n- judge: It helps.\n';
const TABLE = { columns: ['Message'], label: undefined };

/** The judge fails the first `failed` rows, and code fails the last `rude`. */
function desk({ rows = 20, failed = 0, rude = 0, ...options } = {}) {
  const heldOut = makeRows('hidden', rows).map(({ Message }) => ({ Message }));
  const files = { ...examFiles({ section, ...options }), ...rowFiles(makeRows('open', 4), heldOut, TABLE) };
  return Object.assign(openLab({ files }), {
    respond: ({ prompt }) => parseRow(prompt) && (parseRow(prompt).number < rows - rude ? 'Dear customer' : 'Go away'),
    judge: ({ prompt }) => ({ pass: !(parseRow(prompt)?.number < failed) }),
  });
}

const open = (lab) => openQueue(lab.load(), { backend: 'claude' }, lab.dependencies());
const setBrief = (lab, brief) => lab.put('design-brief.md', briefOf('greeter', { goal: 85, ...brief }));
const codes = ({ findings }) => findings.reasons.map(({ code }) => code);

/** Marks a part of the queue. `isGood` gets a row's number and its place. */
async function mark(lab, isGood, from = 0, to = undefined) {
  const queue = await open(lab);
  const marks = (await queue.list()).map(({ id, task }, place) => ({
    id,
    mark: isGood(parseRow(task).number, place) ? 'good' : 'bad',
  }));
  await queue.markAll(marks.slice(from, to));
  return queue;
}

test('every view says that a model judged, and marks take back a lenient ship at once', async () => {
  const lab = desk();
  lab.approve();
  const before = await lab.validate({ baseline: true });
  expect(before).toMatchObject({ verdict: 'ship', exam: { judged: true, calibration: undefined } });
  await deliver(planDelivery(lab.agent));
  const listViews = ({ text, run }) => [
    text,
    renderPage(run, ''),
    renderJunit(run),
    renderValidationSummary(run).text,
    readStatus(lab.agent).exams[0].summary,
  ];
  const others = [
    lab.read('README.md'),
    (await lab.practise()).text,
    (await lab.compare({ with: ['model:haiku'] })).text,
  ];
  for (const view of [...listViews(before), ...others]) expect(view).toContain('A model judged the replies');

  await mark(lab, () => false, 0, 1);
  expect(readStatus(lab.agent)).toMatchObject({ verdict: 'stale', next: expect.stringContaining('has marked') });
  expect(() => planDelivery(lab.agent)).toThrow('has marked replies since');
  expect(await lab.validate()).toMatchObject({ verdict: 'incomplete', calls: 0, exam: { review: { marked: 1 } } });
  expect(readStatus(lab.agent).next).toContain('agentspawn review greeter');

  await mark(lab, (_, place) => place >= 5);
  const after = await lab.validate({ baseline: true });
  expect(after).toMatchObject({
    verdict: 'no-ship',
    exam: { passed: 20, calibration: { marks: 20, agreed: 15, rate: 0.75 }, history: [{ corrected: 0.75 }] },
  });
  for (const view of listViews(after))
    expect(view).toMatch(/about 75% .*15 of 20 marks, and leans lenient.*grades alone/s);

  lab.put('agent.md', definitionOf('greeter', {}, `${PROMPT} Be kind.`));
  lab.respond = ({ prompt }) => parseRow(prompt) && 'Dear friend';
  const reworded = await lab.validate();
  expect(reworded.exam.calibration).toBeUndefined();
  expect(reworded.findings.reasons).toMatchObject([{ code: 'exam-unmarked', params: { why: 'lenient' } }]);
});

test('one bad mark on a pass outlasts an edit of the agent, until a whole sample clears the judge', async () => {
  const lab = desk();
  const reword = (word) => {
    lab.put('agent.md', definitionOf('greeter', {}, `${PROMPT} Say ${word}.`));
    lab.respond = ({ prompt }) => parseRow(prompt) && `Dear ${word}`;
    return lab.validate();
  };
  await lab.validate();
  await mark(lab, () => false, 0, 1);
  expect(codes(await reword('friend'))).toEqual(['exam-unmarked']);
  await mark(lab, () => true, 0, 1);
  expect(codes(await reword('reader'))).toEqual(['exam-unmarked']);
  await mark(lab, () => true);
  expect((await lab.validate()).verdict).toBe('ship');
  expect((await reword('guest')).verdict).toBe('ship');
});

test('review finds the replies of the last validation, whichever models judged and played the user', async () => {
  const lab = desk({ section: section.replace('- judge', '- user: Wants help.\n- turns: 2\n- judge') });
  await lab.validate({ judgeModel: 'opus', userModel: 'haiku' });
  const options = recallSelection(lab.load(), {});
  expect(options).toMatchObject({ judgeModel: 'opus', userModel: 'haiku' });
  expect(await (await openQueue(lab.load(), options, lab.dependencies())).list()).toHaveLength(20);
  expect(recallSelection(lab.load(), { judgeModel: 'haiku' }).judgeModel).toBe('haiku');
});

test('a bad reply that is left unmarked again still holds the verdict, and a slip can be marked good', async () => {
  const lab = desk();
  await lab.validate();
  const queue = await mark(lab, (_, place) => place > 0, 0, 10);
  await queue.unmark((await queue.list())[0].id);
  expect(codes(await lab.validate())).toEqual(['exam-unmarked']);
  await mark(lab, () => true, 0, 1);
  expect((await lab.validate()).verdict).toBe('ship');
});

test('a bad mark in an unfinished sample outlasts new rows and a new version', async () => {
  const lab = desk();
  await lab.validate();
  await mark(lab, () => false, 0, 1);
  const [revealed, fresh] = ['hidden', 'fresh'].map((kind) => makeRows(kind, 20).map(({ Message }) => ({ Message })));
  for (const [path, content] of Object.entries(rowFiles(revealed, fresh, TABLE))) lab.put(path, content);
  lab.put('agent.md', definitionOf('greeter', {}, `${PROMPT} Be kind.`));
  expect(codes(await lab.validate())).toEqual(['exam-unmarked']);
});

test('marks overturn a harsh judge, only once the whole sample has them, and later ones are only shown', async () => {
  const lab = desk({ rows: 40, failed: 16, rude: 2, brief: { review: 20 } });
  expect(codes(await lab.validate())).toEqual(['exam-unmarked']);
  await mark(lab, () => true, 1, 25);
  expect(await lab.validate()).toMatchObject({ verdict: 'incomplete', exam: { review: { sample: 20, marked: 19 } } });
  await mark(lab, () => true, 0, 1);
  const queue = await mark(lab, () => false, 20);
  const { verdict, exam, text } = await lab.validate();
  expect(verdict).toBe('ship');
  expect(exam).toMatchObject({
    passed: 22,
    attempts: 1,
    calibration: { marks: 20, rate: 0.95 },
    review: { later: { marks: 18 } },
  });
  expect(text).toContain('leans harsh');
  expect((await queue.summarise()).corrected).toEqual(exam.calibration);
});

test('no marks are asked for when code alone keeps the exam from its goal', async () => {
  expect(codes(await desk({ rude: 4, brief: { review: 20 } }).validate())).toEqual(['exam-below-goal']);
});

test('a changed mark and a larger sample are attempts, and a sample never shrinks', async () => {
  const lab = desk({ rows: 30, brief: { review: 20 } });
  await lab.validate();
  await mark(lab, (_, place) => place >= 5, 0, 20);
  await mark(lab, (_, place) => place >= 2, 0, 20);
  setBrief(lab, { review: 30 });
  await mark(lab, () => false, 20, 21);
  setBrief(lab, { review: 20 });
  expect(await lab.validate()).toMatchObject({ verdict: 'incomplete', exam: { review: { sample: 30 } } });
  await mark(lab, () => false, 20);
  const { verdict, exam } = await lab.validate();
  expect(verdict).toBe('no-ship');
  expect(exam.history.map(({ corrected }) => corrected)).toEqual([0.75, 0.9, 0.6]);
});

test('at Tier 3 the lower end decides, and neither removing `review:` nor losing the marks lifts it', async () => {
  const cases = Object.entries({ representative: 10, edge: 5, adversarial: 5 }).flatMap(([kind, length]) =>
    Array.from(
      { length },
      (_, id) => `## Case ${kind}${id}\n\n- kind: ${kind}\n\n> Greet ${id}.\n\n- reply contains \`ok\`\n`,
    ),
  );
  const lab = desk({
    rows: 40,
    brief: { review: 20, tier: 3 },
    more: cases.join('\n'),
    keys: 'scores: false\ntrials: 1\n',
  });
  await lab.validate();
  await mark(lab, () => true, 0, 20);
  expect((await lab.validate()).findings.reasons).toMatchObject([
    { code: 'exam-corrected', params: { isInterval: true } },
  ]);
  setBrief(lab, { tier: 3 });
  expect(codes(await lab.validate())).toEqual(['exam-corrected']);
  for (const dir of [examStateFolder('greeter'), join(lab.agent.dir, '.agentspawn')])
    rmSync(join(dir, 'marks'), { recursive: true });
  expect(codes(await lab.validate())).toEqual(['exam-unmarked']);
});

test('marks after delivery fail verify until they are counted, and bad news comes with what to do', async () => {
  const lab = desk();
  lab.approve();
  await lab.validate();
  await deliver(planDelivery(lab.agent));
  const verify = () =>
    verifyAgent(lab.agent, { keys: { place: '', trusted: readTrustedKeys(lab.root) }, past: [], find: () => [] });
  expect(verify().ok).toBe(true);
  await mark(lab, () => false, 0, 1);
  expect(verify().problems).toEqual([expect.stringMatching(/marks .*`agentspawn validate greeter`/)]);
  await lab.validate();
  expect(verify().problems).toEqual([expect.stringContaining('`agentspawn review greeter`')]);

  await mark(lab, () => false);
  const withdraw = /teammate's `verify` still passes.*`agentspawn uninstall greeter`/;
  expect(await lab.validate()).toMatchObject({ verdict: 'no-ship', text: expect.stringMatching(withdraw) });
  expect(verify().problems).toEqual([expect.stringMatching(withdraw)]);
});

test("marks travel in the evidence as totals, for verify and for a teammate's validate", async () => {
  const lab = desk({ failed: 6, brief: { review: 20 } });
  lab.approve();
  await lab.validate();
  await mark(lab, (number) => number > 0);
  const { exam } = await lab.validate();
  await deliver(planDelivery(lab.agent));

  const root = join(lab.root, 'clone');
  cpSync(join(lab.root, 'generated-agents'), join(root, 'generated-agents'), {
    recursive: true,
    filter: (path) => !path.endsWith('.agentspawn'),
  });
  vi.stubEnv('XDG_STATE_HOME', join(lab.root, 'other-state'));
  const mate = createLab(root, { isCheckedOut: true });
  const keys = { place: '', trusted: readTrustedKeys(root) };
  expect(verifyAgent(mate.agent, { keys, past: [], find: () => [] }).notes[0]).toContain('about 95% of new work');
  expect(mate.standing()).toBe('ship');
  expect(await mate.validate()).toMatchObject({
    verdict: 'ship',
    calls: 0,
    exam: { calibration: exam.calibration, history: exam.history },
  });
  setBrief(mate, {});
  expect((await mate.validate()).exam.calibration).toEqual(exam.calibration);
});
