import { expect, onTestFinished, test, vi } from 'vitest';
import { status } from '../../scripts/cli/commands/status.ts';
import { dollars, roundToHundred } from '../../scripts/report/figures.ts';
import { recommendVersion } from '../../scripts/report/recommendation.ts';
import { renderValidationSummary } from '../../scripts/report/summary.ts';
import { answerRows, examFiles } from '../support/exam.ts';
import { openLab } from '../support/scratch.ts';

function openRouter(files, isRight) {
  return Object.assign(openLab({ files: examFiles(files) }), { respond: answerRows(isRight) });
}

const readLead = ({ text }) => text.split('\n')[1];

test('a share is rounded to the nearest, but never up to a goal that it misses, or to all', () => {
  expect(roundToHundred(110 / 120, 85)).toBe(92);
  expect(roundToHundred(0.29, 29)).toBe(29);
  for (const goal of [50, 84.5, 85, 99, 100])
    for (let passed = 0; passed < 399; passed++) {
      const shown = roundToHundred(passed / 399, goal);
      if (passed * 100 < goal * 399) expect(shown).toBeLessThan(goal);
      expect(Math.abs(shown - passed / 3.99)).toBeLessThan(1);
    }
});

test('amounts are in cents, with more digits only where they say something', () => {
  expect([0, 0.07, 0.15, 0.0999, 0.0142, 0.002, 0.00004, 12].map(dollars).join(' ')).toBe(
    '$0.00 $0.07 $0.15 $0.10 $0.014 $0.002 $0.00004 $12.00',
  );
});

test('a rate just under the goal does not read as the goal, and a level baseline is not beaten', async () => {
  const lab = openRouter({ heldOut: 26 }, ({ number }) => number >= 4);
  const result = await lab.validate({ baseline: true });
  expect(readLead(result)).toBe(
    'Do not deliver it yet: it is not right often enough. Right on about 84 in 100 new tasks (very likely 66 to 93), which is below your goal of 85. A short prompt gets 84, and the agent is not clearly better.',
  );
  expect(renderValidationSummary(result.run).text.split('\n\n')[1]).toBe(readLead(result));
});

test('a rate above the goal does not meet it while the exam says otherwise', async () => {
  const lab = openRouter({ heldOut: 20, brief: { goal: 20 } }, () => true);
  expect(readLead(await lab.validate())).toMatch(
    /^No verdict yet: giving one answer .* not yet enough to show that it meets your goal of 20\.$/,
  );
});

test('too few rows give no rate', async () => {
  expect(readLead(await openRouter({ heldOut: 19 }, () => true).validate())).toBe(
    'No verdict yet: the exam needs more examples.',
  );
});

test('beating a baseline that guesses is not praised', async () => {
  const lab = openRouter({}, (_, { label }) => label !== 'baseline');
  expect(readLead(await lab.validate({ baseline: true }))).toMatch(
    /worse than guessing, so beating it shows little\.$/,
  );
});

test('a clean --no-exam run does not read as a failure, and a run of one case claims no more than that', async () => {
  const lab = openRouter({}, () => true);
  expect((await lab.validate({ cases: ['one'] })).text).toMatch(
    /^greeter: incomplete\nNo verdict yet: it has passed 1 of 5 test cases so far\./,
  );
  const cwd = vi.spyOn(process, 'cwd').mockReturnValue(lab.root);
  onTestFinished(() => cwd.mockRestore());
  expect((await status('greeter', {})).text).not.toContain('exam to come');
  const { text, verdict } = await lab.validate({ exam: false });
  expect(verdict).toBe('incomplete');
  expect(text).toMatch(/^greeter: tests passed, exam to come\nIt passed its test cases\./);
  expect(text).not.toContain('incomplete');
  const later = await status('greeter', {});
  expect(later.text).toContain('tests passed, exam to come');
  expect(later.text).not.toContain('incomplete');
  expect(later.json).toMatchObject({ agents: [{ verdict: 'incomplete' }] });
});

test('a rate that a model judged says so', async () => {
  const lab = openRouter({ section: '## Examples\n\n> {{Message}}\n\n- judge: It names {{Queue}}.\n' }, () => true);
  expect(readLead(await lab.validate())).toContain('in 100 new tasks, as a model judged them (very likely 91 to 100)');
});

test('practice says whether to go on to the exam', async () => {
  const { text } = await openRouter({}, ({ number }) => number >= 4).practise();
  expect(text).toMatch(/^greeter: About 80 in 100 are right in practice, which is below your goal of 85\. Fix/);
});

test('a few practice rows give no rate', async () => {
  const { text } = await openRouter({ practice: 3 }, () => true).practise();
  expect(text).toMatch(/^greeter: 3 of 3 are right in practice, which are too few to go by\.\n/);
});

const CURRENT = { label: 'current', passed: 30, total: 40, missing: 0, costKnown: true, costPerTask: 0.01 };
const other = (difference, more) => ({
  ...CURRENT,
  label: 'x',
  ...more,
  difference: { total: 40, conclusion: 'unclear', fixed: [], broken: [], gatesFixed: [], moreRows: 50, ...difference },
});

test.for([
  [other({ conclusion: 'better', fixed: [...'abcdefg'] }), /^Use x\. .* gets 7 tasks right .* loses 0\.$/],
  [other({ conclusion: 'better', gatesFixed: [{}] }), /^Use x: it keeps a rule that current breaks\.$/],
  [other({ conclusion: 'better' }, { alonePassesSuite: 'current', failsSuite: true }), /^Do not switch yet: x is/],
  [other({ conclusion: 'better' }, { failsSuite: true }), /^Use x\. .* it would not ship yet\.$/],
  [other({ conclusion: 'better' }, { label: 'tested', model: 'old' }), /^It did clearly better on old .* its brief\.$/],
  [other({ gatesFixed: [{}] }), /^Keep current.* Both current and x break a rule/],
  [other({ conclusion: 'worse' }, { costPerTask: 0.002 }), /^Keep current.* Do not use x, which is clearly worse\.$/],
  [other({}, { costPerTask: 0.002 }), /^Keep current.* x costs 80% less, these tasks are too few/],
  [other({ moreRows: 0 }, { costPerTask: 0.002 }), /x costs 80% less and does about as well/],
  [other({}, { costPerTask: 0, costKnown: false }), /^Keep current: no other version is clearly better\.$/],
  [other({}, { missing: 3 }), /so this may change\.$/],
  [other({ total: 0 }), /^No version can be recommended/],
])('a comparison names the version to use: %$', ([variant, advice]) => {
  expect(recommendVersion([CURRENT, variant])).toMatch(advice);
});
