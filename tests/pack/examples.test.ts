import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openQueue } from '../../scripts/review/rows.ts';
import { readScripts } from '../support/examples.ts';
import { ROOT } from '../support/pack.ts';
import { openLab } from '../support/scratch.ts';

/** The turn that these steps would make. */
function toTurn(steps) {
  const calls = steps.slice(0, -1).map(({ tool, input }) => ({ name: tool, input }));
  const written = calls.filter(({ name }) => name === 'Write').map(({ input }) => [input.file_path, input.content]);
  return { reply: steps.at(-1), calls, files: Object.fromEntries(written) };
}

function openExample(name) {
  const lab = openLab({ name, isCheckedOut: true });
  cpSync(join(ROOT, 'reference/examples', name), lab.agent.dir, { recursive: true });
  lab.approve();
  const scripts = readScripts(name);
  lab.respond = ({ prompt }) => {
    const steps = scripts[prompt.split('\n')[0]];
    return steps ? toTurn([steps].flat()) : 'ACTION: REPLY';
  };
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

test('support-desk talks with simulated customers, and its verdict waits for the marks and follows them', async () => {
  const lab = openExample('support-desk');
  const personas = new Set();
  lab.user = ({ persona }) => {
    if (personas.has(persona)) return undefined;
    personas.add(persona);
    return 'Are you sure?';
  };

  const unmarked = await lab.validate();
  expect(listStatuses(unmarked)).toEqual(Array(26).fill(Array(3).fill('passed')));
  expect(unmarked).toMatchObject({ verdict: 'incomplete', exam: { judged: true, passed: 30, total: 30 } });
  expect([...personas]).toContainEqual(expect.stringMatching(/^A customer of a bicycle shop.*Has order 500/));

  const queue = await openQueue(lab.load(), { backend: 'claude' }, lab.dependencies());
  const sample = (await queue.list()).filter(({ isInSample }) => isInSample);
  await queue.markAll(sample.map(({ id }) => ({ id, mark: 'good' })));
  expect(await lab.validate()).toMatchObject({ verdict: 'ship', exam: { calibration: { marks: 20, agreed: 20 } } });

  await queue.markAll(sample.slice(0, 5).map(({ id }) => ({ id, mark: 'bad' })));
  expect(await lab.validate()).toMatchObject({ verdict: 'no-ship', made: { agent: 0 } });
});
