import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { putGreeter } from '../tests/support/greeter.ts';
import { ROOT } from '../tests/support/pack.ts';
import { amount, inTurns, node, peakMemory, ratio } from './measure.ts';

const MOST_MEGABYTES = 600;
const SIGNATURE = 'Kind regards, the front desk. This message is confidential, and meant only for its addressee.';

/** Sentences of made-up words, of which a few are common and most are rare, as in real text. */
function createWriter() {
  let seed = 1;
  const word = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return [...Math.floor(20_000 ** (seed / 2_147_483_647) * 7 + 700).toString(26)]
      .map((digit) => String.fromCharCode(97 + Number.parseInt(digit, 26)))
      .join('');
  };
  return (words) => Array.from({ length: words }, (_, at) => word() + (at % 12 === 11 ? '.' : '')).join(' ');
}

const MESSAGES = {
  'different rows': (write) => write(14),
  'rows with one signature': (write, at) => `Hello, ${write(10)} (order ${at}). ${SIGNATURE}`,
  'rows of one template': (write, at) => `Payment ${at} to ${write(2)} has not arrived at the bank that it was sent to`,
};

export default async function* (box) {
  const putTable = (rows, message) => {
    const table = box.put(`../${rows}.csv`, 'Id,Message,Queue\r\n');
    const write = createWriter();
    for (let from = 0; from < rows; from += 1000) {
      const lines = Array.from(
        { length: 1000 },
        (_, at) => `${from + at},"${message(write, from + at)}",queue-${(from + at) % 12}\r\n`,
      );
      appendFileSync(table, lines.join(''));
    }
    return table;
  };
  const split = (rows, message, flags = []) => {
    const args = [
      box.bin,
      'examples',
      'greeter',
      putTable(rows, message),
      '--input',
      'Message',
      '--label',
      'Queue',
      '--json',
    ];
    const check = ({ status, stdout }) => status === 0 && JSON.parse(stdout).heldOutCounted > rows / 5;
    return () => {
      for (const folder of [box.path('generated-agents/greeter'), join(box.root, 'state')])
        rmSync(folder, { recursive: true, force: true });
      putGreeter(box);
      return node(box, [...flags, ...args], { check, env: { XDG_STATE_HOME: join(box.root, 'state') } })();
    };
  };
  for (const [name, message] of Object.entries(MESSAGES)) {
    const [small, large] = await inTurns(3, split(10_000, message), split(100_000, message));
    yield ratio(`100,000 / 10,000 ${name}`, large, small, 12);
  }

  const memory = peakMemory(box);
  const loader = join(box.root, 'load.cjs');
  const contents = `import { readExamples } from './scripts/dataset/examples.ts';
    const loads = [1, 2, 3].map(() => readExamples({ dir: process.argv[2] }).value);
    process.exitCode = loads.every(({ heldOut, practice }) => heldOut.length > 0 && practice.length > 0) ? 0 : 1;`;
  buildSync({ stdin: { contents, resolveDir: ROOT }, bundle: true, platform: 'node', outfile: loader });
  // One curly quote makes Node keep a text at two bytes a character, which is the costly case.
  for (const [rows, words] of [
    [20_000, 1190],
    [200_000, 113],
  ]) {
    const name = `100 MB in ${rows.toLocaleString('en')} rows`;
    await split(rows, (write) => `It’s ${write(words)}`, memory.args)();
    yield amount(`memory, splitting ${name}`, memory.read(), MOST_MEGABYTES, 'MB');
    await node(box, [...memory.args, loader, box.path('generated-agents/greeter')])();
    yield amount(`memory, loading ${name}`, memory.read(), MOST_MEGABYTES, 'MB');
  }
}
