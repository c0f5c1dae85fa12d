// Turns what `--each`, `--files` and `--prompt` name into rows, their files and their prompt.
import { readTable } from '../dataset/tables/read.ts';
import { requireValid } from '../formats/finding.ts';
import { findPlaceholders } from '../formats/placeholders.ts';
import { findColumn, type Table } from '../formats/table.ts';
import { Failure } from '../workspace/failure.ts';
import { statIfPresent } from '../workspace/files.ts';
import { shortPath } from '../workspace/paths.ts';
import { type Inbox, openInbox } from './inbox.ts';
import { isOutputPath } from './journal.ts';
import { adaptWording, checkTemplate, type ExamWording } from './wording.ts';

const NO_STARTING_FILES =
  "The agent's trials began with the suite's files, and these calls do not, so its rate may not hold. Put what it needs into its docs/.";

export interface BatchSource {
  each: string;
  files?: string;
  out: string;
  prompt?: string;
  exam?: ExamWording;
  /** Whether its trials began in a fixture or a repository. */
  hasStartingFiles?: boolean;
  /** Whether the agent has a tool that opens a file. */
  canReadFiles(): Promise<boolean>;
  /** For what the table's reader could not settle, such as an error cell, and for what a call will lack. */
  warn?(message: string): void;
}

export interface BatchInput {
  table: Table;
  template: string;
  inbox?: Inbox;
}

async function readRows({ each, out, prompt, exam, warn }: BatchSource): Promise<Table> {
  if (isOutputPath(out, each))
    throw new Failure('usage', `${shortPath(each)} is the input, and would be replaced. Give --out another path.`);
  const loaded = await readTable(each, findPlaceholders(prompt ?? exam?.template ?? '')[0]);
  const table = requireValid(loaded);
  for (const { message } of loaded.findings) warn?.(message);
  return table;
}

async function readWithoutFiles(source: BatchSource): Promise<BatchInput> {
  const { prompt, exam } = source;
  if (!prompt && exam?.hasFiles)
    throw new Failure('usage', "This agent reads files. Name their folder with --files, or in the table's place.");
  const template = prompt ?? exam?.template;
  if (!template) throw new Failure('usage', "--each needs a prompt for this agent, as in --prompt '{{Message}}'.");
  const table = await readRows(source);
  checkTemplate(template, table);
  return { table, template };
}

export async function readInput(source: BatchSource): Promise<BatchInput> {
  const { each, files, out, prompt, exam } = source;
  const isFolder = statIfPresent(each)?.isDirectory();
  if (isFolder && files) throw new Failure('usage', '--files goes with a table. For a folder, leave it out.');
  if (!isFolder && !files) return readWithoutFiles(source);

  const given = isFolder ? undefined : await readRows(source);
  const named = findPlaceholders(prompt ?? exam?.template ?? '');
  const { table, ...found } = openInbox(files ?? each, out, given, named);
  // An agent whose exam gave it a text gets the file's text in that place, unless the table fills it.
  const isFilled = exam && !exam.hasFiles && given && findColumn(given.columns, exam.column);
  const template = prompt ?? (isFilled ? exam.template : adaptWording(exam, found.column));
  const givesText = (!prompt && exam?.hasFiles === false && !isFilled) || !(await source.canReadFiles());
  checkTemplate(template, table, true);
  if (givesText && !findColumn(findPlaceholders(template), found.column))
    throw new Failure('usage', `This agent is given only text. In --prompt, write {{${found.column}}} for the file's.`);
  if (!givesText && source.hasStartingFiles) source.warn?.(NO_STARTING_FILES);
  return { table, template, inbox: { ...found, givesText } };
}
