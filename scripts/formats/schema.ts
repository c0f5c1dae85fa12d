import { Ajv, type ErrorObject, type SchemaObject, type ValidateFunction } from 'ajv';
import { FORMAT } from '../workspace/records.ts';
import { clip } from '../workspace/text.ts';
import { error, type FileFinding } from './finding.ts';
import type { FrontMatter } from './front-matter.ts';
import type { Keys } from './yaml.ts';

const ajv = new Ajv({
  allErrors: true,
  verbose: true,
  strict: false,
  validateSchema: false,
  meta: false,
  // Most schemas check one value, so the time goes into compiling them.
  code: { optimize: false },
});

const compiled = new Map<string, ValidateFunction>();

const omitDescription = (key: string, value: unknown): unknown =>
  key === 'description' && typeof value === 'string' ? undefined : value;

/** For a schema that is built for each call, as the judge's is. Those that differ only in wording are compiled once. */
export function fits(schema: object, value: unknown): boolean {
  const text = JSON.stringify(schema, omitDescription);
  const validate = compiled.get(text) ?? ajv.compile(JSON.parse(text));
  compiled.set(text, validate);
  return validate(value);
}

/** In the validator's own words. Nothing, if the value fits. */
export function faultsIn(schema: SchemaObject, value: unknown): string | undefined {
  return ajv.validate(schema, value) ? undefined : ajv.errorsText(ajv.errors, { dataVar: 'arguments' });
}

/** Lower-cases the keys and the enumerated values that a schema names, since their case makes no difference. */
function foldCase(schema: SchemaObject | undefined, value: unknown): unknown {
  if (typeof value === 'string') return schema?.enum ? value.toLowerCase() : value;
  if (Array.isArray(value)) return value.map((item) => foldCase(schema?.items, item));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      key.toLowerCase(),
      foldCase(schema?.properties?.[key.toLowerCase()], item),
    ]),
  );
}

/** Each property's `description` in the schema doubles as the fix. */
function explain(matter: Keys, fault: ErrorObject): FileFinding {
  const path = fault.instancePath.split('/').slice(1);
  const { missingProperty: missing, additionalProperty: unknown } = fault.params;
  const properties = fault.parentSchema?.properties ?? {};
  if (missing) {
    return error(matter.placeOf(...path), 'schema', `\`${missing}\` is missing. ${properties[missing]?.description}`);
  }
  if (unknown) {
    const known = Object.keys(properties).join(', ');
    return error(matter.placeOf(...path, unknown), 'schema', `\`${unknown}\` is not a key here. Use: ${known}.`);
  }
  const key = path.findLast((step) => !/^\d+$/.test(step));
  const subject = key ? `\`${key}\`` : 'This';
  const found = clip(JSON.stringify(fault.data), 60);
  return error(matter.placeOf(...path), 'schema', `${subject} cannot be ${found}. ${fault.parentSchema?.description}`);
}

export function checkKeys(schema: SchemaObject, keys: Keys): FileFinding[] {
  const faults = ajv.validate(schema, keys.data) ? [] : (ajv.errors ?? []).filter((fault) => fault.keyword !== 'if');
  const findings = faults.map((fault) => explain(keys, fault));
  return [...new Map(findings.map((item) => [`${item.line} ${item.message}`, item])).values()];
}

/** Checks the front matter of one of our own formats. */
export function checkSchema(
  schema: SchemaObject,
  matter: FrontMatter,
): { data: Record<string, unknown>; findings: FileFinding[] } {
  const data = foldCase(schema, matter.data) as Record<string, unknown>;
  if (typeof data.format === 'number' && data.format > FORMAT) {
    const message = `This file has format ${data.format}, and this agentspawn reads ${FORMAT}. Update agentspawn.`;
    return { data, findings: [error(matter.placeOf('format'), 'newer-format', message)] };
  }
  return { data, findings: checkKeys(schema, { ...matter, data }) };
}
