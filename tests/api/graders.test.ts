import { expect, test } from 'vitest';
import { applyGraders, nameGraders } from '../../scripts/api/graders.ts';
import { runPractice, runValidation } from '../../scripts/api/validate.ts';
import { answerRows, examFiles } from '../support/exam.ts';
import { UNSCORED } from '../support/greeter.ts';
import { openLab } from '../support/scratch.ts';
import { cloneOf, IN_PROJECT, openTeam } from '../support/team.ts';

async function grade(lab, graders, { work = runValidation, signal = new AbortController().signal, ...more } = {}) {
  const { trials, json } = await work(lab.load(), lab.request({ command: '', ...more }), lab.dependencies());
  return { ...json, ...(await applyGraders(trials, nameGraders(graders), { concurrency: 4, signal })) };
}

test("a grader gets each of the agent's conversations, and none of the baseline's", async () => {
  const more = '## Case talk\n\n> Look.\n\n- reply contains `ok`\n\n> Now say.\n\n- expect: A wave.\n';
  const lab = openLab({ suite: { more } });
  lab.respond = ({ turn, variant }) => ({ reply: `ok ${variant.label} ${turn}`, calls: [{ name: 'Read' }] });
  const seen = [];
  const { trials } = await grade(lab, [(input) => seen.push(input)], { baseline: true });
  expect(seen).toHaveLength(6);
  expect(seen.find((input) => input.case === 'talk')).toMatchObject({
    input: 'Now say.',
    output: 'ok agent 2',
    expected: 'A wave.',
    calls: [{ name: 'Read' }, { name: 'Read' }],
    turns: [{ prompt: 'Look.', reply: 'ok agent 1' }, { prompt: 'Now say.' }],
  });
  expect(trials).toMatchObject(seen);
});

test('graders give figures, and neither a failure nor an edit of theirs changes the result', async () => {
  const spoil = ({ turns }) => {
    turns.length = 0;
    return false;
  };
  const graders = [
    spoil,
    () => 0,
    {
      name: 'first',
      version: '2',
      grade: async (trial) => ({ passed: trial.case === 'one', value: trial.case.length }),
    },
    { name: 'shaky', grade: (trial) => (trial.case === 'one' ? Promise.reject(new Error('No luck.')) : true) },
  ];
  const result = await grade(openLab({ suite: UNSCORED }), graders);
  expect(result.verdict).toBe('ship');
  expect(result.graders).toEqual([
    { name: 'spoil', passed: 0, total: 5, errors: 0 },
    { name: 'grader 2', passed: 0, total: 5, mean: 0, errors: 0 },
    { name: 'first', passed: 1, total: 5, mean: 3.8, errors: 0 },
    { name: 'shaky', passed: 4, total: 4, errors: 1 },
  ]);
  expect(result.trials[0]).toMatchObject({
    status: 'passed',
    turns: [{ reply: 'ok' }],
    grades: [{ passed: false }, { value: 0 }, { by: { grader: 'first', version: '2' } }, { error: 'No luck.' }],
  });
});

test('what is no grade is an error', async () => {
  const outputs = [undefined, null, 'yes', Number.NaN, {}, [], { passed: 1 }, { value: '1' }, { value: 1, reason: 2 }];
  const graders = outputs.map((output) => () => output);
  const result = await grade(openLab({ suite: UNSCORED }), graders);
  expect(result.graders).toMatchObject(outputs.map(() => ({ passed: 0, total: 0, errors: 5 })));
  expect(result.trials[0].grades[2].error).toContain("returned 'yes'. Return a boolean");
});

test('the signal ends the wait for a grader that never answers', async () => {
  const controller = new AbortController();
  const hang = () => new Promise(() => controller.abort());
  const { graders } = await grade(openLab({ suite: UNSCORED }), [hang], { signal: controller.signal });
  expect(graders).toMatchObject([{ total: 0, errors: 5 }]);
});

test('practice rows are graded against their labels, and no row of the exam is given out', async () => {
  const lab = openLab({ files: examFiles() });
  lab.respond = answerRows(({ kind, number }) => kind === 'hidden' || number >= 5);
  const seen = [];
  const validated = await grade(lab, [(input) => seen.push(input)]);
  expect(validated).toMatchObject({ exam: { total: 40 }, graders: [{ total: 5 }] });
  expect(JSON.stringify([validated, seen])).not.toContain('Parcel');

  const practised = await grade(lab, [({ output, expected }) => output === expected], { work: runPractice });
  expect(practised.graders).toMatchObject([{ passed: 15, total: 20 }]);
  expect(JSON.stringify(practised)).not.toContain('Parcel hidden');
});

test("a trial from a teammate's evidence has no reply to grade", async () => {
  const team = openTeam();
  const ada = team.join('ada', { brief: IN_PROJECT });
  await ada.ship();
  const bo = team.join('bo', cloneOf(ada));
  const { trials, graders } = await grade(bo, [() => true]);
  expect(trials).toHaveLength(5);
  expect(trials[0]).toMatchObject({ input: 'Greet number one.', output: undefined, grades: [] });
  expect(graders).toMatchObject([{ passed: 0, total: 0, errors: 0 }]);
});
