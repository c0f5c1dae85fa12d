// What earlier runs of this very agent found on the suite. It is kept outside the workspace.
import type { LoadedAgent } from '../../agent/load.ts';
import { type CaseSummary, type ExamTotals, readApproval, readShipped } from '../../workspace/evidence.ts';
import { hashValue } from '../../workspace/hash.ts';
import { parseObject } from '../../workspace/records.ts';
import { array, fits, number, object, string } from '../../workspace/shape.ts';
import type { Storage } from '../../workspace/storage.ts';
import type { SuiteVersion } from '../results/verdict.ts';
import type { Variant } from '../types.ts';

export interface EarlierResults {
  /** The suite as it stands, the part of it that was approved, and each earlier one that this agent was run on. */
  suiteVersions: [SuiteVersion, ...SuiteVersion[]];
  /** A change to a case ends its failures. So that this cannot go unnoticed, the ids of the failed cases are kept. */
  failedCases: string[];
  /** The results with which the agent was last delivered. */
  shipped?: { cases: CaseSummary[]; exam?: ExamTotals };
}

const STORED_VERSION = object<Omit<SuiteVersion, 'set'>>({ cases: array(string), trials: number });

const nameVersionsFolder = ({ identity }: Variant): string => `cohorts/${identity}`;

/** Not by the variant's identity, which the suite's `network:` changes too. */
function nameFailuresFolder({ backend, files, config: { network: _, ...config } }: Variant): string {
  return `failed/${hashValue([backend, files, config]).slice(0, 24)}`;
}

function readFolder(storage: Storage, folder: string): string[] {
  return storage.list(folder).map((name) => String(storage.read(`${folder}/${name}`)));
}

export function readEarlierResults(
  { agent, suite }: LoadedAgent,
  variant: Variant,
  trials: number,
  storage: Storage,
): EarlierResults {
  const cases = suite.cases.filter(({ kind }) => kind === 'representative').map(({ id }) => id);
  const approved = readApproval(agent);
  const parts = 'approval' in approved ? approved.approval.parts : {};
  const earlier = readFolder(storage, nameVersionsFolder(variant))
    .map(parseObject)
    .flatMap((value): SuiteVersion[] => (fits(STORED_VERSION, value) ? [{ ...value, set: 'earlier' }] : []));
  const shipped = readShipped(agent, variant.backend);
  return {
    suiteVersions: [
      { set: 'present', cases, trials },
      { set: 'approved', cases: cases.filter((id) => `case ${id}` in parts), trials },
      ...earlier,
    ],
    failedCases: readFolder(storage, nameFailuresFolder(variant)).sort(),
    shipped: shipped && { cases: shipped.cases, exam: shipped.exam },
  };
}

export function saveSuiteVersion(variant: Variant, { cases, trials }: SuiteVersion, storage: Storage): void {
  const version = { cases, trials };
  const path = `${nameVersionsFolder(variant)}/${hashValue(version).slice(0, 16)}.json`;
  const text = JSON.stringify(version);
  if (String(storage.read(path)) !== text) storage.write(path, text);
}

export function saveFailedCases(variant: Variant, ids: string[], storage: Storage): void {
  for (const id of ids) storage.write(`${nameFailuresFolder(variant)}/${hashValue(id).slice(0, 16)}`, id);
}
