import { clip } from '../../workspace/text.ts';
import { type Content, type Markup, markup } from '../markup.ts';

const TONES = {
  good: ['ship', 'passed', 'win', 'fixed', 'right', 'better', 'kept', 'scored higher'],
  bad: [
    'no-ship',
    'failed',
    'low score',
    'broke a gate',
    'loss',
    'broken',
    'wrong',
    'denied',
    'worse',
    'scored lower',
    'not chosen',
    'chosen and wrong',
  ],
  unsure: ['incomplete', 'errored', 'open', 'flaky', 'unclear', 'not in the transcript'],
};

const TONE_BY_WORD = new Map(Object.entries(TONES).flatMap(([tone, words]) => words.map((word) => [word, tone])));

export function pickTone(word: string): string {
  return TONE_BY_WORD.get(word) ?? 'plain';
}

export function badge(word: string): Markup {
  return markup`<span class="badge ${pickTone(word)}">${word}</span>`;
}

/** A sentence of ours or of the suite, where backticks mark code. */
export function prose(text: string): Content {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? markup`<code>${part}</code>` : part));
}

export function paragraph(text: string, kind = ''): Markup {
  return markup`<p class="${kind}">${prose(text)}</p>`;
}

/** A browser drops a line break that directly follows `<pre>`, so one is spent here. */
export function verbatim(text: string, length = text.length): Markup {
  return markup`<pre>\n${clip(text, length) || '(nothing)'}</pre>`;
}

export function subsection(id: string, title: string, body: Content): Markup {
  return markup`<div id="${id}"><h3>${title}</h3>${body}</div>`;
}

/** On a narrow screen each row becomes a card, labelled by the headings. The failures filter hides rows that are fine. */
export function table(headings: string[], rows: Content[][], isFine = (_row: number): boolean => false): Content {
  const head = headings.map((heading) => markup`<th scope="col">${heading}</th>`);
  const body = rows.map(([first, ...rest], row) => {
    const cells = rest.map((cell, index) => markup`<td data-label="${headings[index + 1]}"><div>${cell}</div></td>`);
    return markup`<tr class="${isFine(row) && 'fine'}"><th scope="row">${first}</th>${cells}</tr>`;
  });
  return rows.length > 0 && markup`<table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table>`;
}

export function list(items: Content[], kind = ''): Content {
  return items.length > 0 && markup`<ul class="${kind}">${items.map((item) => markup`<li>${item}</li>`)}</ul>`;
}
