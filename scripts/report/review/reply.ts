// One reply of the queue, with all that the user needs to judge it.
import { identifyFile } from '../../documents/kinds.ts';
import {
  CUT_FOR_REVIEW,
  type JudgeVerdict,
  type ReviewDiff,
  type ReviewItem,
  type ReviewQueue,
  type ReviewTurn,
} from '../../review/types.ts';
import { HOST_TITLES } from '../../workspace/hosts.ts';
import { renderPatch } from '../html/diff.ts';
import { list, prose, verbatim } from '../html/elements.ts';
import { type Content, type Markup, markup } from '../markup.ts';
import { renderReplyMarkdown } from './markdown.ts';

const label = (text: string): Markup => markup`<h3 class="label">${text}</h3>`;
const words = (text: string): Markup => markup`<div class="words" dir="auto">${text}</div>`;
const card = (kind: string, body: Content): Markup => markup`<div class="card ${kind}">${body}</div>`;

function isJson(text: string): boolean {
  try {
    return typeof JSON.parse(text) === 'object';
  } catch {
    return false;
  }
}

/** The reply is never cut short, since the mark is for all of it. */
function renderReplyText(reply: string): Content {
  if (!reply.trim()) return markup`<p class="muted">The agent said nothing.</p>`;
  // Markdown would drop the indents and backslashes of JSON.
  if (isJson(reply)) return verbatim(reply);
  return markup`<div class="rendered" dir="auto">${renderReplyMarkdown(reply)}</div><div class="exact">${verbatim(reply)}</div>`;
}

const CHANGES = {
  added: { verb: 'Created', sign: '+' },
  changed: { verb: 'Changed', sign: '+' },
  removed: { verb: 'Removed', sign: '-' },
};

function renderFileChange({ path, change, diff, text }: ReviewDiff): Content {
  const { verb, sign } = CHANGES[change];
  const lines = (diff ?? text)?.replace(/\n$/, '').split('\n');
  return [label(`${verb} ${path}`), lines && renderPatch(diff ? lines : lines.map((line) => sign + line))];
}

function renderFile({ name, text }: NonNullable<ReviewItem['file']>, bytes: Buffer | undefined): Content {
  const { kind, type } = bytes ? identifyFile(name, bytes) : { kind: 'text', type: '' };
  const toData = (mediaType: string): string => `data:${mediaType};base64,${bytes?.toString('base64')}`;
  if (kind === 'image')
    return [label(name), markup`<img src="${toData(`image/${type.toLowerCase()}`)}" alt="The file ${name}">`];
  // A scan has no text, and a table loses its shape in it.
  const download =
    kind === 'pdf' && markup`<p><a href="${toData('application/pdf')}" download="reply.pdf">Open the PDF</a></p>`;
  const shown = text ?? (kind === 'text' || kind === 'markdown' ? bytes?.toString() : undefined);
  return [label(name), download, shown && words(shown)];
}

function renderTurn({ reply, diffs }: ReviewTurn, asked: Content): Markup {
  const answered = [label('The agent replied'), renderReplyText(reply), diffs.map(renderFileChange)];
  return markup`<div class="turn">${card('asked', asked)}${card('answered', answered)}</div>`;
}

function renderOrigin({ host, at, isCurrent }: NonNullable<ReviewItem['origin']>): Markup {
  const older = isCurrent ? '' : ', by an older version of the agent';
  return markup`<p>On ${at.slice(0, 10)}, in ${HOST_TITLES[host]}${older}.</p>`;
}

export function renderReviewItem(item: ReviewItem, bytes?: Buffer): Markup {
  const { task, isStatement, persona, turns, wasCut, file, origin, brokenGates = [] } = item;
  const isTaskSaid = [persona, ...turns.map(({ prompt }) => prompt)].some((said) => said?.includes(task.trim()));
  const opening = isTaskSaid && !persona ? 'The task' : 'The agent was asked';
  const attached = file && renderFile(file, bytes);
  return markup`${[
    brokenGates.length > 0 && card('bad', [label('It broke a rule that it must keep'), list(brokenGates.map(prose))]),
    origin && renderOrigin(origin),
    !isTaskSaid && card('asked', [label(isStatement ? 'The statement' : 'The task'), words(task)]),
    persona &&
      card('asked', [label('A model played the user. It was told this, and the agent was not'), words(persona)]),
    turns.map((turn, index) =>
      renderTurn(turn, [
        label(turn.simulated ? 'Then a model, playing the user' : index > 0 ? 'Then' : opening),
        words(turn.prompt),
        index === 0 && attached,
      ]),
    ),
    wasCut && card('asked', markup`<p>${CUT_FOR_REVIEW}</p>`),
  ]}`;
}

export function renderJudgeVerdict(
  { passed, reason }: JudgeVerdict,
  isGood: boolean,
  kind: ReviewQueue['kind'],
): Markup {
  const verdict = passed === isGood ? 'The judge agreed.' : `The judge called it ${passed ? 'good' : 'bad'}.`;
  // A user who overrules the judge should read its reason, and whether their own is still missing.
  const isOpen = kind === 'suite' && passed !== isGood;
  return reason
    ? markup`<details ${isOpen && 'open'}><summary>${verdict}</summary><p class="words">${reason}</p></details>`
    : markup`<span>${verdict}</span>`;
}
