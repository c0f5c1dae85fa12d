import MarkdownIt from 'markdown-it';
import { Markup, markup } from '../markup.ts';

/** The page's own headings go down to h3. */
const HEADING = 'h4';

/** Raw HTML stays text. Line breaks are kept, since most replies are letters and not documents. */
const parser = new MarkdownIt({ html: false, breaks: true }).disable('reference');
const { rules } = parser.renderer;

// Nothing in a reply loads or leads anywhere. An address is shown in full, since the user is judging it too.
parser.validateLink = (): boolean => true;
rules.link_open = (): string => '<u>';
rules.link_close = (tokens, index): string => {
  const link = tokens.findLast(({ type }, at) => at < index && type === 'link_open');
  return markup`</u>${link?.markup !== 'autolink' && describeAddress(link?.attrGet('href'))}`.text;
};
rules.image = (tokens, index): string =>
  markup`[image: ${tokens[index]?.content}]${describeAddress(tokens[index]?.attrGet('src'))}`.text;
rules.heading_open = (): string => `<${HEADING}>`;
rules.heading_close = (): string => `</${HEADING}>`;
// A column's alignment is an inline style, which the page's policy forbids.
rules.th_open = (): string => '<th>';
rules.td_open = (): string => '<td>';
// The words after a fence would become classes of the page.
rules.fence = (tokens, index): string => markup`<pre>\n${tokens[index]?.content}</pre>`.text;

function describeAddress(address: unknown): Markup {
  return markup` <span class="muted">(${parser.normalizeLinkText(String(address ?? ''))})</span>`;
}

export function renderReplyMarkdown(text: string): Markup {
  return new Markup(parser.render(text));
}
