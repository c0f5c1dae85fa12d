// The model on which a verdict was reached. The CLI's default, and what an alias stands for, change with no file.
import { type Agent, fingerprint, listUsedAgents, sourceHash } from '../workspace/agent.ts';
import { type Environment, readShipped, readVerdict, type VerdictRecord } from '../workspace/evidence.ts';
import type { Host } from '../workspace/hosts.ts';
import { VERDICT } from '../workspace/local-records.ts';
import { readVerified, writeRecord } from '../workspace/records.ts';
import type { Variant } from './types.ts';

type Answerer = Pick<Variant, 'backend' | 'model' | 'modelName'>;

const nameRecord = (host: Host): string => `earlier-model/${host}`;

export function nameModel({ resolvedModel, models }: Environment): string | undefined {
  return resolvedModel ?? models[0];
}

/** Null when either side is not known. An earlier release noted only the names that answered, with no settings. */
export function hasModelChanged(
  { resolvedModel, models }: Environment,
  { model, modelName }: Answerer,
): boolean | null {
  if (!model || !modelName) return null;
  if (resolvedModel) return resolvedModel !== model;
  const withoutContextSize = (name: string): string => name.replace(/\[\w+\]$/, '');
  return models.length > 0 ? !models.map(withoutContextSize).includes(withoutContextSize(modelName)) : null;
}

const isFinished = (record: VerdictRecord | undefined): record is VerdictRecord =>
  record !== undefined && record.verdict !== 'incomplete';

/** Newest first. A run that has not finished has tested no model. */
export function listFinishedVerdicts(agent: Agent, host: Host): VerdictRecord[] {
  const records = [readVerdict(agent, host), readVerified(agent, nameRecord(host), VERDICT), readShipped(agent, host)];
  return records.filter(isFinished);
}

/** Of a verdict's hashes, only the fingerprint covers the agents that it uses. */
function isOnPresentSource(agent: Agent, record: VerdictRecord): boolean {
  return listUsedAgents(agent).length > 0
    ? record.fingerprint === fingerprint(agent)
    : record.source === sourceHash(agent);
}

/** The last verdict on the present source that another model gave. */
export function findEarlierModel(agent: Agent, now: Answerer): VerdictRecord | undefined {
  return listFinishedVerdicts(agent, now.backend).find(
    (record) => hasModelChanged(record.environment, now) && isOnPresentSource(agent, record),
  );
}

/** Before a verdict on a new model replaces the last one, so that every later run can still say what changed. */
export function keepEarlierModel(agent: Agent, now: Answerer): void {
  const last = readVerdict(agent, now.backend);
  if (isFinished(last) && hasModelChanged(last.environment, now)) writeRecord(agent, nameRecord(now.backend), last);
}
