import { findValueType } from '../../checks/values.ts';
import { listFieldChecks } from '../../dataset/field-cells.ts';
import { findPlaceholders } from '../../formats/placeholders.ts';
import type { SuiteCase } from '../../formats/suite.ts';
import { bullets } from '../../workspace/text.ts';

const TYPES = { text: 'text', number: 'a number', date: 'a date, as YYYY-MM-DD' };

/** A baseline that was not told the fields would get none right, and beating it would show nothing. */
export function describeJsonAnswer(template: SuiteCase, labels: string[]): string | undefined {
  const fields = listFieldChecks(template)
    .filter(({ args: [path = ''] }) => findPlaceholders(path).length === 0)
    .map((check) => `${check.args[0]}: ${TYPES[findValueType(check)]}`);
  const schemas = template.turns.flatMap(({ checks }) => checks).flatMap(({ schema }) => schema ?? []);
  if (fields.length + schemas.length === 0) return undefined;
  return [
    'Answer with JSON, and nothing else.',
    ...(fields.length > 0 ? ['Give these fields, with null for one that has no value:', bullets(fields)] : []),
    ...schemas.map((schema) => `It must fit this JSON Schema: ${JSON.stringify(schema)}`),
    ...(labels.length > 0 ? ['Choose from these labels:', bullets(labels)] : []),
  ].join('\n\n');
}
