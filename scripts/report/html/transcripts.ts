import type { ToolCall } from '../../backends/backend.ts';
import { type CheckResult, isRight, spellCheck, type TrialResult } from '../../evals/policy/trials.ts';
import { findLastTurn } from '../../evals/turns.ts';
import type { JudgeReason, Run } from '../../evals/types.ts';
import { clip, count, oneLine } from '../../workspace/text.ts';
import { type ShownChange, showChanges } from '../changes.ts';
import { CUT_SHORT, describeFailedCheck, describeTrouble, nameOutcome, sortWorstFirst } from '../failures.ts';
import { type Content, type Markup, markup } from '../markup.ts';
import { renderPatch } from './diff.ts';
import type { PageSection } from './document.ts';
import { badge, list, paragraph, pickTone, prose, verbatim } from './elements.ts';

/** Every failure has its transcript. These limits keep the page light all the same. */
const MOST_FINE = 200;
const MOST_OPEN = 3;
const CHARS = { page: 1_000_000, least: 400, most: 20_000 };

function renderQuote({ quote, quoteFound }: Partial<JudgeReason>): Content {
  return quote && markup`<blockquote>${quote} ${!quoteFound && badge('not in the transcript')}</blockquote>`;
}

function renderCheck(result: TrialResult, check: CheckResult): Markup {
  const { status, gate, reason, votes = [] } = check;
  const tally = votes.length > 1 && ` (${votes.filter(({ pass }) => pass).length} of ${votes.length} votes for it)`;
  const written = [gate && `gate ${gate}: `, prose(spellCheck(result, check)), tally];
  const [first, second] =
    status === 'failed' ? [describeFailedCheck(result, check), ['The check: ', written]] : [written, reason];
  return markup`${badge(status)} ${first}${second && markup`<p class="muted">${second}</p>`}${renderQuote(check)}`;
}

function renderCall({ name, input, output, denied }: ToolCall, length: number): Markup {
  return markup`<details class="call"><summary><b>${name}</b> ${denied && badge('denied')} <code>${clip(oneLine(JSON.stringify(input) ?? ''), 110)}</code></summary>
${verbatim(JSON.stringify(input, null, 2) ?? '', length)}${verbatim(output, length)}</details>`;
}

const label = (text: string): Markup => markup`<p class="label">${text}</p>`;

const SIGNS: Record<ShownChange['verb'], string> = { Created: '+', Rewrote: '+', Removed: '-', Changed: '' };

function renderChange({ path, verb, text }: ShownChange): Content {
  const lines = text ? text.replace(/\n$/, '').split('\n') : [];
  return [label(`${verb} ${path}`), renderPatch(lines.map((line) => SIGNS[verb] + line))];
}

/** The numbered transcripts of one page, and the links to them. */
export class Transcripts {
  private readonly shown: TrialResult[];
  private readonly numbers: Map<string, number>;
  private readonly omitted: number;
  /** How many links lead to each transcript, by its number. */
  private readonly links = new Map<number, number>();

  /** Each group has its failures first. Variants that are the same share their trials, which are shown once. */
  constructor(
    private readonly run: Run,
    groups: TrialResult[][],
  ) {
    const sorted = groups.flatMap(sortWorstFirst);
    const seen = new Set<string>();
    const distinct = sorted.filter(({ trial }) => !seen.has(trial.id) && seen.add(trial.id));
    const fine = distinct.filter(isRight);
    this.shown = [...distinct.filter((result) => !isRight(result)), ...fine.slice(0, MOST_FINE)];
    this.numbers = new Map(this.shown.map(({ trial }, index) => [trial.id, index + 1]));
    this.omitted = distinct.length - this.shown.length;
  }

  get hasFailures(): boolean {
    return this.shown.some((result) => !isRight(result));
  }

  link(...results: TrialResult[]): Content {
    return results.map((result) => {
      const number = this.numbers.get(result.trial.id);
      const outcome = nameOutcome(result);
      if (!number) return [badge(outcome), ' '];
      const link = (this.links.get(number) ?? 0) + 1;
      this.links.set(number, link);
      return markup`<a class="badge ${pickTone(outcome)}" id="from-${number}-${link}" href="#trial-${number}-${link}">#${number} ${outcome}</a> `;
    });
  }

  /** Call it after every `link`. */
  toSection(nameCase = (id: string): string => id): PageSection {
    const length = Math.min(CHARS.most, Math.max(CHARS.least, Math.floor(CHARS.page / this.shown.length)));
    const body = [
      this.shown.length === 0 && paragraph('There is no run to read.'),
      this.shown.map((result, index) => {
        const isFine = isRight(result);
        return markup`<details class="trial ${isFine && 'fine'}" ${!isFine && index < MOST_OPEN && 'open'}><summary>#${index + 1} ${badge(nameOutcome(result))} ${nameCase(result.trial.case)} <span class="muted">${result.variant.label}</span></summary>
<div id="trial-${index + 1}">${this.renderWaysBack(index + 1)}${this.renderTurns(result, length)}${this.renderEnding(result)}</div></details>`;
      }),
      this.omitted > 0 && paragraph(`${count(this.omitted, 'more run')} passed, and are not shown.`, 'muted fine'),
    ];
    return { id: 'transcripts', title: 'Transcripts', body };
  }

  /** The page has no script, so each link lands on a way back of its own, which shows only while it is the target. */
  private renderWaysBack(number: number): Content {
    return Array.from(
      { length: this.links.get(number) ?? 0 },
      (_, index) =>
        markup`<a class="back" id="trial-${number}-${index + 1}" href="#from-${number}-${index + 1}">↑ Back to where you were</a>`,
    );
  }

  private renderTurns(result: TrialResult, length: number): Content {
    return result.trial.turns.map(({ prompt, simulated, calls, texts, reply }, index) => {
      const { shown, rest } = showChanges(this.run, result, index + 1);
      const checks = result.checks.filter((check) => findLastTurn(result.trial, check) === index + 1);
      return [
        [label(simulated ? 'Simulated user' : 'User'), verbatim(prompt, length)],
        calls.map((call) => renderCall(call, length)),
        shown.map(renderChange),
        rest.length > 0 && [label(`Changed ${count(rest.length, 'more file')}`), verbatim(rest.join('\n'), length)],
        label('Reply'),
        [...texts.filter((text) => text !== reply), reply].map((text) => verbatim(text, length)),
        list(
          checks.map((check) => renderCheck(result, check)),
          'bare',
        ),
      ];
    });
  }

  /** A trial whose record is gone has no turns to hang its failure on. */
  private renderEnding(result: TrialResult): Content {
    const { trial, scores, testCase } = result;
    const grades = scores.map(
      (score) =>
        markup`<b class="${result.lowScores.includes(score) && 'low'}">${score.dimension} ${score.score}</b> <span class="muted">${score.reason}</span>${renderQuote(score)}`,
    );
    return [
      trial.user?.wasCut && paragraph(CUT_SHORT, 'muted'),
      testCase.user.simulated && [label('The simulated user was told'), paragraph(testCase.user.simulated.persona)],
      trial.remote && paragraph('Its transcript is on another machine.', 'muted'),
      trial.status === 'lost' && !trial.remote && markup`<p>${describeTrouble(result)}</p>`,
      trial.error && markup`<p>${badge('errored')} ${trial.error.message}</p>`,
      testCase.expectations.map(({ goodAnswer }) => [label('A good answer'), paragraph(goodAnswer)]),
      grades.length > 0 && [label('Scores, from 1 to 5'), list(grades, 'bare')],
    ];
  }
}
