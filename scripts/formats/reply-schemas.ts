// The files that `reply fits schema` names.
import { join } from 'node:path';
import { errorMessage } from '../workspace/failure.ts';
import type { Check } from './checks.ts';
import { readDocument } from './document.ts';
import { error, type FileFinding, type Loaded } from './finding.ts';
import { compileSchema, type JsonSchema } from './json-schema.ts';

const KEYWORDS = 'type properties required items $ref allOf anyOf oneOf if not enum const'.split(' ');

export function parseReplySchema(file: string, text: string): Loaded<JsonSchema> {
  const refuse = (message: string, line = 1): Loaded<JsonSchema> => ({
    findings: [error({ file, line }, 'reply-schema', message)],
  });
  let schema: JsonSchema;
  try {
    schema = Object(JSON.parse(text));
  } catch (cause) {
    const [, position = 0] = /at position (\d+)/.exec(errorMessage(cause)) ?? [];
    const { length } = text.slice(0, Number(position)).split('\n');
    return refuse(`This is not JSON: ${errorMessage(cause)}. Fix its syntax.`, length);
  }
  // A sample of the answer is a valid schema too, and one that everything fits.
  if (!KEYWORDS.some((keyword) => Object.hasOwn(schema, keyword)))
    return refuse('Any JSON fits this schema. Describe the reply with `type`, `properties` and `required`.');
  const { fault } = compileSchema(schema);
  return fault
    ? refuse(`This is no JSON Schema: ${fault}. Fix it, and keep all that it refers to in this file.`)
    : { value: schema, findings: [] };
}

function readSchema(file: string): Loaded<JsonSchema> {
  const { value: text, findings } = readDocument(file, 'Write the JSON Schema there, or fix the name in the check.');
  return text === undefined ? { findings } : parseReplySchema(file, text);
}

/** Gives each such check its schema, so that it can be decided with no file at hand. */
export function attachSchemas(checks: Check[], folder: string): FileFinding[] {
  const read = new Map<string, Loaded<JsonSchema>>();
  for (const check of checks.filter(({ kind }) => kind === 'reply-fits-schema')) {
    const [path = ''] = check.args;
    if (!read.has(path)) read.set(path, readSchema(join(folder, path)));
    check.schema = read.get(path)?.value;
  }
  return [...read.values()].flatMap(({ findings }) => findings);
}
