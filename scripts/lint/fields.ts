// Checks on numbers and dates that would pass a wrong value, or blame the agent for the suite's own.
// A finding counts cells and never quotes one, since the builder reads it.
import { countWithinReach } from '../checks/fixed-reply.ts';
import { findValueType, listFittingStyles, listReadings, readValue } from '../checks/values.ts';
import { listLabels, readCell } from '../dataset/columns.ts';
import { listExpectedTexts, listFieldChecks } from '../dataset/field-cells.ts';
import { sampleRows } from '../dataset/rows.ts';
import type { Check } from '../formats/checks.ts';
import { error, type FileFinding, warning } from '../formats/finding.ts';
import { listMembers } from '../formats/label-lists.ts';
import { findPlaceholders } from '../formats/placeholders.ts';
import { allChecks, allWrittenChecks, type Suite } from '../formats/suite.ts';
import { count } from '../workspace/text.ts';
import { type Exam, listUsedColumns } from './exam-columns.ts';

const SAMPLES = { number: '1283.50', date: '2026-03-31' };
const QUESTIONS = {
  number: 'Is 1.283 a little over one, or over a thousand? Ask the user, and add `decimal: point` or `decimal: comma`',
  date: 'Is 03/04/26 in April or in March? Ask the user, and add `dates: day-first`, `month-first` or `year-first`',
};
/** A placeholder at an end of a literal, where nothing stops more digits from standing beside it. */
const AT_OPEN_END = /^[\s.,]*\{\{[^{}]*\}\}|\{\{[^{}]*\}\}[.,]*$/g;

/** The values that are written in the suite itself. */
export function lintWrittenValues(suite: Suite): FileFinding[] {
  const isFilledIn = (check: Check): boolean =>
    findPlaceholders(check.args[1] ?? '').length > 0 && !allChecks(suite).includes(check);
  return allWrittenChecks(suite).flatMap((check) => {
    const type = findValueType(check);
    const [, text = ''] = check.args;
    if (type === 'text' || isFilledIn(check)) return [];
    const read = readValue(type, text, check.style);
    if ('value' in read) return [];
    const fault = read.fault === 'ambiguous' ? 'can be read in two ways' : `is no ${type}`;
    const message = `\`${text}\` ${fault}. Write it like \`${SAMPLES[type]}\`.`;
    return error({ file: suite.file, line: check.line }, 'field-value', message);
  });
}

/** A label must have values that one answer cannot all pass. */
function findLooseValues(exam: Exam, check: Check, values: string[]): FileFinding[] {
  const { suite, examples } = exam;
  const place = { file: suite.file, line: check.line };
  const [, literal = '', margin] = check.args;
  const labels = listLabels(examples);
  const distinct = [...new Set(values)];
  const reached = margin ? countWithinReach(distinct.filter(Boolean), margin) : 1;
  if (reached > 1 && reached * 2 > distinct.length) {
    const message = `Within ${margin}, one answer would pass for most values of \`${literal}\`. Narrow the margin.`;
    return [error(place, 'wrong-label-passes', message)];
  }
  const isOnlyLabel = labels.length === 1 && listUsedColumns(examples, [literal]).includes(labels[0] as string);
  const spellings = new Set([...examples.heldOut, ...examples.practice].map((row) => readCell(row, labels[0])));
  const message = `Every row has the same \`${literal}\` in one spelling or another, so an agent that always gives it would pass. Add rows with other values.`;
  return isOnlyLabel && distinct.length === 1 && spellings.size > 1 ? [error(place, 'one-label', message)] : [];
}

function lintCells(exam: Exam, check: Check): FileFinding[] {
  const { suite, examples } = exam;
  const place = { file: suite.file, line: check.line };
  const type = findValueType(check);
  const [, literal = ''] = check.args;
  const practice = listExpectedTexts(check, examples.practice, examples);
  const heldOut = listExpectedTexts(check, examples.heldOut, examples);
  const reads = new Map(
    [...new Set([...practice, ...heldOut].flat())].map((text) => [text, readValue(type, text, check.style)]),
  );
  const values = [...reads.values()].flatMap((read) => ('value' in read ? read.value : []));
  if (type === 'text') return findLooseValues(exam, check, values);

  const describeRows = (fault: string): string | undefined => {
    const hasFault = (texts: string[]): boolean => texts.some((text) => Object(reads.get(text)).fault === fault);
    const open = practice.filter(hasFault).length;
    const hidden = heldOut.filter(hasFault).length;
    const parts = [open && `${count(open, 'row')} of evals/examples.csv`, hidden && count(hidden, 'held-out row')];
    return parts.filter(Boolean).join(' and ') || undefined;
  };
  const unreadable = describeRows('unreadable');
  const ambiguous = describeRows('ambiguous');
  const fitting = listFittingStyles(type, reads.keys());
  const isContradicted =
    check.style !== undefined &&
    fitting.length > 0 &&
    !fitting.includes(check.style) &&
    [...reads.keys()].some((text) => 'fault' in readValue(type, text) && listReadings(type, text).size > 0);
  const faults = [
    unreadable &&
      `\`${literal}\` is no ${type} in ${unreadable}. Have the user write those cells like ${SAMPLES[type]}, or \`null\` where there is none, and split the table again. For text, leave "${type}" out of the check.`,
    ambiguous &&
      `\`${literal}\` can be read in two ways in ${ambiguous}, and the column ${fitting.length > 0 ? 'does not show its style' : 'mixes styles'}. ${QUESTIONS[type]} to the front matter.`,
    isContradicted &&
      `The front matter says \`${check.style}\`, but the cells of \`${literal}\` that show their style say \`${fitting[0]}\`. Correct it, or remove it so that each column goes by its own.`,
  ].flatMap((message) => (message ? error(place, 'field-value', message) : []));
  return faults.length > 0 ? faults : findLooseValues(exam, check, values);
}

function listCells({ examples }: Exam, column: string): string[] {
  return [...sampleRows(examples.heldOut), ...sampleRows(examples.practice)]
    .flatMap((row) => listMembers(readCell(row, column)))
    .filter((cell) => cell.trim());
}

/** What most of the cells are. 20260331 is a number too, so dates come first. */
function findCellType(cells: string[]): 'number' | 'date' | undefined {
  return (['date', 'number'] as const).find(
    (type) => cells.filter((cell) => listReadings(type, cell).size > 0).length * 2 > cells.length,
  );
}

const writeFieldCheck = (path: string, type: string, column: string): string =>
  `\`\`field \`${path}\` is ${type} \`{{${column}}}\` \`\``;

function findValuesAsText(exam: Exam, check: Check): FileFinding[] {
  const { kind, args, line } = check;
  const place = { file: exam.suite.file, line };
  const isSearch = kind === 'reply-contains' || kind === 'file-contains';
  if (!isSearch && kind !== 'field-is') return [];
  const literal = args.at(-1) ?? '';
  return listUsedColumns(exam.examples, isSearch ? (literal.match(AT_OPEN_END) ?? []) : [literal]).flatMap((column) => {
    const cells = listCells(exam, column);
    const type = findCellType(cells);
    if (!type) return [];
    if (!isSearch) {
      const message = `\`{{${column}}}\` holds ${type}s, and as text a right one in another spelling would fail. Write ${writeFieldCheck(args[0] ?? '', type, column)}.`;
      // Digits alone are as likely an id, in which a leading zero matters.
      return cells.every((cell) => /^\d+$/.test(cell)) ? [] : warning(place, 'field-as-text', message);
    }
    const slip = type === 'number' ? '1305.00 for 305' : '11/3/2026 for 1/3/2026';
    const inFile = kind === 'file-contains' ? ', or check the whole line with `file … matches`' : '';
    const message = `\`{{${column}}}\` holds ${type}s, and \`contains\` would pass ${slip}. Have the agent reply in JSON and write ${writeFieldCheck(column.toLowerCase(), type, column)}${inFile}.`;
    return error(place, 'contains-value', message);
  });
}

export function lintFields(exam: Exam): FileFinding[] {
  const filledIn = listFieldChecks(exam.template).filter(({ args }) => findPlaceholders(args[1] ?? '').length > 0);
  return [
    ...filledIn.flatMap((check) => lintCells(exam, check)),
    ...exam.template.turns.flatMap(({ checks }) => checks).flatMap((check) => findValuesAsText(exam, check)),
  ];
}
