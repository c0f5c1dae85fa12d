import { type Content, Markup, markup } from '../markup.ts';
import { badge, pickTone, verbatim } from './elements.ts';
import style from './style.css?raw';

export interface PageSection {
  id: string;
  title: string;
  body: Content;
}

interface Page {
  name: string;
  /** A word or two, beside the name. */
  outcome: string;
  about: string;
  lead: Content;
  sections: (PageSection | false)[];
  hasFailures?: boolean;
}

/** One file that runs no script and fetches nothing. */
export function renderDocument({ name, outcome, about, lead, sections: all, hasFailures }: Page): string {
  const sections = all.filter((section) => section !== false);
  const contents = sections.map(({ id, title }) => markup`<li><a href="#${id}">${title}</a></li>`);
  const filter = hasFailures && markup`<label><input type="checkbox" id="only-failures"> Show only failures</label>`;
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${name}: ${outcome}</title>
<style>${new Markup(style)}</style></head>
<body><header class="${pickTone(outcome)}"><p class="muted">${about}</p><h1>${name} ${badge(outcome)}</h1>${lead}</header>
<nav aria-label="Contents"><ul>${contents}</ul>${filter}</nav>
<main>${sections.map(({ id, title, body }) => markup`<section id="${id}"><h2>${title}</h2>${body}</section>`)}</main></body></html>
`.text;
}

export function repeatSection(command: string, more?: Content): PageSection {
  const body = markup`${verbatim(command)}<p>In a clone, where the command is not on the PATH:</p>${verbatim(`node bin/${command}`)}
<p class="muted">Stored results count only on the machine that made them. Elsewhere every call is paid for again, and a suite that runs code needs <code>--allow-run</code>.</p>${more}`;
  return { id: 'repeat', title: 'How was it run?', body };
}
