import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hashCheckedOut, hashPortably } from '../../scripts/workspace/checkout.ts';
import { hashFile } from '../../scripts/workspace/hash.ts';
import { put } from '../support/pack.ts';
import { holds } from '../support/property.ts';
import { openLab } from '../support/scratch.ts';

const sha256 = (text) => createHash('sha256').update(text).digest('hex');

test('a file that is hashed in blocks has the hash of its whole content, wherever its line ends fall', () => {
  const file = `${openLab().root}/file`;
  const aroundBlockEnd = fc.string({ unit: fc.constantFrom('\r', '\n', '\r\n', '\r\n', 'é', '\0'), maxLength: 6 });
  holds(fc.tuple(fc.integer({ min: 2 ** 16 - 6, max: 2 ** 16 }), aroundBlockEnd), ([length, end]) => {
    const text = 'a'.repeat(length) + end;
    const portable = sha256(text.includes('\0') ? text : text.replaceAll('\r\n', '\n'));
    put(file, text);
    expect(hashFile(file)).toBe(sha256(text));
    expect(hashCheckedOut(file)).toBe(portable);
    expect(hashPortably(Buffer.from(text))).toBe(portable);
  });
});
