import { join } from 'node:path';
import type { Agent } from './agent.ts';
import { Failure } from './failure.ts';
import { readText, writeAtomic } from './files.ts';
import { PROGRAM_FOLDER } from './paths.ts';
import { computeSeal, isSealed } from './seal.ts';
import { findMismatch, fits, type Shape } from './shape.ts';

export const FORMAT = 1;

/** An unverified record came from another machine or was edited, so it proves nothing. */
export type Stored<T> = { state: 'missing' } | { state: 'unverified' } | { state: 'verified'; data: T };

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

/** A JSON file that is not sealed. Nothing, if it is missing, broken or of another shape. */
export function readJson<T>(file: string, shape: Shape<T>): T | undefined {
  const value = parseObject(readText(file) ?? '');
  return fits(shape, value) ? value : undefined;
}

/** The seal covers the agent's and the record's names, so a record counts only where it was written. */
export function sealRecord(agent: Agent, record: string, data: object): string {
  const content = { format: FORMAT, agent: agent.name, record, data };
  return `${JSON.stringify({ ...content, seal: computeSeal(content) }, null, 2)}\n`;
}

export function writeRecord(agent: Agent, record: string, data: object): void {
  writeAtomic(recordPath(agent, record), sealRecord(agent, record, data));
}

export function refuseNewer(file: string, format: unknown): void {
  if (typeof format !== 'number' || format <= FORMAT) return;
  throw new Failure('usage', `${file} has format ${format}, and this agentspawn reads ${FORMAT}. Update agentspawn.`);
}

/** The data in the text of a record, if its seal holds. */
export function unsealRecord(agent: Agent, record: string, text: string): unknown {
  const { format, data, seal } = parseObject(text) ?? {};
  if (format !== FORMAT) refuseNewer(recordPath(agent, record), format);
  return isSealed({ format, agent: agent.name, record, data }, seal) ? data : undefined;
}

/** Only agentspawn seals, so a sealed record of another shape is an error. */
export function requireShape<T>(agent: Agent, record: string, data: unknown, shape: Shape<T>): T {
  if (fits(shape, data)) return data;
  throw new Failure(
    'usage',
    `${recordPath(agent, record)} cannot be read: ${findMismatch(shape, data)}. Another version of agentspawn may have written it. Update agentspawn, or move the file away and repeat the step that made it.`,
  );
}

export function openRecord<T>(agent: Agent, record: string, text: string, shape: Shape<T>): Stored<T> {
  const data = unsealRecord(agent, record, text);
  if (data === undefined) return { state: 'unverified' };
  return { state: 'verified', data: requireShape(agent, record, data, shape) };
}

export function readRecord<T>(agent: Agent, record: string, shape: Shape<T>): Stored<T> {
  const text = readText(recordPath(agent, record));
  return text === undefined ? { state: 'missing' } : openRecord(agent, record, text, shape);
}

export function readVerified<T>(agent: Agent, record: string, shape: Shape<T>): T | undefined {
  const stored = readRecord(agent, record, shape);
  return stored.state === 'verified' ? stored.data : undefined;
}
