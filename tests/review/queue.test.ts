import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pruneRecords } from '../../scripts/api/prune.ts';
import { deliver, planDelivery } from '../../scripts/delivery/deliver.ts';
import { decode, encode } from '../../scripts/workspace/encoding.ts';
import { listFiles } from '../../scripts/workspace/files.ts';
import { programPath } from '../../scripts/workspace/records.ts';
import { readMarkLog, readMarks, saveMarks } from '../../scripts/workspace/user-marks.ts';
import { examFiles, makeRows, parseRow, rowFiles } from '../support/exam.ts';
import { briefOf, definitionOf, PROMPT } from '../support/greeter.ts';
import { memoryStorages } from '../support/memory.ts';
import { numberOf, openReviewLab } from '../support/review.ts';
import { openLab } from '../support/scratch.ts';

const listOrder = async (lab, options?) => (await (await lab.queue(options)).list()).map(numberOf);

test('the rate is corrected once the whole sample is marked, and a row that code failed stays wrong', async () => {
  const lab = openReviewLab({ heldOut: 30, brief: { review: 20 } });
  const answer = lab.respond;
  lab.respond = (turn) => (parseRow(turn.prompt)?.number < 3 ? 'Rude' : answer(turn));
  await lab.validate();
  const queue = await lab.queue();
  const items = await queue.list();
  expect(items.map(numberOf).sort((a, b) => a - b)).toEqual(Array.from({ length: 27 }, (_, at) => at + 3));
  expect(items.map(({ isInSample }) => isInSample)).toEqual(items.map((_, at) => at < 20));
  expect(JSON.stringify(items)).not.toContain('scripted grade');
  expect(await queue.judgeOf(items[0].id)).toBeUndefined();

  await queue.markAll(items.slice(1).map(({ id }, at) => ({ id, mark: at < 5 || at > 20 ? 'bad' : 'good' })));
  expect(await queue.summarise()).toMatchObject({ marked: 26, remaining: 1, corrected: undefined });
  await queue.mark(items[0].id, { mark: 'good' });
  expect(await queue.judgeOf(items[0].id)).toEqual({ passed: true, reason: 'A scripted grade.' });
  expect((await queue.summarise()).corrected).toMatchObject({ marks: 20, agreed: 15, rate: (27 * 0.75) / 30 });
});

test('no judge, run or added row reorders the queue, and a mark never passes to another reply', async () => {
  const lab = openReviewLab();
  await lab.validate();
  const order = await listOrder(lab);
  expect(order).not.toEqual(order.toSorted((a, b) => a - b));
  const queue = await lab.queue();
  await queue.markAll((await queue.list()).map(({ id }) => ({ id, mark: 'good' })));

  lab.judge = ({ prompt }) => ({ pass: !/Answer \d*[05]\b/.test(prompt) });
  await lab.validate({ judgeModel: 'opus', fresh: true });
  expect(await listOrder(lab, { judgeModel: 'opus' })).toEqual(order);

  for (const [path, content] of Object.entries(rowFiles(makeRows('open', 8), makeRows('hidden', 28))))
    lab.put(path, content);
  await expect(lab.queue()).rejects.toThrow('has not finished its exam (24 of 28 rows)');
  await lab.validate();
  expect((await listOrder(lab)).filter((number) => number < 24)).toEqual(order);
  expect(await (await lab.queue()).summarise()).toMatchObject({ marked: 24, remaining: 4 });

  lab.put('agent.md', definitionOf('greeter', {}, `${PROMPT} Be brief.`));
  lab.respond = ({ prompt }) => (parseRow(prompt) ? 'Another answer' : 'ok');
  await lab.validate();
  expect(await (await lab.queue()).summarise()).toMatchObject({ marked: 0, remaining: 28 });
});

test('two queues lose nothing, a changed mark is known, and marks outlive the records beside the agent', async () => {
  const lab = openReviewLab();
  await lab.validate();
  const one = await lab.queue();
  const other = await lab.queue();
  const [{ id }, second] = await one.list();
  await Promise.all([one.mark(id, { mark: 'bad', note: 'Too curt.' }), other.mark(second.id, { mark: 'good' })]);
  expect(await other.list()).toMatchObject({ 0: { mark: 'bad', note: 'Too curt.' }, 1: { mark: 'good' } });
  await one.mark(id, { mark: 'bad', note: 'Too curt.' });
  await one.unmark(id);
  expect(await other.judgeOf(id)).toBeUndefined();
  await other.mark(id, { mark: 'good' });
  await expect(
    one.markAll([
      { id, mark: 'bad' },
      { id: 'id-0', mark: 'bad' },
    ]),
  ).rejects.toThrow('not in the queue');

  rmSync(programPath(lab.agent, 'marks'), { recursive: true });
  expect(readMarkLog(lab.agent, 'exam')).toHaveLength(4);
  expect(readMarks(lab.agent, 'exam').get(id)).toMatchObject({ mark: 'good', changes: 1 });
});

test('a stored mark cannot be read as text, and an edited one does not count', async () => {
  const { agent } = openLab();
  await saveMarks(agent, 'practice', [{ id: 'id-1', mark: 'bad', note: 'Too curt.' }]);
  const file = join(programPath(agent), listFiles(programPath(agent), 'marks')[0]);
  expect(readFileSync(file, 'latin1')).not.toContain('Too curt');
  writeFileSync(file, encode(String(decode(readFileSync(file))).replace('"bad"', '"good"')));
  expect(readMarks(agent, 'practice').size).toBe(0);
});

test('a practice reply comes with its changed files, and pruning keeps it once marked', async () => {
  const lab = openReviewLab({ brief: { tools: ['Write'] } });
  lab.respond = ({ prompt }) => ({ reply: 'Done.', files: { 'draft.txt': prompt } });
  await expect(lab.queue({ practice: true })).rejects.toThrow('validate greeter --practice');
  const { run } = await lab.validate({ exam: false });
  await lab.practise();
  const queue = await lab.queue({ practice: true });
  const [, item] = await queue.list();
  expect(item.turns).toEqual([
    { prompt: item.task, reply: 'Done.', diffs: [{ path: 'draft.txt', change: 'added', text: item.task }] },
  ]);
  await queue.mark(item.id, { mark: 'bad' });
  for (const variant of [run.spec.variants[0].identity, ...'abcde'])
    pruneRecords(lab.agent, lab.storages.records, 'validate', new Set([variant]));
  expect(await (await lab.queue({ practice: true })).list()).toEqual([{ ...item, mark: 'bad' }]);
});

test('where there is nothing to mark, the message says why', async () => {
  await expect(openReviewLab().queue()).rejects.toThrow('has not finished its exam (0 of 24 rows)');
  const coded = openReviewLab({ section: '## Examples\n\n> {{Message}}\n\n- reply is `{{Queue}}`\n' });
  await expect(coded.queue()).rejects.toThrow('Code decides every row');

  const lab = openReviewLab();
  lab.approve();
  await lab.validate();
  await deliver(planDelivery(lab.agent));
  lab.storages = memoryStorages();
  await expect(lab.queue()).rejects.toThrow('on the machine that took the exam');
});

test('`review:` needs 20 marks at least, and an exam that a model judges', () => {
  const lab = openLab({ files: examFiles({ brief: { review: 20 } }) });
  expect(() => lab.approve()).toThrow('`review:` is for an exam that a model judges');
  lab.put('design-brief.md', briefOf('greeter', { goal: 85, review: 19 }));
  expect(() => lab.approve()).toThrow('from 20 to 1000');
});
