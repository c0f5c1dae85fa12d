import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fillCase } from '../../scripts/formats/placeholders.ts';
import { toTask } from '../../scripts/history/messages.ts';
import { proveTwice } from '../../scripts/history/mine.ts';
import { chooseTests, toArgument } from '../../scripts/history/paths.ts';
import { listQuotedLines } from '../../scripts/history/write-tasks.ts';
import { damaged, holds } from '../support/property.ts';

const taskOf = (message) => toTask({ message, parents: ['a'] });

const SQUASH = `Round the fee (#12)

* Round the fee

Signed-off-by: A <a@example.com>

* fix lint

* Keep the cents

---------

Co-authored-by: B <b@example.com>`;

test.each([
  [SQUASH, 'Round the fee\n\n* Keep the cents'],
  ['fix: fee\n\nExpected: 3\nActual: 4\n\nFixes #3\nChange-Id: I12', 'fix: fee\n\nExpected: 3\nActual: 4'],
  [`Squashed commit of the following:\n\ncommit ${'a'.repeat(40)}\nAuthor: A <a@b>\nDate:   now\n\n    Round`, 'Round'],
  ['Round\r\n\r\n(cherry picked from commit abc1234)\r\n', 'Round'],
  ['Fixes #12', 'Fixes #12'],
  [
    'Merge tag lists without repeats\n\nMerge branches of an if.',
    'Merge tag lists without repeats\n\nMerge branches of an if.',
  ],
])('a message loses its bookkeeping: %#', (message, task) => expect(taskOf(message)).toBe(task));

test('a message that says anything gives a task', () =>
  holds(damaged(SQUASH), (message) => taskOf(`Round\n\n${message}`).startsWith('Round')));

test.each([
  [['t/a.test.js', 't/runner.js', 't/fixtures/b.test.js', 't/a.json'], ['t/a.test.js']],
  [['t/test_a.py', 't/conftest.py', 't/test_helpers.py'], ['t/test_a.py']],
  [['t/a.js', 't/support/b.js', 't/utils.js'], ['t/a.js']],
  [['t/__snapshots__/a.test.js.snap'], ['t/a.test.js']],
  [['t/test_data.py'], ['t/test_data.py']],
  [['t/fixtures/a.js'], []],
])('a runner gets only the tests among %j', (hidden, tests) => expect(chooseTests(hidden)).toEqual(tests));

test('each test is one argument, however the placeholder is quoted', () => {
  const path = fc.string({ unit: fc.constantFrom(...`a -'"$\\*;\``), minLength: 1 }).map(toArgument);
  holds(
    fc.tuple(fc.array(path, { minLength: 1, maxLength: 3 }), fc.constantFrom('', '"', "'")),
    ([paths, quote]) => {
      const checks = [{ kind: 'run', args: [`printf '%s|' ${quote}{{tests}}${quote}`] }];
      const template = { solution: 'a', files: {}, turns: [{ prompt: '', checks }] };
      const [command] = fillCase(template, { tests: paths.join('\n') }).turns[0].checks[0].args;
      expect(String(execFileSync('sh', ['-c', command]))).toBe(`${paths.join('|')}|`);
    },
    25,
  );
});

test.each([
  [[undefined, undefined], undefined],
  [[undefined, 'unsolved'], 'flaky'],
  [['passes-idle', undefined], 'flaky'],
  [['unsolved', 'unsolved'], 'unsolved'],
  [[undefined, 'no-result'], 'no-result'],
])('the proofs %j come to %s', async (codes, code) => {
  const proofs = codes.map((own) => (own ? { skip: { code: own } } : {}));
  expect((await proveTwice(async () => proofs.shift())).skip?.code).toBe(code);
});

test('a task may name what the tests use, and not a line of the fix', () => {
  const fix = ['@@\n-  return a - b;\n+  return a + b + fee;\n+  throw Error("no fee");\n+}'];
  const tests = ['@@\n+throws(() => { throw Error("no fee") })'];
  expect(listQuotedLines('It should `return a+b+fee` }', fix, tests)).toEqual(['return a + b + fee;']);
  expect(listQuotedLines('It should throw Error("no fee").', fix, tests)).toEqual([]);
});
