import { type Markup, markup } from '../markup.ts';

function button(id: string, label: string, key: string, shown = key): Markup {
  return markup`<button type="button" id="${id}" aria-keyshortcuts="${key}"><span>${label}</span> <kbd aria-hidden="true">${shown}</kbd></button>`;
}

/** The page before its script fills it. It is served without a token, so it says nothing of the agent. */
export const SHELL: string = markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Review</title><link rel="icon" href="data:,"><link rel="stylesheet" href="/page.css"><script src="/page.js" defer></script></head>
<body><header>
<div class="row"><h1 id="title">Review</h1><button type="button" id="finish" hidden>Finish later</button></div>
<div id="standing" hidden><progress id="progress" aria-labelledby="remaining"></progress><p id="remaining" class="muted"></p></div>
</header>
<main>
<noscript><p>This page needs JavaScript. Without it, mark in a spreadsheet: <code>agentspawn review NAME --export marks.csv</code></p></noscript>
<div id="last" hidden><div id="last-text"></div><div class="row">${button('last-case', 'Make it a case', 'C')}${button('undo', 'Undo', 'U')}</div></div>
<section id="reply" aria-labelledby="heading" hidden>
<div class="row"><h2 id="heading" tabindex="-1"></h2><div class="row">${button('back', 'Back', 'ArrowLeft', '←')}${button('skip', 'Skip', 'S')}</div></div>
<div id="marked" hidden><div id="marked-text"></div>${button('case', 'Make it a case', 'C')}</div>
<div id="content"></div>
<div class="options"><label><input type="checkbox" id="exact"> Show the exact text <kbd aria-hidden="true">T</kbd></label><label><input type="checkbox" id="keys" checked> Use single keys</label></div>
</section>
<section id="ending" aria-label="Result" tabindex="-1" hidden><div id="ending-text"></div>
<div class="row" id="choices"><button type="button" id="done" class="primary">Finish</button><button type="button" id="more"></button><button type="button" id="again">Look through them again</button></div>
<p id="closed" hidden>Your marks are saved. You can close this tab.</p>
</section>
<div id="dock">
<p id="below" aria-hidden="true" hidden>More below ↓</p>
<div id="problem" class="bad" hidden><p id="problem-text" role="alert"></p><button type="button" id="retry">Try again</button></div>
<div id="answer" hidden>
<label for="note" class="label"><span id="note-label"></span> <kbd aria-hidden="true" id="note-key">N</kbd><kbd aria-hidden="true" id="leave-key">Esc to leave</kbd></label>
<textarea id="note" rows="1" aria-keyshortcuts="N"></textarea>
<div id="marks" role="group" aria-labelledby="question"><p id="question"></p>${button('good', 'Good', 'G')}${button('bad', 'Bad', 'B')}</div>
</div></div>
<p id="spoken" role="status"></p>
</main></body></html>
`.text;
