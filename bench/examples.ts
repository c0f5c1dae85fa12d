import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { examFiles } from '../tests/support/exam.ts';
import { putGreeter } from '../tests/support/greeter.ts';
import { amount, inTurns, node, peakMemory, ratio } from './measure.ts';

const MOST_MEGABYTES = 600;
const SIGNATURE = 'Kind regards, the front desk. This message is confidential, and meant only for its addressee.';

/** Sentences of made-up words, of which a few are common and most are rare, as in real text. */
export function createWriter() {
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

/** With their exit codes. An exam that has not been taken leaves the verdict incomplete. */
const COMMANDS = Object.entries({
  lint: 0,
  approve: 0,
  status: 0,
  'validate --dry-run': 0,
  'validate --no-exam': 3,
  'examples again': 0,
});

const writeOpening = (at) => ['Café', 'Łódź'][at % 20] ?? 'Its';

const LARGE_TABLES = [
  { name: '100 MB', rows: 200_000, message: (write, at) => `${writeOpening(at)} ${write(113)}`, commands: COMMANDS },
  {
    name: '200,000 short rows',
    rows: 200_000,
    message: (write, at) => `${writeOpening(at)} ${write(14)}`,
    commands: COMMANDS,
  },
  // One curly quote makes Node keep a text at two bytes a character.
  { name: '100 MB, curly quotes', rows: 20_000, message: (write) => `It’s ${write(1190)}`, commands: [['lint', 0]] },
];

export default async function* (box) {
  const env = { XDG_STATE_HOME: join(box.root, 'state') };
  const { 'design-brief.md': brief, 'evals/test-cases.md': suite } = examFiles();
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
      // Half, where the default would stop at 400 rows.
      '--held-out',
      '50',
      '--json',
    ];
    const check = ({ status, stdout }) => status === 0 && JSON.parse(stdout).heldOutCounted > rows / 5;
    return () => {
      for (const folder of [box.path('generated-agents/greeter'), join(box.root, 'state')])
        rmSync(folder, { recursive: true, force: true });
      putGreeter(box, { files: { 'design-brief.md': brief, 'evals/test-cases.md': suite } });
      return node(box, [...flags, ...args], { check, env })();
    };
  };
  for (const [name, message] of Object.entries(MESSAGES)) {
    const [small, large] = await inTurns(3, split(10_000, message), split(100_000, message));
    yield ratio(`100,000 / 10,000 ${name}`, large, small, 12);
  }

  const memory = peakMemory(box);
  for (const { name, rows, message, commands } of LARGE_TABLES) {
    await split(rows, message, memory.args)();
    yield amount(`memory, ${name}: examples`, memory.read(), MOST_MEGABYTES, 'MB');
    const again = `examples greeter ../${rows}.csv --input Message --label Queue`;
    for (const [command, expected] of commands) {
      const args = (command === 'examples again' ? again : `${command} greeter`).split(' ');
      // Unlike `node`, this lets the scripted model answer meanwhile.
      const { code, stdout, stderr } = await box.run([process.execPath, ...memory.args, box.bin, ...args], { env });
      if (code !== expected) throw new Error(`${command} gave: ${stdout}${stderr}`);
      yield amount(`memory, ${name}: ${command}`, memory.read(), MOST_MEGABYTES, 'MB');
    }
  }
}
