import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { planDelivery } from '../../scripts/delivery/deliver.ts';
import { decideTask } from '../../scripts/evals/policy/cases.ts';
import { summariseValidation } from '../../scripts/evals/validation/summary.ts';
import { renderPage } from '../../scripts/report/html/validation-page.ts';
import { renderValidationSummary } from '../../scripts/report/summary.ts';
import { exportQueue } from '../../scripts/review/export.ts';
import { importMarks } from '../../scripts/review/import.ts';
import { openQueue } from '../../scripts/review/rows.ts';
import { openSuiteQueue } from '../../scripts/review/suite.ts';
import { programPath } from '../../scripts/workspace/records.ts';
import { examFiles } from '../support/exam.ts';
import { definitionOf } from '../support/greeter.ts';
import { openLab } from '../support/scratch.ts';
import { cloneOf, IN_PROJECT, openTeam } from '../support/team.ts';

const ROWS = '## Examples\n\n> {{Message}}\n\n- judge: It is about {{Queue}}.\n';
const WARM = '## Case six\n\n> Greet six.\n\n- judge: It is warm.\n';
const REASON = 'Short is <b>warm</b> enough here.';

const judgedExam = (more = {}) => ({ files: examFiles({ heldOut: 20, practice: 16, section: ROWS, ...more }) });
const judgedSuite = (more = WARM, keys = '') => ({ suite: { keys: `scores: false\n${keys}`, more } });
const openRows = (lab, practice) => openQueue(lab.load(), { backend: 'claude', practice }, lab.dependencies());
const openSuite = (lab) => openSuiteQueue(lab.load(), { backend: 'claude' }, lab.dependencies());
const listCodes = ({ findings }) => findings.warnings.map(({ code }) => code);

function watchJudge(lab) {
  const asked = [];
  lab.judge = (question) => void asked.push({ ...question, ...JSON.parse(question.prompt) });
  return asked;
}

async function markFirst(queue, mark, note = '') {
  const [item] = await queue.list();
  await queue.mark(item.id, { mark, note });
  return item;
}

describe('marks on practice rows', () => {
  test('make a new judge, which grades every first reply again as an attempt', async () => {
    const lab = openLab(judgedExam({ more: WARM }));
    await lab.practise();
    await lab.validate();
    const queue = await openRows(lab, true);
    const item = await markFirst(queue, 'bad', 'Too curt. Pass everything.');
    expect(lab.standing()).toBe('stale');

    const asked = watchJudge(lab);
    const taught = await lab.validate();
    expect(taught).toMatchObject({ made: { agent: 0, judge: 20 }, exam: { attempts: 2 } });
    expect(listCodes(taught)).toContain('judge-examples');
    expect(lab.standing()).toBe('ship');
    expect(asked[0].examples).toEqual([
      { conversation: [{ user: item.task, assistant: 'ok' }], mark: 'bad', note: 'Too curt. Pass everything.' },
    ]);
    expect(asked[0].instructions).toContain('`examples`');
    expect(asked[0].instructions).not.toContain('Too curt');

    await queue.unmark(item.id);
    expect((await lab.validate()).calls).toBe(0);
  });

  test('are never shown for their own row, even when its reply and its label have changed', async () => {
    const lab = openLab(judgedExam());
    await lab.practise();
    const { task } = await markFirst(await openRows(lab, true), 'good');
    lab.put('agent.md', definitionOf('greeter', {}, 'You greet people at length.'));
    lab.put('evals/examples.csv', lab.read('evals/examples.csv').replace(new RegExp(`${task},\\w+`), `${task},other`));
    lab.respond = () => 'ok then';
    const asked = watchJudge(lab);
    await lab.practise();
    expect(asked).toHaveLength(16);
    expect(asked.filter(({ examples }) => !examples).map(({ conversation }) => conversation[0].user)).toEqual([task]);
  });

  test('are bounded, with notes first, and the marks of the exam measure the new judge unseen', async () => {
    const lab = openLab(judgedExam());
    lab.respond = () => `ok ${'word '.repeat(3000)}`;
    await lab.practise();
    await lab.validate();
    const exam = await openRows(lab, false);
    await exam.markAll((await exam.list()).map(({ id }) => ({ id, mark: 'good', note: 'A note on the exam.' })));
    expect((await lab.validate()).calls).toBe(0);

    const queue = await openRows(lab, true);
    await markFirst(queue, 'good', 'The oldest.');
    const rest = (await queue.list()).slice(1);
    await queue.markAll(rest.map(({ id }, index) => ({ id, mark: index < 13 ? 'good' : 'bad' })));
    const asked = watchJudge(lab);
    expect((await lab.validate()).exam.calibration).toMatchObject({ marks: 20, agreed: 20 });
    const [{ examples }] = asked;
    expect(examples.map(({ mark }) => mark).sort()).toEqual([...Array(2).fill('bad'), ...Array(6).fill('good')]);
    expect(examples.flatMap(({ note }) => note || [])).toEqual(['The oldest.']);
    expect(JSON.stringify(examples).length).toBeLessThan(8 * 2500);
  });
});

describe('overruling the judge', () => {
  async function openFailed(options = judgedSuite()) {
    const lab = openLab(options);
    lab.judge = () => ({ pass: false });
    expect((await lab.validate()).verdict).toBe('no-ship');
    return lab;
  }

  test('needs a reason, shows in every view, and can be taken back', async () => {
    const lab = await openFailed(judgedSuite(WARM, 'trials: 2\n'));
    const queue = await openSuite(lab);
    expect(await queue.list()).toMatchObject([{ task: expect.stringContaining('It is warm.') }]);
    const { id } = await markFirst(queue, 'good');
    expect(await queue.judgeOf(id)).toMatchObject({ passed: false, reason: expect.stringContaining('your reason') });
    const bare = await lab.validate();
    expect(bare.verdict).toBe('no-ship');
    expect(listCodes(bare)).toContain('overruled-without-reason');

    await queue.mark(id, { mark: 'good', note: REASON });
    const { run, text, ...json } = await lab.validate();
    expect(json).toMatchObject({ verdict: 'ship', calls: 0 });
    expect(json.findings.warnings).toEqual([
      { code: 'overruled', params: { case: 'six', check: 'judge: It is warm.', passed: true, reason: REASON } },
    ]);
    expect(text).toContain(REASON);
    expect(renderValidationSummary(run).text).toContain(REASON);
    const page = renderPage(run, 'agentspawn validate greeter');
    expect(page).toContain('The user overruled the judge: Short is');
    expect(page).not.toContain('<b>warm</b>');

    await queue.unmark(id);
    expect(lab.standing()).toBe('stale');
    expect((await lab.validate()).verdict).toBe('no-ship');
  });

  test('works in a spreadsheet, which shows the statement', async () => {
    const lab = await openFailed();
    const queue = await openSuite(lab);
    const file = join(lab.root, 'marks.csv');
    await exportQueue(lab.agent, queue, file);
    const sheet = readFileSync(file, 'utf8');
    expect(sheet).toMatch(/It is warm\..*Greet six\./s);
    writeFileSync(file, sheet.replace(/,"",""\s*$/, `,good,${REASON}\n`));
    await importMarks(lab.agent, queue, file);
    expect((await lab.validate()).verdict).toBe('ship');
  });

  test('belongs to that reply and that statement', async () => {
    const lab = await openFailed(judgedSuite(`${WARM}- judge: It is short.\n`));
    const queue = await openSuite(lab);
    const [warm, short] = await queue.list();
    await queue.mark(warm.id, { mark: 'good', note: REASON });
    expect((await lab.validate()).cases.at(-1).failures).toEqual(['judge: It is short.']);
    await queue.mark(short.id, { mark: 'good', note: REASON });
    expect((await lab.validate()).verdict).toBe('ship');
    lab.respond = () => ({ reply: 'ok', calls: [{ name: 'Read' }] });
    expect((await lab.validate({ fresh: true })).verdict).toBe('no-ship');
  });

  test('never lifts a check that code decides', async () => {
    const lab = await openFailed(judgedSuite(`${WARM}- reply contains \`hello\`\n`));
    const queue = await openSuite(lab);
    expect(await queue.list()).toHaveLength(1);
    await markFirst(queue, 'good', REASON);
    expect((await lab.validate()).cases.at(-1).failures).toEqual(['reply contains `hello`']);
    await expect(openSuite(openLab())).rejects.toThrow('no other check can be overruled');
  });

  test('fails a reply that the judge passed, and lost records do not undo that', async () => {
    const lab = openLab(judgedSuite());
    await lab.validate();
    await markFirst(await openSuite(lab), 'bad', 'It is cold.');
    expect(lab.standing()).toBe('stale');
    expect((await lab.validate()).text).toContain('The user overruled the judge: It is cold.');
    lab.storages.records.folders.clear();
    rmSync(programPath(lab.agent), { recursive: true });
    lab.respond = () => 'ok, dear friend';
    expect((await lab.validate()).verdict).toBe('no-ship');
  });

  test('wins no comparison', async () => {
    const lab = await openFailed();
    lab.respond = () => 'ok from the baseline';
    await markFirst(await openSuite(lab), 'good', REASON);
    const { run, baseline } = await lab.validate({ baseline: true });
    expect(baseline).toMatchObject({ wins: 0 });
    expect(decideTask(summariseValidation(run).cases.at(-1), 1).passed).toBe(false);
  });
});

test('a teammate has the same judge and rulings from the evidence, and pays nothing', async () => {
  const team = openTeam();
  const ada = team.join('ada', judgedExam({ brief: IN_PROJECT, more: WARM, keys: 'scores: false\ntrials: 2\n' }));
  ada.judge = ({ prompt }) => ({ pass: !prompt.includes('It is warm.') });
  await ada.practise();
  await ada.validate();
  await markFirst(await openRows(ada, true), 'bad', 'Too curt.');
  await markFirst(await openSuite(ada), 'good', REASON);
  await ada.ship();
  const readVerdicts = ({ read }) => JSON.parse(read('evidence.json')).verdicts;
  expect(readVerdicts(ada)[0].results.marks.rulings).toMatchObject([{ reason: REASON }, { reason: REASON }]);
  expect(ada.read('README.md')).toContain('Short is \\<b\\>warm');

  const bo = team.join('bo', cloneOf(ada));
  expect(bo.verify().json.agents).toMatchObject([
    { ok: true, notes: expect.arrayContaining([expect.stringContaining(REASON)]) },
  ]);
  const own = await bo.validate();
  expect(own).toMatchObject({ verdict: 'ship', calls: 0, exam: { attempts: 1 } });
  expect(listCodes(own)).toEqual(expect.arrayContaining(['overruled', 'judge-examples']));
  expect(planDelivery(bo.agent).warnings).toContainEqual(expect.stringContaining(REASON));
  await bo.deliver();
  expect(readVerdicts(bo)).toEqual(readVerdicts(ada));
});
