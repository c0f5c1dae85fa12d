import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { ToolCall, Usage } from '../backends/backend.ts';
import type { Agent } from '../workspace/agent.ts';
import { listEntries, readText, writeAtomic } from '../workspace/files.ts';
import { hashValue } from '../workspace/hash.ts';
import { stateFolder } from '../workspace/paths.ts';
import { programPath, readVerified, writeRecord } from '../workspace/records.ts';
import { unknown } from '../workspace/shape.ts';
import type { Changes } from './contents.ts';
import type { Subject } from './subject.ts';

export interface TurnRecord {
  prompt: string;
  reply: string;
  texts: string[];
  calls: ToolCall[];
  changes: Changes;
}

export interface Answer {
  reason: string;
  quote: string;
  pass?: boolean;
  score?: number;
}

export interface Judgement {
  answers: Record<string, Answer>;
  /** The model that was asked for, and the one that answered. */
  asked: string;
  model?: string;
  usage: Usage;
}

/** One finished conversation, with every grade that it has had. An errored trial is never stored. */
export interface Trial {
  key: string;
  id: string;
  turns: TurnRecord[];
  usage: Usage;
  model?: string;
  version?: string;
  defaultEndpoint: boolean;
  /** Results of `run` checks, by turn and command. */
  commands: Record<string, { passed: boolean; output: string }>;
  /** By rubric. */
  judgements: Record<string, Judgement>;
}

/** Ids sort by age. */
export function newTrialId(): string {
  return `${Date.now().toString(36)}-${randomUUID().slice(0, 8)}`;
}

export function saveTrial(agent: Agent, trial: Trial): void {
  writeRecord(agent, `runs/${trial.key}/${trial.id}`, trial);
}

export function loadTrials({ agent, contents }: Subject, key: string): Trial[] {
  return listEntries(programPath(agent, 'runs', key))
    .filter(({ name }) => name.endsWith('.json'))
    .flatMap(
      ({ name }) => (readVerified(agent, `runs/${key}/${name.slice(0, -5)}`, unknown) as Trial | undefined) ?? [],
    )
    .filter((trial) => trial.turns.every((turn) => contents.holds(turn.changes)));
}

/** Failures are also noted outside the workspace, so that removing or editing a trial's record does not undo one. */
function failureFolder(agent: Agent, key: string, checks: string[]): string {
  return join(stateFolder(), 'failures', hashValue([agent.dir, key, checks]).slice(0, 24));
}

export function noteFailure(agent: Agent, trial: Trial, checks: string[], check: string): void {
  writeAtomic(join(failureFolder(agent, trial.key, checks), trial.id), check);
}

/** The checks that failed in trials whose records are gone. */
export function lostFailures(agent: Agent, key: string, checks: string[], present: Trial[]): string[] {
  const folder = failureFolder(agent, key, checks);
  return listEntries(folder)
    .filter(({ name }) => present.every((trial) => trial.id !== name))
    .map(({ name }) => readText(join(folder, name)) ?? '');
}
