// An exam must be able to tell a right answer from a wrong one, and must not hand the agent the right one.

import { type LabelColumns, listInputs, listLabels, listRightAnswers } from '../dataset/columns.ts';
import { type Examples, FEWEST_ROWS, type Row } from '../dataset/examples.ts';
import { countLabels } from '../dataset/groups.ts';
import { sampleRows } from '../dataset/rows.ts';
import { error, type FileFinding, warning } from '../formats/finding.ts';
import { listGivenTexts } from '../formats/placeholders.ts';
import { passesOnSilence } from '../formats/suite-sections.ts';
import { findColumn } from '../formats/table.ts';
import { type Exam, listUsedColumns } from './exam-columns.ts';
import { areNamedByLabel } from './exam-file-names.ts';
import { givesLabelAway, quotesAnswers } from './exam-giveaway.ts';
import { checksColumn, passesEveryLabel, passesWrongLabel } from './exam-wrong-labels.ts';

/** Once the last check on the answer is over, a turn may tell it. */
function findGivenAnswers(exam: Exam, answer: string, lastTurn: number): FileFinding[] {
  const { suite, template, examples } = exam;
  const place = { file: suite.file, line: template.line };
  const given = listGivenTexts({ ...template, turns: template.turns.slice(0, lastTurn + 1) });
  // The held-out rows are also judged alone, since the builder may edit the others.
  const heldOut = sampleRows(examples.heldOut);
  const all = [...heldOut, ...sampleRows(examples.practice)];
  const samples = heldOut.length >= FEWEST_ROWS ? [heldOut, all] : [all];
  // Where code checks the answer, copying it out of the input may be the job.
  const isJudged = template.turns
    .flatMap(({ checks }) => checks)
    .every((check) => check.kind === 'judge' || !checksColumn(exam, check, answer));
  return listUsedColumns(examples, given).flatMap((column) => {
    const message = `\`{{${column}}}\` gives the agent the answer that it is checked on. Use it only in checks.`;
    if (column === answer) return error(place, 'label-given', message);
    if (findColumn(suite.allowedColumns?.names ?? [], column)) return [];
    const override = `If new work comes with it too, add \`allow-columns: [${column}]\` to the front matter.`;
    if (isJudged && samples.some((rows) => quotesAnswers(rows, column, answer))) {
      const quoted = `\`{{${column}}}\` holds the text of \`{{${answer}}}\`, so the agent could copy it. Give it a column with only what came before the answer.`;
      return error(place, 'label-given', `${quoted} ${override}`);
    }
    if (listInputs(examples).includes(column)) return [];
    const isFile = column === examples.files?.column;
    const isGiven = (rows: Row[]): boolean =>
      givesLabelAway(rows, column, answer) || (isFile && areNamedByLabel(rows, column, answer));
    if (!samples.some(isGiven)) return [];
    const ofFiles = `The files' names or folders give away \`{{${answer}}}\`. Put the files in one folder, under names that say nothing, and split again, which moves no row.`;
    return error(place, 'label-given', `${isFile ? ofFiles : message} ${override}`);
  });
}

/** The share of the exam's rows in which the commonest answer is right. */
function measureCommonest({ heldOut, practice }: Examples, columns: LabelColumns): number {
  const rows = heldOut.length >= FEWEST_ROWS ? heldOut : [...heldOut, ...practice];
  const counts = countLabels(rows.flatMap((row) => listRightAnswers(row, columns)));
  return rows.length < 2 ? 0 : [...counts.values()].reduce((most, size) => Math.max(most, size), 0) / rows.length;
}

/** The floor is that of all the labels together, so it does not show one that needs no skill. */
function findLopsidedLabels({ suite, template, examples }: Exam, goal: number): FileFinding[] {
  return (examples.labels ?? []).flatMap((label) => {
    const percent = Math.floor(100 * measureCommonest(examples, { label, readsLists: examples.readsLists }) + 1e-9);
    const message = `One value of \`{{${label}}}\` is right in ${percent}% of the exam's rows, so an agent that always gives it could meet the goal of ${goal}%. If the other values matter, add rows that have them.`;
    return percent >= goal ? warning({ file: suite.file, line: template.line }, 'lopsided-label', message) : [];
  });
}

function findSingleLabel({ suite, template, examples }: Exam): FileFinding[] {
  if (measureCommonest(examples, examples) < 1) return [];
  const names = listLabels(examples)
    .map((label) => `\`{{${label}}}\``)
    .join(' and ');
  const message = `Every row of the exam has the same ${names}, so an agent that always gives it would pass. Add rows with other labels. A row with a blank label is left out, so write a word such as "none" in those cells and split the table again.`;
  return [error({ file: suite.file, line: template.line }, 'one-label', message)];
}

function findLooseChecks(exam: Exam, label: string): FileFinding[] {
  const first = exam.template.turns.flatMap(({ checks }) => checks).find((check) => checksColumn(exam, check, label));
  const place = { file: exam.suite.file, line: first?.line ?? exam.template.line };
  const fix = `Write \`\`reply is \`{{${label}}}\` \`\`, or match a whole line that only the answer can have.`;
  if (passesWrongLabel(exam, label)) {
    const message = `A wrong label would pass this check, as when one label contains another. ${fix}`;
    return [error(place, 'wrong-label-passes', message)];
  }
  const message = `A reply that lists every label would pass this check. ${fix}`;
  return passesEveryLabel(exam, label) ? [warning(place, 'loose-label', message)] : [];
}

/** It takes a section that every row can fill. */
export function lintLabels(exam: Exam, goal = 100): FileFinding[] {
  const { suite, template, examples } = exam;
  const labels = listLabels(examples);
  const written = examples.modelWritten ? findColumn(examples.columns, 'expect') : undefined;
  // The parser has already reported a section that an idle agent passes.
  if (passesOnSilence(template)) return [];
  const findLastTurn = (answer: string): number =>
    template.turns.findLastIndex(({ checks }) => checks.some((check) => checksColumn(exam, check, answer)));
  const answers = labels.length > 0 || written === undefined ? labels : [written];
  const unchecked = answers.filter((answer) => findLastTurn(answer) < 0);
  if (unchecked.length > 0)
    return unchecked.map((answer) => {
      const message = `No check uses \`{{${answer}}}\`, so a wrong answer could count as right. Add one that does.`;
      return error({ file: suite.file, line: template.line }, 'label-unchecked', message);
    });
  const found = answers.flatMap((answer) => findGivenAnswers(exam, answer, findLastTurn(answer)));
  // One column may give several labels away.
  const given = [...new Map(found.map((finding) => [finding.message, finding])).values()];
  if (labels.length === 0) return given;
  const first = given.length > 0 ? given : findSingleLabel(exam);
  return [
    ...(first.length > 0 ? first : findLopsidedLabels(exam, goal)),
    ...labels.flatMap((label) => findLooseChecks(exam, label)),
  ];
}
