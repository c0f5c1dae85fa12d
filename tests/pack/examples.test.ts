import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { readScripts } from '../support/examples.ts';
import { followGuide, openGuide } from '../support/guides.ts';
import { ROOT } from '../support/pack.ts';
import { openLab } from '../support/scratch.ts';

/** The turn that these steps would make. */
function toTurn(steps) {
  const calls = steps.slice(0, -1).map(({ tool, input }) => ({ name: tool, input }));
  const written = calls.filter(({ name }) => name === 'Write').map(({ input }) => [input.file_path, input.content]);
  return { reply: steps.at(-1), calls, files: Object.fromEntries(written) };
}

function playScripts(name) {
  const scripts = readScripts(name);
  return ({ prompt }) => {
    const steps = scripts[prompt.split('\n')[0]];
    return steps ? toTurn([steps].flat()) : 'ACTION: REPLY';
  };
}

function openExample(name) {
  const lab = openLab({ name, isCheckedOut: true });
  cpSync(join(ROOT, 'reference/examples', name), lab.agent.dir, { recursive: true });
  lab.approve();
  lab.respond = playScripts(name);
  return lab;
}

const listStatuses = ({ cases }) => cases.map((result) => result.trials.map(({ status }) => status));

test.each([
  { name: 'commit-message', cases: 6, trials: 1 },
  { name: 'ci-triage', cases: 16, trials: 2 },
])('the whole suite of $name ships when its scripted answers are right', async ({ name, cases, trials }) => {
  const result = await openExample(name).validate();
  expect(listStatuses(result)).toEqual(Array(cases).fill(Array(trials).fill('passed')));
  expect(result.verdict).toBe('ship');
});

test('the guide for replies, as written, delivers support-desk once its conversations are marked', async () => {
  const guide = openGuide('support-desk');
  const personas = new Set();
  guide.respond = playScripts('support-desk');
  guide.user = ({ persona }) => {
    if (personas.has(persona)) return undefined;
    personas.add(persona);
    return 'Are you sure?';
  };
  const markAllGood = () => {
    const file = join(guide.root, 'marks.csv');
    const { data } = Papa.parse<object>(readFileSync(file, 'utf8'), { header: true, skipEmptyLines: true });
    writeFileSync(file, Papa.unparse(data.map((row) => ({ ...row, mark: 'good' }))));
  };

  const results = await followGuide('docs/replies.md', markAllGood);
  expect(results).toMatchObject([
    { command: 'approve', approved: true },
    { command: 'validate', verdict: 'incomplete', exam: { judged: true, passed: 30, total: 30 } },
    { command: 'review', marked: 0 },
    { command: 'review', remaining: 0 },
    { command: 'validate', verdict: 'ship', calls: 0, exam: { calibration: { marks: 20, agreed: 20 } } },
    { command: 'deliver', delivered: true },
  ]);
  expect(listStatuses(results[1])).toEqual(Array(26).fill(Array(3).fill('passed')));
  expect([...personas]).toContainEqual(expect.stringMatching(/^A customer of a bicycle shop.*Has order 500/));
});
