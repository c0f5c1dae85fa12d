// Markdown for a forge, in which whatever a model or a user wrote stays text.
import { bullets, clip, oneLine } from '../workspace/text.ts';

const MOST_ROWS = 20;

/** Control characters, and those that reorder the text around them. */
const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}]/gu;

/** A code span. Escapes would not do: GitHub finds @mentions, #numbers and addresses after it has undone them. */
export function code(text: string, length = 60): string {
  const shown = clip(oneLine(text.replace(UNPRINTABLE, ' ')), length);
  const fence = '`'.repeat(Math.max(0, ...(shown.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return shown && `${fence} ${shown} ${fence}`;
}

export function keepFirst(items: string[], most: number): string[] {
  return items.length > most ? [...items.slice(0, most), `and ${items.length - most} more`] : items;
}

export function listNames(names: string[], most: number): string {
  return keepFirst(
    names.map((name) => code(name)),
    most,
  ).join(', ');
}

export function listSentences(sentences: string[], most: number, length = 400): string {
  return bullets(
    keepFirst(
      sentences.map((sentence) => code(sentence, length)),
      most,
    ),
  );
}

/** The cells are Markdown already. A bar ends a cell even inside a code span, unless it is escaped. */
export function table(headings: string[], rows: string[][], most = MOST_ROWS): string {
  if (rows.length === 0) return '';
  const lines = [headings, headings.map(() => '---'), ...rows.slice(0, most)].map(
    (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`,
  );
  return [...lines, ...(rows.length > most ? ['', `And ${rows.length - most} more.`] : [])].join('\n');
}

export function paragraphs(...blocks: (string | false | undefined)[]): string {
  return blocks.filter(Boolean).join('\n\n');
}
