// The runs that were found. They hold the user's own conversations, so they lie outside the workspace, for the user alone.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent } from '../../workspace/agent.ts';
import { listEntries, readText, writeAtomic } from '../../workspace/files.ts';
import { hash, hashValue } from '../../workspace/hash.ts';
import { withLock } from '../../workspace/lock.ts';
import { stateFolder } from '../../workspace/paths.ts';
import { sealRecord, unsealRecord } from '../../workspace/records.ts';
import type { RealRun } from './types.ts';

export function realPath(agent: Agent, ...parts: string[]): string {
  return join(stateFolder(), 'real', hash(agent.dir).slice(0, 24), ...parts);
}

/** Nothing if it is missing or damaged. The seal vouches for its shape. */
export function readReal<T>(agent: Agent, name: string): T | undefined {
  return unsealRecord(agent, `real/${name}`, readText(realPath(agent, `${name}.json`)) ?? '') as T | undefined;
}

export function writeReal(agent: Agent, name: string, data: object): void {
  writeAtomic(realPath(agent, `${name}.json`), sealRecord(agent, `real/${name}`, data), 0o600);
}

export function nameRealReply({ id, turns }: RealRun): string {
  return `r${hashValue([id, turns.map(({ prompt, reply }) => [prompt, reply])]).slice(0, 15)}`;
}

export function readRuns(agent: Agent): Map<string, RealRun> {
  const runs = listEntries(realPath(agent, 'runs')).flatMap(
    ({ name }) => readReal<RealRun>(agent, `runs/${name.replace(/\.json$/, '')}`) ?? [],
  );
  return new Map(runs.map((run) => [run.id, run]));
}

export function saveRun(agent: Agent, run: RealRun): void {
  writeReal(agent, `runs/${run.id}`, run);
}

export function removeRun(agent: Agent, { id }: RealRun): void {
  rmSync(realPath(agent, 'runs', `${id}.json`), { force: true });
}

export const hasRuns = (agent: Agent): boolean => existsSync(realPath(agent, 'runs'));

/** The counts go too: without the runs that broke a gate, what is left of them would flatter. */
export function removeReal(agent: Agent): Promise<void> {
  return withLock(realPath(agent, 'lock'), async () => {
    for (const { name } of listEntries(realPath(agent)))
      if (name === 'runs' || name.endsWith('.json')) rmSync(realPath(agent, name), { recursive: true, force: true });
  });
}
