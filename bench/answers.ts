import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { formatCsv } from '../scripts/formats/csv.ts';
import { examFiles, LABELS, rowFiles } from '../tests/support/exam.ts';
import { putGreeter } from '../tests/support/greeter.ts';
import { createRepository } from '../tests/support/repository.ts';
import { amount, inTurns, node, peakMemory, ratio } from './measure.ts';

const FILES = 5000;
const ROWS = 200_000;

const writeWords = (seed, length) =>
  Array.from({ length }, (_, at) => ((seed * 7919 + at * at * 104_729 + seed * at) % 1_000_003).toString(36)).join(' ');
const writeRows = (length, from) =>
  Array.from({ length }, (_, at) => ({ Message: writeWords(from + at, 96), Queue: LABELS[at % 4] }));

export default async function* (box) {
  const shop = createRepository(join(box.root, 'shop'));
  const files = Array.from({ length: FILES }, (_, id) => [`src/${id % 100}/${id}.txt`, writeWords(ROWS + id, 1000)]);
  const ref = shop.commit('Open the shop', Object.fromEntries(files));
  const put = (name, keys, rows) =>
    putGreeter(box, { name, files: { ...examFiles({ keys, brief: { name } }), ...rows } });
  const few = rowFiles(writeRows(200, 0), writeRows(200, 200));
  put('plain', '', few);
  put('cloned', `repo: ../shop\nref: "${ref}"\n`, few);
  const lint = (name, args = []) => node(box, [...args, box.bin, 'lint', name]);
  const lintAfresh = () => {
    rmSync(box.path('generated-agents/cloned/.agentspawn'), { recursive: true, force: true });
    return lint('cloned')();
  };
  const [plain, first, again] = await inTurns(3, lint('plain'), lintAfresh, lint('cloned'));
  yield ratio('search 5,000 files for rows / lint with no repo', first, plain, 10);
  yield ratio('the same commit again / lint with no repo', again, plain, 2);

  const practice = writeRows(ROWS / 2, 0);
  const heldOut = writeRows(ROWS / 2, ROWS / 2);
  const withTable = shop.commit('Add the table', {
    'table.csv': formatCsv(['Message', 'Queue'], [...practice, ...heldOut]),
  });
  put('large', `repo: ../shop\nref: "${withTable}"\n`, rowFiles(practice, heldOut));
  const peak = peakMemory(box);
  await lint('large', peak.args)();
  yield amount('lint 200,000 rows, with their table in the repo', peak.read(), 600, 'MB');
}
