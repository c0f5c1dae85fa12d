import { findValueType } from '../../checks/values.ts';
import type { Examples } from '../../dataset/examples.ts';
import { listFieldChecks } from '../../dataset/field-cells.ts';
import { listKnownLabels } from '../../dataset/rows.ts';
import type { Check } from '../../formats/checks.ts';
import { findPlaceholders } from '../../formats/placeholders.ts';
import type { SuiteCase } from '../../formats/suite.ts';
import { findColumn } from '../../formats/table.ts';
import { bullets } from '../../workspace/text.ts';

const TYPES = { text: 'text', number: 'a number', date: 'a date, as YYYY-MM-DD' };

function describeValue(check: Check, examples?: Examples): string {
  const type = findValueType(check);
  const label = findColumn(examples?.labels ?? [], findPlaceholders(check.args[1] ?? '')[0] ?? '');
  const known = examples && label && type === 'text' ? listKnownLabels({ ...examples, label, labels: undefined }) : [];
  return known.length > 0 ? `one of ${known.map((name) => JSON.stringify(name)).join(', ')}` : TYPES[type];
}

/** A baseline that was not told the fields would get none right, and beating it would show nothing. */
export function describeJsonAnswer(template: SuiteCase, examples?: Examples): string | undefined {
  // The known labels of several columns are whole answers, so each field names its own.
  const labels = examples && !examples.labels ? listKnownLabels(examples) : [];
  const fields = listFieldChecks(template)
    .filter(({ args: [path = ''] }) => findPlaceholders(path).length === 0)
    .map((check) => `${check.args[0]}: ${describeValue(check, examples)}`);
  const schemas = template.turns.flatMap(({ checks }) => checks).flatMap(({ schema }) => schema ?? []);
  if (fields.length + schemas.length === 0) return undefined;
  return [
    'Answer with JSON, and nothing else.',
    ...(fields.length > 0 ? ['Give these fields, with null for one that has no value:', bullets(fields)] : []),
    ...schemas.map((schema) => `It must fit this JSON Schema: ${JSON.stringify(schema)}`),
    ...(labels.length > 0 ? ['Choose from these labels:', bullets(labels)] : []),
  ].join('\n\n');
}
