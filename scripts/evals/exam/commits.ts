// What an exam from git history says beyond its rate.

import type { Examples } from '../../dataset/examples.ts';
import { createIdLister } from '../../dataset/fix-ids.ts';
import type { LaterFile } from '../../dataset/seen/commits.ts';
import type { Host } from '../../workspace/hosts.ts';
import { meanIfAny } from '../results/statistics.ts';
import type { PlainCli, Trial, Variant } from '../types.ts';
import { hashInput } from './log.ts';

/** Of the agent's own work, without the judge, the set-up and the checks. */
export interface TaskCost {
  /** Absent where the price is not known. */
  costUsd?: number;
  tokens: number;
  seconds?: number;
}

export type TaskCosts = Partial<Record<'agent' | 'baseline', TaskCost>>;

export interface CommitFacts {
  host: Host;
  /** Absent when the baseline is a short prompt. */
  baseline?: PlainCli;
  /** The last commit that the builder may read. */
  lastReadable: string;
  /** It read this many files as they stand after this many of the fixes that count. */
  builderRead: { files: number; fixes: number };
}

export function toTaskCost({ usage, seconds }: Trial, { costKnown }: Variant): TaskCost {
  return { costUsd: costKnown ? usage.costUsd : undefined, tokens: usage.inputTokens + usage.outputTokens, seconds };
}

function average(costs: TaskCost[]): TaskCost | undefined {
  const tokens = meanIfAny(costs.map((cost) => cost.tokens));
  if (tokens === undefined) return undefined;
  const prices = costs.flatMap(({ costUsd }) => costUsd ?? []);
  return {
    costUsd: prices.length === costs.length ? meanIfAny(prices) : undefined,
    tokens,
    seconds: meanIfAny(costs.flatMap(({ seconds }) => seconds ?? [])),
  };
}

/** The mean of each side, over the rows for which it has a result. */
export function averageCosts(rows: { costs?: TaskCosts; baseline?: boolean }[]): TaskCosts | undefined {
  const agent = average(rows.flatMap(({ costs }) => costs?.agent ?? []));
  const compared = rows.filter(({ baseline }) => baseline !== undefined);
  return agent && { agent, baseline: average(compared.flatMap(({ costs }) => costs?.baseline ?? [])) };
}

/** Notes and evidence carry this, so it names neither the commit nor the file. */
export const hashLaterFile = ({ commit, path }: LaterFile): string => `${hashInput(commit)} ${hashInput(path)}`;

/** `laterFiles` are by `hashLaterFile`, and `counted` are the commits that the rate counts. */
export function collectCommitFacts(
  { history }: Examples,
  { agent, baseline }: { agent: Variant; baseline?: Variant },
  laterFiles: string[],
  counted: string[],
): CommitFacts | undefined {
  if (!history) return undefined;
  const listIds = createIdLister(history.fixIds);
  const fixes = new Map(counted.flatMap((commit) => listIds(commit).map((id) => [hashInput(id), commit])));
  const pairs = laterFiles.map((pair) => pair.split(' ')).filter(([id = '']) => fixes.has(id));
  return {
    host: agent.backend,
    baseline: baseline?.plain,
    lastReadable: history.lastReadable,
    builderRead: {
      files: new Set(pairs.map(([, path]) => path)).size,
      fixes: new Set(pairs.map(([id = '']) => fixes.get(id))).size,
    },
  };
}
