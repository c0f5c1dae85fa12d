// Whether rows that share a process send the requests that fresh processes would, and are read in the same way.
import { isDeepStrictEqual } from 'node:util';
import type { Turn } from '../../backends/backend.ts';
import { ProcessPool } from '../../backends/pool.ts';
import type { Outcome } from '../../backends/transcript.ts';
import { installLookup } from './row-lookup.ts';
import { AGENT, type Played, type Scene, type Stage } from './stage.ts';

/** Without what differs between any two processes: their metadata, their line for billing and the ids of calls. */
export function normaliseRequest(raw: string): string {
  const { metadata: _, ...body } = JSON.parse(raw);
  return JSON.stringify(body)
    .replace(/x-anthropic-billing-header:[^"\\]*/, '')
    .replace(/toolu_\w+/g, 'toolu');
}

export function summariseOutcome({ reply, texts, calls, usage, fault, model }: Outcome): object {
  const { cause, isModelsOwn } = fault ?? {};
  return {
    reply: fault ? '' : reply,
    texts,
    calls,
    model,
    cause,
    isModelsOwn,
    ...usage,
    costUsd: usage.costUsd.toFixed(9),
  };
}

const summarise = ({ outcome, requests }: Played): object => ({
  outcome: summariseOutcome(outcome),
  requests: requests.map(({ raw }) => normaliseRequest(raw)),
});

function describeRow({ route }: Stage, prompt: string, steps: Scene['steps']): Scene {
  const tools = ['Read'];
  const definition = { description: 'The self-test.', prompt: 'Answer the row.', tools, maxTurns: 3 };
  const options: Partial<Turn> = { prompt, tools, keep: false, ...(route.kind === 'subagent' && { definition }) };
  return { options, steps };
}

/** Two rows read the same file, since the client remembers what was read. One ends at a limit. */
export async function areRowsFresh(stage: Stage): Promise<boolean> {
  const reading = describeRow(stage, 'A row for $2,\n\n  with "quotes", <tags> and a@b.c! 日本語', ({ read }) => [
    { ...read, text: 'A remark.' },
    { text: 'The first answer.' },
  ]);
  const other = describeRow(stage, 'Another row', ({ refused }) => [refused, { text: 'The second answer.' }]);
  const endless = describeRow(stage, 'A long row', () => [{ text: 'It goes on and', truncated: true }]);
  const lookingUp = { ...other, options: installLookup(stage.place.cwd, AGENT, other.options ?? {}) };
  const pool = new ProcessPool(String((await stage.play(reading)).outcome.version), stage.signal);
  const sessions = new Set<string | undefined>();
  try {
    for (const scene of [reading, other, reading, endless, lookingUp, lookingUp]) {
      const shared = await stage.run(scene, pool);
      sessions.add(shared.outcome.session?.split('/')[0]);
      // The agent with a lookup has a process of its own.
      if (sessions.size !== (scene === lookingUp ? 2 : 1)) return false;
      const fresh = await stage.play(scene);
      if (fresh.requests.length === 0 || !isDeepStrictEqual(summarise(shared), summarise(fresh))) return false;
    }
    return true;
  } finally {
    await pool.close();
  }
}
