// The floor and the rules about labels know the right answer only as the split's label. Without one, they are all off.
import { listInputs } from '../dataset/columns.ts';
import type { Examples } from '../dataset/examples.ts';
import { listGivenColumns } from '../dataset/files/row-file.ts';
import { foldCell, readCell } from '../dataset/groups.ts';
import { isNegative } from '../formats/checks.ts';
import { error, type FileFinding } from '../formats/finding.ts';
import { listGivenTexts } from '../formats/placeholders.ts';
import { shellWord } from '../workspace/text.ts';
import { type Exam, listUsedColumns } from './exam-columns.ts';

/** What a check wants and the agent has not been given by that turn. A column that is only forbidden is no answer. */
function listAnswerColumns({ template, examples }: Exam): { column: string; line: number }[] {
  return template.turns.flatMap(({ checks }, turn) => {
    const given = listUsedColumns(examples, listGivenTexts({ ...template, turns: template.turns.slice(0, turn + 1) }));
    return checks
      .filter((check) => !isNegative(check))
      .flatMap(({ args, line }) => listUsedColumns(examples, args).map((column) => ({ column, line })))
      .filter(({ column }) => !listInputs(examples).includes(column) && !given.includes(column));
  });
}

/** A blank label would leave its row out, and a label that never differs is an error. */
function suitsAsLabel({ heldOut, practice }: Examples, column: string): boolean {
  const values = new Set([...heldOut, ...practice].map((row) => foldCell(readCell(row, column))));
  return values.size > 1 && !values.has('');
}

export function lintUnnamedLabel(exam: Exam, agentName: string): FileFinding[] {
  const { suite, examples } = exam;
  // With a solution, the columns in a check name tests, and the proof shows that doing nothing fails them.
  if (examples.label !== undefined || examples.modelWritten || examples.history || exam.template.solution) return [];
  const answers = listAnswerColumns(exam);
  const [first] = answers;
  if (!first) return [];
  const columns = [...new Set(answers.map(({ column }) => column))];
  const suited = columns.filter((column) => suitsAsLabel(examples, column));
  const flags = [
    ...listGivenColumns(examples).map((input) => `--input ${shellWord(input)}`),
    ...(examples.files ? ['--files <folder>'] : []),
    ...(suited.length > 0 ? suited : [first.column]).map((label) => `--label ${shellWord(label)}`),
  ];
  const command = `agentspawn examples ${agentName} <table> ${flags.join(' ')}`;
  const message = `The checks take the right answer from ${columns.map((column) => `\`{{${column}}}\``).join(', ')}, but the table was split without --label, so an agent that always gives the commonest answer could pass. Split the same table again, which moves no row: \`${command}\`.`;
  return [error({ file: suite.file, line: first.line }, 'label-unnamed', message)];
}
