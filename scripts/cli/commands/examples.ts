import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { describeBilling } from '../../backends/billing.ts';
import { refuseConversationSandbox } from '../../backends/conversation.ts';
import { cleanTable, requireColumn } from '../../dataset/clean.ts';
import { countRows } from '../../dataset/counts.ts';
import { PRACTICE, readExamples } from '../../dataset/examples.ts';
import { readCell } from '../../dataset/groups.ts';
import { readPractisedInputs } from '../../dataset/practised.ts';
import { sampleAcrossLabels } from '../../dataset/sample.ts';
import { findSeenInputs } from '../../dataset/seen/seen.ts';
import { noteTablePath } from '../../dataset/seen/table-paths.ts';
import { addRows, refuseMixing, revealRows, type Split } from '../../dataset/split.ts';
import { readSplit, refuseForeignPractice, writeSplit } from '../../dataset/store.ts';
import { readTable } from '../../dataset/tables/read.ts';
import { askForRows, readJob, WRITER_MODEL, WRITTEN_COLUMNS } from '../../dataset/write.ts';
import { readBrief } from '../../formats/brief.ts';
import { requireValid } from '../../formats/finding.ts';
import { parseEcho } from '../../formats/mock-replies.ts';
import { listPlaceholders } from '../../formats/placeholders.ts';
import { readSuite } from '../../formats/suite.ts';
import { type Row, renameColumns, type Table } from '../../formats/table.ts';
import { openWriter } from '../../index.ts';
import {
  describeNextSteps,
  describeRowSample,
  describeSides,
  describeUnusedShare,
  describeWeaknesses,
  isLarge,
} from '../../report/examples.ts';
import { type Agent, SUITE } from '../../workspace/agent.ts';
import { Failure } from '../../workspace/failure.ts';
import { withLock } from '../../workspace/lock.ts';
import { isInside, resolveFrom } from '../../workspace/paths.ts';
import { programPath } from '../../workspace/records.ts';
import { count } from '../../workspace/text.ts';
import { findAgent } from '../agents.ts';
import { type Answer, note } from '../answer.ts';
import { interruption } from '../signals.ts';

interface Options {
  input?: string;
  label?: string;
  group?: string;
  time?: string;
  heldOut?: number;
  write?: number;
  reveal?: boolean;
  sample?: number;
}

/** What one use of the command does to the examples. */
interface Change {
  split: Split;
  summary: string;
  rows: number;
  duplicates?: number;
  warnings: string[];
}

const showWarnings = (warnings: string[]): string[] => warnings.map((warning) => `Warning: ${warning}`);

function requirePlaceholders(agent: Agent, columns: string[]): void {
  const section = readSuite(agent).value?.examples;
  const names = section ? listPlaceholders(section).filter((name) => !parseEcho(name)) : [];
  for (const name of names) requireColumn(columns, name, `{{${name}}} in ${SUITE}`);
}

async function openTable(
  agent: Agent,
  path: string,
  input?: string,
  known?: Row[],
): Promise<{ table: Table; warnings: string[] }> {
  const file = resolveFrom(process.cwd(), path);
  const loaded = await readTable(file, input, known);
  const table = requireValid(loaded);
  const warnings = loaded.findings.map(({ message }) => message);
  if (isInside(realpathSync(agent.dir), realpathSync(file)))
    warnings.push("The table is inside the agent's folder, where its builder can read every row. Move it out.");
  return { table, warnings };
}

async function look(agent: Agent, path: string): Promise<Answer> {
  const { table, warnings } = await openTable(agent, path);
  const lines = [
    `${count(table.rows.length, 'row')}, with the columns: ${table.columns.join(', ')}.`,
    ...showWarnings(warnings),
    'Nothing changed. To split it, add --input <the column that the agent is given> and --label <the right answer>.',
  ];
  return { json: { rows: table.rows.length, columns: table.columns, warnings }, text: lines.join('\n') };
}

/** A function of its own, so that the table as it was read is freed before the split. */
async function readBatch(
  agent: Agent,
  old: Split | undefined,
  path: string,
  input: string,
  options: Options,
): Promise<ReturnType<typeof cleanTable> & { rows: number }> {
  const earlier = old && [...old.practice, ...old.heldOut];
  const opened = await openTable(agent, path, input, earlier);
  const table = renameColumns(opened.table, old?.columns ?? []);
  const running = old?.heldOut.length ? old : undefined;
  const { label = running?.label, group = running?.group, time = running?.time } = options;
  const cleaned = cleanTable(table, { file: path, input, label, group, time }, earlier);
  requirePlaceholders(agent, table.columns);
  return { ...cleaned, rows: table.rows.length, warnings: [...opened.warnings, ...cleaned.warnings] };
}

async function splitTable(
  agent: Agent,
  old: Split | undefined,
  path: string,
  input: string,
  options: Options,
): Promise<Change> {
  const { batch, rows, duplicates, warnings: ofTable } = await readBatch(agent, old, path, input, options);
  noteTablePath(agent, resolveFrom(process.cwd(), path));
  const practised = readPractisedInputs(agent, undefined);
  const held = options.heldOut === undefined ? (old?.heldOut ?? []).map((row) => readCell(row, old?.input)) : [];
  const seen = held.length > 0 ? findSeenInputs(agent, held, old) : undefined;
  const { split, alreadySplit, warnings } = addRows(old, batch, options.heldOut, practised, seen);
  if (options.heldOut !== undefined && alreadySplit > 0) warnings.push(describeUnusedShare(alreadySplit));
  const repeats = duplicates > 0 ? `, with ${count(duplicates, 'repeat')} of an input` : '';
  const summary = `Read ${count(rows, 'row')}${repeats}.`;
  return { split, summary, rows, duplicates, warnings: [...ofTable, ...warnings] };
}

async function writeRows(agent: Agent, old: Split | undefined, total: number): Promise<Change> {
  refuseConversationSandbox();
  refuseMixing(old, true);
  if (!old && existsSync(join(agent.dir, PRACTICE))) refuseForeignPractice(agent);
  requirePlaceholders(agent, WRITTEN_COLUMNS);
  const documents = readJob(agent);
  const known = old ? [...old.practice, ...old.heldOut].map((row) => readCell(row, old.input)) : [];
  const writer = await openWriter(agent, { signal: interruption(), onWait: note });
  for (const line of describeBilling('claude', WRITER_MODEL)) note(line);
  note(`A separate model call is writing ${count(total, 'row')}.`);
  const batch = await askForRows(documents, total, known, writer.ask);
  const summary = `Added ${count(total, 'model-written row')}, in ${count(writer.countCalls(), 'call')}. Real work may differ from them.`;
  return { ...addRows(old, batch, 100, readPractisedInputs(agent, undefined)), summary, rows: total };
}

function reveal(agent: Agent, old: Split | undefined): Change {
  if (!old) throw new Failure('usage', `${agent.name} has no held-out rows. Split a table first, or use --write.`);
  const rows = old.heldOut.length;
  return { split: revealRows(old), summary: `The exam is over: revealed ${count(rows, 'row')}.`, rows, warnings: [] };
}

function report(agent: Agent, { split, summary, rows, duplicates = 0, warnings: found }: Change): Answer {
  const template = readSuite(agent).value?.examples;
  const counts = countRows(split, readPractisedInputs(agent, undefined), template);
  const warnings = [...found, ...describeWeaknesses(split, counts)];
  const has = { section: Boolean(template), goal: readBrief(agent).value?.goal !== undefined };
  const totals = [
    summary,
    ...describeSides(counts, isLarge(split) ? agent.name : undefined),
    ...showWarnings(warnings),
  ];
  const { practice, heldOut, practiceCounted, heldOutCounted } = counts;
  return {
    json: { rows, columns: split.columns, practice, heldOut, practiceCounted, heldOutCounted, duplicates, warnings },
    text: [totals.join('\n'), ...describeNextSteps(split, has)].join('\n\n'),
  };
}

function showSample(agent: Agent, size: number): Answer {
  const loaded = readExamples(agent);
  const found = loaded.findings.length > 0 ? requireValid(loaded) : loaded.value;
  if (!found?.practice.length) throw new Failure('usage', `${agent.name} has no practice rows. Split a table first.`);
  return describeRowSample(found, sampleAcrossLabels(found, size));
}

function update(agent: Agent, makeChange: (old: Split | undefined) => Change | Promise<Change>): Promise<Answer> {
  const work = async (): Promise<Answer> => {
    const old = readSplit(agent);
    const change = await makeChange(old);
    return report(agent, { ...change, warnings: [...change.warnings, ...writeSplit(agent, old, change.split)] });
  };
  const onWait = (): void => note(`Another command is working on ${agent.name}. Waiting for it.`);
  return withLock(programPath(agent, 'validate.lock'), work, { onWait });
}

export async function examples(name: string, path: string | undefined, options: Options): Promise<Answer> {
  const agent = findAgent(name);
  const { input, write } = options;
  if ([path, write, options.reveal, options.sample].filter((given) => given !== undefined).length !== 1)
    throw new Failure('usage', 'Give one of these: a table of past work, --write <n>, --sample <n>, or --reveal.');
  if (options.sample !== undefined) return showSample(agent, options.sample);
  if (path === undefined) return update(agent, (old) => (write ? writeRows(agent, old, write) : reveal(agent, old)));
  if (input !== undefined) return update(agent, (old) => splitTable(agent, old, path, input, options));
  if ([options.label, options.group, options.time, options.heldOut].every((given) => given === undefined))
    return look(agent, path);
  throw new Failure('usage', 'To split the table, name the column that the agent is given, with --input.');
}
