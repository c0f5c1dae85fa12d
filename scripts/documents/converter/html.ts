import { compile, type DomNode, type FormatCallback } from 'html-to-text';

const holdsTable = (node: DomNode): boolean => node.name === 'table' || (node.children ?? []).some(holdsTable);

const listTags = (node: DomNode): DomNode[] => node.children.filter(({ type }) => type === 'tag');
const listRows = (node: DomNode): DomNode[] => (node.name === 'tr' ? [node] : listTags(node).flatMap(listRows));

/** One line for each row keeps a value beside its heading. A table that holds another only lays out the page. */
const formatTable: FormatCallback = (table, walk, builder) => {
  const readCell = (cell: DomNode): string => {
    let content = '';
    builder.openBlock();
    walk(cell.children, builder);
    builder.closeBlock({
      blockTransform(text) {
        content = text;
        return '';
      },
    });
    return content.trim().replace(/\s*\n\s*/g, '; ');
  };
  builder.openBlock({ leadingLineBreaks: 2 });
  const isLayout = table.children.some(holdsTable);
  if (isLayout) walk(table.children, builder);
  const rows = isLayout ? [] : listRows(table).map((row) => `| ${listTags(row).map(readCell).join(' | ')} |`);
  builder.closeBlock({ trailingLineBreaks: 2, blockTransform: (text) => rows.join('\n') || text });
};

const formatPicture: FormatCallback = ({ attribs }, _walk, builder) =>
  builder.addInline(attribs?.alt ? `[picture: ${attribs.alt}]` : '[picture]');

export const htmlToText: (html: string) => string = compile({
  wordwrap: false,
  formatters: { rows: formatTable, picture: formatPicture },
  selectors: [
    { selector: 'table', format: 'rows' },
    { selector: 'td', format: 'block' },
    { selector: 'img', format: 'picture' },
    { selector: 'a', options: { noAnchorUrl: true, hideLinkHrefIfSameAsText: true } },
    ...[1, 2, 3, 4, 5, 6].map((level) => ({
      selector: `h${level}`,
      options: { uppercase: false, leadingLineBreaks: 2 },
    })),
  ],
});
