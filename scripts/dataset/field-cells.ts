// What the rows expect of a check on a field.
import { findValueType, isFieldCheck, listFittingStyles } from '../checks/values.ts';
import type { Check } from '../formats/checks.ts';
import { listMembers } from '../formats/label-lists.ts';
import { fillText, findPlaceholders } from '../formats/placeholders.ts';
import type { SuiteCase } from '../formats/suite.ts';
import { findColumn } from '../formats/table.ts';
import { listChoiceColumns } from './columns.ts';
import type { Examples, Row } from './examples.ts';

export function listFieldChecks({ turns }: SuiteCase): Check[] {
  return turns.flatMap(({ checks }) => checks).filter(isFieldCheck);
}

/** The texts that the check accepts in each row. No rows, if it names a column that they lack. */
export function listExpectedTexts({ args: [, literal = ''] }: Check, rows: Row[], examples: Examples): string[][] {
  const names = findPlaceholders(literal);
  if (names.some((name) => !findColumn(examples.columns, name))) return [];
  const mayBeList = names.some((name) => findColumn(listChoiceColumns(examples), name));
  return rows.map((row) => fillText(literal, row)).map((text) => (mayBeList ? listMembers(text) : [text]));
}

/** One 25/12/2026 shows how to read 03/04/2026 in the same column, unless the front matter has said so already. */
export function settleStyles(template: SuiteCase, examples: Examples): void {
  for (const check of listFieldChecks(template)) {
    const type = findValueType(check);
    if (type === 'text' || check.style) continue;
    const texts = listExpectedTexts(check, [...examples.heldOut, ...examples.practice], examples);
    const [style, ...others] = listFittingStyles(type, new Set(texts.flat()));
    if (style && others.length === 0) check.style = style;
  }
}
