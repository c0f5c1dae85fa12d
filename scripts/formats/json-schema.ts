// Schemas that others wrote, in whichever draft of JSON Schema they chose.
import { Ajv, type Options } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import Ajv04 from 'ajv-draft-04';
import addFormats from 'ajv-formats';
import { errorMessage } from '../workspace/failure.ts';

export type JsonSchema = Record<string, unknown>;

/** `check` says what is wrong with a value, or nothing. `fault` says why the schema cannot be compiled. */
export interface CompiledSchema {
  check?(value: unknown): string | undefined;
  fault?: string;
}

/** Newest first, each with what its `$schema` holds. */
const DRAFTS = [
  { name: /2020-12/, Engine: Ajv2020 },
  { name: /2019-09/, Engine: Ajv2019 },
  { name: /draft-0[67]/, Engine: Ajv },
  { name: /draft-0[45]/, Engine: Ajv04 },
];

/** Servers in other languages write escapes such as `\_`, which JavaScript's Unicode mode refuses. */
function toRegExp(pattern: string, flags: string): RegExp {
  try {
    return new RegExp(pattern, flags);
  } catch {
    return new RegExp(pattern);
  }
}

const OPTIONS: Options = {
  allErrors: true,
  strict: false,
  validateSchema: false,
  meta: false,
  logger: false,
  ownProperties: true,
  multipleOfPrecision: 9,
  code: { optimize: false, regExp: Object.assign(toRegExp, { code: 'toRegExp' }) },
};

/** A schema that names no draft is read by the newest one in which it makes sense. */
function compile({ $schema, $async: _, ...schema }: JsonSchema): CompiledSchema {
  const isNamed = typeof $schema === 'string' && /\d/.test($schema);
  let fault: string | undefined;
  for (const { Engine } of DRAFTS.filter(({ name }) => !isNamed || name.test($schema))) {
    try {
      const ajv = addFormats(new Engine(OPTIONS));
      const validate = ajv.compile(schema);
      return { check: (value) => (validate(value) ? undefined : ajv.errorsText(validate.errors)) };
    } catch (cause) {
      fault ??= errorMessage(cause);
    }
  }
  return { fault: fault ?? `${$schema} is none of the drafts 4, 6, 7, 2019-09 and 2020-12` };
}

const compiled = new Map<string, CompiledSchema>();

export function compileSchema(schema: JsonSchema = {}): CompiledSchema {
  const text = JSON.stringify(schema);
  const result = compiled.get(text) ?? compile(schema);
  compiled.set(text, result);
  return result;
}

const isSchema = (value: unknown): value is JsonSchema => typeof value === 'object' && value !== null;

export function readPath(value: unknown, path: string[]): unknown {
  return path.reduce((part, key) => (isSchema(part) && Object.hasOwn(part, key) ? part[key] : undefined), value);
}

/** The schema, and all that it refers to, combines or holds as a list's items. */
function listBranches(schema: unknown, root: JsonSchema, seen = new Set<unknown>()): JsonSchema[] {
  if (!isSchema(schema) || seen.has(schema)) return [];
  seen.add(schema);
  const target = typeof schema.$ref === 'string' && readPath(root, schema.$ref.split('/').slice(1));
  const keywords = ['allOf', 'anyOf', 'oneOf', 'then', 'else', 'items', 'prefixItems'];
  const branches = [target, ...keywords.flatMap((keyword) => schema[keyword])];
  return [schema, ...branches.flatMap((branch) => listBranches(branch, root, seen))];
}

/**
 * The first step of `path` that the schema lacks, with the fields that it has there. Nothing if it has them all, or
 * does not say which it has. A list's index may be left out of the path.
 */
export function findUnknownField(root: JsonSchema = {}, path: string[]): { name: string; known: string[] } | undefined {
  let schemas: unknown[] = [root];
  for (const name of path) {
    const branches = schemas.flatMap((schema) => listBranches(schema, root));
    const lists = branches.flatMap(({ properties }) => (isSchema(properties) ? [properties] : []));
    const found = lists.filter((fields) => Object.hasOwn(fields, name)).map((fields) => fields[name]);
    if (found.length > 0) schemas = found;
    else if (!/^\d+$/.test(name)) {
      const takesOthers = branches.some((branch) => branch.additionalProperties || branch.patternProperties);
      return lists.length === 0 || takesOthers ? undefined : { name, known: lists.flatMap(Object.keys) };
    }
  }
  return undefined;
}
