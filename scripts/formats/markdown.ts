import MarkdownIt, { type Token } from 'markdown-it';
import type { Bullet } from './checks.ts';

/** The top-level pieces of a Markdown text. Lists are flattened to their bullets. `lines` are as they were typed. */
export type Block = { line: number } & (
  | { type: 'heading'; depth: number; text: string; lines: string[] }
  | { type: 'quote'; text: string; lines: string[] }
  | { type: 'fence'; markup: string; info: string; content: string; closed: boolean }
  | ({ type: 'bullet' | 'paragraph'; lines: string[] } & Bullet)
  | { type: 'empty-bullet' }
  /** Indented code or raw HTML, either of which can swallow the lines that follow. */
  | { type: 'opaque' }
);

const parser = new MarkdownIt('commonmark');
/** A link's definition leaves no token, so here it is read as a paragraph. Only a bullet's words are parsed further. */
const blockParser = new MarkdownIt('commonmark').disable(['reference', 'strip_references', 'inline', 'text_join']);
/** Without any of these, a text is one run of plain words. */
const INLINE_MARKUP = /[\n\\`*_[<&]/;

/** A comment that holds the start of another was never closed. */
function isOnlyComments(html: string): boolean {
  const parts = html.split('-->');
  return parts.pop()?.trim() === '' && parts.every((part) => part.trimStart().lastIndexOf('<!--') === 0);
}

function toBullet(inline: Token, line: number): Bullet {
  if (!INLINE_MARKUP.test(inline.content)) return { raw: inline.content, words: inline.content, literals: [], line };
  const children = parser.parseInline(inline.content, {})[0]?.children ?? [];
  const isLiteral = (child: Token): boolean => child.type === 'code_inline';
  return {
    raw: inline.content,
    words: children.map((child) => (isLiteral(child) ? '{}' : child.content || ' ')).join(''),
    literals: children.filter(isLiteral).map((child) => child.content),
    line,
  };
}

export function parseBlocks(text: string, firstLine: number): Block[] {
  const source = text.split('\n');
  const tokens = blockParser.parse(text, {});
  const blocks: Block[] = [];
  let quoteDepth = 0;
  for (const [index, token] of tokens.entries()) {
    const [start = 0, end = 0] = token.map ?? [];
    const line = firstLine + start;
    const lines = source.slice(start, end);
    const inline = tokens[index + 1] as Token;
    if (token.type === 'blockquote_close') quoteDepth--;
    else if (token.type === 'blockquote_open') {
      if (quoteDepth++ > 0) continue;
      const quoted = lines.map((row) => row.replace(/^[^>\w]*> ?/, ''));
      blocks.push({ type: 'quote', line, lines, text: quoted.join('\n').trim() });
    } else if (quoteDepth > 0) continue;
    else if (token.type === 'heading_open') {
      blocks.push({ type: 'heading', line, lines, depth: Number(token.tag[1]), text: inline.content });
    } else if (token.type === 'paragraph_open') {
      const type = tokens[index - 1]?.type === 'list_item_open' ? 'bullet' : 'paragraph';
      blocks.push({ type, lines, ...toBullet(inline, line) });
    } else if (token.type === 'list_item_open' && inline.type === 'list_item_close') {
      blocks.push({ type: 'empty-bullet', line });
    } else if (token.type === 'fence') {
      const last = end - start > 1 ? (lines.at(-1) ?? '').trim() : '';
      const closed = last.startsWith(token.markup) && new Set(last).size === 1;
      blocks.push({ type: 'fence', line, markup: token.markup, info: token.info, content: token.content, closed });
    } else if (token.type === 'code_block' || (token.type === 'html_block' && !isOnlyComments(token.content))) {
      blocks.push({ type: 'opaque', line });
    }
  }
  return blocks;
}

export function slugify(heading: string): string {
  return heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N}\s_-]/gu, '')
    .trim()
    .replace(/[\s-]+/g, '-');
}

export function headingSlugs(text: string): string[] {
  return parseBlocks(text, 1).flatMap((block) => (block.type === 'heading' ? [slugify(block.text)] : []));
}

/** Each heading with all that stands under it, subsections included, as line numbers from 0. */
export function listSections(text: string): { slug: string; start: number; end: number }[] {
  const headings = parseBlocks(text, 0).filter((block) => block.type === 'heading');
  return headings.map(({ text: title, line, depth }, index) => ({
    slug: slugify(title),
    start: line,
    end: headings.slice(index + 1).find((next) => next.depth <= depth)?.line ?? text.split('\n').length,
  }));
}

/** The targets of links and images, outside code. */
export function linksIn(text: string, firstLine: number): { target: string; line: number }[] {
  return parser.parse(text, {}).flatMap(({ children, map }) => {
    let line = firstLine + (map?.[0] ?? 0);
    return (children ?? []).flatMap((child) => {
      if (child.type.endsWith('break')) line++;
      const target = child.attrGet('href') ?? child.attrGet('src');
      return target ? [{ target: parser.normalizeLinkText(String(target)), line }] : [];
    });
  });
}
