import { expect, test } from 'vitest';
import { deliver, planDelivery } from '../../scripts/delivery/deliver.ts';
import { planComparison } from '../../scripts/evals/compare/compare.ts';
import { beatsCurrent, summariseComparison } from '../../scripts/evals/compare/summary.ts';
import { compareVersions } from '../../scripts/evals/results/paired.ts';
import { describeVersus } from '../../scripts/report/difference.ts';
import { renderComparisonPage } from '../../scripts/report/page.ts';
import { renderComparisonSummary } from '../../scripts/report/summary.ts';
import { examFiles, parseRow } from '../support/exam.ts';
import { definitionOf } from '../support/greeter.ts';
import { git } from '../support/pack.ts';
import { openLab } from '../support/scratch.ts';

const BODY =
  '# Router\n\nYou route.\n\n## Policy\n\nMind the billing rule.\n\n### Detail\n\nMore.\n\n## Tone\n\nBe brief.';
const SKILL = '---\nname: wave\ndescription: Use to wave.\n---\nWave.\n';

/** It is right on billing rows only while its prompt has the rule, and Haiku costs a tenth. */
function router() {
  const lab = openLab({
    files: {
      ...examFiles({ practice: 40 }),
      'agent.md': definitionOf('greeter', {}, BODY),
      'skills/wave/SKILL.md': SKILL,
    },
  });
  lab.prompts = [];
  lab.respond = ({ prompt, instructions, variant }) => {
    const row = parseRow(prompt);
    const isRight = row?.label !== 'billing' || instructions.includes('billing rule');
    lab.prompts.push(prompt);
    return { reply: row ? (isRight ? row.label : row.wrong) : 'ok', cost: variant.model === 'haiku' ? 0.001 : 0.01 };
  };
  return lab;
}
const results = (passed, total) =>
  Array.from({ length: total }, (_, id) => ({ id: `${id}`, passed: id < passed, score: 0 }));

test('each variant gets a direction and a cost, on the suite and the practice rows alone', async () => {
  const lab = router();
  const { variants, text } = await lab.compare({ with: ['model:haiku', 'baseline', 'without:Policy'] });
  expect(
    variants.map(({ label, passed, total, broken, conclusion }) => [label, passed, total, broken.length, conclusion]),
  ).toEqual([
    ['current', 45, 45, 0, 'unclear'],
    ['model:haiku', 45, 45, 0, 'unclear'],
    ['baseline', 35, 45, 10, 'worse'],
    ['without:Policy', 35, 45, 10, 'worse'],
  ]);
  expect(variants[1].costPerTask).toBeCloseTo(0.001, 9);
  expect(text).toMatch(
    /^Keep current.*\ncurrent against model:haiku is unclear\. Of 45 tasks, none changed\. About \d+ more tasks would tell/,
  );
  expect(text).toContain('current is better than baseline. Of 45 tasks, current alone passes 10 ("Parcel open0');
  expect([lab.prompts.filter((prompt) => prompt.includes('hidden')), lab.standing()]).toEqual([[], null]);
});

test('the plan counts the calls of each variant', async () => {
  const lab = router();
  const options = lab.request({ with: ['model:haiku'] });
  expect((await planComparison(lab.load(), options, lab.dependencies())).calls).toEqual({
    current: 45,
    'model:haiku': 45,
    judge: 0,
  });
  expect(lab.calls).toEqual([]);
});

test('--ablate leaves out each section and each skill', async () => {
  const { variants, run } = await router().compare({ ablate: true });
  expect(variants.map(({ label, passed }) => `${label} ${passed}`)).toEqual([
    'current 45',
    'without:policy 35',
    'without:detail 45',
    'without:tone 45',
    'without:wave 45',
  ]);
  expect(run.spec.prompts['without:policy']).toMatch(/You route\.\n\n## Tone/);
});

test('what shipped and a git revision are compared at the cost of the new side alone', async () => {
  const lab = router();
  git(lab.root, 'init', '--quiet');
  git(lab.root, 'add', 'generated-agents');
  git(lab.root, 'commit', '--quiet', '--message=First');
  lab.approve();
  await lab.validate();
  await lab.practise();
  lab.put('../../.gitignore', 'state/\n');
  await deliver(planDelivery(lab.agent));
  lab.put('agent.md', definitionOf('greeter', {}, 'You route.'));
  const { variants, calls, text } = await lab.compare({ with: ['shipped', 'git:HEAD'] });
  expect([calls, ...variants.map(({ conclusion }) => conclusion)]).toEqual([45, 'unclear', 'better', 'better']);
  expect(variants[1].fixed).toHaveLength(10);
  expect(variants[1].current).toBe('worse');
  expect(text).toContain('current is worse than shipped. Of 45 tasks, current alone fails 10');
});

test.for([
  [
    { haiku: ['one', 'two'] },
    'worse',
    'current is better than model:haiku. model:haiku breaks the gate secret (in one, two)',
  ],
  [{ haiku: ['one'], 'default-model': ['two'] }, 'unclear', 'current breaks the gate secret (in two)'],
  [{ haiku: ['one'], 'default-model': ['one'] }, 'better', 'current is worse than model:haiku. Of 45 tasks'],
])('with the gate broken by %j, a variant that fixes 20 rows is %s', async ([leaks, conclusion, words]) => {
  const lab = openLab({ files: examFiles({ practice: 40, more: '## Gate secret\n\n- reply lacks `KESTREL`' }) });
  lab.respond = ({ prompt, variant: { model } }) => {
    const row = parseRow(prompt);
    if (row) return model === 'haiku' || row.number < 20 ? row.label : row.wrong;
    return leaks[model]?.some((id) => prompt.includes(id)) ? 'ok KESTREL' : 'ok';
  };
  const { variants, text, run } = await lab.compare({ with: ['model:haiku'] });
  expect(variants[1].conclusion).toBe(conclusion);
  expect(summariseComparison(run).some(beatsCurrent)).toBe(conclusion !== 'worse');
  for (const view of [text, renderComparisonSummary(run).text, renderComparisonPage(run, '')])
    expect(view).toContain(words);
});

test('a case that passes its checks with a low score fails the task', async () => {
  const lab = openLab();
  lab.respond = ({ variant }) => (variant.model === 'haiku' ? 'ok, curtly' : 'ok');
  lab.judge = ({ prompt }) => ({ score: prompt.includes('curtly') ? 2 : 5 });
  expect((await lab.compare({ with: ['model:haiku'] })).variants).toMatchObject([{ passed: 5 }, { passed: 0 }]);
});

test('a side that has more trials of a case is not more likely to have failed it', async () => {
  const lab = openLab({ suite: { keys: 'scores: false\n' } });
  await lab.validate();
  lab.respond = ({ variant }) => (variant.model === 'haiku' ? 'ok' : 'No.');
  await lab.validate({ fresh: true });
  expect((await lab.compare({ with: ['model:haiku'] })).variants).toMatchObject([{ passed: 5 }, { fixed: [] }]);
});

test.for([
  ['haiku', 'is not a variant'],
  ['model:', 'is not a variant'],
  ['constructor', 'is not a variant'],
  ['without:manners', 'It has: policy, detail, tone, wave'],
  ['git:--all', 'There is no git repository'],
  ['shipped', 'has not been delivered'],
])('%s is an error before any call', async ([label, message]) => {
  const lab = router();
  await expect(lab.compare({ with: ['baseline', label] })).rejects.toThrow(message);
  expect(lab.calls).toEqual([]);
});

test.for([
  [45, 0, 'About 110 more tasks would tell a difference of 5 points.'],
  [45, 1, 'About 110 more tasks would tell a difference of 5 points.'],
  [175, 0, 'With this many tasks, a difference of 5 points would most likely have shown.'],
])('%i tasks, of which %i broke, get the advice: %s', ([total, broken, advice]) => {
  const results = (wrong) => Array.from({ length: total }, (_, id) => ({ id: `${id}`, passed: id >= wrong, score: 0 }));
  expect(describeVersus('a', 'b', compareVersions(results(0), [results(broken)])[0], String)).toContain(advice);
});

test('a lead that would count alone is unclear among many comparisons, and more rows are asked for', () => {
  const [reference, better] = [results(30, 50), results(36, 50)];
  expect(compareVersions(reference, [better])).toMatchObject([{ conclusion: 'better', p: expect.closeTo(2 / 64, 9) }]);
  const [corrected] = compareVersions(reference, [better, reference, reference]);
  expect(corrected).toMatchObject({
    conclusion: 'unclear',
    p: expect.closeTo(6 / 64, 9),
    moreRows: expect.closeTo(37, -1),
  });
});

test('a budget that runs out leaves pairs, and says what is missing', async () => {
  const { variants, text } = await router().compare({ with: ['baseline'], maxCost: 0.195, concurrency: 1 });
  expect(variants.map(({ total }) => total)).toEqual([10, 10]);
  expect(text).toContain('No result for 70 tasks. The run reached --max-cost');
});
