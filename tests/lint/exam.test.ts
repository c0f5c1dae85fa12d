import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { requireConsent } from '../../scripts/consent/consent.ts';
import { encodeHeldOut } from '../../scripts/dataset/examples.ts';
import { propose } from '../../scripts/delivery/approval.ts';
import { lintDesign } from '../../scripts/lint/design.ts';
import { openLab } from '../support/scratch.ts';

const SECTION = '> {{Message}}\n- reply is `{{Queue}}`';
const makeRows = (length, change = () => ({})) =>
  Array.from({ length }, (_, n) => ({
    Message: `secret ${n}`,
    Queue: `secret-${'ab'[n % 2]}`,
    Note: 'secret',
    ...change(n),
  }));

function putRows(lab, heldOut) {
  const columns = ['Message', 'Queue', 'Note'];
  const stored = { columns, input: 'Message', label: 'Queue', modelWritten: false, heldOut, practiced: {} };
  writeFileSync(join(lab.agent.dir, 'evals/held-out.bin'), encodeHeldOut(stored));
  lab.put('evals/examples.csv', 'Message,Queue,Note\n');
}

function openExam({ section = SECTION, goal = '85', rows = makeRows(20), tier = 1 } = {}) {
  const lab = openLab();
  if (section) lab.addToSuite(`## Examples\n${section}`);
  lab.put(
    'design-brief.md',
    lab.read('design-brief.md').replace(/^tier: \d/m, `tier: ${tier}${goal && `\ngoal: ${goal}`}`),
  );
  if (rows) putRows(lab, rows);
  return lab;
}

const lint = (lab) => lintDesign(lab.agent).findings.filter(({ rule }) => rule !== 'too-few-cases');
const checking = (check, rows) => ({ section: `> {{Message}}\n- ${check}`, rows });

test.for([
  {},
  { goal: '85%' },
  { tier: 3, rows: makeRows(22) },
  { section: '~~~ file=in.txt\n{{ message }}\n~~~\n> Go.\n- reply matches `^\\p{L}+: {{QUEUE}}$`' },
  { section: `${SECTION}\n\n> It is {{Queue}}. Thank me.\n- reply contains \`Thank\`` },
  checking('run `test "$(cat out)" = {{Queue}}` succeeds'),
])('%j has no findings', (options) => {
  const lab = openExam(options);
  expect([lint(lab), lintDesign(lab.agent).value.brief.goal]).toEqual([[], 85]);
});

test.for([
  ['error', 'Write `goal: 85`', { goal: '0.85' }],
  ['error', 'up to 100', { goal: '120' }],
  ['error', 'has no goal', { goal: '' }],
  ['error', 'has no rows', { rows: null }],
  ['error', 'Add `## Examples`, with', { section: '', goal: '' }],
  ['error', 'Nothing measures', { section: '', rows: null }],
  ['error', 'Merge the two', { section: `${SECTION}\n## Examples\n${SECTION}` }],
  ['error', 'not filled in', { section: `${SECTION}\n## Baseline\n> Route {{Message}}` }],
  ['error', '`{{Team}}` names no column', checking('reply is `{{Team}}`')],
  ['warning', 'not filled in', { section: `${SECTION}\n## Gate g\n- reply lacks \`{{Note}}\`` }],
  ['warning', 'not filled in', { section: `${SECTION}\n## Case c\n> Hi.\n- reply is \`{{Note}}\`` }],
  ['error', 'never given', { section: '> {{Note}}\n- reply is `{{Queue}}`' }],
  ['error', 'gives the agent the answer', { section: `~~~ file={{queue}}.txt\n~~~\n${SECTION}` }],
  [
    'error',
    'gives the agent the answer',
    { section: `> {{Note}}\n${SECTION}`, rows: makeRows(20, () => ({ Queue: 'secret' })) },
  ],
  ['error', 'run as code', checking('run `sh -c "echo {{Queue}}"` succeeds')],
  ['error', 'can start programs', { section: `~~~ file=.mcp.json\n{{Note}}\n~~~\n${SECTION}` }],
  ['error', 'did nothing', checking('reply lacks `{{Queue}}`')],
  ['error', 'did nothing', checking('file `{{Queue}}.md` absent')],
  [
    'error',
    'In 3 of 20 rows',
    checking(
      'reply contains `{{Queue}}`',
      makeRows(20, (n) => n < 3 && { Queue: '' }),
    ),
  ],
  [
    'error',
    'In 1 of 20 rows',
    checking(
      'file `{{Queue}}` exists',
      makeRows(20, (n) => n === 7 && { Queue: '../secret' }),
    ),
  ],
  [
    'warning',
    'empty in 2 rows',
    checking(
      'reply is `{{Queue}}`\n- reply lacks `{{Note}}`',
      makeRows(20, (n) => n < 2 && { Note: '' }),
    ),
  ],
  ['error', 'No check uses', checking('judge: It is polite.')],
  ['error', 'has the same `{{Queue}}`', { rows: makeRows(20, () => ({ Queue: 'secret-a' })) }],
  ['warning', 'lists every label', checking('reply matches `^{{Queue}}$`')],
  [
    'error',
    'contains another',
    checking(
      'reply contains `{{Queue}}`',
      makeRows(20, (n) => n === 0 && { Queue: 'secret' }),
    ),
  ],
  ['warning', '19 held-out rows', { rows: makeRows(19) }],
  ['warning', 'at least 22', { tier: 3, rows: makeRows(21) }],
])('%s %#: %s', ([severity, words, options]) => {
  const findings = lint(openExam(options));
  expect(findings).toMatchObject([{ severity, message: expect.stringContaining(words) }]);
  expect(findings[0].message).not.toContain('secret');
});

test('a copy of the rows is refused in the fixture', () => {
  const lab = openExam();
  lab.editSuite((suite) => suite.replace('format: 1', 'format: 1\nfixture: data'));
  lab.put('evals/data/a.csv', lab.read('evals/examples.csv'));
  writeFileSync(join(lab.agent.dir, 'evals/data/b'), readFileSync(join(lab.agent.dir, 'evals/held-out.bin')));
  expect(lint(lab).map(({ rule }) => rule)).toEqual(['fixture', 'fixture']);
});

test('a change to the exam needs approval again, and a new order of rows does not', () => {
  const lab = openExam();
  lab.approve();
  putRows(lab, makeRows(20).reverse());
  expect(propose(lab.agent).changes).toEqual([]);
  putRows(lab, makeRows(21));
  lab.addToSuite('- reply lacks `?`\n## Baseline\n> Route it.');
  expect(propose(lab.agent).changes).toEqual([
    'the Examples section was changed',
    'the set of held-out rows was changed',
    'the Baseline section was added',
  ]);
});

test('code in the section needs consent', () => {
  const lab = openExam({ section: '~~~ file=.mcp.json\n{}\n~~~\n> {{Message}}\n- run `test -f {{Queue}}` succeeds' });
  expect(() => requireConsent(lab.load())).toThrow(/test -f \{\{Queue\}\}.*\.mcp\.json/s);
  lab.approve();
  expect(() => requireConsent(lab.load())).not.toThrow();
});
