import { expect, test, vi } from 'vitest';
import { answerRows, examFiles } from '../support/exam.ts';
import { UNSCORED } from '../support/greeter.ts';
import { openLab } from '../support/scratch.ts';

const message = 'Claude Code 99.0.1 failed the self-test.';
const fail = () => ({ status: 'failed', message });

test('each route that the work will take is tried once, and none when all is stored', async () => {
  const more =
    '## Case talk\n\n> Hello.\n\n- reply contains `ok`\n\n> Again.\n\n- reply contains `ok`\n\n## Triggers\n\n- should: Greet Ann.\n';
  const lab = Object.assign(openLab({ suite: { more } }), { selfTest: vi.fn() });
  await lab.plan();
  expect(lab.selfTest).not.toHaveBeenCalled();
  await lab.validate({ baseline: true });
  expect(lab.selfTest.mock.calls.flat()).toEqual([
    { backend: 'claude', kind: 'subagent', uses: ['resume'] },
    { backend: 'claude', kind: 'conversation', uses: ['delegation'] },
    { backend: 'claude', kind: 'judge', uses: [] },
  ]);
  lab.selfTest = fail;
  expect(await lab.validate({ baseline: true })).toMatchObject({ verdict: 'ship' });
  expect(await lab.validate({ fresh: true })).toMatchObject({ verdict: 'incomplete', made: { agent: 0 } });
});

test('after a failed self-test no command makes a call, and each says why', async () => {
  const lab = Object.assign(openLab({ files: examFiles({ practice: 60 }) }), { selfTest: fail });
  const { verdict, reasons } = await lab.validate();
  expect({ verdict, reason: reasons[0], calls: lab.calls }).toEqual({
    verdict: 'incomplete',
    reason: message,
    calls: [],
  });
  expect((await lab.practise()).text).toContain(message);
  expect(lab.calls).toEqual([]);
  expect((await lab.compare({ with: ['model:haiku'] })).text).toContain(message);
  expect(lab.calls).toEqual([]);
  expect(await lab.tune()).toMatchObject({ error: message, calls: 0 });
});

test('one that fails before the exam costs no attempt', async () => {
  const lab = Object.assign(openLab({ files: examFiles() }), { respond: answerRows(() => true) });
  await lab.validate({ exam: false });
  lab.selfTest = fail;
  const stopped = await lab.validate();
  expect(stopped).toMatchObject({ verdict: 'incomplete', reasons: expect.arrayContaining([message]) });
  expect(stopped.run.exam.history).toEqual([]);
  lab.selfTest = undefined;
  expect(await lab.validate()).toMatchObject({ verdict: 'ship', run: { exam: { history: [{ total: 40 }] } } });
});

test('a CLI that does not reach the scripted API is warned of, before the calls and in the result', async () => {
  const lab = Object.assign(openLab({ suite: UNSCORED }), { selfTest: () => ({ status: 'unreached', message }) });
  const notices = [];
  const result = await lab.validate({ onNotice: (line) => notices.push([line, lab.calls.length]) });
  expect(result).toMatchObject({ verdict: 'ship', warnings: expect.arrayContaining([message]) });
  expect(notices).toContainEqual([message, 0]);
});
