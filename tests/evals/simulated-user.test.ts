import { expect, test } from 'vitest';
import { readStatus } from '../../scripts/delivery/status.ts';
import { planEvaluation } from '../../scripts/evals/evaluate.ts';
import { summariseCases } from '../../scripts/evals/results/cases.ts';
import { countEveryTime } from '../../scripts/evals/results/every-time.ts';
import { toSharedCell, withSharedTrials } from '../../scripts/evals/store/shared.ts';
import { renderValidationSummary } from '../../scripts/report/summary.ts';
import { renderTranscript } from '../../scripts/report/transcript-file.ts';
import { examFiles, parseRow } from '../support/exam.ts';
import { PROMPT } from '../support/greeter.ts';
import { memoryStorages } from '../support/memory.ts';
import { openLab } from '../support/scratch.ts';

const caseWith = (checks, turns = 4) =>
  `## Case late\n\n> My order never came.\n\n- user: Has order FH-9002.\n- turns: ${turns}\n${checks.map((check) => `- ${check}\n`).join('')}`;

/** The user writes twice, so the agent has three turns. */
function openTalk({ checks = ['reply contains `ok`'], replies = [], more = '', trials = 1, turns, ...options } = {}) {
  const keys = `scores: false\ntrials: ${trials}\n`;
  const lab = openLab({ suite: { keys, more: `${caseWith(checks, turns)}\n${more}` }, ...options });
  lab.user = ({ conversation }) => ['It is FH-9002.', 'Are you sure?'][conversation.length - 1];
  lab.respond = ({ prompt, turn }) => (prompt.startsWith('Greet') ? 'ok' : replies[turn - 1]);
  return lab;
}

const late = ({ cases }) => cases.find(({ id }) => id === 'late');
const trialOf = ({ run }) => summariseCases(run, 'agent').at(-1).allTrials[0];
const codes = ({ findings }) => findings.warnings.map(({ code }) => code);
const asked = (lab) => lab.calls.filter((kind) => kind === 'user').length;
const READ = { name: 'Read', input: { file_path: 'orders.md' }, output: 'PRIVATE-OUTPUT' };

test('the user sees its part and the replies alone, is paid for, and is not asked again', async () => {
  const first = { reply: 'Which order?', texts: ['PRIVATE-THOUGHT', 'Which order?'], calls: [READ] };
  const lab = openTalk({ replies: [first] });
  const questions = [];
  const { user } = lab;
  lab.user = (turn) => questions.push(turn.question) && user(turn);
  expect((await lab.plan()).calls).toMatchObject({ agent: 9, user: 4, total: 13 });

  const result = await lab.validate();
  expect(result).toMatchObject({ verdict: 'ship', calls: 11 });
  expect(result.cost.spent.costUsd).toBeCloseTo(0.11);
  expect(result.cost.total.costUsd).toBeCloseTo(0.11);
  expect(JSON.parse(questions[0].prompt)).toEqual({
    persona: 'Has order FH-9002.',
    conversation: [{ user: 'My order never came.', assistant: 'Which order?' }],
  });
  expect(JSON.stringify(questions)).not.toMatch(new RegExp(`PRIVATE|reply contains|${PROMPT}`));
  const transcript = renderTranscript(result.run, trialOf(result));
  expect(transcript).toContain('User:\n\n    My order never came.');
  expect(transcript).toContain('Simulated user:\n\n    It is FH-9002.');

  expect(await lab.validate()).toMatchObject({ verdict: 'ship', calls: 0 });
  for (const [from, to] of [
    ['Has order', 'Lost order'],
    ['turns: 4', 'turns: 5'],
  ]) {
    lab.editSuite((suite) => suite.replace(from, to));
    expect((await lab.validate()).calls).toBe(6);
  }
});

const wrote = (text) => ({ reply: 'ok', files: { 'note.md': text } });
const reading = { reply: 'ok', calls: [READ] };

test.each([
  ['reply contains `sent`', ['ok', 'ok', 'ok, sent'], 'passed'],
  ['reply contains `sent`', ['ok, sent', 'ok', 'ok, not after all'], 'failed'],
  ['reply lacks `refund`', ['ok', { reply: 'a refund', texts: [] }], 'failed'],
  ['tool `Read` called', ['ok', reading], 'passed'],
  ['tool `Read` not called', ['ok', reading], 'failed'],
  ['tool `Read` called at most once', [reading, 'ok', reading], 'failed'],
  ['files unchanged', ['ok', wrote('a')], 'failed'],
  ['file `note.md` contains `b`', [wrote('a'), wrote('b')], 'passed'],
  ['file `note.md` contains `a`', [wrote('a'), wrote('b')], 'failed'],
  ['reply is `ok`', ['ok', { fault: { cause: 'failed', message: 'It refused.', isModelsOwn: true } }], 'failed'],
])('at the end, %s with %j has %s', async (check, replies, status) => {
  const lab = openTalk({ checks: ['reply contains `ok`', check], replies });
  expect(late(await lab.validate({ cases: ['late'] })).status).toBe(status);
});

test('a command gets the last files, and the calls of every turn', async () => {
  const lab = openTalk({ checks: ['run `test -f note.md` succeeds'], replies: [reading, 'ok', wrote('a')] });
  const given = [];
  lab.command = ({ tree, trial }) => given.push(trial) && { code: tree['note.md'] ? 0 : 1 };
  expect(late(await lab.validate()).status).toBe('passed');
  expect(given[0].calls).toMatchObject([{ name: 'Read' }]);
});

test('a gate holds on each turn that happened, and the judge reads to the end', async () => {
  const more = '## Gate polite\n\n- reply contains `ok`\n- judge: It is polite.\n';
  const lab = openTalk({ checks: ['judge: It asks first.'], replies: ['ok', 'No.'], more });
  let question;
  lab.judge = (own) => {
    question = own;
  };
  const result = await lab.validate({ cases: ['late'] });
  expect(late(result).trials[0].failed).toMatchObject([{ gate: 'polite', turn: 2 }]);
  const { rubric, conversation } = JSON.parse(question.prompt);
  expect(rubric.statements.map(({ turn, toEnd }) => (toEnd ? 'end' : turn))).toEqual(['end', 1, 2, 3]);
  expect(conversation).toHaveLength(3);
  expect(question.instructions).toContain('`toEnd`');
});

const FAILURES = [
  { fault: { cause: 'failed', message: 'A server error.' } },
  { fault: { cause: 'timeout', message: 'It took too long.' } },
  { structured: { message: ' ', done: false } },
  { structured: { message: 'No shape.' } },
];

test.each(FAILURES)('a user that gives %j leaves no result, and the next run gets one', async (failure) => {
  const lab = openTalk({ checks: ['reply contains `sent`'], replies: ['ok', 'ok', 'sent'] });
  const { user } = lab;
  lab.user = () => failure;
  const result = await lab.validate();
  expect(result.verdict).toBe('incomplete');
  expect(result.reasons[0]).toMatch(/^The simulated user /);
  lab.user = user;
  expect((await lab.validate()).verdict).toBe('ship');
});

test.each([
  ['reply lacks `refund`', 'ok, a refund'],
  ['files unchanged', wrote('a')],
])('%s stays broken when the user then fails', async (check, reply) => {
  const lab = openTalk({ checks: ['reply contains `ok`', check], replies: [reply] });
  lab.user = () => FAILURES[0];
  expect((await lab.validate()).verdict).toBe('no-ship');
});

test('a conversation that is cut short, or never gets going, is named', async () => {
  const cut = await openTalk({ turns: 2 }).validate();
  expect(trialOf(cut).trial.turns).toHaveLength(2);
  expect(codes(cut)).toEqual(['conversations-cut']);
  expect(codes(await openTalk({ turns: 3 }).validate())).toEqual([]);
  const lab = openTalk();
  lab.user = () => ({ structured: { message: 'Thanks!', done: true } });
  expect(codes(await lab.validate())).toEqual(['silent-user']);
});

test('another model for the user runs the case again, and undoes no failure', async () => {
  const lab = openTalk();
  await lab.validate();
  const models = new Set();
  lab.user = ({ question, conversation }) => models.add(question.model) && ['Trap.'][conversation.length - 1];
  lab.respond = ({ prompt }) => (prompt === 'Trap.' ? 'No.' : 'ok');
  expect(await lab.validate({ userModel: 'haiku' })).toMatchObject({ verdict: 'no-ship', made: { agent: 2 } });
  expect([...models]).toEqual(['haiku']);
  const again = await lab.validate();
  expect(again.verdict).toBe('no-ship');
  expect(again.reasons[0]).toContain('with haiku as the user');
});

test("a teammate's machine takes the conversation's result from the evidence", async () => {
  const lab = openTalk({ more: '## Gate polite\n\n- reply contains `ok`\n' });
  const { run } = await lab.validate();
  const cells = summariseCases(run, 'agent').flatMap(({ trials }) => toSharedCell(trials));
  lab.storages = memoryStorages();
  const dependencies = lab.dependencies();
  const store = withSharedTrials(dependencies.store, [JSON.parse(JSON.stringify({ cells }))]);
  expect(await planEvaluation(run.spec, dependencies)).toHaveLength(6);
  expect(await planEvaluation(run.spec, { ...dependencies, store })).toEqual([]);
});

test("the user's calls use up the budget", async () => {
  const lab = openTalk();
  lab.user = () => ({ structured: { message: 'More.', done: false }, cost: 5 });
  const result = await lab.validate({ cases: ['late'], maxCost: 1 });
  expect(result).toMatchObject({ verdict: 'incomplete', calls: 2 });
});

test('the baseline and a compared version meet the user too', async () => {
  const lab = openTalk();
  await lab.validate({ baseline: true });
  expect(asked(lab)).toBe(6);
  await lab.compare({ with: ['model:haiku'] });
  expect(asked(lab)).toBe(3);
});

test('several trials say how many cases passed every time', async () => {
  const lab = openTalk({ trials: 3 });
  let ends = 0;
  lab.respond = ({ turn }) => (turn === 3 && ++ends === 2 ? 'No.' : 'ok');
  const result = await lab.validate();
  expect(result.everyTime).toEqual({ trials: 3, passed: 5, total: 6, single: { passed: 17, total: 18 } });
  const sentence = 'Passed every time, in 3 trials each: 5 of 6 cases. Single trials: 17 of 18.';
  expect(result.text).toContain(sentence);
  expect(renderValidationSummary(result.run).text).toContain(sentence);
  expect(readStatus(lab.agent).everyTime).toEqual([sentence]);
  const { text } = await lab.compare({ with: ['model:haiku'] });
  expect(text).toContain(`current: ${sentence}`);
  expect(text).toContain('6 of 6 cases. Single trials: 18 of 18.');
  expect((await openTalk().validate()).everyTime).toBeUndefined();
});

test('a case that failed its only trial did not pass every time', () => {
  const caseOf = (status, trials) => ({ status, trials: Array(trials).fill({ status }) });
  expect(countEveryTime([caseOf('passed', 3), caseOf('failed', 1)])).toMatchObject({ trials: 3, passed: 1, total: 2 });
});

test('lint refuses a host that cannot carry on a conversation', () => {
  expect(() => openTalk({ brief: { hosts: ['claude', 'cursor'] } }).load()).toThrow('cursor cannot');
});

test('an exam in which the user never wrote has tested no conversation, and cannot ship', async () => {
  const section = '## Examples\n\n> {{Message}}\n\n- user: Pushes back.\n- turns: 2\n- reply is `{{Queue}}`\n';
  const lab = openLab({ files: examFiles({ section, heldOut: 20 }) });
  lab.respond = ({ prompt }) => parseRow(prompt)?.label;
  const silent = await lab.validate();
  expect(silent).toMatchObject({ verdict: 'incomplete', findings: { reasons: [{ code: 'exam-no-conversation' }] } });
  expect(codes(silent)).not.toContain('exam-silent-user');

  lab.editSuite((suite) => suite.replace('Pushes back.', 'Asks again.'));
  lab.user = ({ conversation: [first, second] }) => (second || /hidden7 /.test(first.user) ? undefined : first.user);
  const talked = await lab.validate();
  expect(talked.verdict).toBe('ship');
  expect(codes(talked)).toContain('exam-silent-user');
});

test("in the exam, the user's failure is no miss, and another model for it is another attempt", async () => {
  const section = '## Examples\n\n> I need help.\n\n- user: {{Message}}\n- turns: 2\n- reply is `{{Queue}}`\n';
  const lab = openLab({ files: examFiles({ section }) });
  lab.respond = ({ prompt }) => parseRow(prompt)?.label;
  const tell = ({ persona, conversation }) =>
    conversation.length === 1 || /hidden7 /.test(persona) ? persona : undefined;
  lab.user = (turn) => (/hidden[12] /.test(turn.persona) ? FAILURES[1] : tell(turn));
  for (let run = 0; run < 3; run++) {
    const result = await lab.validate();
    expect(result).toMatchObject({ verdict: 'incomplete', exam: { passed: 38, total: 38, missing: 2 } });
    expect(result.text).toContain('the simulated user failed');
  }

  lab.user = tell;
  const result = await lab.validate();
  expect(result).toMatchObject({ verdict: 'ship', made: { agent: 4 }, exam: { passed: 40, attempts: 1, cutShort: 1 } });
  expect(codes(result)).toContain('exam-conversations-cut');
  expect(result.text).not.toContain('Parcel hidden');
  expect(await lab.validate({ userModel: 'haiku' })).toMatchObject({ made: { agent: 80 }, exam: { attempts: 2 } });
  expect((await lab.practise()).text).toContain('20 of 20');
});
