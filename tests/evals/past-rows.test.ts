// What keeps the figures of an agent with `lookup` true.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { selectPastRows, selectPastWork } from '../../scripts/dataset/past-work.ts';
import { sampleAcrossLabels } from '../../scripts/dataset/sample.ts';
import { addRows } from '../../scripts/dataset/split.ts';
import { propose } from '../../scripts/delivery/approval.ts';
import { deliver, planDelivery } from '../../scripts/delivery/deliver.ts';
import { readStatus } from '../../scripts/delivery/status.ts';
import { lintDesign } from '../../scripts/lint/design.ts';
import { openLookup } from '../../scripts/lookup/search.ts';
import { storeRows } from '../../scripts/lookup/stored-rows.ts';
import { deliveredEntries } from '../../scripts/runner/delivered.ts';
import { answerRows, examFiles, makeRows, parseRow, rowFiles } from '../support/exam.ts';
import { memoryStorages } from '../support/memory.ts';
import { git } from '../support/pack.ts';
import { openLab } from '../support/scratch.ts';

const PRACTICE = makeRows('open', 40);
const HELD_OUT = makeRows('hidden', 20);
const REQUEST = 'my new card was swallowed by the machine outside the station and I need it back before the weekend';

/** The rows of `makeRows` differ only in numbers, which makes look-alikes of them. These have words of their own. */
const spell = (number) => String(number).replace(/\d/g, (digit) => 'abcdefghij'[digit]);
const distinct = (rows) =>
  rows.map((row) => {
    const { kind, number } = parseRow(row.Message);
    const words = [...'uvwxyz'].map((letter) => `${letter}${kind}${spell(number)}`);
    return { ...row, Message: `${words.join(' ')} ${row.Message} ${words.reverse().join(' ')}` };
  });

function putRows(lab, practice, heldOut, more) {
  for (const [path, content] of Object.entries(rowFiles(distinct(practice), distinct(heldOut), more)))
    lab.put(path, content);
}

/** `lab.found` has, for each trial with past rows, what its search gives and what its files hold. */
function router(options = {}) {
  const lab = openLab({ files: examFiles({ brief: { lookup: 8 }, ...options }) });
  putRows(lab, PRACTICE, HELD_OUT);
  const { dependencies: open } = lab;
  lab.found = [];
  lab.isRight = () => true;
  lab.dependencies = () => {
    const dependencies = open();
    lab.respond = (turn) => {
      const { variant, tree, prompt } = turn;
      const read = (name) => {
        const entry = tree[`${variant.lookup}/${name}`];
        return entry && dependencies.blobs.read(entry);
      };
      if (variant.lookup) {
        const inputs = openLookup(read)
          .search(prompt)
          .map(({ input }) => input);
        lab.found.push({ label: variant.label, prompt, inputs, file: String(read('examples.jsonl')) });
      }
      return answerRows(lab.isRight)(turn);
    };
    return dependencies;
  };
  return lab;
}

describe('the installed rows', () => {
  const table = (practice, more) => ({
    columns: ['Message', 'Queue', 'Customer'],
    input: 'Message',
    label: 'Queue',
    practice: [...distinct(PRACTICE), ...practice],
    heldOut: [...distinct(HELD_OUT), { Message: `Hello, ${REQUEST}. Ann`, Queue: 'account', Customer: 'c1' }],
    ...more,
  });

  test.for([
    ['a held-out row', { Message: `hello, ${REQUEST}. ANN`, Queue: 'billing' }],
    ['its look-alike', { Message: `Good morning, ${REQUEST}. Bob Lee`, Queue: 'account' }],
    ['a reply that quotes it', { Message: `Any news on this one? > Hello, ${REQUEST}. Ann`, Queue: 'billing' }],
    ['a row of its group', { Message: 'Where is my parcel?', Queue: 'shipping', Customer: 'C1' }],
  ])('leave out %s', ([, row]) => {
    expect(selectPastRows(table([row], { group: 'Customer' }))).toEqual({ rows: distinct(PRACTICE), withheld: 1 });
  });

  test('have the input and the label alone', () => {
    const { rows } = selectPastWork(table([{ Message: 'Where is it?', Queue: 'shipping', Customer: 'c2' }]), 8);
    expect(rows.at(-1)).toEqual({ input: 'Where is it?', answer: 'shipping' });
  });

  test('are announced, approved by their columns, and served only as they were delivered', async () => {
    const lab = router();
    const notice = expect.stringContaining('the columns "Message" and "Queue" of 40 practice rows');
    expect(propose(lab.agent)).toMatchObject({ notices: [notice] });
    lab.approve();
    await lab.validate();
    const plan = planDelivery(lab.agent);
    expect(plan.warnings).toContainEqual(notice);
    await deliver(plan);
    expect(readFileSync(join(lab.agent.dir, 'README.md'), 'utf8')).toEqual(notice);
    const [entry] = deliveredEntries(lab.root);
    await entry.load();

    putRows(lab, makeRows('open', 41), HELD_OUT);
    expect(lab.standing()).toBe('stale');
    await expect(entry.load()).rejects.toThrow('has changed since it passed');
    lab.found = [];
    await lab.compare({ with: ['shipped'] });
    const countLines = (label) => lab.found.find((trial) => trial.label === label).file.split('\n').length - 1;
    expect({ current: countLines('current'), shipped: countLines('shipped') }).toEqual({ current: 41, shipped: 40 });

    putRows(lab, PRACTICE, HELD_OUT, { label: 'Message' });
    expect(readStatus(lab.agent).suiteChanges).toContain('the list of columns that `lookup` copies was changed');
  });

  test('must exist, and should be many', () => {
    const lab = router();
    const lint = () => lintDesign(lab.agent).findings.filter(({ rule }) => rule === 'lookup');
    expect(lint()).toEqual([]);
    putRows(lab, PRACTICE.slice(0, 9), HELD_OUT);
    expect(lint()).toMatchObject([{ severity: 'warning', message: expect.stringContaining('fewer than 32') }]);
    putRows(lab, [], HELD_OUT);
    expect(lint()).toMatchObject([{ severity: 'error' }]);
  });
});

describe('a task that is among the past rows', () => {
  test('finds neither itself nor its group, by the search or in the file', async () => {
    const lab = router();
    const rows = PRACTICE.map((row, at) => ({ ...row, Customer: `c${at >> 1}` }));
    putRows(lab, rows, HELD_OUT, { columns: ['Message', 'Queue', 'Customer'], group: 'Customer' });
    await lab.practise();
    expect(lab.found).toHaveLength(40);
    for (const { prompt, inputs, file } of lab.found) {
      const { number } = parseRow(prompt);
      expect(inputs).toHaveLength(8);
      expect(file.match(/"input"/g)).toHaveLength(38);
      expect(file + inputs).not.toMatch(new RegExp(`Parcel open(${number}|${number ^ 1}) `));
    }
  });

  test('is wrong if it read its row in another copy, but not if it was shown a longer one', async () => {
    const lab = openLab({ files: examFiles({ brief: { lookup: 8 } }) });
    const rows = [
      { Message: 'Say "late"', Queue: 'shipping' },
      { Message: REQUEST, Queue: 'account' },
      { Message: 'A long complaint. '.repeat(200).trim(), Queue: 'returns' },
    ];
    lab.put('evals/examples.csv', rowFiles(rows, [])['evals/examples.csv']);
    lab.respond = ({ prompt }) => {
      const { Queue: answer } = rows.find(({ Message }) => Message === prompt);
      const input = prompt === REQUEST ? `${REQUEST}, and a new PIN` : prompt;
      return {
        reply: answer,
        calls: [{ name: 'Read', output: String(storeRows({ rows: [{ input, answer }] }).file) }],
      };
    };
    expect((await lab.practise()).practice).toMatchObject({
      passed: 1,
      misses: [{ input: 'Say "late"', fault: 'read-answer' }, { fault: 'read-answer' }],
    });
  });

  test('does not find itself as a case of the suite, nor in a comparison', async () => {
    const [{ Message }] = distinct(PRACTICE);
    const lab = router({
      more: `## Case copied\n\n> Route this, please: ${Message}\n\n- reply is \`billing\`\n`,
    });
    const { variants } = await lab.compare({ with: ['without:lookup', 'model:haiku'] });
    expect(variants.map(({ label }) => label)).toEqual(['current', 'without:lookup', 'model:haiku']);
    expect(new Set(lab.found.map(({ label }) => label))).toEqual(new Set(['current', 'model:haiku']));
    const own = lab.found.filter(({ prompt }) => prompt.includes(Message));
    expect(own.filter(({ prompt }) => prompt.startsWith('Route')).length).toBeGreaterThan(1);
    expect(own.filter(({ file }) => file.includes(Message))).toEqual([]);
  });

  test('does not find itself among the rows of a git revision, where it has another place', async () => {
    const lab = router();
    putRows(lab, [...makeRows('open', 45).reverse(), HELD_OUT[0]], makeRows('fresh', 20));
    git(lab.root, 'init', '--quiet');
    git(lab.root, 'add', 'generated-agents');
    git(lab.root, 'commit', '--quiet', '--message=First');
    putRows(lab, PRACTICE, HELD_OUT);
    await lab.compare({ with: ['git:HEAD'] });
    const older = lab.found.filter(({ label, prompt }) => label === 'git:HEAD' && parseRow(prompt));
    expect(older).toHaveLength(40);
    for (const { prompt, file } of older) {
      expect(file).toContain('Parcel open44 ');
      expect(file).not.toContain(prompt);
      expect(file).not.toContain('Parcel hidden');
    }
  });

  test('does not find itself in a candidate of `tune`', async () => {
    const lab = router();
    lab.isRight = ({ label }) => label !== 'billing';
    lab.propose = () => ({ edits: [{ file: 'agent.md', old: '', new: 'Be nice.' }], why: 'It lacks a rule.' });
    await lab.tune({ rounds: 1 });
    expect(new Set(lab.found.map(({ label }) => label))).toContain('candidate');
    expect(lab.found.filter(({ prompt, file }) => file.includes(prompt))).toEqual([]);
  });

  test('does not find itself when a stopped exam left it open, and it was revealed', async () => {
    const lab = router();
    await lab.validate({ exam: false });
    expect((await lab.validate({ maxCost: 0.05, concurrency: 1 })).exam.missing).toBeGreaterThan(0);
    putRows(lab, [...PRACTICE, ...HELD_OUT], makeRows('fresh', 20));
    lab.found = [];
    expect((await lab.validate()).exam.total).toBe(40);
    const revealed = lab.found.filter(({ prompt }) => prompt.includes('Parcel hidden'));
    expect(revealed.length).toBeGreaterThan(0);
    expect(revealed.filter(({ prompt, file }) => file.includes(prompt))).toEqual([]);
  });
});

describe('the rate', () => {
  test('keeps its misses through more rows and a reveal, also on another machine', async () => {
    const lab = router();
    lab.isRight = ({ number }) => number >= 2;
    lab.approve();
    await lab.validate();
    lab.isRight = () => true;
    putRows(lab, makeRows('open', 50).reverse(), HELD_OUT);
    const again = await lab.validate();
    expect(again.exam).toMatchObject({ passed: 18, total: 20, attempts: 1 });
    expect(again.made.agent).toBeGreaterThan(0);
    await deliver(planDelivery(lab.agent));

    putRows(lab, [...makeRows('open', 50), ...HELD_OUT], makeRows('fresh', 20));
    expect((await lab.validate()).exam).toMatchObject({ passed: 38, total: 40 });
    lab.storages = memoryStorages();
    expect((await lab.validate()).exam).toMatchObject({ passed: 38, total: 40 });
  });

  test('starts again as a listed attempt when a row is changed, and comes back when that is undone', async () => {
    const lab = router();
    lab.isRight = ({ number }) => number >= 5;
    await lab.validate();
    lab.isRight = () => true;
    putRows(lab, PRACTICE.with(0, { ...PRACTICE[0], Queue: 'returns' }), HELD_OUT);
    expect((await lab.validate()).exam).toMatchObject({ passed: 20, history: [{ passed: 15 }, { passed: 20 }] });
    putRows(lab, PRACTICE, HELD_OUT);
    expect((await lab.validate()).exam).toMatchObject({ passed: 15, attempts: 2 });
  });

  test('does not outlast rows that were added for some of its replies and then taken away', async () => {
    const lab = router();
    await lab.validate();
    putRows(lab, makeRows('open', 80), makeRows('hidden', 30));
    await lab.validate();
    putRows(lab, PRACTICE, makeRows('hidden', 30));
    lab.isRight = () => false;
    expect((await lab.validate()).exam).toMatchObject({ passed: 0, total: 30, attempts: 3 });
  });
});

describe('a large table', () => {
  const toBatch = (rows) => ({
    columns: ['Message', 'Queue'],
    input: 'Message',
    label: 'Queue',
    modelWritten: false,
    rows,
  });

  test('has about 400 rows held out, unless a share is given', () => {
    const batch = toBatch(distinct(makeRows('open', 1200)));
    const { split } = addRows(undefined, batch, undefined);
    expect(Math.abs(split.heldOut.length - 400)).toBeLessThan(3);
    const more = addRows(split, toBatch(distinct(makeRows('later', 300))), undefined).split;
    expect(more.heldOut.length).toBeLessThan(403);
    const seen = new Set(split.heldOut.map(({ Message }) => Message));
    expect(
      addRows(split, toBatch(distinct(makeRows('later', 300))), undefined, undefined, seen).split.heldOut.length,
    ).toBeGreaterThan(540);
    expect(addRows(undefined, batch, 50).split.heldOut).toHaveLength(600);
  });

  test('is practised on a fixed sample, and read across its labels', async () => {
    const lab = openLab({ files: examFiles({ practice: 450 }) });
    lab.respond = answerRows(() => true);
    expect(await lab.practise()).toMatchObject({
      practice: { total: 400 },
      text: expect.stringContaining('of the 450'),
    });
    const practice = [...distinct(PRACTICE), { Message: 'Is this legal?', Queue: 'legal' }];
    const sample = sampleAcrossLabels({ input: 'Message', label: 'Queue', practice, heldOut: [] }, 5);
    expect(sample.map(({ Queue }) => Queue)).toEqual(['account', 'billing', 'legal', 'returns', 'shipping']);
  });
});
