import {
  appendFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { scanFiles } from '../../scripts/dataset/seen/cache.ts';
import { findCopies, indexInputs, toCopies } from '../../scripts/dataset/seen/copies.ts';
import { PIECE_BYTES } from '../../scripts/dataset/seen/pieces.ts';
import { scanForCopies, scanForName } from '../../scripts/dataset/seen/scan.ts';
import { findSeenInputs } from '../../scripts/dataset/seen/seen.ts';
import { toText } from '../../scripts/workspace/files.ts';
import { stateFolder } from '../../scripts/workspace/paths.ts';
import { transcriptFolder } from '../../scripts/workspace/transcripts.ts';
import { put } from '../support/pack.ts';
import { holds } from '../support/property.ts';
import { openLab } from '../support/scratch.ts';

afterEach(() => void vi.useRealTimers());

const prose = (stem, from, to) => Array.from({ length: to - from }, (_, n) => `${stem}${from + n}`).join(' ');

const INPUTS = [
  'My "gold" café card\nnever came',
  'lost card',
  'where is my card',
  '我的银行卡丢了',
  prose('a', 0, 60),
];
const PRACTICE = 'Where is my card? I ordered it in May.';
const PHRASES = [...INPUTS, PRACTICE, prose('a', 0, 22), prose('a', 30, 52), 'so', 'and then', '   12\t'];

const phrase = fc.constantFrom(...PHRASES).chain((text) => fc.constantFrom(text, JSON.stringify(text)));
const passage = fc
  .array(fc.tuple(phrase, fc.constantFrom(' ', ' ', ', ', '\n', '\r\n', '\\n')), { maxLength: 30 })
  .map((pairs) => pairs.flat().join(''));

/** Files count as settled once the clock has moved on. */
const letTimePass = () => vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 60_000 });

function openConversations() {
  const { agent } = openLab();
  const folder = transcriptFolder(agent.workspace);
  const cache = join(stateFolder(), 'seen');
  return {
    agent,
    folder,
    cache,
    listCaches: () => (existsSync(cache) ? readdirSync(cache).map((name) => join(cache, name)) : []),
  };
}

test('a file that is searched in pieces, as it grows, gives the copies of its whole text', () => {
  const file = join(openLab().root, 'text');
  const index = indexInputs(INPUTS, [PRACTICE]);
  const sizes = fc.array(fc.nat(3000), { maxLength: 4 });
  holds(fc.tuple(passage, sizes, fc.integer({ min: 64, max: 200 })), ([text, stops, pieceBytes]) => {
    const bytes = Buffer.from(text);
    writeFileSync(file, bytes);
    let scan: ReturnType<typeof scanForCopies>;
    for (const size of [...stops.filter((stop) => stop < bytes.length).sort((a, b) => a - b), bytes.length]) {
      scan = JSON.parse(JSON.stringify(scanForCopies(index, { file, size }, scan, pieceBytes)));
      expect(toCopies(index, scan.traces)).toEqual(findCopies(index, toText(bytes.subarray(0, size))));
    }
  });
});

test('through any changes to conversations, rows and the cache, the answer is that of a full search', () => {
  const { agent, folder, cache, listCaches } = openConversations();
  const file = fc.constantFrom('1.jsonl', '1/subagents/a.jsonl', '2.jsonl').map((path) => join(folder, path));
  const text = fc.oneof(passage, fc.constantFrom(' greeter', '-two', '\\ngreeter.', `${'.'.repeat(PIECE_BYTES)}\n`));
  const step = fc.oneof(
    { weight: 5, arbitrary: fc.record({ kind: fc.constant('append'), file, text }) },
    fc.record({ kind: fc.constantFrom('rewrite', 'remove'), file, text }),
    fc.record({ kind: fc.constant('rows'), inputs: fc.shuffledSubarray(INPUTS), practice: fc.subarray([PRACTICE]) }),
    fc.record({ kind: fc.constantFrom('cut cache', 'edit cache', 'swap caches') }),
  );
  letTimePass();
  holds(
    fc.array(step, { minLength: 6, maxLength: 14 }),
    (steps) => {
      for (const dir of [folder, cache]) rmSync(dir, { recursive: true, force: true });
      let rows = { inputs: INPUTS, practice: [] };
      for (const [time, { kind, file, text, ...changed }] of steps.entries()) {
        const caches = listCaches().map((path) => [path, readFileSync(path, 'utf8')]);
        if (kind === 'rewrite' || (kind === 'append' && !existsSync(file))) put(file, text);
        else if (kind === 'append') appendFileSync(file, text);
        else if (kind === 'remove') rmSync(file, { force: true });
        else if (kind === 'rows') rows = changed;
        else
          for (const [at, [path, content]] of caches.entries()) {
            const edited = content.replaceAll('true', 'false').replaceAll('"samples":-1', '"samples":0');
            const damaged = { 'cut cache': content.slice(0, 90), 'edit cache': edited };
            writeFileSync(path, damaged[kind] ?? caches.at(at - 1)[1]);
          }
        // The steps follow each other faster than the file system's clock ticks.
        if (file && existsSync(file)) utimesSync(file, time, time);

        const examples = { input: 'Message', practice: rows.practice.map((Message) => ({ Message })) };
        const index = indexInputs(rows.inputs, rows.practice);
        const expected = new Map();
        for (const paths of [['1/subagents/a.jsonl', '1.jsonl'], ['2.jsonl']]) {
          const files = paths.map((path) => join(folder, path)).filter(existsSync);
          const texts = files.map((path) => toText(readFileSync(path)));
          if (!texts.some((whole) => /(^|[^a-z0-9-]|\\n)greeter(?![a-z0-9-])/.test(whole))) continue;
          for (const [at, whole] of texts.entries())
            for (const [input, line] of findCopies(index, whole))
              if (!expected.has(input)) expected.set(input, { file: files[at], line, inConversation: true });
        }
        expect(findSeenInputs(agent, rows.inputs, examples)).toEqual(expected);
      }
    },
    30,
  );
});

test('a file is scanned once it has settled, and again only when it changes', () => {
  const file = put(join(openConversations().folder, '1.jsonl'), 'one');
  const scanner = vi.fn(({ size }) => ({ size }));
  const scan = () => scanFiles(['a question'], [file], scanner);
  vi.useFakeTimers({ toFake: ['Date'], now: statSync(file).ctimeMs });
  scan();
  vi.advanceTimersByTime(60_000);
  scan();
  scan();
  appendFileSync(file, ' two');
  scan();
  writeFileSync(file, 'something else');
  scan();
  expect(scanner.mock.calls.map(([, earlier]) => earlier)).toEqual([undefined, undefined, { size: 3 }, undefined]);
});

test('the search of a conversation that grew goes on from where it ended', () => {
  const index = indexInputs(INPUTS, []);
  const filler = 'Work on something else.\n'.repeat(PIECE_BYTES / 4);
  const file = put(join(openLab().root, '1.jsonl'), filler);
  const copies = scanForCopies(index, { file, size: filler.length });
  const name = scanForName('greeter', { file, size: filler.length });

  // A search that started again would find what is now planted near the start.
  const planted = 'greeter\nwhere is my card\n';
  writeFileSync(file, `${planted}${filler.slice(planted.length)}lost card`);
  const grown = { file, size: statSync(file).size };
  expect([...toCopies(index, scanForCopies(index, grown, copies).traces).keys()]).toEqual(['lost card']);
  expect(scanForName('greeter', grown, name)).toMatchObject({ isNamed: false });
});

test("a row is found after it is pasted into the middle of a large file in the agent's folder", () => {
  const { agent, listCaches } = openConversations();
  const half = 'Nothing to see.\n'.repeat(10_000);
  const file = put(join(agent.dir, 'notes/log.txt'), `${half}${'.'.repeat(15)}\n${half}`);
  letTimePass();
  expect(findSeenInputs(agent, INPUTS).size).toBe(0);
  expect(listCaches()).toHaveLength(1);
  writeFileSync(file, `${half}${'lost card'.padEnd(15)}\n${half}More.`);
  expect(findSeenInputs(agent, INPUTS).get('lost card')).toMatchObject({ file, line: 10_001 });
});

test('the cache holds no word of a row, and the search works where none can be kept', () => {
  const { agent, folder, cache, listCaches } = openConversations();
  put(join(folder, '1.jsonl'), `greeter\n${INPUTS.join('\n')}`);
  expect(findSeenInputs(agent, INPUTS).size).toBe(INPUTS.length);
  expect(listCaches()).toHaveLength(2);
  for (const file of listCaches()) expect(readFileSync(file, 'utf8')).not.toMatch(/card|gold|银行|a1 a2/);
  rmSync(cache, { recursive: true });
  put(cache, 'a file in its place');
  expect(findSeenInputs(agent, INPUTS).size).toBe(INPUTS.length);
});
