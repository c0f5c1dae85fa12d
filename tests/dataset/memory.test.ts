import { setFlagsFromString } from 'node:v8';
import { afterAll, expect, test, vi } from 'vitest';
import { readExamples } from '../../scripts/dataset/examples.ts';
import { allowGarbageLimit } from '../../scripts/dataset/memory.ts';
import { readTable } from '../../scripts/dataset/tables/read.ts';
import { examFiles, rowFiles } from '../support/exam.ts';
import { openLab } from '../support/scratch.ts';

// The test files of a worker share their modules, and those that are already loaded have the real function.
vi.hoisted(() => vi.resetModules());
vi.mock('node:v8', async (original) => ({ ...(await original<object>()), setFlagsFromString: vi.fn() }));
afterAll(() => void vi.resetModules());

test('a large table changes garbage collection only in a program that allows it', async () => {
  const rows = Array.from({ length: 5000 }, (_, at) => ({ Message: `${at} ${'word '.repeat(200)}`, Queue: 'a' }));
  const lab = openLab({ files: { ...examFiles(), ...rowFiles([], rows) } });
  const table = lab.put('table.jsonl', rows.map((row) => JSON.stringify(row)).join('\n'));
  expect(readExamples(lab.agent).value.heldOut).toHaveLength(rows.length);
  await readTable(table);
  expect(setFlagsFromString).not.toHaveBeenCalled();
  allowGarbageLimit();
  await readTable(table);
  expect(setFlagsFromString).toHaveBeenCalledOnce();
});
