import { join } from 'node:path';
import type { Agent } from './agent.ts';
import { Failure } from './failure.ts';
import { readText, writeAtomic } from './files.ts';
import { PROGRAM_FOLDER } from './paths.ts';
import { computeSeal, isSealed } from './seal.ts';

export const FORMAT = 1;

/** An unverified record came from another machine or was edited: it can be shown, but proves nothing. */
export type Stored<T> =
  { state: 'missing' } | { state: 'unverified'; data: Partial<T> } | { state: 'verified'; data: T };

export function programPath(agent: Agent, ...parts: string[]): string {
  return join(agent.dir, PROGRAM_FOLDER, ...parts);
}

export function recordPath(agent: Agent, record: string): string {
  return programPath(agent, `${record}.json`);
}

export function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : undefined;
  } catch {
    return undefined;
  }
}

/** A JSON file's keys. One that is missing or broken has none. */
export function readObject(file: string): Record<string, unknown> {
  return parseObject(readText(file) ?? '') ?? {};
}

/** The seal covers the agent's and the record's names, so a record counts only where it was written. */
export function recordText(agent: Agent, record: string, data: object): string {
  const content = { format: FORMAT, agent: agent.name, record, data };
  return `${JSON.stringify({ ...content, seal: computeSeal(content) }, null, 2)}\n`;
}

export function writeRecord(agent: Agent, record: string, data: object): void {
  writeAtomic(recordPath(agent, record), recordText(agent, record, data));
}

export function refuseNewer(file: string, format: unknown): void {
  if (typeof format !== 'number' || format <= FORMAT) return;
  throw new Failure('usage', `${file} has format ${format}, and this agentspawn reads ${FORMAT}. Update agentspawn.`);
}

export function readRecord<T>(agent: Agent, record: string): Stored<T> {
  const file = recordPath(agent, record);
  const text = readText(file);
  if (text === undefined) return { state: 'missing' };
  const { format, data, seal } = parseObject(text) ?? {};
  refuseNewer(file, format);
  return isSealed({ format, agent: agent.name, record, data }, seal)
    ? { state: 'verified', data: data as T }
    : { state: 'unverified', data: data ?? {} };
}

export function readVerified<T>(agent: Agent, record: string): T | undefined {
  const stored = readRecord<T>(agent, record);
  return stored.state === 'verified' ? stored.data : undefined;
}
