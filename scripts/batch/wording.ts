// The prompt for each row: the user's, or else the one that the exam measured.
import { join } from 'node:path';
import { readHeldOut } from '../dataset/examples.ts';
import { PLACEHOLDER } from '../formats/placeholder-syntax.ts';
import { findPlaceholders } from '../formats/placeholders.ts';
import { readSuite } from '../formats/suite.ts';
import { findColumn, type Table } from '../formats/table.ts';
import { type Agent, DEFINITION, listAgents } from '../workspace/agent.ts';
import { Failure } from '../workspace/failure.ts';

export interface ExamWording {
  template: string;
  /** The column that named a row's file, or else the one that held its text. */
  column: string;
  hasFiles: boolean;
}

function findOwner(workspace: string, file: string): Agent | undefined {
  return listAgents(workspace).find(({ dir }) => join(dir, DEFINITION) === file);
}

/** Whether the agent with this main file was tested among more files than a row's own. */
export function hasStartingFiles(workspace: string, file: string): boolean {
  const agent = findOwner(workspace, file);
  const { fixture, repo, examples } = (agent && readSuite(agent).value) ?? {};
  return Boolean(fixture ?? repo) || Object.keys(examples?.files ?? {}).length > 0;
}

/** `file` is the agent's main file. Nothing where the exam gave a row more than one prompt can: further turns, or files of the suite. */
export function readExamWording(workspace: string, file: string): ExamWording | undefined {
  const agent = findOwner(workspace, file);
  const exam = agent && readSuite(agent).value?.examples;
  const [turn, second] = exam?.turns ?? [];
  if (!agent || !exam || !turn || second || exam.user || Object.keys(exam.files).length > 0) return undefined;
  const rows = readHeldOut(agent).value;
  if (!rows || rows.history) return undefined;
  return { template: turn.prompt, column: rows.files?.column ?? rows.input, hasFiles: rows.files !== undefined };
}

/** With the exam's name for a row's file changed to the one that it has here. */
export function adaptWording(exam: ExamWording | undefined, column: string): string {
  if (!exam) return `{{${column}}}`;
  return exam.template.replace(PLACEHOLDER, (whole: string, name: string) =>
    findColumn([exam.column], name.trim()) ? `{{${column}}}` : whole,
  );
}

/** Where each call finds a file in its folder, the prompt need not name a column. */
export function checkTemplate(template: string, { columns }: Table, placesFiles = false): void {
  const names = findPlaceholders(template);
  const unknown = names.find((name) => !findColumn(columns, name));
  if ((names.length > 0 || placesFiles) && !unknown) return;
  const found = unknown
    ? `The table has no column "${unknown}".`
    : 'The prompt names no column, so every row would get the same one.';
  throw new Failure(
    'usage',
    `${found} In --prompt, write one of: ${columns.map((column) => `{{${column}}}`).join(', ')}.`,
  );
}
