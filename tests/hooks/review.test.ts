// Only the user marks, and the exam's exported rows are kept from Claude.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listAnswerPaths } from '../../scripts/agent/answer-paths.ts';
import { findSeenInputs } from '../../scripts/dataset/seen/seen.ts';
import { decideReviewCall } from '../../scripts/hooks/review.ts';
import { exportQueue } from '../../scripts/review/export.ts';
import { transcriptFolder } from '../../scripts/workspace/transcripts.ts';
import { examFiles } from '../support/exam.ts';
import { fire, tryWrite } from '../support/hooks.ts';
import { put } from '../support/pack.ts';
import { addQueue, JUDGED_SECTION } from '../support/review.ts';
import { openLabIn, sandbox } from '../support/scratch.ts';

test('Claude can neither open an export of the exam nor import marks, and what it reads anyway is seen', async () => {
  const box = await sandbox();
  const lab = addQueue(openLabIn(box, { files: examFiles({ heldOut: 20, practice: 4, section: JUDGED_SECTION }) }));
  await lab.validate();
  await lab.practise();
  const file = join(box.workspace, 'out/my marks.csv');
  const queue = await lab.queue();
  await exportQueue(lab.agent, queue, file);
  await exportQueue(lab.agent, await lab.queue({ practice: true }), join(box.workspace, 'practice.csv'));

  const before = (hook, tool_input) => fire(box, hook, { hook_event_name: 'PreToolUse', tool_input });
  expect((await before('before-read', { file_path: file })).refusal).toContain("the exam's unseen rows");
  expect((await before('before-shell', { command: 'head "out/my marks.csv"' })).refusal).toContain('unseen rows');
  expect((await tryWrite(box, file)).refusal).toContain('unseen rows');
  expect(await before('before-read', { file_path: 'practice.csv' })).toMatchObject({ code: 0, stdout: '' });

  const isRefused = (command) => 'refusal' in decideReviewCall({ cwd: box.workspace, tool_input: { command } });
  const refused = ['cd out && cat my\\ marks.csv', 'BROWSER=echo agentspawn review greeter'];
  const allowed = ['agentspawn review greeter', 'ls out', 'cat practice.csv', 'cat "my marks.csv"'];
  expect([...refused, ...allowed].filter(isRefused)).toEqual(refused);
  expect(listAnswerPaths(lab.load())).toContain(file);

  const imported = await box.agentspawn('review greeter --import marks.csv', { env: { CLAUDECODE: '1' } });
  expect(imported).toMatchObject({ code: 1, stderr: expect.stringContaining('Only the user can mark') });

  const inputs = (await queue.list()).map(({ task }) => task);
  expect(findSeenInputs(lab.agent, inputs).size).toBe(0);
  const read = { type: 'tool_result', content: box.read('out/my marks.csv') };
  put(join(transcriptFolder(box.workspace), 'one.jsonl'), `"Build greeter."\n${JSON.stringify(read)}\n`);
  expect(findSeenInputs(lab.agent, inputs).size).toBe(20);
});
