// The agent takes the place of a config's providers, so what they add to a request does not come along.
import { type Fields, isFields, toArray, toFields } from './data.ts';
import { readLinked } from './promptfoo-files.ts';
import { isSkipped, orSkipped, type Skipped } from './types.ts';

/** These only say how to reach the model. */
const CONNECTION = /^(api[A-Z]\w*|headers|organization|region|projectId|maxRetries|cost)$/;

const NOT_SENT =
  "A provider's settings are not imported, so the cases run without this one. If they rely on it, give the agent its like, in the brief or the instructions.";

/** A provider may be written as `id: { config }` too. */
function unwrap(provider: unknown): Fields {
  const fields = toFields(provider);
  const [[key, only] = [], ...others] = Object.entries(fields);
  return others.length === 0 && key !== 'config' && isFields(only) ? only : fields;
}

function listSettings(owners: Fields[], where: string): Skipped[] {
  const keys = owners.flatMap(({ config }) =>
    typeof config === 'string'
      ? 'config'
      : Object.keys(toFields(config)).flatMap((key) => (CONNECTION.test(key) ? [] : `config.${key}`)),
  );
  return [...new Set(keys)].map((key) => ({ where: `${where}, ${key}`, why: NOT_SENT }));
}

export function readProviders(dir: string, name: string, data: Fields): { providers: Fields[]; skipped: Skipped[] } {
  const providers: Fields[] = [];
  const skipped = toArray(data.providers ?? data.targets).flatMap((entry, index) => {
    const where = `${name}, provider ${index + 1}`;
    const isDataFile = typeof entry === 'string' && /\.(json|ya?ml)$/.test(entry);
    const read = orSkipped(where, () => ({ all: toArray(isDataFile ? readLinked(dir, entry) : entry).map(unwrap) }));
    providers.push(...(isSkipped(read) ? [{}] : read.all));
    if (isSkipped(read)) return read;
    return listSettings(read.all, where);
  });
  // promptfoo merges a prompt's `config` into the provider's.
  const ofPrompts = toArray(data.prompts).flatMap((prompt, index) =>
    listSettings([toFields(prompt)], `${name}, prompt ${index + 1}`),
  );
  return { providers, skipped: [...skipped, ...ofPrompts] };
}
