// The views of `validate --all` and `compare --all`: one table, worst first.
import { addUsage } from '../backends/backend.ts';
import { groupBy } from '../dataset/groups.ts';
import { isAgainstRival } from '../evals/compare/change.ts';
import type { AgentChange, CostEstimate } from '../public/results.ts';
import { EXIT, type ExitKind } from '../workspace/failure.ts';
import { shortPath } from '../workspace/paths.ts';
import { clip, count, oneLine } from '../workspace/text.ts';
import type { Condensed } from './all-entries.ts';
import { describeCost, describeShare, dollars } from './figures.ts';
import { joinJunitSuites, renderJunitError } from './junit.ts';
import { code, listSentences, paragraphs, table } from './markdown.ts';
import type { Markup } from './markup.ts';
import type { Summary } from './summary.ts';
import { renderTextTable } from './text-table.ts';

/** What a command found of one agent. */
export interface AgentFindings extends Condensed {
  exit: ExitKind;
  json: object;
  changes: AgentChange[];
  markdown?: string;
  junit?: Markup;
}

export type AgentOutcome = Partial<AgentFindings> &
  Pick<AgentFindings, 'exit' | 'json'> & { name: string; error?: string; estimate?: CostEstimate };

export interface AllRun {
  backend: string;
  dryRun?: boolean;
  maxCost: number;
  estimate: CostEstimate;
  outcomes: AgentOutcome[];
  skipped: { name: string; reason: string }[];
}

type Command = 'validate' | 'compare';

/** As within one verdict, a failure outranks being unfinished. So a shard, which always ends unfinished, hides nothing. */
const EXITS: ExitKind[] = ['no', 'usage', 'unfinished', 'fine'];
const CONCLUSIONS: AgentChange['conclusion'][] = ['worse', 'may be worse', 'unknown', 'no clear change', 'better'];
const MOST_REASONS = 3;

const isWorse = ({ changes = [] }: AgentOutcome): boolean => changes.some(({ conclusion }) => conclusion === 'worse');
const mayBeWorse = ({ changes = [] }: AgentOutcome): boolean =>
  changes.some(({ conclusion }) => conclusion === 'may be worse');
const isUnknown = ({ changes = [] }: AgentOutcome): boolean =>
  changes.some(({ conclusion }) => conclusion === 'unknown');
const needsReading = (outcome: AgentOutcome): boolean =>
  outcome.exit !== 'fine' ||
  isWorse(outcome) ||
  mayBeWorse(outcome) ||
  isUnknown(outcome) ||
  Boolean(outcome.weakened?.length);

function measureLoss({ broken, fixed, total, exam }: AgentChange): number {
  return (broken - fixed) / (total || 1) + (exam ? exam.before - exam.after : 0);
}

function sortWorstFirst(outcomes: AgentOutcome[]): AgentOutcome[] {
  const rank = ({ changes = [] }: AgentOutcome): number =>
    Math.min(CONCLUSIONS.length, ...changes.map(({ conclusion }) => CONCLUSIONS.indexOf(conclusion)));
  const loss = ({ changes = [] }: AgentOutcome): number => Math.max(-2, ...changes.map(measureLoss));
  return outcomes.toSorted(
    (a, b) =>
      Number(isWorse(b)) - Number(isWorse(a)) ||
      EXITS.indexOf(a.exit) - EXITS.indexOf(b.exit) ||
      rank(a) - rank(b) ||
      loss(b) - loss(a),
  );
}

export function describeEstimate({ calls, costUsd, unpriced }: CostEstimate, maxCost: number): string {
  if (calls === 0) return 'No model call is needed.';
  const priced = `about ${dollars(costUsd)} at the prices of earlier runs (another model's will differ)`;
  const rest = unpriced > 0 ? `, plus ${count(unpriced, 'call')} whose price is not known` : '';
  const price = unpriced === calls ? 'whose price is not known' : `for ${priced}${rest}`;
  const limit = costUsd > maxCost ? `That is over --max-cost of $${maxCost}, so raise it` : `--max-cost is $${maxCost}`;
  return `Checking all agents takes ${count(calls, 'call')}, ${price}. ${limit}.`;
}

/** `quote` sets off what the user named. */
function lead(command: Command, outcomes: AgentOutcome[], quote: (text: string) => string): string[] {
  const say = (verb: string, isOne: (outcome: AgentOutcome) => boolean): string[] => {
    const names = outcomes.filter(isOne).map(({ name }) => quote(name));
    return names.length > 0
      ? [`${names.length} of ${count(outcomes.length, 'agent')} ${verb}: ${names.join(', ')}.`]
      : [];
  };
  const passed = outcomes.filter(({ exit }) => exit === 'fine').length;
  const hasRival = outcomes.some(({ changes = [] }) => changes.some(isAgainstRival));
  const doubts = [
    ...say(hasRival ? 'did worse than another version' : 'got worse', isWorse),
    ...say(
      hasRival ? 'may do worse than another version' : 'may have got worse',
      (outcome) => mayBeWorse(outcome) && !isWorse(outcome),
    ),
    ...say('could not be compared in full', (outcome) =>
      outcome.exit === 'fine' ? isUnknown(outcome) : outcome.exit === 'unfinished' && outcome.lacks === 'pairs',
    ),
    ...say('could not be checked', ({ error }) => error !== undefined),
    ...say('did not finish', ({ exit, error, lacks }) => exit === 'unfinished' && error === undefined && !lacks),
  ];
  if (command === 'validate') {
    const waiting = outcomes.filter(({ lacks }) => lacks === 'exam').map(({ name }) => quote(name));
    const rest =
      waiting.length > 0 ? ` so far. The exam, and so the verdict, is still to come for ${waiting.join(', ')}` : '';
    return [`${passed + waiting.length} of ${count(outcomes.length, 'agent')} passed${rest}.`, ...doubts];
  }
  if (outcomes.length === 0) return ['No agent is on a new model, so there is nothing to compare.'];
  return doubts.length > 0
    ? doubts
    : [`${count(outcomes.length, 'agent')} compared, and none was seen to ${hasRival ? 'do' : 'get'} worse.`];
}

function describeChange({ broken, fixed, total, exam }: AgentChange): string {
  const rates = exam && `; exam ${describeShare(exam.before)} to ${describeShare(exam.after)}`;
  return `${broken} broken, ${fixed} fixed, of ${total}${rates ?? ''}${exam?.judged ? ", by the judge's grades" : ''}`;
}

function tabulate(command: Command, outcomes: AgentOutcome[], quote: (text: string) => string): string[][] {
  const headings = [
    'Agent',
    command === 'validate' ? 'Verdict' : 'Current passes',
    'Change',
    'Compared',
    'Tasks',
    'Warnings',
  ];
  const rows = outcomes.flatMap(({ name, result = 'error', changes = [], warnings }) =>
    (changes.length > 0 ? changes : [undefined]).map((change) => [
      quote(name),
      result,
      change?.conclusion ?? '',
      change ? `${quote(change.of)} against ${quote(change.against)}` : '',
      change ? describeChange(change) : '',
      warnings ? String(warnings) : '',
    ]),
  );
  return [headings, ...rows].map((row) => row.filter((_, column) => rows.some((other) => other[column])));
}

function tabulatePlan(outcomes: AgentOutcome[]): string[][] {
  const price = ({ costUsd, unpriced }: CostEstimate): string => (unpriced > 0 ? 'not known' : dollars(costUsd));
  const rows = outcomes.map(({ name, estimate }) => [
    name,
    `${estimate?.calls ?? 'error'}`,
    estimate ? price(estimate) : '',
  ]);
  return [['Agent', 'Calls', 'About'], ...rows];
}

function addSpending(outcomes: AgentOutcome[]): Condensed['spending'] {
  const parts = outcomes.flatMap(({ spending }) => spending ?? []);
  return {
    calls: parts.reduce((sum, { calls }) => sum + calls, 0),
    usage: addUsage(...parts.map(({ usage }) => usage)),
    usageIncomplete: parts.some(({ usageIncomplete }) => usageIncomplete),
    costKnown: parts.every(({ costKnown }) => costKnown),
  };
}

function describeSpending({ calls, usage, usageIncomplete, costKnown }: Condensed['spending']): string {
  const amount = `${usageIncomplete ? 'at least ' : ''}${describeCost(usage, costKnown)}`;
  return `Cost: ${costKnown ? '' : 'unknown. '}${amount} in ${count(calls, 'call')}.`;
}

function listSkipped({ skipped }: AllRun): string[] {
  const byReason = [...groupBy(skipped, ({ reason }) => reason)];
  return byReason.map(([reason, agents]) => `Left out, as ${reason}: ${agents.map(({ name }) => name).join(', ')}.`);
}

function explain({ name, error, reasons = [], weakened = [], report }: AgentOutcome): string[] {
  const lines = [
    ...(error?.split('\n') ?? reasons).slice(0, MOST_REASONS).map((reason) => clip(oneLine(reason), 400)),
    ...weakened.map((sentence) => `May be weaker: ${sentence}`),
    ...(report ? [`Report: ${shortPath(report)}`] : []),
  ];
  return [`${name}:`, ...lines.map((line) => `  ${line}`)];
}

export function describeAll(command: Command, all: AllRun): { exit: ExitKind; json: object; text: string } {
  const { dryRun, estimate, maxCost, skipped } = all;
  const outcomes = sortWorstFirst(all.outcomes);
  const spending = addSpending(outcomes);
  const rows = dryRun ? tabulatePlan(outcomes) : tabulate(command, outcomes, String);
  const lines = [
    ...(dryRun ? [describeEstimate(estimate, maxCost)] : lead(command, outcomes, String)),
    ...(outcomes.length > 0 ? renderTextTable(rows) : []),
    ...outcomes.filter(needsReading).flatMap(explain),
    ...listSkipped(all),
    ...(outcomes.some(({ warnings }) => warnings)
      ? ["`agentspawn validate NAME` shows an agent's figures and warnings."]
      : []),
    ...(dryRun ? [] : [describeSpending(spending)]),
  ];
  const agents = outcomes.map(({ name, exit, json, changes, estimate: own }) => ({
    name,
    ...json,
    exitCode: EXIT[exit],
    changes,
    estimate: own,
  }));
  const cost = { known: spending.costKnown, spent: spending.usage };
  return {
    exit: EXITS.find((kind) => outcomes.some(({ exit }) => exit === kind)) ?? 'fine',
    json: { dryRun: dryRun || undefined, agents, skipped, estimate, calls: spending.calls, cost },
    text: lines.join('\n'),
  };
}

/** The table, then the usual summary of each agent that needs reading. */
export function renderAllSummary(command: Command, all: AllRun, setting: string[]): Summary {
  const outcomes = sortWorstFirst(all.outcomes);
  const [headings = [], ...rows] = tabulate(command, outcomes, (text) => code(text, 80));
  const title = [all.backend, ...setting.map((part) => code(part))].join(', ');
  const details = outcomes
    .filter(needsReading)
    .map(({ name, error = '', markdown }) => markdown ?? paragraphs(`## ${code(name)}: error`, code(error, 1200)));
  return {
    id: `${command} --all ${title}`,
    text: paragraphs(
      `## All agents on ${title}`,
      lead(command, outcomes, (text) => code(text, 80)).join(' '),
      table(headings, rows, rows.length),
      listSentences(listSkipped(all), Infinity, 1200),
      describeSpending(addSpending(outcomes)),
      ...details,
    ),
  };
}

export function renderAllJunit({ outcomes, backend }: AllRun): string {
  return joinJunitSuites(
    outcomes.map(({ name, junit, error = '' }) => junit ?? renderJunitError(`${name}.${backend}`, error)),
  );
}
