import { diffTexts } from '../../evals/grade/diffs.ts';
import { clip } from '../../workspace/text.ts';
import { type Markup, markup } from '../markup.ts';

const MAX_LINES = 400;

export function renderPatch(lines: string[]): Markup {
  const shown = [
    ...lines.slice(0, MAX_LINES),
    ...(lines.length > MAX_LINES ? [`@@ ${lines.length - MAX_LINES} more lines`] : []),
  ];
  const rows = shown.map(
    (line) => markup`<span class="${{ '+': 'good', '-': 'bad' }[line.charAt(0)]}">${clip(line, 2000)}\n</span>`,
  );
  return markup`<pre class="diff">${rows}</pre>`;
}

export function renderDiff(before: string, after: string): Markup {
  const lines = diffTexts(before, after)?.split('\n');
  return renderPatch(lines?.filter((line) => !line.startsWith('\\')) ?? ['@@ too many changes to show']);
}
