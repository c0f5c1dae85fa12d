// A change to a case ends its failures. So that this cannot go unnoticed, the ids of the cases that an agent failed are kept.
import { hashValue } from '../../workspace/hash.ts';
import type { CaseResult } from '../results/cases.ts';
import type { Storage } from '../store/storage.ts';
import type { Variant } from '../types.ts';

export function readFailedCases({ identity }: Variant, storage: Storage): string[] {
  const folder = `failed/${identity}`;
  return storage
    .list(folder)
    .map((name) => String(storage.read(`${folder}/${name}`)))
    .sort();
}

export function saveFailedCases({ identity }: Variant, cases: CaseResult[], storage: Storage): void {
  for (const { id, status } of cases)
    if (status === 'failed') storage.write(`failed/${identity}/${hashValue(id).slice(0, 16)}`, id);
}
