import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { parseBlocks } from '../../scripts/formats/markdown.ts';
import { holds } from '../support/property.ts';

const parser = new MarkdownIt('commonmark');

test('a bullet has the words that a full parse gives it, with or without markup', () => {
  const markup = ['`b`', '*c*', '_d_', '[e](f)', '<g>', '&amp;', '\\!', '\n  h', ' ', '!', ']', '"', '~~i~~', 'é'];
  holds(fc.string({ unit: fc.constantFrom(...markup), maxLength: 3 }), (text) => {
    const source = `- a ${text}`;
    const { children } = parser.parse(source, {}).find(({ type }) => type === 'inline');
    const words = children.map(({ type, content }) => (type === 'code_inline' ? '{}' : content || ' ')).join('');
    expect(parseBlocks(source, 1)).toMatchObject([{ type: 'bullet', words }]);
  });
});
