import { posix, relative } from 'node:path';
import { BACKENDS } from '../backends/registry.ts';
import { describeCopiedRows } from '../dataset/past-work.ts';
import { type TextTable, tabulateBreakdown } from '../formats/breakdown.ts';
import { CONFUSION_HEADINGS, tabulateConfusion } from '../formats/confusion.ts';
import { readPluginName } from '../formats/plugin.ts';
import { reviewDates } from '../formats/review-dates.ts';
import { resolveTools } from '../render/blueprint.ts';
import { listConditions } from '../render/conditions.ts';
import { listUnenforcedLimits } from '../render/unenforced.ts';
import { NO_EXAM, readWarnings, type VerdictRecord } from '../workspace/evidence.ts';
import { toText } from '../workspace/files.ts';
import { findForm } from '../workspace/forms.ts';
import { resolvePlace } from '../workspace/installs.ts';
import { qualifyName } from '../workspace/plugin.ts';
import { fillTemplate } from '../workspace/templates.ts';
import { bullets, clip, count, oneLine, shellWord } from '../workspace/text.ts';
import { findMarketplace } from './marketplace.ts';
import type { Ready } from './readiness.ts';
import { listWeakSpots } from './unattended.ts';

export const MANUALS = ['README.md', 'MAINTENANCE.md'];

const readPlugin = ({ agent, brief }: Ready): string | undefined => readPluginName(agent, brief.plugin).value;

function howToInstall({ agent, brief }: Ready, plugin: string): string {
  const root = resolvePlace(agent, { project: brief.plugin });
  const { name, entries, index, dir } = findMarketplace(root, plugin);
  const folder = posix.join(brief.plugin ?? '', relative(root, dir), '/');
  const id = `${entries?.[index]?.name ?? plugin}@${name}`;
  const source = folder.startsWith('~/')
    ? `~/${shellWord(folder.slice(2))}`
    : shellWord(/^\.{0,2}\//.test(folder) ? folder : `./${folder}`);
  return `In the workspace, run \`claude plugin marketplace add ${source}\` and \`claude plugin install ${id}\`; after a later delivery, \`claude plugin update ${id}\`.`;
}

export function howToStart(ready: Ready): string {
  const { brief, verdicts } = ready;
  const { target, projects, hosts } = brief;
  const plugin = readPlugin(ready);
  const name = qualifyName(brief.name, plugin);
  const { noun, isSubagent, isHostFile } = findForm(brief);
  const either = (words: string[]): string => words.map((word) => `\`${word}\``).join(' or ');
  const cli = either(hosts.map((host) => BACKENDS[host].command));
  if (isHostFile) return `Start a new ${cli} in ${either(projects)}. It loads the file by itself.`;
  const hasWrongPick = verdicts.flatMap(readWarnings).some(({ code }) => code === 'wrong-trigger');
  const picking = hasWrongPick ? '' : ', or let it be picked from its description';
  const asking = `and ask for it by name ("Use the ${name} ${noun} to …")${picking}.`;
  const trusting =
    isSubagent && hosts.some((host) => host === 'codex' || host === 'gemini')
      ? " Codex loads a project's agents once you trust the project, and Gemini once you acknowledge them, but only when it starts in the project's root."
      : '';
  return {
    standalone: `Run ${cli} in its folder${hosts.includes('claude') ? ': in one below it, Claude Code applies none of its limits or hooks' : ''}. The folder can be moved anywhere.`,
    project: `Start a new ${cli} in ${either(projects)}, ${asking}${trusting}`,
    user: `Start a new ${cli} in any folder, ${asking}`,
    plugin: `${plugin && howToInstall(ready, plugin)} Then start a new ${cli}, ${asking}`,
  }[target];
}

/** A label or a model's words stay text in Markdown. */
const cell = (text: string): string => oneLine(text).replace(/[\\|<>[\]`*]/g, '\\$&');

function renderTable({ headings, rows }: TextTable): string[] {
  const toLine = (cells: string[]): string => `| ${cells.map(cell).join(' | ')} |`;
  return rows.length > 0 ? ['', toLine(headings), `|${'---|'.repeat(headings.length)}`, ...rows.map(toLine)] : [];
}

function describeAccuracy(verdict: VerdictRecord, isOneOfSeveral: boolean): string {
  const { exam, environment } = verdict;
  const tables = [
    ...(exam ? tabulateBreakdown(exam, exam.total) : []),
    { headings: CONFUSION_HEADINGS, rows: tabulateConfusion(exam?.confusion ?? []) },
  ];
  return [
    `${isOneOfSeveral ? `On ${environment.backend}. ` : ''}${exam?.summary ?? NO_EXAM}`,
    ...listWeakSpots([verdict]).map(cell),
    ...tables.flatMap(renderTable),
  ].join('\n');
}

function describeRun(verdict: VerdictRecord): string {
  const { environment, at, cases, everyTime, baseline } = verdict;
  const weakSpots = listWeakSpots([verdict]);
  const { backend, cliVersions, models } = environment;
  const setting = [`${backend} ${cliVersions.join(', ')}`.trim(), ...models].join(', ');
  const facts = [
    `The suite's ${count(cases.length, 'case')} passed every hard check.`,
    ...(everyTime ? [everyTime] : []),
    ...(baseline ? [`Against the baseline, on the suite: ${baseline}.`] : []),
    ...readWarnings(verdict)
      .filter(({ text }) => !weakSpots.includes(text))
      .map(({ code, text }) => (code === 'overruled' ? cell(text) : text)),
  ];
  return `On ${at.slice(0, 10) || 'another machine'}, with ${setting}:\n\n${bullets(facts)}`;
}

/** README.md and MAINTENANCE.md, written from the brief and the results. */
export function renderManuals(ready: Ready): Record<string, string> {
  const { brief, suite, source, verdicts } = ready;
  const { isSubagent, usage, definition, sourceWording } = findForm(brief);
  const examples = suite.cases.filter(({ kind }) => kind === 'representative').slice(0, 3);
  const reviews = source.files
    .filter(({ path }) => path.endsWith('.md'))
    .flatMap(({ path, content }) =>
      reviewDates(toText(content)).map(({ month, line }) => `${month}: ${path}, line ${line}`),
    );
  const values = {
    name: brief.name,
    summary: brief.summary,
    source: sourceWording,
    definition,
    start: [howToStart(ready), ...describeCopiedRows(ready).map(cell)].join('\n\n'),
    usage: fillTemplate(usage, {
      name: brief.name,
      tools: resolveTools(ready).join(', ') || 'none',
    }).trimEnd(),
    examples: examples
      .map(({ turns }) =>
        `${isSubagent ? `Use the ${qualifyName(brief.name, readPlugin(ready))} agent on this: ` : ''}${clip(turns[0]?.prompt ?? '', 600)}`.replace(
          /^/gm,
          '> ',
        ),
      )
      .join('\n\n'),
    accuracy: verdicts.map((verdict) => describeAccuracy(verdict, verdicts.length > 1)).join('\n\n'),
    evidence: verdicts.map(describeRun).join('\n\n'),
    residuals: bullets([
      `Inputs unlike the cases in evals/test-cases.md${suite.examples ? ' and the rows of the exam' : ''} were not tested.`,
      ...listUnenforcedLimits(ready)
        .map(({ message }) => message)
        .filter((message) => !verdicts.some(({ warnings }) => warnings.includes(message))),
      ...listConditions(ready, readPlugin(ready)),
      ...brief.failures.flatMap(({ what, residual }) => (residual ? `${what.replace(/\.$/, '')}: ${residual}` : [])),
    ]),
    symptoms: brief.failures
      .map(
        ({ what, prevented_by, checked_by }) =>
          `| ${[what, prevented_by.join(', '), checked_by.join(', ')].map(cell).join(' | ')} |`,
      )
      .join('\n'),
    reviews: reviews.length > 0 ? bullets(reviews.sort()) : 'No fact carries a review date.',
  };
  return Object.fromEntries(MANUALS.map((manual) => [manual, fillTemplate(manual, values)]));
}
