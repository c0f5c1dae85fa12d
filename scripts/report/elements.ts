import type { TrialResult } from '../evals/results/trial.ts';
import { type Content, type Markup, markup } from './markup.ts';

const TONES = {
  good: ['ship', 'passed', 'win', 'fixed', 'right'],
  bad: ['no-ship', 'failed', 'loss', 'broken', 'wrong', 'denied'],
  unsure: ['incomplete', 'errored', 'open', 'flaky', 'not in the transcript'],
};

export function pickTone(word: string): string {
  return Object.entries(TONES).find(([, words]) => words.includes(word))?.[0] ?? 'plain';
}

export function badge(word: string): Markup {
  return markup`<span class="badge ${pickTone(word)}">${word}</span>`;
}

export function section(id: string, title: string, body: Content): Markup {
  return markup`<section id="${id}"><h2>${title}</h2>${body}</section>`;
}

export function table(headings: string[], rows: Content[][]): Markup {
  const head = headings.map((heading) => markup`<th>${heading}</th>`);
  const body = rows.map((cells) => markup`<tr>${cells.map((cell) => markup`<td>${cell}</td>`)}</tr>`);
  return markup`<div class="scroll"><table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
}

export function list(items: Content[], kind = ''): Content {
  return items.length > 0 && markup`<ul class="${kind}">${items.map((item) => markup`<li>${item}</li>`)}</ul>`;
}

export function toAnchor({ trial }: TrialResult): string {
  return `trial-${trial.id}`;
}
