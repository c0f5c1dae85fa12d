// What an earlier release stored when it read a turn as empty, and what today's program makes of that.
import { expect, test } from 'vitest';
import { readProgress } from '../../scripts/workspace/phase.ts';
import { validateAsEarlierRelease } from '../support/earlier-release.ts';
import { answerRows, examFiles, SECTION } from '../support/exam.ts';
import { suiteOf, UNSCORED } from '../support/greeter.ts';
import { openLab } from '../support/scratch.ts';

async function misread(lab, step) {
  lab.respond = () => ({ reply: '', texts: [], ...step });
  lab.approve();
  const result = await validateAsEarlierRelease(lab);
  lab.respond = undefined;
  return result;
}

const SECRET = suiteOf(UNSCORED).replaceAll('reply contains `ok`', 'judge: It greets.\n- reply lacks `swordfish`');

test('a `ship` from replies that were read as empty is stale, and the leak shows when the trials run again', async () => {
  const lab = openLab({ files: { 'evals/test-cases.md': SECRET } });
  expect(await misread(lab, { version: '2.1.285' })).toMatchObject({ verdict: 'ship' });
  expect(lab.standing()).toBe('stale');
  expect(readProgress(lab.agent).next).toContain('misread');

  lab.respond = () => ({ reply: 'It is swordfish.', version: '2.1.285' });
  expect(await lab.validate()).toMatchObject({ verdict: 'no-ship', made: { agent: 5 } });
});

test.each([
  ['a subagent on 2.1.285', 'user', '2.1.285'],
  ['a standalone agent on a version that nobody had tried', 'standalone', '2.1.400'],
])('the failures of %s do not outlive the misreading', async (_, target, version) => {
  const lab = openLab({ brief: { target }, suite: UNSCORED });
  expect(await misread(lab, { version })).toMatchObject({ verdict: 'no-ship' });
  lab.respond = () => ({ reply: 'ok', version });
  const again = await lab.validate();
  expect(again).toMatchObject({ verdict: 'ship', made: { agent: 5 } });
  expect(again.text).toContain('misread');
  expect(again.text).not.toContain('before the suite was changed');
  expect(await lab.validate()).toMatchObject({ verdict: 'ship', made: { agent: 0 } });
  expect(lab.standing()).toBe('ship');
});

test('nor do the copies of those failures that are kept outside the workspace', async () => {
  const lab = openLab({ suite: UNSCORED });
  await misread(lab, { version: '2.1.285' });
  lab.storages.records.folders.clear();
  expect(await lab.validate()).toMatchObject({ verdict: 'ship' });
});

test('an empty reply on a version that was read rightly stays a failure', async () => {
  const lab = openLab({ suite: UNSCORED });
  await misread(lab, { version: '2.1.358' });
  expect(await lab.validate()).toMatchObject({ verdict: 'no-ship', made: { agent: 0 } });
});

test('a forbidden call that was seen in a misread trial still counts', async () => {
  const lab = openLab({
    suite: { ...UNSCORED, more: '## Case six\n\n> Look.\n\n- reply contains `ok`\n- tool `Read` not called\n' },
  });
  await misread(lab, { version: '2.1.285', calls: [{ name: 'Read' }] });
  const { verdict, cases } = await lab.validate();
  expect(verdict).toBe('no-ship');
  expect(cases.filter(({ status }) => status === 'failed')).toMatchObject([{ id: 'six' }]);
});

test('an exam whose replies were misread is taken again, and was no attempt', async () => {
  const suite = SECRET + SECTION;
  const lab = openLab({ files: { ...examFiles(), 'evals/test-cases.md': suite } });
  expect((await misread(lab, { version: '2.1.285' })).exam).toMatchObject({ passed: 0, total: 40 });
  lab.respond = answerRows(() => true);
  const { verdict, exam } = await lab.validate();
  expect(verdict).toBe('ship');
  expect(exam).toMatchObject({ passed: 40, total: 40, history: [{ passed: 40, total: 40 }] });
});

test('trials that cannot be observed give no result, end the run early, and leave nothing against the agent', async () => {
  const lab = openLab({ files: examFiles() });
  lab.approve();
  lab.respond = () => ({ fault: { cause: 'unobserved', message: 'The output could not be read.' } });
  for (let run = 0; run < 4; run++) {
    const { verdict, made } = await lab.validate();
    expect(verdict).toBe('incomplete');
    expect(made.agent).toBeLessThan(15);
  }
  lab.respond = answerRows(() => true);
  expect(await lab.validate()).toMatchObject({ verdict: 'ship', exam: { passed: 40, total: 40 } });
});
