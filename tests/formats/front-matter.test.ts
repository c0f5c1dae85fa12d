import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseFrontMatter, withFrontMatter } from '../../scripts/formats/front-matter.ts';
import { definitionOf } from '../support/greeter.ts';
import { damaged, holds } from '../support/property.ts';

const parse = (text) => parseFrontMatter('a.md', text);

test('whatever is written reads back the same', () => {
  const text = fc.string({
    unit: fc.oneof(fc.constantFrom(...'-:#\n "\'{[&*|>'), fc.string({ unit: 'grapheme', maxLength: 1 })),
  });
  const data = fc.dictionary(fc.stringMatching(/^[a-z]{1,8}$/), fc.oneof(text, fc.integer(), fc.array(text)));
  holds(fc.tuple(data, text), ([keys, body]) => {
    const { value } = parse(withFrontMatter(keys, body));
    expect([value.data, value.body]).toEqual([keys, body]);
  });
});

test('a damaged file gives a value or an error within its lines, and never throws', () => {
  holds(damaged(definitionOf('a', { tools: ['Read'], hooks: { Stop: [{ command: 'x' }] } })), (text) => {
    const { value, findings } = parse(text);
    expect(value !== undefined || findings.some(({ severity }) => severity === 'error')).toBe(true);
    for (const { line } of findings) expect(line >= 1 && line <= text.split('\n').length).toBe(true);
  });
});

test.for(['---js', '--- javascript', '---JS', '---coffee'])('a %s block is not executed', (fence) => {
  const { value } = parse(`${fence}\n{ name: (globalThis.wasRun = true) }\n---\nBody`);
  expect([value, globalThis.wasRun]).toEqual([undefined, undefined]);
});

test('values stay as they were written', () => {
  expect(parse('---\ndate: 2026-02-30\nanswer: no\n---\n').value.data).toEqual({ date: '2026-02-30', answer: 'no' });
});

test.for([
  ['an unclosed fence', '---\nname: a\nBody', 1, 'never closed'],
  ['a blank first line', '\n---\nname: a\n---\n', 1, 'must open the file'],
  ['a wrapped value', '---\nname: a\ndescription: One\nand two\n---\n', 4, 'Indent it'],
  ['an unquoted colon', '---\nname: a\ndescription: For: tax\n---\n', 3, 'description: "For: tax"'],
  ['an unquoted hash', '---\nname: a\ndescription: Fix #12\n---\n', 3, '"Fix #12"'],
])('%s is reported with its line and fix, every time', ([, text, line, fix]) => {
  for (const { findings } of [parse(text), parse(text)])
    expect(findings).toMatchObject([{ line, message: expect.stringContaining(fix) }]);
});
