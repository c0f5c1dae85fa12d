import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readExamples } from '../../scripts/dataset/examples.ts';
import { agentAt } from '../../scripts/workspace/agent.ts';
import { listFiles } from '../../scripts/workspace/files.ts';
import { PROMPT, putGreeter, succeed } from '../support/greeter.ts';
import { sandbox } from '../support/scratch.ts';

const DIR = 'generated-agents/greeter';
const CSV = `${DIR}/evals/examples.csv`;
const SPLIT = 'examples greeter ../t.csv --input message --label Queue --json';
const tableOf = (rows) =>
  `Message,Queue\n${Array.from({ length: rows }, (_, at) => `=secret ${at}.,q${at % 2}\n`).join('')}`;
const load = (box) => readExamples(agentAt(box.workspace, 'greeter')).value;
const readAll = (box) =>
  listFiles(box.path(DIR))
    .map((path) => readFileSync(box.path(`${DIR}/${path}`), 'latin1'))
    .join();

async function open(options?) {
  const box = await sandbox();
  putGreeter(box, options);
  box.put('../t.csv', tableOf(40));
  return box;
}

test('a table is looked at, split, edited, added to and revealed', async () => {
  const box = await open();
  const looked = await succeed(box, 'examples greeter ../t.csv --json');
  expect([looked.json, load(box)]).toEqual([{ rows: 40, columns: ['Message', 'Queue'], warnings: [] }, undefined]);
  const { json } = await succeed(box, SPLIT);
  expect(json).toEqual({
    ...looked.json,
    practice: 20,
    heldOut: 20,
    practiceCounted: 20,
    heldOutCounted: 20,
    duplicates: 0,
  });
  const files = readAll(box);
  expect((await succeed(box, 'examples greeter --sample 2 --json')).json).toMatchObject({
    practice: 20,
    sample: [{ Queue: 'q0' }, { Queue: 'q1' }],
  });
  expect(load(box).heldOut.filter(({ Message }) => files.includes(Message))).toEqual([]);

  const edited = `My notes\n${box.read(CSV).slice(1)}mine,q0\n`;
  box.put(CSV, edited);
  box.put('../t.csv', tableOf(44));
  const again = await succeed(box, SPLIT);
  expect(again.json).toMatchObject({ practice: 23, heldOut: 22, warnings: [expect.stringContaining('backups')] });
  expect(readAll(box)).toContain(edited);

  expect((await succeed(box, 'examples greeter --reveal --json')).json).toMatchObject({ practice: 45, heldOut: 0 });
  expect(load(box).practice).toContainEqual({ Message: '=secret 7.', Queue: 'q1' });
});

test('practice and revealed rows stay practice when the split and its records are deleted', async () => {
  const box = await open();
  const splitAnew = async () => {
    for (const path of [CSV, `${DIR}/evals/held-out.bin`, `${DIR}/.agentspawn`])
      rmSync(box.path(path), { recursive: true });
    return (await succeed(box, `${SPLIT} --held-out 100`)).json;
  };
  await succeed(box, SPLIT);
  const { heldOut } = load(box);
  expect((await splitAnew()).warnings).toEqual([
    expect.stringContaining('Practice again, with any look-alikes: 20 inputs'),
  ]);
  expect(load(box).heldOut).toEqual(heldOut);
  await succeed(box, 'examples greeter --reveal');
  expect(await splitAnew()).toMatchObject({ practice: 40, heldOut: 0 });
});

test('a look-alike of a row that was practice is not held out from another table, and the notes hold no text', async () => {
  const box = await open();
  box.put('../t.csv', 'Message,Queue\n"Hi, my parcel was left out in the rain. Order 12. Ann",shipping\n');
  await succeed(box, `${SPLIT} --held-out 100`);
  await succeed(box, 'examples greeter --reveal');
  const [note] = readdirSync(box.path(`${DIR}/.agentspawn/practice`));
  expect(box.read(`${DIR}/.agentspawn/practice/${note}`)).toMatch(/^[0-9a-f]{16} \w+\n$/);
  for (const path of [CSV, `${DIR}/evals/held-out.bin`, `${DIR}/.agentspawn`])
    rmSync(box.path(path), { recursive: true });
  box.put(
    '../t.csv',
    'Message,Queue\nhey guys my parcel was left out in the rain ref 7 cheers dee,shipping\nMy parcel has not come at all,shipping\n',
  );
  await succeed(box, `${SPLIT} --held-out 100`);
  expect(load(box).heldOut).toMatchObject([{ Message: 'My parcel has not come at all' }]);
});

test('--group and --time hold for later tables, and the exam is sized by the rows that count', async () => {
  const box = await open();
  const rows = Array.from(
    { length: 60 },
    (_, at) => `Your order ${at} has shipped,auto,t${at >> 1},${1960 + at}-01-02\n`,
  );
  box.put('../t.csv', `Message,Queue,Thread,Day\n${rows.join('')}`);
  const { stdout } = await succeed(
    box,
    'examples greeter ../t.csv --input Message --label Queue --group thread --time day',
  );
  expect(stdout).toMatch(/30 held-out rows.*counts 1 of them.*60 rows come down to 2.*same label.*and has 1\./s);
  expect(stdout).not.toContain('95% interval');
  expect(load(box).heldOut.filter(({ Day }) => Day < '1990')).toEqual([]);
  box.put('../t.csv', 'Message,Queue,Thread,Day\nA secret,auto,t1,soon\n');
  expect(await box.agentspawn(SPLIT)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('t.csv:2: The date in "Day"'),
  });
});

test.each([
  ['an unknown column', {}, tableOf(4).replace('Queue', 'Team'), 'no column "Queue"'],
  [
    'a placeholder with no column',
    { suite: { more: '\n## Examples\n\n> {{Text}}\n\n- reply is `{{Queue}}`\n' } },
    tableOf(4),
    '{{Text}}',
  ],
  ["the user's own examples.csv", { files: { 'evals/examples.csv': 'mine' } }, tableOf(4), 'Move it'],
  ['a damaged held-out.bin', { files: { 'evals/held-out.bin': 'junk' } }, tableOf(4), 'damaged'],
  ['too many rows', {}, tableOf(200_001), 'limit of 200,000 rows'],
])('%s is an error, and nothing changes', async (_, options, table, message) => {
  const box = await open(options);
  box.put('../t.csv', table);
  const before = readAll(box);
  const { code, stdout, stderr } = await box.agentspawn(SPLIT);
  expect([code, stderr, readAll(box)]).toEqual([2, expect.stringContaining(message), before]);
  expect(stdout + stderr).not.toContain('secret');
});

test('the real CLI writes rows from the brief and notes, and none is shown or left readable', async () => {
  const box = await open({ files: { 'notes/interview.md': 'Guests come by boat.' } });
  const rows = [1, 2].map((at) => ({ input: `secret ${at}`, expect: 'A secret greeting.' }));
  box.model.respond = ({ results }) => (results.length > 0 ? 'Done.' : { tool: 'StructuredOutput', input: { rows } });
  const { stdout, stderr } = await succeed(box, 'examples greeter --write 2');
  expect(load(box)).toMatchObject({ modelWritten: true, practice: [], heldOut: expect.arrayContaining(rows) });
  expect(box.model.requests[0].raw).toContain('Guests come by boat.');
  expect(box.model.requests[0].raw).not.toContain(PROMPT);
  expect(stdout).toContain('2 model-written rows');
  expect(stderr).toContain('are billed to the API key in ANTHROPIC_API_KEY');
  expect(stdout + stderr).not.toContain('secret');
  expect((await box.run(['grep', '-rl', 'A secret greeting', box.root])).stdout).toBe('');
});

test('--held-out warns that it does not apply to rows that are already split', async () => {
  const box = await open();
  expect((await succeed(box, `${SPLIT} --held-out 60`)).json).toMatchObject({ heldOut: 24, warnings: [] });
  expect((await succeed(box, `${SPLIT} --held-out 80`)).json).toMatchObject({
    heldOut: 24,
    warnings: [expect.stringMatching(/new rows only.*40 inputs.*never held out later/)],
  });
});
