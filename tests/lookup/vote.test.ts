import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readLabel } from '../../scripts/checks/label.ts';
import { buildLookup } from '../../scripts/lookup/build.ts';
import { countVotes, needsPerson, openVoting } from '../../scripts/lookup/vote.ts';
import { holds } from '../support/property.ts';

const LABELS = ['billing', 'card', 'card_arrival', 'spam', 'not spam', 'urgent', 'no', '1', '配送', 'C++'];

test.each([
  ['billing\n', 'billing'],
  ['**Billing**.', 'billing'],
  ['I would send this to billing, I know.', 'billing'],
  ['card\\_arrival', 'card_arrival'],
  ['This is not spam!', 'not spam'],
  ['Queue: billing\nThe customer mentions a card.', 'billing'],
  ['```json\n{"queue": "billing", "spam": false, "why": "about a card"}\n```', 'billing'],
  ['{"priority": 1}', '1'],
  ['これは配送の問題です', '配送'],
  ['キューはbillingです', 'billing'],
  ['Ask the C++ team', 'C++'],
  ['billing or card', undefined],
  ['billing\ncard', undefined],
  ['["billing", "card"]', undefined],
  ['Maybe spam, maybe not spam', undefined],
  ['{"spam": false}', undefined],
  ['non-urgent', undefined],
  ['card_fee', undefined],
  ['About 1.5', undefined],
  ['', undefined],
])('the reply %j gives the label %s', (reply, label) => {
  expect(readLabel(reply, LABELS)).toBe(label);
});

test('whatever else a reply says, a line that is a label is never read as another', () => {
  holds(fc.tuple(fc.constantFrom(...LABELS), fc.oneof(fc.string({ unit: 'grapheme' }), fc.json())), ([label, rest]) => {
    expect([label, undefined]).toContain(readLabel(`${label}\n${rest}`, LABELS));
  });
});

const vote = (...rows) => countVotes(rows.map(([answer, similarity]) => ({ input: '', answer, similarity })));

test('the five nearest rows vote, each with the fourth power of its similarity', () => {
  expect(vote(['a', 0.9], ['b', 0.75], ['b', 0.75])).toBe('a');
  expect(vote(['a', 0.9], ['b', 0.76], ['B ', 0.76])).toBe('b');
  expect(vote(['a', 0.9], ['c', 0.8], ['d', 0.8], ['e', 0.8], ['b', 0.8], ['b', 0.8])).toBe('a');
  expect(vote(['', 1], ['a', 0.5])).toBe('a');
});

test('a tie, no similar row and an error all need a person', () => {
  expect(vote(['a', 0.5], ['b', 0.5])).toBeUndefined();
  expect(vote()).toBeUndefined();
  expect(needsPerson({ labels: LABELS }, 'Who knows?')).toBe(true);
  expect(needsPerson({ label: 'card', labels: LABELS }, undefined)).toBe(true);
  expect(needsPerson({ label: 'card', labels: LABELS }, 'card')).toBe(false);
});

const ROWS = [
  { input: 'My invoice shows the wrong amount', answer: 'billing' },
  { input: 'Where is my parcel, it never arrived', answer: 'shipping' },
];

function ask(prompts, files = {}, more = {}) {
  const folder = { ...buildLookup({ rows: ROWS, count: 1, hasLabels: true }), ...more };
  return openVoting((name) => folder[name])({ prompts, readFile: (path) => files[path] && Buffer.from(files[path]) })
    .label;
}

test('the input may be in any turn, or in a file that a turn names', () => {
  expect(ask(['The parcel never arrived', 'Are you sure?'])).toBe('shipping');
  expect(ask(['Where is my parcel, it has never arrived', 'Invoice shows the wrong amount'])).toBe('billing');
  for (const prompt of ['Route ./in/a.txt.', 'Route @in/a.txt', '请处理in/a.txt中的工单', 'Route "my ticket"'])
    expect(ask([prompt], { 'in/a.txt': 'wrong invoice amount', 'my ticket': 'wrong invoice amount' })).toBe('billing');
  expect(ask(['By rules.md: my parcel never arrived'], { 'rules.md': 'An invoice goes to accounts.' })).toBe(
    'shipping',
  );
});

test('a skipped row has no vote', () => {
  expect(ask([ROWS[0].input], {}, { 'skipped.json': Buffer.from('[0]') })).not.toBe('billing');
});
