import { expect, test } from 'vitest';
import { renderJson } from '../../scripts/report/json.ts';
import { renderJunit } from '../../scripts/report/junit.ts';
import { renderPage } from '../../scripts/report/page.ts';
import { renderText } from '../../scripts/report/terminal.ts';
import { definitionOf, PROMPT } from '../support/greeter.ts';
import { openLab } from '../support/scratch.ts';

const statuses = ({ cases }) => cases.map(({ status }) => status);

test('only what changed is paid for, and the plan says so beforehand', async () => {
  const lab = openLab();
  const afterChanging = async (from, to) => {
    lab.editSuite((suite) => suite.replace(from, to));
    lab.calls = [];
    const { calls } = await lab.plan({ baseline: true });
    expect(lab.calls).toEqual([]);
    const { made } = await lab.validate({ baseline: true });
    expect(calls).toMatchObject(made);
    return Object.values(made);
  };
  expect(await afterChanging('', '')).toEqual([5, 5, 10]);
  expect(await afterChanging('## Case two\n', '## Case two\n\nA comment.\n')).toEqual([0, 0, 0]);
  expect(await afterChanging('number two.', 'number 2.')).toEqual([1, 1, 2]);
  expect(await afterChanging('contains `ok`', 'matches `^ok`')).toEqual([0, 0, 0]);
  expect(await afterChanging('reply contains `ok`', 'judge: It is warm.')).toEqual([0, 0, 2]);
  lab.put('agent.md', definitionOf('greeter', {}, `${PROMPT} Smile.`));
  expect(await afterChanging('', '')).toEqual([5, 0, 5]);
});

test('a plan writes nothing, and a stored trial is never written again', async () => {
  const lab = openLab();
  const snapshot = () =>
    new Map(
      [...lab.storages.records.folders].flatMap(([dir, files]) =>
        [...files].map(([name, bytes]) => [`${dir}/${name}`, String(bytes)]),
      ),
    );
  await lab.validate();
  const before = snapshot();
  lab.addToSuite('## Gate kind\n\n- judge: It is kind.\n- reply lacks `Bye`');
  await lab.plan();
  expect(snapshot()).toEqual(before);
  await lab.validate();
  expect([...snapshot()]).toEqual(expect.arrayContaining([...before]));
});

test('every view is a function of the run, which is plain JSON', async () => {
  const lab = openLab({ brief: { tools: ['Write'] } });
  lab.respond = ({ prompt }) => (prompt.includes('two') ? { reply: 'No.', files: { 'card.md': 'A card.' } } : 'ok');
  const { run } = await lab.validate({ baseline: true });
  const views = (value) => [
    renderText(value),
    JSON.stringify(renderJson(value)),
    renderJunit(value),
    renderPage(value, 'x'),
  ];
  const copy = JSON.parse(JSON.stringify(run));
  lab.storages.records.folders.clear();
  expect(views(copy)).toEqual(views(run));
  expect(renderPage(copy, 'x')).toContain('+A card.');
});

test('with `scores: false`, checks that code decides need no judge', async () => {
  const lab = openLab({ suite: { keys: 'scores: false\n' } });
  expect(await lab.validate({ baseline: true })).toMatchObject({
    verdict: 'ship',
    made: { agent: 5, baseline: 5, judge: 0 },
  });
});

test('fewer trials than the suite asks for cannot ship', async () => {
  const lab = openLab({ suite: { keys: 'trials: 2\n' } });
  expect((await lab.validate({ trials: 1 })).verdict).toBe('incomplete');
  expect(await lab.validate()).toMatchObject({ verdict: 'ship', made: { agent: 5 } });
});

test('a usage limit in mid-suite gives incomplete, and the next run goes on from there', async () => {
  const lab = openLab({ suite: { keys: 'scores: false\n' } });
  lab.respond = () => (lab.calls.length > 2 ? { fault: { cause: 'limit', message: '429', exhausted: true } } : 'ok');
  const stopped = await lab.validate({ concurrency: 1 });
  expect([stopped.verdict, stopped.reasons[0]]).toEqual(['incomplete', expect.stringContaining('usage limit')]);
  expect(stopped.run.trials.filter(({ status }) => status === 'errored')).not.toEqual([]);
  lab.respond = undefined;
  expect(await lab.validate()).toMatchObject({ verdict: 'ship', calls: 3 });
});

test('a judge that answers in prose errs, and only the judge is called again', async () => {
  const lab = openLab();
  lab.judge = ({ prompt }) =>
    prompt.includes('number two') ? { structured: undefined, reply: 'PASS, five out of five.' } : {};
  const first = await lab.validate();
  expect(first.verdict).toBe('incomplete');
  expect(statuses(first)).toEqual(['passed', 'incomplete', 'passed', 'passed', 'passed']);
  lab.judge = undefined;
  expect(await lab.validate()).toMatchObject({ verdict: 'ship', calls: 1 });
});

test('--judge-model grades again only the trials that passed', async () => {
  const lab = openLab();
  lab.judge = ({ prompt }) => ({ score: prompt.includes('number one') ? 2 : 5 });
  expect((await lab.validate()).verdict).toBe('ship');
  lab.judge = ({ prompt }) => ({ score: prompt.includes('number two') ? 1 : 5 });
  expect(await lab.validate({ judgeModel: 'opus' })).toMatchObject({
    verdict: 'no-ship',
    made: { agent: 0, judge: 4 },
  });
  expect(await lab.validate({ judgeModel: 'opus' })).toMatchObject({ verdict: 'no-ship', calls: 0 });
});

test('a sealed record of another shape is an error that names it', async () => {
  const lab = openLab();
  const { run } = await lab.validate();
  lab.dependencies().store.saveTrial({ ...run.trials[0], turns: 'none' });
  await expect(lab.validate()).rejects.toThrow(/\.json cannot be read: turns should be a list/);
});
