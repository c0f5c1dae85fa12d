import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findBoilerplate } from '../../scripts/lookup/boilerplate.ts';
import { buildLookup } from '../../scripts/lookup/build.ts';
import { buildPostings, findCandidates } from '../../scripts/lookup/postings.ts';
import { openLookup } from '../../scripts/lookup/search.ts';
import { readRow, storeRows } from '../../scripts/lookup/stored-rows.ts';
import { hash } from '../../scripts/workspace/hash.ts';
import { holds } from '../support/property.ts';

const INPUTS = {
  arrival: 'My new card has not arrived yet',
  refund: 'I want a refund for this purchase',
  pin: 'How do I change the PIN of my card?',
  support: 'Which currencies should the customer support handle, and nothing else?',
  french: 'Le café a été débité',
  polish: 'Łódź żółć',
  german: 'Straße',
  greek: 'Η κάρτα χάθηκε',
  chinese: '我的银行卡还没有收到',
  password: '我忘记了登录密码',
  japanese: 'パスワードを忘れました',
  thai: 'บัตรของฉันยังมาไม่ถึง',
  korean: '카드를 분실했어요',
  angry: '😡😡',
  happy: '😀😀',
  equal: 'if (user.id === null) return;',
  unequal: 'if (user.id !== null) return;',
};
const ROWS = Object.entries(INPUTS).map(([answer, input]) => ({ input, answer }));

const build = (rows = ROWS) => buildLookup({ rows, count: 8, hasLabels: true });
const open = (files = build()) => openLookup((name) => files[name]);
const anyText = fc.string({
  unit: fc.oneof(fc.string({ unit: 'binary', maxLength: 1 }), fc.constantFrom(...'ab \r\n\ud800')),
});

test.each([
  ['still waiting for the card to arrive', 'arrival'],
  ['REFUNDING?', 'refund'],
  ['ＲＥＦＵＮＤ', 'refund'],
  ['CAFE', 'french'],
  ['de\u0301bite\u0301', 'french'],
  ['lodz', 'polish'],
  ['STRASSE', 'german'],
  ['ΚΑΡΤΑ', 'greek'],
  ['卡什么时候能收到', 'chinese'],
  ['卡', 'chinese'],
  ['密码错误', 'password'],
  ['ﾊﾟｽﾜｰﾄﾞ', 'japanese'],
  ['ยังไม่ได้รับบัตร', 'thai'],
  ['카드 분실'.normalize('NFD'), 'korean'],
  ['so 😡', 'angry'],
  ['user.id !== null', 'unequal'],
  ['user.id === null', 'equal'],
  ['Route this ticket: refund my purchase', 'refund'],
  [
    'Say which customer support queue should handle this, and nothing else.\n\nI want a refund for the purchase',
    'refund',
  ],
])('%j finds %s first', (text, answer) => {
  expect(open().search(text)[0]).toMatchObject({ answer });
});

test('a task that shares no word finds nothing, and a huge one is searched by its ends', () => {
  for (const text of ['', ' \n', '?!', 'xylophone']) expect(open().search(text)).toEqual([]);
  expect(open().search(`${'zz '.repeat(350_000)}refund this purchase`)[0]).toMatchObject({ answer: 'refund' });
  expect(open(build([])).search('card')).toEqual([]);
});

test('any row finds itself at similarity 1, and the others follow in order', () => {
  holds(
    fc.array(anyText, { minLength: 1 }),
    (texts) => {
      const rows = texts.map((text, place) => ({ input: `row${place} ${text}`, answer: text }));
      const lookup = open(build(rows));
      const matches = lookup.search(rows[0].input);
      expect(matches[0]).toMatchObject({ ...rows[0], similarity: expect.closeTo(1) });
      const similarities = matches.map(({ similarity }) => similarity);
      expect(similarities).toEqual(similarities.filter((value) => value > 0 && value <= 1).sort((a, b) => b - a));
      expect(lookup.search(rows[0].input, 2)).toEqual(matches.slice(0, 2));
    },
    60,
  );
});

test('finds a row anywhere in a large table, and never a skipped one', () => {
  const rows = Array.from({ length: 17_000 }, (_, place) => ({ input: `order ${place}`, answer: 'a' }));
  const files = build(rows);
  for (const place of [0, 127, 128, 16_999]) expect(open(files).search(`order ${place}`)[0]).toMatchObject(rows[place]);
  const matches = open({ ...files, 'skipped.json': Buffer.from('[128]') }).search('order 128');
  expect(matches).toHaveLength(8);
  expect(matches.map(({ input }) => input)).not.toContain('order 128');
});

test('a signature is not compared, but a shared line that tells the label is', () => {
  const signatures = ['sent from my phone, so please excuse any typing errors', 'kind regards from the front desk'];
  const rows = Array.from({ length: 60 }, (_, place) => {
    const answer = ['refund', 'arrival', 'pin'][place % 3];
    return { input: `topic: ${answer}\nnote ${place}\n${signatures[place % 2]}`, answer };
  });
  expect(findBoilerplate(rows)).toEqual(signatures);
  expect(open(build(rows)).search(`topic: refund\nnote 30\n${signatures[1]}`)[0]).toMatchObject({
    ...rows[30],
    similarity: expect.closeTo(1),
  });
});

// Receipts and stored trials go by these bytes, so a change here makes every agent with `lookup` a new version.
test('the index has the same bytes everywhere, and git takes it for binary', () => {
  expect(hash(build()['examples.index'])).toMatchInlineSnapshot(
    `"5f555ca67c0c0a769b17f7a0687f63e4826e697ad61c974d7be33c109fbd4335"`,
  );
  expect(build()['examples.index'][0]).toBe(0);
});

test('builds once for the same rows, and again for changed ones', () => {
  const rows = structuredClone(ROWS);
  expect(build(rows)['examples.index']).toBe(build()['examples.index']);
  rows[0].answer = 'corrected';
  expect(open(build(rows)).search(rows[0].input)[0]).toMatchObject({ answer: 'corrected' });
  expect(open(buildLookup({ rows, count: 3, hasLabels: false }))).toMatchObject({ count: 3, hasLabels: false });
});

test("survives git's conversion of line ends", () => {
  const files = build([...ROWS, { input: 'two\r\nlines', answer: 'é' }]);
  const converted = Buffer.from(String(files['examples.jsonl']).replaceAll('\n', '\r\n'));
  const matches = open({ ...files, 'examples.jsonl': converted }).search('two lines');
  expect(matches[0]).toMatchObject({ input: 'two\r\nlines', answer: 'é' });
});

test('refuses files that are missing, edited or cut', () => {
  const names = ['examples.jsonl', 'examples.index'];
  for (const name of names) expect(() => open({ ...build(), [name]: undefined })).toThrow(`${name} is missing`);
  holds(fc.tuple(fc.constantFrom(...names), fc.nat(), fc.boolean()), ([name, position, isCut]) => {
    const file = Buffer.from(build()[name]);
    const at = position % file.length;
    file[at] ^= 1;
    expect(() => open({ ...build(), [name]: isCut ? file.subarray(0, at) : file })).toThrow('does not fit');
  });
  for (const text of ['', '{}', 'null', '["1"]', '[99]'])
    expect(() => open({ ...build(), 'skipped.json': Buffer.from(text) })).toThrow('skipped.json is not a list');
});

test('a table that is too large loses the middle of its longest texts, and no label', () => {
  const label = 'label '.repeat(400);
  const rows = [INPUTS.pin, `start ${'😀"'.repeat(3000)} end`, 'x'.repeat(900)].map((input) => ({
    input,
    answer: label,
  }));
  const { file, starts } = storeRows({ rows, count: 8, hasLabels: true }, 8500);
  expect(file.length).toBeLessThanOrEqual(8500);
  expect(rows.map((_, place) => readRow(file, starts, place))).toEqual([
    rows[0],
    { input: expect.stringMatching(/^start [😀"]+ \[…\] [😀"]+ end$/u), answer: label },
    { input: expect.stringContaining('[…]'), answer: label },
  ]);
  const free = storeRows({ rows, count: 8, hasLabels: false });
  expect(readRow(free.file, free.starts, 0).answer).toHaveLength(2000);
});

test('where the terms are too many, a row is listed under its rarest', () => {
  const sample = ['dear team my pin', 'dear team my card', 'dear team my loan'];
  const index = buildPostings({ total: 3, size: 60, read: (place) => sample[place], sample }, 3);
  expect(index.postings).toHaveLength(3);
  expect(findCandidates(index, 'dear team my card', 10, [])).toEqual([1]);
});
