// A change to a case ends its failures. So that this cannot go unnoticed, the ids of the cases that an agent failed are kept.
import { hashValue } from '../../workspace/hash.ts';
import type { Storage } from '../../workspace/storage.ts';
import type { Variant } from '../types.ts';

/** Not by the variant's identity, which the suite's `network:` changes too. */
function nameFolder({ backend, files, config: { network: _, ...config } }: Variant): string {
  return `failed/${hashValue([backend, files, config]).slice(0, 24)}`;
}

export function readFailedCases(variant: Variant, storage: Storage): string[] {
  const folder = nameFolder(variant);
  return storage
    .list(folder)
    .map((name) => String(storage.read(`${folder}/${name}`)))
    .sort();
}

export function saveFailedCases(variant: Variant, ids: string[], storage: Storage): void {
  for (const id of ids) storage.write(`${nameFolder(variant)}/${hashValue(id).slice(0, 16)}`, id);
}
