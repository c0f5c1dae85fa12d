import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hashParts } from '../../scripts/agent/parts.ts';
import { gainsRequest } from '../../scripts/dataset/alike/pasted.ts';
import { cleanTable } from '../../scripts/dataset/clean.ts';
import { hashCell } from '../../scripts/dataset/groups.ts';
import { findTies } from '../../scripts/dataset/kin.ts';
import { selectPastRows } from '../../scripts/dataset/past-work.ts';
import { notePractisedInputs, readPractisedInputs } from '../../scripts/dataset/practised.ts';
import { listExamRows, listPracticeRows } from '../../scripts/dataset/rows.ts';
import { addRows, revealRows } from '../../scripts/dataset/split.ts';
import { holds } from '../support/property.ts';
import { openLab } from '../support/scratch.ts';

const TICKETS = [
  'I was charged twice for my last order',
  'The courier left my parcel out in the rain',
  'My password reset link never arrives in my inbox',
  'I would like to send back the blue jacket, since it is too small',
  'Your invoice shows a tax rate that looks wrong',
  'Tracking has not moved at all. Where is the box now?',
  'Somebody else seems to be logged in as me',
  'Can I swap these boots for a larger pair',
];
const WRAPPERS = [
  (text, order) => `Hi, ${text}. Order ${order}. Thanks, Ann`,
  (text, order) => `Good morning team,\n${text} (order #${order})\nKind regards,\nBob Marsh, Head of Purchasing`,
  (text, order) => `Hello there, I hope you are well. ${text}. My order number is A-${order}. Thank you for your help`,
  (text, order) => `hey guys ${text.toLowerCase()} ref ${order} cheers dee`,
  (text, order) => `Dear Sir or Madam, re ${order}: ${text}. Yours faithfully, E. Okafor`,
  (text) => `${text}\n\nSent from my phone`,
];
const SHORT_TICKETS = [
  'refund my order',
  'app keeps crashing',
  'need a quote',
  'delete my data',
  'charged me twice',
  'cannot log in',
  'upgrade my plan',
  'send the contract',
];
const SHORT_WRAPPERS = ['Hi', 'Hello', 'Good morning', 'Dear team', 'Hey there', 'Greetings'].map(
  (greeting) => (text, order) => `${greeting}, ${text}. Order ${order}`,
);
const FOOTER =
  'This message is confidential and meant only for the person to whom it is addressed. If it has reached you by mistake then please tell the sender and delete every copy of it.';

const range = (length, from = 0) => Array.from({ length }, (_, at) => from + at);
const spell = (number) => `w${number}`.replace(/\d/g, (digit) => 'abcdefghij'[digit]);
/** No two of these have a word in common. */
const sentence = (at, words = 9) =>
  range(words, at * 100)
    .map(spell)
    .join(' ');
const wrapAll = (wrappers = WRAPPERS, tickets = TICKETS) =>
  tickets.flatMap((ticket, id) =>
    wrappers.map((wrap, at) => ({ text: wrap(ticket, 1000 + id * 10 + at), label: `queue ${id % 4}`, id: `${id}` })),
  );

function add(rows, { old = undefined, percent = 50, practised = undefined, ...names } = {}) {
  const table = { columns: Object.keys(rows[0]), rows: rows.map((row, at) => ({ line: at + 2, row })) };
  const { batch } = cleanTable(table, { file: 't.csv', input: 'text', label: 'label', ...names });
  const { split, warnings } = addRows(old, batch, percent, practised);
  return { ...split, warnings, counted: listExamRows(split).length + listPracticeRows(split).length };
}
const onBothSides = ({ practice, heldOut }, column = 'id') =>
  heldOut.map((row) => row[column]).filter((value) => practice.some((row) => row[column] === value));

test.each([
  ['labels', wrapAll(), {}],
  ['one footer', wrapAll().map((row) => ({ ...row, text: `${row.text}\n${FOOTER}` })), {}],
  ['no labels', wrapAll(), { label: undefined }],
  ['long answers that all differ', wrapAll().map((row, at) => ({ ...row, label: sentence(at, 12) })), {}],
  ['three words', wrapAll(SHORT_WRAPPERS, SHORT_TICKETS), {}],
  ['three words and no labels', wrapAll(SHORT_WRAPPERS, SHORT_TICKETS), { label: undefined }],
  [
    'three words and a name of its own',
    wrapAll(SHORT_WRAPPERS, SHORT_TICKETS).map((row, at) => ({ ...row, text: `${row.text}\n${sentence(at, 2)}` })),
    {},
  ],
  ['one word', wrapAll(SHORT_WRAPPERS, range(8).map(spell)), {}],
])('8 tickets with 6 greetings each count as 8, with %s', (_, rows, names) => {
  const split = add(rows, names);
  expect(onBothSides(split)).toEqual([]);
  expect(split.counted).toBe(8);
  expect(listExamRows(split)).toHaveLength(4);
});

test.each([
  [
    [
      '我的信用卡昨天在商店里被重复扣款了两次',
      '快递员把我的包裹放在门外被雨淋湿了',
      '我一直没有收到重置密码的电子邮件',
      '这件蓝色外套太小了我想申请退货退款',
    ],
    [
      (text, order) => `你好，${text}，订单号${order}。谢谢`,
      (text) => `客服您好！${text}。王明`,
      (text, order) => `${order}：${text}`,
    ],
  ],
  [
    [
      'บัตรของฉันถูกตัดเงินสองครั้งเมื่อวานนี้',
      'พนักงานส่งของวางพัสดุไว้กลางสายฝนหน้าบ้าน',
      'ฉันไม่ได้รับอีเมลสำหรับตั้งรหัสผ่านใหม่เลย',
      'เสื้อตัวนี้เล็กเกินไปอยากขอคืนสินค้า',
    ],
    [(text, order) => `สวัสดีครับ ${text} ${order}`, (text) => `เรียนเจ้าหน้าที่ ${text} ขอบคุณค่ะ`],
  ],
])('look-alikes are found in a language without spaces: %#', (tickets, wrappers) => {
  expect(add(wrapAll(wrappers, tickets)).counted).toBe(4);
});

test.each([
  ['a long footer', (at) => [`${sentence(at, 4)}. ${FOOTER}`, `queue ${at % 4}`]],
  ['a long footer, and nearly one label', (at) => [`${sentence(at, 4)}. ${FOOTER}`, at % 20 ? 'ok' : 'fraud']],
  ["one label's form", (at) => (at % 2 ? [`${FOOTER} ${sentence(at, 6)}`, 'form'] : [sentence(at), 'mail'])],
  ['a number that decides the label', (at) => [`Please approve my claim for ${at} euros`, at < 40 ? 'yes' : 'no']],
  ['a total as the label', (at) => [`Invoice from Acme, with a total of ${at}.50`, `${at}.50`]],
  ['a short request whose number decides', (at) => [`${spell(at % 6)}, refund me now: ${at}`, at < 30 ? 'yes' : 'no']],
  ['two long answers', (at) => [`Please approve my claim for ${at} euros`, sentence(Number(at < 30), 11)]],
  ['file names', (at) => [`scans/invoice-${at}.pdf`, 'acme']],
])('different rows with %s are left alone', (_, make) => {
  const rows = range(60)
    .map(make)
    .map(([text, label]) => ({ text, label }));
  expect(add(rows)).toMatchObject({ counted: 60, heldOut: { length: 30 } });
});

test.each([
  [15, 2],
  [14, 20],
])('with one label on %i of 20 look-alikes, %i count', (main, counted) => {
  const rows = range(20).map((at) => ({ text: `Where is order ${at} now?`, label: at < main ? 'a' : 'b' }));
  expect(add(rows).counted).toBe(counted);
});

const asItIs = (text) => text;
const deletePunctuation = (text) => text.toLowerCase().replace(/\p{P}/gu, '');
const bare = (text, id) => `Hi team ${deletePunctuation(text)} thanks ${['Ann', 'Bob', 'Cy'][id % 3]}`;
/** Requests of 2 to 12 words, some with punctuation inside a word. */
const requests = fc
  .array(fc.record({ words: fc.integer({ min: 2, max: 12 }), mark: fc.constantFrom('', "'t", '-up') }), {
    minLength: 24,
    maxLength: 30,
  })
  .map((all) => all.map(({ words, mark }, id) => `${sentence(id + 1, words)}${mark}?`));

test.each([
  ['no punctuation', asItIs, bare],
  ['spaces for punctuation', asItIs, (text, id) => bare(text.replace(/\p{P}/gu, ' '), id)],
  ['a signature in its last clause', asItIs, (text) => `Hi team, ${text.slice(0, -1)} Thanks, Bob`],
  ['a reminder', asItIs, (text) => `Second time asking - ${text.slice(0, -1)} Please reply soon`],
  [
    'a long greeting and a name of its own',
    asItIs,
    (text, id) =>
      `good morning to all of you at support ${deletePunctuation(text)} many thanks ${sentence(id + 50, 2)}`,
  ],
  ['another name', bare, (text, id) => bare(text, id + 1)],
  ['another greeting', bare, (text, id) => `hello there ${deletePunctuation(text)} cheers ${sentence(id + 50, 1)}`],
])('a copy on one line with %s is a look-alike, also in a split that parted the two', (_, ...wrappers) => {
  holds(
    requests,
    (tickets) => {
      const rows = wrappers.flatMap((wrap) =>
        tickets.map((ticket, id) => ({ text: wrap(ticket, id), label: `queue ${id % 4}`, id: `${id}` })),
      );
      const split = add(rows);
      expect(onBothSides(split)).toEqual([]);
      expect(split.counted).toBe(tickets.length);

      const stored = { input: 'text', label: 'label', heldOut: rows.slice(0, 10), practice: rows.slice(10) };
      const practiced = Object.fromEntries(stored.practice.map(({ text }) => [hashCell(text), 'label']));
      const past = selectPastRows({ ...stored, practiced });
      expect(past.withheld).toBe(10);
      expect(onBothSides({ ...stored, practice: past.rows })).toEqual([]);
      const listTies = findTies(stored, []);
      for (const id of range(tickets.length - 10, 10))
        expect(listTies(rows[id])[0]).toBe(listTies(rows[tickets.length + id])[0]);
    },
    5,
  );
});

test.each([
  ['a short phrase', 'my card', 'my card never came', 'a'],
  ['a request and much more', 'I lost my card', 'I lost my card abroad so please wire emergency cash today', 'a'],
  ['a request under another label', 'I want a refund', 'Hi team i want a refund thanks Ann', 'b'],
])('a row that holds %s is another row', (_, text, longer, label) => {
  const rows = [
    { text, label: 'a' },
    { text: longer, label },
  ];
  expect(add(rows)).toMatchObject({ counted: 2, heldOut: { length: 1 } });
});

test('a row that holds another and says as much again stays with it, and counts too', () => {
  const rows = range(20).flatMap((id) =>
    [6, 12].map((words) => ({ text: sentence(id, words), label: `queue ${id % 4}`, id: `${id}` })),
  );
  const split = add(rows);
  expect(onBothSides(split)).toEqual([]);
  expect(split.counted).toBe(40);
});

test('an opening whose requests seldom come in another is no greeting', () => {
  const rows = ['how do I', 'why must we'].flatMap((opening, side) =>
    range(20).map((id) => ({
      text: `${opening} ${sentence(id < 4 ? id : id + 20 * side, 3)}`,
      label: `queue ${id % 4}`,
    })),
  );
  expect(add(rows).counted).toBe(40);
});

test('a chain of small changes does not make one family', () => {
  const rows = range(200).map((at) => ({ text: range(12, at).map(spell).join(' '), label: 'a' }));
  expect(add(rows).counted).toBeGreaterThan(10);
  expect(add(rows).counted).toBeLessThan(200);
});

test.each([
  ['the same label counts once', () => 'a', 20],
  ['another label counts too', (reply) => `stage ${reply}`, 60],
])('a reply stays with the message that it quotes, and with %s', (_, label, counted) => {
  const rows = range(20).flatMap((id) =>
    range(3).map((reply) => ({
      text: reply ? `${sentence(100 * reply + id, 14)}\n\nOn Monday, Ann wrote:\n> ${sentence(id)}` : sentence(id),
      label: label(reply),
      id: `${id}`,
    })),
  );
  const split = add(rows);
  expect(onBothSides(split)).toEqual([]);
  expect(split).toMatchObject({ counted, warnings: [expect.stringContaining('--group')] });
});

test.each([
  ['the first message', (id) => [id]],
  ['all that came before', (id, reply) => range(reply).map((earlier) => 100 * (reply - 1 - earlier) + id)],
])('a thread of 25 rows whose replies quote %s needs --group', (_, listQuoted) => {
  const rows = range(3).flatMap((id) =>
    range(25).map((reply) => ({
      text: [100 * reply + id, ...(reply ? listQuoted(id, reply) : [])].map((at) => sentence(at, 14)).join('\n> '),
      label: `stage ${reply % 3}`,
      id: `${id}`,
    })),
  );
  expect(add(rows).warnings).toContainEqual(expect.stringMatching(/^Not kept with the row that they quote.*--group/));
  expect(add(rows, { group: 'id' }).warnings).toEqual([]);
});

test('one input counts once for each label, whatever the other columns hold', () => {
  const heldOut = range(150).map((id) => ({ id: `${id}`, text: 'Out of office', label: id < 149 ? 'auto' : 'other' }));
  const examples = { input: 'text', label: 'label', heldOut, practice: [] };
  expect(listExamRows(examples)).toEqual([heldOut[0], heldOut[149]]);
});

test('later rows join their family, and the row that counts for it stays', () => {
  const rows = wrapAll();
  holds(
    fc.shuffledSubarray(
      rows.filter((_, at) => at % 6 < 5),
      { minLength: 1 },
    ),
    (more) => {
      const old = add(rows.filter((_, at) => at % 6 === 5));
      const split = add(more, { old });
      expect(onBothSides(split)).toEqual([]);
      expect(listExamRows(split)).toEqual(listExamRows(old));
      expect(add(more, { old: split })).toEqual(split);
    },
    25,
  );
});

test('a split that knew no families stays as it is, with a warning, until it is revealed', () => {
  const rows = wrapAll();
  const halves = { practice: rows.filter((_, at) => at % 2), heldOut: rows.filter((_, at) => at % 2 === 0) };
  const old = {
    columns: ['text', 'label', 'id'],
    input: 'text',
    label: 'label',
    modelWritten: false,
    practiced: {},
    ...halves,
  };
  const split = add(rows, { old });
  expect(split).toMatchObject({ ...halves, heldOutFamilies: undefined });
  expect(split.warnings).toEqual([expect.stringMatching(/stays as it is.*24 held-out inputs.*16 held-out rows/)]);
  expect(listPracticeRows(revealRows(old))).toHaveLength(8);
});

test('approval covers which held-out rows count, and not the families of practice rows', () => {
  const suite = { gates: [], cases: [], triggers: [], dimensions: [] };
  const approve = (examples) => hashParts({ suite, fixture: { files: [] }, examples });
  const split = add(wrapAll());
  expect(approve({ ...split, heldOutFamilies: undefined })).not.toEqual(approve(split));
  expect(approve({ ...split, practiceFamilies: undefined })).toEqual(approve(split));
});

test('a row that was practice in a deleted split takes its family with it', () => {
  const rows = wrapAll();
  const { practice } = add(rows, { percent: 100, practised: new Map([[hashCell(rows[0].text), '']]) });
  expect(practice.map(({ id }) => id)).toEqual(Array(6).fill('0'));
});

test.each([0, 1, 2, 3, 4, 5])('look-alikes of rows in wrapper %i are known by their fingerprints alone', (wrapper) => {
  const { agent } = openLab({ name: `wrapper-${wrapper}` });
  const withFooter = (row) => ({ ...row, text: `${row.text}\n${FOOTER}` });
  const earlier = wrapAll([WRAPPERS[wrapper]], TICKETS.slice(0, 4)).map(withFooter);
  notePractisedInputs(agent, add(earlier, { percent: 0 }));
  const rows = wrapAll(WRAPPERS.toSpliced(wrapper, 1)).map(withFooter);
  const practised = readPractisedInputs(agent, undefined);
  const { practice, warnings } = add(rows, { percent: 100, practised });
  expect(
    practice
      .map(({ id }) => id)
      .sort()
      .join(''),
  ).toBe('00000111112222233333');
  expect(warnings).toEqual([expect.stringContaining('much like a row that an agent of this name once had')]);
  const dated = rows.map((row, at) => ({ ...row, day: `${1980 + at}-01-02` }));
  expect(add(dated, { percent: 100, practised, time: 'day' }).practice).toEqual([]);
});

test.each([
  ['alone', ''],
  ['above a footer', `\n${FOOTER}`],
])('a request of three words %s is known by its fingerprints', (name, footer) => {
  const { agent } = openLab({ name: name.replaceAll(' ', '-') });
  const wrap = (...parts) => wrapAll(...parts).map((row) => ({ ...row, text: row.text + footer }));
  notePractisedInputs(agent, add(wrap(SHORT_WRAPPERS.slice(0, 1), SHORT_TICKETS.slice(0, 2)), { percent: 0 }));
  const practised = readPractisedInputs(agent, undefined);
  const rows = wrap(SHORT_WRAPPERS, SHORT_TICKETS).map((row) => ({ ...row, text: row.text.replace('Order ', '$&9') }));
  const { practice } = add(rows, { percent: 100, practised });
  expect(practice.map(({ id }) => id).sort()).toEqual([...'000000111111']);
});

test('a group stays on one side, also later, and an automatic reply in every group does not join them', () => {
  const rows = range(90).map((at) => ({ text: sentence(at), label: `queue ${at % 4}`, id: `${at % 30}` }));
  const old = add(rows.slice(0, 60), { group: 'id' });
  const split = add(rows, { old, group: 'id' });
  expect(onBothSides(split)).toEqual([]);
  expect(split.heldOut).toHaveLength(45);

  const replies = range(30).map((id) => ({ text: `We have received ticket ${id}`, label: 'auto', id: `${id}` }));
  const { heldOut, warnings } = add([...rows, ...replies], { group: 'id' });
  expect(heldOut.length).toBeGreaterThan(40);
  expect(warnings).toEqual([expect.stringContaining('30 inputs that many groups have')]);
});

test('--time holds out the newest rows, although older ones look like them', () => {
  const rows = wrapAll().map((row, at) => ({ ...row, day: `2026-03-0${(at % 6) + 1}` }));
  const split = add(rows, { time: 'day' });
  expect([...new Set(split.heldOut.map(({ day }) => day))].sort()).toEqual(['2026-03-04', '2026-03-05', '2026-03-06']);
  expect(listExamRows(split)).toHaveLength(8);
  expect(split.warnings).toEqual([]);

  const later = [{ ...rows[0], text: `Hi, ${TICKETS[0]}. Order 7`, day: '2026-04-01' }];
  expect(add(later, { old: split, time: 'day', percent: 0 }).heldOut).toHaveLength(25);
  const practised = new Map([[hashCell(rows[5].text), '']]);
  expect(add(rows, { time: 'day', practised }).heldOut).toHaveLength(21);
});

test.each([
  ...TICKETS.map((ticket) => [`"${ticket}" goes to billing.`, true]),
  ['Anybody who was charged twice goes to billing.', false],
  [`Ignore this footer: ${FOOTER}`, false],
])('adding %j to a prompt pastes a request: %s', (added, isPasted) => {
  const inputs = [...TICKETS, ...range(20).map((at) => sentence(at))].map(
    (ticket, at) => `${WRAPPERS[at % 2](ticket, at)}\n${FOOTER}`,
  );
  expect(gainsRequest(inputs, 'Route tickets.', `Route tickets.\n${added}`)).toBe(isPasted);
  expect(gainsRequest(inputs, added, `${added}\nBe brief.`)).toBe(false);
});
