import { readFileSync } from 'node:fs';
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
  expect(json).toEqual({ ...looked.json, practice: 20, heldOut: 20, duplicates: 0 });
  const files = readAll(box);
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
