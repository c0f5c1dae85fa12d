import fc from 'fast-check';
import { expect, test } from 'vitest';
import { containsText, foldText } from '../../scripts/checks/text.ts';
import { toText } from '../../scripts/workspace/files.ts';
import { holds } from '../support/property.ts';

const lines = fc.string({ unit: fc.constantFrom('a', '’', "'", '\n', '\r', '\u200b', 'é'), maxLength: 10 });

test('a long text contains what it would if it were folded whole', () => {
  holds(fc.tuple(lines, fc.constantFrom("'\né", '’a', '\n\nb')), ([end, part]) => {
    const text = `${'x'.repeat(2 ** 15)}${end}${part.replace("'", '’').slice(end.length % 2)}`;
    expect(containsText(text, part)).toBe(foldText(text).includes(foldText(part)));
  });
});

test('every kind of line end reads as LF', () => {
  holds(lines, (text) => void expect(toText(Buffer.from(`\uFEFF${text}`))).toBe(text.replace(/\r\n?/g, '\n')));
});
