import { expect, test } from 'vitest';
import { summariseCases } from '../../scripts/evals/results/cases.ts';
import { renderPage } from '../../scripts/report/page.ts';
import { renderTranscript } from '../../scripts/report/transcript-file.ts';
import { openLab } from '../support/scratch.ts';

const LINES = Array.from({ length: 2800 }, (_, at) => `const line${at} = '${'x'.repeat(100)}';`);

test.for([
  ['a long file', LINES.join('\n')],
  ['a file of one long line', LINES.join('')],
])('one change in %s reaches the judge, the transcript and the page', async ([, before]) => {
  const lab = openLab({ suite: { keys: 'fixture: start\n' }, files: { 'evals/start/big.js': before } });
  const files = { 'big.js': before.replace('line2000 =', '<b>changed</b> ='), 'new.txt': 'All of it.\n' };
  const shown = [];
  lab.respond = () => ({ reply: 'ok', files });
  lab.judge = ({ prompt }) => void shown.push(JSON.parse(prompt).conversation[0].changedFiles);
  const { run } = await lab.validate({ cases: ['one'] });
  expect(shown[0]).toEqual([
    { path: 'big.js', diff: expect.stringMatching(/^@@ .*\n-.*line2000 =.*\n\+.*<b>changed<\/b> =/s) },
    { path: 'new.txt', content: 'All of it.\n' },
  ]);
  const transcript = renderTranscript(run, summariseCases(run, 'agent')[0].trials[0]);
  expect(transcript).toMatch(/Changed big.js:\n\n {4}@@ .*<b>changed.*Wrote new.txt:\n\n {4}All of it/s);
  expect(transcript.length).toBeLessThan(6000);
  expect(renderPage(run, '')).toContain('&lt;b&gt;changed');
});

test.for([
  ['a long', LINES.join('\n'), true],
  ['a short', LINES[0], false],
])(
  'an older grade of an edit to %s file is made again only if the judge could not see it',
  async ([, before, isRepeated]) => {
    const lab = openLab({ suite: { keys: 'fixture: start\n' }, files: { 'evals/start/big.js': before } });
    lab.respond = () => ({ reply: 'ok', files: { 'big.js': `${before};` } });
    const open = lab.dependencies;
    lab.dependencies = () => {
      const dependencies = open();
      const { store } = dependencies;
      const save = store.saveGrades.bind(store);
      store.saveGrades = (trial, grades) =>
        save(
          trial,
          grades.map(({ sawLongEdit: _, ...older }) => older),
        );
      return dependencies;
    };
    const { made } = await lab.validate({ cases: ['one'] });
    lab.dependencies = open;
    expect((await lab.validate({ cases: ['one'] })).made).toMatchObject({
      agent: 0,
      judge: isRepeated ? made.judge : 0,
    });
    expect((await lab.validate({ cases: ['one'] })).calls).toBe(0);
  },
);
