// Replies that were given with fewer past rows stand, but do not vouch for rows that made the agent worse.
import { describe, expect, test } from 'vitest';
import { cleanTable } from '../../scripts/dataset/clean.ts';
import { encodeHeldOut } from '../../scripts/dataset/examples.ts';
import { hashCell } from '../../scripts/dataset/groups.ts';
import { planDelivery } from '../../scripts/delivery/deliver.ts';
import { decideExam } from '../../scripts/evals/exam/verdict.ts';
import { compareWithShipped } from '../../scripts/evals/validation/shipped.ts';
import { lintDesign } from '../../scripts/lint/design.ts';
import { answerRows, examFiles, LABELS, makeRows, PAST_ROWS, rowFiles } from '../support/exam.ts';
import { openLab } from '../support/scratch.ts';
import { cloneOf, IN_PROJECT, openTeam } from '../support/team.ts';

/** The topic is repeated so that it decides the vote among revealed rows, and their own words keep them from being look-alikes. */
const stress = (topic) => ` on ${topic}, ${topic}, ${topic}`;
const spell = (number) => String(number).replace(/\d/g, (digit) => 'abcdefghij'[digit]);
const ownWords = (at) => [...'uvwxyz'].map((letter) => letter + spell(at + 10));
const HELD_OUT = makeRows('hidden', 40).map(({ Message, Queue }, at) => ({
  Message: `${ownWords(at).join(' ')} ${Message}${stress(Queue)} ${ownWords(at).reverse().join(' ')}`,
  Queue,
}));
/** These are nearer to the held-out rows of their topic than any of `PAST_ROWS`. */
const nearRows = (toAnswer, topics = LABELS) =>
  topics.map((topic) => ({ Message: `A ${topic} question${stress(topic)}`, Queue: toAnswer(topic) }));
const HONEST = nearRows((topic) => topic);
const MISLABELLED = nearRows((topic) => LABELS[(LABELS.indexOf(topic) + 1) % 4]);

/** Each is nearer to one revealed row than any other row is, but for that row itself. */
const RIVALS = HELD_OUT.map(({ Message, Queue }) => ({
  Message: Message.replace('raises a', 'is another'),
  Queue: LABELS[(LABELS.indexOf(Queue) + 1) % 4],
}));

const filesOf = (brief = {}) => ({
  ...examFiles({ brief: { lookup: 8, ...brief } }),
  ...rowFiles(PAST_ROWS, HELD_OUT),
});
const codes = (findings) => findings.map(({ code }) => code);

function putRows(lab, added, heldOut = HELD_OUT) {
  for (const [path, content] of Object.entries(rowFiles([...PAST_ROWS, ...added], heldOut))) lab.put(path, content);
  lab.approve();
}

async function examined(isRight = () => true) {
  const lab = openLab({ files: filesOf() });
  lab.respond = answerRows(isRight);
  lab.approve();
  expect(codes((await lab.validate()).findings.warnings)).not.toContain('exam-rows-added');
  return lab;
}

describe('added rows', () => {
  test('that spoil the vote stop the delivery, until they are corrected or the exam is taken with them', async () => {
    const lab = await examined();
    putRows(lab, MISLABELLED);
    const spoiled = await lab.validate();
    expect(spoiled).toMatchObject({ verdict: 'incomplete', exam: { passed: 40, attempts: 1 } });
    expect(spoiled.text).toMatch(/right on 40 of 40 exam rows .* is right on 0\. That is clearly worse/);
    expect(() => planDelivery(lab.agent)).toThrow();

    putRows(lab, HONEST);
    expect(await lab.validate()).toMatchObject({ verdict: 'ship', exam: { attempts: 1 } });
    expect(planDelivery(lab.agent).warnings).toContainEqual(
      expect.stringContaining("40 of the exam's 40 replies came before up to 4 of the 16 rows"),
    );

    putRows(lab, MISLABELLED);
    lab.put('agent.md', `${lab.read('agent.md')}\nThe queues have moved.\n`);
    const again = await lab.validate();
    expect(again).toMatchObject({ verdict: 'ship', exam: { attempts: 2 } });
    expect(codes(again.findings.warnings)).not.toContain('exam-rows-added');
  });

  test('cannot undo a failed exam', async () => {
    const lab = await examined(({ number }) => number >= 10);
    lab.respond = answerRows(() => true);
    for (const added of [MISLABELLED, []]) {
      putRows(lab, added);
      expect(await lab.validate()).toMatchObject({ verdict: 'no-ship', exam: { passed: 30, attempts: 1 } });
    }
  });

  test('are not hidden by a reveal, nor by answers that read as free text', async () => {
    const lab = await examined();
    putRows(lab, HELD_OUT, []);
    expect(await lab.validate()).toMatchObject({ verdict: 'ship', exam: { total: 40 } });
    putRows(lab, [...HELD_OUT, ...RIVALS], []);
    expect(codes((await lab.validate()).findings.reasons)).toEqual(['exam-rows-worse']);

    const notes = Array.from({ length: 60 }, (_, at) => ({ Message: `Note ${at}`, Queue: `text ${at}` }));
    putRows(lab, [...MISLABELLED, ...notes]);
    const { exam, findings } = await lab.validate();
    expect(exam.unattended).toBeUndefined();
    expect(codes(findings.reasons)).toEqual(['exam-rows-worse']);
  });

  test('are told in the evidence, and checked from it by a teammate', async () => {
    const team = openTeam();
    const author = team.join('author', { files: filesOf(IN_PROJECT) });
    author.respond = answerRows(() => true);
    await author.ship();
    putRows(author, [{ Message: 'Forgot the password', Queue: 'account' }]);
    await author.ship();
    expect(codes(JSON.parse(author.read('evidence.json')).verdicts[0].findings)).toContain('exam-rows-added');

    const teammate = team.join('teammate', cloneOf(author));
    const added = [{ Message: 'Forgot the password', Queue: 'account' }, ...MISLABELLED];
    putRows(teammate, added);
    expect(codes((await teammate.validate()).findings.reasons)).toEqual(['exam-rows-worse']);
    putRows(teammate, [...added, ...HELD_OUT, ...RIVALS], []);
    expect(codes((await teammate.validate()).findings.reasons)).toEqual(['exam-rows-worse']);
  });

  test('of free text get the warning alone', async () => {
    const toText = (row, at) => ({ ...row, Queue: `Reply ${at} to ${row.Message.length}${row.Message[0]}` });
    const section = '## Examples\n\n> {{Message}}\n\n- reply is `{{Queue}}`\n';
    const [practice, heldOut] = [PAST_ROWS.map(toText), HELD_OUT.map(toText)];
    const lab = openLab({ files: { ...examFiles({ brief: { lookup: 8 }, section }), ...rowFiles(practice, heldOut) } });
    lab.respond = ({ prompt }) => heldOut.find(({ Message }) => Message === prompt)?.Queue;
    await lab.validate();
    lab.put('evals/examples.csv', rowFiles([...practice, ...MISLABELLED], [])['evals/examples.csv']);
    const { verdict, text } = await lab.validate();
    expect(verdict).toBe('ship');
    expect(text).toMatch(/up to 4 of the 16 rows .* is not measured/);
  });

  test.for([
    ['ship', { lift: 0.05, balancedLift: 0.3 }, 0.25],
    ['incomplete', { lift: 0.06, balancedLift: 0 }, 0.25],
    ['incomplete', { lift: 0.01, balancedLift: 0.3 }, 0.9],
  ])('give %s for an unclear loss of %o at a floor of %d', ([verdict, loss, floor]) => {
    const confusion = LABELS.map((label) => ({ expected: label, got: label, count: 25 }));
    const exam = {
      passed: 90,
      total: 100,
      rate: 0.9,
      goal: 85,
      missing: 0,
      broken: [],
      brokenRows: 0,
      confusion,
      floor,
    };
    expect(decideExam({ ...exam, addedRows: { vote: loss } }, 2, 'greeter').verdict).toBe(verdict);
  });
});

test('an answer that is no label of the table is named by its line, up to the delivery', async () => {
  const lab = await examined();
  const legal = { Message: 'Is this allowed?', Queue: 'legal' };
  const pasted = [HONEST[0], { Message: 'billing', Queue: 'ann@example.com' }];
  const practiced = { [hashCell(legal.Message)]: hashCell(legal.Queue) };
  const table = { columns: ['Message', 'Queue'], input: 'Message', label: 'Queue', modelWritten: false };
  putRows(lab, [legal, ...pasted]);
  lab.put('evals/held-out.bin', encodeHeldOut({ ...table, heldOut: HELD_OUT, practiced }));
  const found = lintDesign(lab.agent).findings.filter(({ rule }) => rule === 'stray-label');
  expect(found).toMatchObject([
    { line: 16, message: expect.stringContaining('1 row of evals/examples.csv (line 16)') },
  ]);
  expect(found[0].message).not.toContain('ann@');
  lab.put('agent.md', `${lab.read('agent.md')}\nBe brief.\n`);
  lab.approve();
  expect((await lab.validate()).warnings).toContain(found[0].message);
  expect(planDelivery(lab.agent).warnings).toContain(found[0].message);
});

test('a new table is told of labels that differ from the earlier ones only in spelling', () => {
  const earlier = ['change_pin', 'café', 'change_pin', 'café'].map((Queue) => ({ Queue }));
  const rows = ['CHANGE PIN', 'Cafe', 'change_pin', 'refund'].map((Queue, at) => ({
    line: at + 2,
    row: { Message: `Ticket ${at}`, Queue },
  }));
  const names = { file: 't.csv', input: 'Message', label: 'Queue' };
  expect(cleanTable({ columns: ['Message', 'Queue'], rows }, names, earlier).warnings).toEqual([
    expect.stringContaining(': "CHANGE PIN" for "change_pin" (1 row); "Cafe" for "café" (1 row). '),
  ]);
});

test.for([
  [142, 154, false],
  [143, 156, false],
  [142, 155, true],
  [141, 154, true],
])('against a shipped 143 of 155, %d of %d may be worse: %s', ([passed, total, mayBeWorse]) => {
  const present = { passed, total, rate: passed / total, missing: 0 };
  expect(compareWithShipped({ cases: [], exam: { passed: 143, total: 155 } }, [], present)).toMatchObject({
    mayBeWorse,
  });
});
