import { rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { putGreeter } from '../tests/support/greeter.ts';
import { makeInvoice, makeScan, putInvoices, readerFiles } from '../tests/support/row-files.ts';
import { inTurns, node, peakMemory, ratio } from './measure.ts';

const FILES = 2000;
const SPLIT = 'examples greeter ../answers.csv --input File --label Total --files ../inbox --held-out 50';
const COMMANDS = [SPLIT, 'lint greeter', 'validate greeter --dry-run'];

/** One in ten is a text. The rest are square scans, with a byte for each pixel. */
function* listInvoices(side) {
  for (let number = 0; number < FILES; number++)
    yield number % 10 === 0 ? makeInvoice(number, 300) : makeScan(number, side, side);
}

/** Of the hungriest command, in MB. */
async function measurePeak(box, side): Promise<number> {
  rmSync(box.path('generated-agents/greeter'), { recursive: true, force: true });
  putGreeter(box, { files: readerFiles() });
  putInvoices(box.path('..'), listInvoices(side));
  const memory = peakMemory(box);
  const peaks = [];
  for (const command of COMMANDS) {
    const { code, stdout, stderr } = await box.run([process.execPath, ...memory.args, box.bin, ...command.split(' ')]);
    if (code !== 0) throw new Error(`${command} gave: ${stdout}${stderr}`);
    peaks.push(memory.read());
  }
  return Math.max(...peaks);
}

export default async function* (box) {
  // The first command builds the program.
  await node(box, [box.bin, 'status'])();
  const small = await measurePeak(box, 170);
  yield ratio('peak memory with 2,000 files: 500 MB / 50 MB', await measurePeak(box, 540), small, 1.5, 'MB');

  truncateSync(box.put(join('..', 'inbox', 'film.png'), ''), 3 * 2 ** 30);
  const refuse = node(box, [box.bin, ...SPLIT.split(' ')], { check: ({ stderr }) => stderr.includes('the limit') });
  const [refusing, linting] = await inTurns(3, refuse, node(box, [box.bin, 'lint', 'greeter']));
  yield ratio('refusing a folder past the limit / lint', refusing, linting, 1.5);
}
