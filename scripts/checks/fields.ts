// The checks on a reply in JSON.
import { isLosslessNumber, stringify } from 'lossless-json';
import type { FilledCheck } from '../formats/checks.ts';
import { parseFieldPath } from '../formats/field-path.ts';
import { compileSchema } from '../formats/json-schema.ts';
import { clip, oneLine } from '../workspace/text.ts';
import { differInCurrency } from './currencies.ts';
import { readJsonReply } from './json-reply.ts';
import { isWithin } from './numbers.ts';
import type { CheckOutcome } from './outcome.ts';
import { findValueType, readValue, type ValueType } from './values.ts';

const LONGEST_SHOWN = 200;
const show = (text: string): string => clip(oneLine(text), LONGEST_SHOWN);

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !isLosslessNumber(value);

/** Nothing, for a missing key. A null on the way, or a list that ends sooner, says that there is no such value. */
function findField(root: unknown, path: string): unknown {
  if (isObject(root) && Object.hasOwn(root, path)) return root[path];
  if (root === null) return undefined;
  return parseFieldPath(path)?.reduce<unknown>((part, step) => {
    if (part === null) return null;
    if (typeof step === 'number') return Array.isArray(part) ? (part[step] ?? null) : undefined;
    return isObject(part) && Object.hasOwn(part, step) ? part[step] : undefined;
  }, root);
}

function describeMissing(root: unknown, path: string): string {
  const keys = isObject(root) ? Object.keys(root) : [];
  const instead = Array.isArray(root) ? ' It is a list.' : keys.length > 0 ? ` It has: ${show(keys.join(', '))}.` : '';
  return `The reply has no field "${path}".${instead}`;
}

function describeFault(reply: string, fault: string): string {
  return reply.trim() ? `${fault} It was "${clip(oneLine(reply), 120)}".` : fault;
}

/** The message does not quote the cell, which may be a held-out row's. */
function readExpected(type: ValueType, { args: [, text = ''], style }: FilledCheck): string {
  const expected = readValue(type, text, style);
  if ('value' in expected) return expected.value;
  const fault = expected.fault === 'ambiguous' ? 'can be read in two ways' : `is no ${type}`;
  throw new Error(`The expected value ${fault}. Run \`agentspawn lint\`.`);
}

/** What is wrong with the field's value, as the end of a sentence that quotes it. Nothing, if it is right. */
function findMismatch(field: unknown, check: FilledCheck): string | undefined {
  const type = findValueType(check);
  const expected = readExpected(type, check);
  if (Array.isArray(field) || isObject(field)) return ', which is not one value';
  // A number in JSON has a decimal point, whatever the column has.
  const got = readValue(type, String(field), type === 'number' && isLosslessNumber(field) ? 'point' : check.style);
  if ('fault' in got) return got.fault === 'ambiguous' ? ', which can be read in two ways' : `, which is no ${type}`;
  if (type === 'number' && differInCurrency(String(field), check.args[1] ?? '')) return ', which is another currency';
  if (got.value === expected) return undefined;
  if (type !== 'number' || !got.value || !expected) return '';
  return isWithin(got.value, expected, check.args[2]) ? undefined : '';
}

export function decideField(reply: string, check: FilledCheck): CheckOutcome {
  const [path = '', wanted = ''] = check.args;
  const failed = { passed: false, expected: show(wanted) };
  const json = readJsonReply(reply);
  if ('fault' in json) return { ...failed, reason: describeFault(reply, json.fault) };
  const field = findField(json.value, path);
  if (field === undefined) return { ...failed, reason: describeMissing(json.value, path) };
  const mismatch = findMismatch(field, check);
  if (mismatch === undefined) return { passed: true };
  const written = show(stringify(field) ?? '');
  const got = typeof field === 'string' ? show(field) : written;
  return { ...failed, got, reason: `The field "${path}" was ${written}${mismatch}.` };
}

export function decideSchema(reply: string, { args: [path], schema }: FilledCheck): CheckOutcome {
  const json = readJsonReply(reply);
  if ('fault' in json) return { passed: false, reason: describeFault(reply, json.fault) };
  const check = schema && compileSchema(schema).check;
  if (!check) throw new Error(`evals/${path} is no JSON Schema. Run \`agentspawn lint\`.`);
  const misfit = check(JSON.parse(json.text))?.replace(/(?<=^|, )data(\/| )/g, (_, next) =>
    next === '/' ? '' : 'it ',
  );
  return misfit ? { passed: false, reason: `The reply does not fit: ${clip(misfit, 300)}.` } : { passed: true };
}
