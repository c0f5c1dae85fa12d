import type { LoadedAgent } from '../../agent/load.ts';
import { readApproval } from '../../workspace/evidence.ts';
import { hashValue } from '../../workspace/hash.ts';
import { parseObject } from '../../workspace/records.ts';
import { array, fits, number, object, string } from '../../workspace/shape.ts';
import type { Storage } from '../../workspace/storage.ts';
import type { Cohort } from '../results/verdict.ts';
import type { Variant } from '../types.ts';

const STORED_COHORT = object<Omit<Cohort, 'name'>>({ cases: array(string), trials: number });

/** The suite as it stands, the part of it that was approved, and each earlier suite that this very agent was run on. */
export function readCohorts(
  { agent, suite }: LoadedAgent,
  { identity }: Variant,
  trials: number,
  storage: Storage,
): [Cohort, ...Cohort[]] {
  const cases = suite.cases.filter(({ kind }) => kind === 'representative').map(({ id }) => id);
  const approved = readApproval(agent);
  const parts = 'approval' in approved ? approved.approval.parts : {};
  const earlier = storage
    .list(`cohorts/${identity}`)
    .map((name) => parseObject(String(storage.read(`cohorts/${identity}/${name}`))))
    .flatMap((value) => (fits(STORED_COHORT, value) ? [value] : []));
  return [
    { name: 'representative cases', cases, trials },
    { name: 'approved cases', cases: cases.filter((id) => `case ${id}` in parts), trials },
    ...earlier.map((cohort) => ({ ...cohort, name: 'cases of an earlier run of this agent' })),
  ];
}

export function saveCohort({ identity }: Variant, { cases, trials }: Cohort, storage: Storage): void {
  const cohort = { cases, trials };
  storage.write(`cohorts/${identity}/${hashValue(cohort).slice(0, 16)}.json`, JSON.stringify(cohort));
}
