// An exam must be able to tell a right answer from a wrong one, and must not hand the agent the right one.

import { FEWEST_ROWS } from '../dataset/examples.ts';
import { sampleRows } from '../dataset/rows.ts';
import { error, type FileFinding, warning } from '../formats/finding.ts';
import { listGivenTexts } from '../formats/placeholders.ts';
import { passesOnSilence } from '../formats/suite-sections.ts';
import { findColumn } from '../formats/table.ts';
import { type Exam, listUsedColumns } from './exam-columns.ts';
import { givesLabelAway } from './exam-giveaway.ts';
import { checksColumn, passesEveryLabel, passesWrongLabel } from './exam-wrong-labels.ts';

/** Once the last check on the answer is over, a turn may tell it. */
function findGivenAnswers({ suite, template, examples }: Exam, answer: string, lastTurn: number): FileFinding[] {
  const place = { file: suite.file, line: template.line };
  const given = listGivenTexts({ ...template, turns: template.turns.slice(0, lastTurn + 1) });
  // The held-out rows are also judged alone, since the builder may edit the others.
  const heldOut = sampleRows(examples.heldOut);
  const all = [...heldOut, ...sampleRows(examples.practice)];
  const samples = heldOut.length >= FEWEST_ROWS ? [heldOut, all] : [all];
  return listUsedColumns(examples, given).flatMap((column) => {
    const message = `\`{{${column}}}\` gives the agent the answer that it is checked on. Use it only in checks.`;
    if (column === answer) return error(place, 'label-given', message);
    if (column === examples.input || findColumn(suite.allowedColumns?.names ?? [], column)) return [];
    if (!samples.some((rows) => givesLabelAway(rows, column, answer))) return [];
    const override = `If new work comes with it too, add \`allow-columns: [${column}]\` to the front matter.`;
    const ofFiles = `The files' names or folders give away \`{{${answer}}}\`. Put the files in one folder, under names that say nothing, and split again, which moves no row.`;
    return error(place, 'label-given', `${column === examples.files?.column ? ofFiles : message} ${override}`);
  });
}

function findSingleLabel({ suite, template, examples: { heldOut, practice } }: Exam, label: string): FileFinding[] {
  const rows = heldOut.length >= FEWEST_ROWS ? heldOut : [...heldOut, ...practice];
  if (rows.length < 2 || rows.some((row) => row[label] !== rows[0]?.[label])) return [];
  const message = `Every row of the exam has the same \`{{${label}}}\`, so an agent that always gives it would pass. Add rows with other labels. A row with a blank label is left out, so write a word such as "none" in those cells and split the table again.`;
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
export function lintLabels(exam: Exam): FileFinding[] {
  const { suite, template, examples } = exam;
  const { label } = examples;
  const answer = label ?? (examples.modelWritten ? findColumn(examples.columns, 'expect') : undefined);
  // The parser has already reported a section that an idle agent passes.
  if (answer === undefined || passesOnSilence(template)) return [];
  const lastTurn = template.turns.findLastIndex(({ checks }) =>
    checks.some((check) => checksColumn(exam, check, answer)),
  );
  if (lastTurn < 0) {
    const message = `No check uses \`{{${answer}}}\`, so a wrong answer could count as right. Add one that does.`;
    return [error({ file: suite.file, line: template.line }, 'label-unchecked', message)];
  }
  const given = findGivenAnswers(exam, answer, lastTurn);
  if (label === undefined) return given;
  return [...(given.length > 0 ? given : findSingleLabel(exam, label)), ...findLooseChecks(exam, label)];
}
