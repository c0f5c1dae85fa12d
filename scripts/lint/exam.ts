import type { Design } from '../agent/load.ts';
import { type Examples, FEWEST_ROWS, suggestGoal } from '../dataset/examples.ts';
import { describeSplitFlaws, findSplitFlaws } from '../dataset/older-split.ts';
import { hasKind, listExamRows } from '../dataset/rows.ts';
import { suggestChecks, suggestPrompt } from '../dataset/suggest.ts';
import type { Brief } from '../formats/brief.ts';
import { error, type FileFinding, isError, type Place, warning } from '../formats/finding.ts';
import { findPlaceholders } from '../formats/placeholders.ts';
import type { Suite } from '../formats/suite.ts';
import { findColumn } from '../formats/table.ts';
import type { Tier } from '../formats/tiers.ts';
import { findForm } from '../workspace/forms.ts';
import { count } from '../workspace/text.ts';
import { lintColumns } from './exam-columns.ts';
import { lintLabels } from './exam-labels.ts';
import { lintRows } from './exam-rows.ts';
import { lintUnnamedLabel } from './exam-unnamed-label.ts';
import { lintFields } from './fields.ts';
import { lintRowSolutions } from './solutions.ts';

/** With all of n rows right, the 95% Wilson interval starts at n / (n + z²). */
const Z_SQUARED = 1.959964 ** 2;

export interface ExamParts extends Partial<Design> {
  suite: Suite;
  /** Where the brief has its goal, or should have it. */
  goalPlace: Place;
}

function suggestSection(examples: Examples): string {
  if (examples.history)
    return '"- ref: {{parent}}", "- solution: {{commit}}", "- hidden: test/**", "> {{task}}" and a check such as "- run `npm test` succeeds"';
  const checks = suggestChecks(examples).map((check) => `"- ${check}"`);
  return `"> ${suggestPrompt(examples).join(' ')}" and ${checks.length > 1 ? 'checks' : 'a check'} such as ${checks.join(', ')}`;
}

/** An exam needs rows, a section and a goal. Each is of no use without the others. */
function findMissingParts({ brief, suite, examples, goalPlace }: ExamParts): FileFinding[] {
  const place = { file: suite.file, line: suite.examples?.line ?? 1 };
  const findings: FileFinding[] = [];
  if (suite.examples && !examples) {
    const command = `agentspawn examples ${brief?.name ?? '<name>'}`;
    const fix = suite.examples.solution
      ? `Find them in the history with \`${command} --from-git --allow-run\`.`
      : `Split a table with \`${command} <table> --input <column> --label <column>\`, or have rows written with \`--write 40\`.`;
    findings.push(error(place, 'examples', `\`## Examples\` has no rows. ${fix}`));
  }
  if (examples && !suite.examples) {
    const message = `The agent has example rows, and nothing says how to run them. Add \`## Examples\`, with ${suggestSection(examples)}.`;
    findings.push(error(place, 'examples', message));
  }
  if (suite.examples && brief && brief.goal === undefined) {
    const message = `The exam has no goal. Add the percentage of rows that must be right, such as \`goal: ${suggestGoal(examples)}\`.`;
    findings.push(error(goalPlace, 'goal', message));
  }
  if (!suite.examples && brief?.goal !== undefined) {
    const message = 'Nothing measures this goal. Add `## Examples` to the suite, or remove `goal`.';
    findings.push(error(goalPlace, 'goal', message));
  }
  return findings;
}

function lintBaseline(
  { file, baseline, hasPlainBaseline, examples: template }: Suite,
  examples?: Examples,
  brief?: Brief,
): FileFinding[] {
  const conflict =
    '`baseline: plain` gives the baseline no prompt, and `## Baseline` gives it one. Remove one of the two.';
  if (hasPlainBaseline && baseline !== undefined) return [error({ file, line: 1 }, 'baseline', conflict)];
  if (baseline === undefined || (!template && brief && findForm(brief).joinsConversation)) return [];
  const place = { file, line: template?.line ?? 1 };
  if (!template)
    return [warning(place, 'baseline', 'Only the exam uses `## Baseline`. Add `## Examples`, or remove it.')];
  const name = findPlaceholders(baseline).find((other) => findColumn(examples?.columns ?? [], other));
  const message = `\`{{${name}}}\` is not filled in under \`## Baseline\`. Remove it: the baseline gets each row as the agent does.`;
  return name ? [error(place, 'baseline', message)] : [];
}

/** Marks correct a judge, so without one the brief would promise a check that never happens. */
export function lintReview(place: Place, { examples: template }: Suite, brief?: Brief): FileFinding[] {
  if (brief?.review === undefined || (template && hasKind(template, 'judge', 'expect'))) return [];
  const message =
    '`review:` is for an exam that a model judges. Add a `judge:` check under `## Examples`, or remove `review`.';
  return [error(place, 'review', message)];
}

function findTooFewRows(place: Place, rows: number): FileFinding[] {
  const message = `The exam has ${count(rows, 'held-out row')}, and a verdict needs ${FEWEST_ROWS}. Add more with \`agentspawn examples\`.`;
  return rows < FEWEST_ROWS ? [warning(place, 'too-few-rows', message)] : [];
}

function findUnreachableGoal(place: Place, rows: number, { tier, goal }: { tier: Tier; goal?: number }): FileFinding[] {
  if (tier !== 3 || goal === undefined) return [];
  const needed = Math.ceil((Z_SQUARED * goal) / (100 - goal));
  const fix = goal === 100 ? 'Lower the goal.' : `Hold out at least ${needed}, or lower the goal.`;
  const message = `At Tier 3 the interval's lower end must reach ${goal}%. With ${count(rows, 'held-out row')} it cannot, even if all are right. ${fix}`;
  return rows < needed ? [warning(place, 'goal', message)] : [];
}

/** No finding quotes a cell, since the builder reads them. */
export function lintExam(parts: ExamParts): FileFinding[] {
  const { brief, suite, fixture, examples, goalPlace } = parts;
  const findings = [...findMissingParts(parts), ...lintBaseline(suite, examples, parts.brief)];
  if (!suite.examples || !examples) return findings;
  const exam = { suite, template: suite.examples, examples };
  const columnFindings = lintColumns(exam);
  const canFill = !columnFindings.some(isError) && suite.examples.turns.length > 0;
  const rowFindings = canFill && fixture ? lintRows(exam, fixture, parts.repository) : [];
  const ofFields = lintFields(exam);
  const ofLabels = canFill && fixture && !rowFindings.some(isError) ? lintLabels(exam, brief?.goal) : [];
  const rows = listExamRows(examples, suite.examples).length;
  const place = { file: suite.file, line: suite.examples.line };
  const flaws = findSplitFlaws(examples, suite.examples);
  return [
    ...findings,
    ...columnFindings,
    ...rowFindings,
    ...ofFields,
    ...lintRowSolutions(exam),
    ...lintUnnamedLabel(exam, brief?.name ?? '<name>'),
    // The finding on a field already names the check to write instead.
    ...ofLabels.filter(({ rule, line }) => rule !== 'loose-label' || !ofFields.some((other) => other.line === line)),
    ...findTooFewRows(place, rows),
    ...(flaws ? [warning(place, 'look-alikes', describeSplitFlaws(flaws))] : []),
    ...(brief ? findUnreachableGoal(goalPlace, rows, brief) : []),
  ];
}
