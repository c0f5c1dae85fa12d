// The queue of the conversations in which the installed agent really ran.
import type { LoadedAgent } from '../agent/load.ts';
import type { Usage } from '../backends/backend.ts';
import { type Limits, Scheduler } from '../backends/scheduler.ts';
import { diffTexts } from '../evals/grade/diffs.ts';
import type { Services } from '../evals/grade/grader.ts';
import type { ObservedCall } from '../upkeep/hosts/conversation.ts';
import { type MadeCase, makeRealCase, nameCase } from '../upkeep/real/case.ts';
import { findExpired, isBroken } from '../upkeep/real/expire.ts';
import { checkGates, findWrittenPath, type GateSource } from '../upkeep/real/gates.ts';
import { judgeRuns, planJudging } from '../upkeep/real/judge.ts';
import { type Scan, scanRecords } from '../upkeep/real/scan.ts';
import { nameRealReply, realPath, removeRun } from '../upkeep/real/store.ts';
import { readRealUse, saveSummary } from '../upkeep/real/totals.ts';
import type { CheckedRun, RealRun, RealUse } from '../upkeep/real/types.ts';
import type { Agent } from '../workspace/agent.ts';
import { Failure } from '../workspace/failure.ts';
import { withLock } from '../workspace/lock.ts';
import { readMarks } from '../workspace/user-marks.ts';
import { createQueue, LONGEST_QUEUE, type QueueEntry } from './queue.ts';
import type { JudgeVerdict, ReviewDiff, ReviewQueue } from './types.ts';

export interface RealOptions {
  /** In ms since 1970. A conversation counts if any of its turns began since. */
  since?: number;
  /** Only with this is anything sent. `onPlan` is told the number of calls before the first. */
  judge?: { limits: Limits; model?: string; onPlan(calls: number): void };
}

export interface RealReport extends RealUse, Omit<Scan, 'runs' | 'stored' | 'current'> {
  /** It quotes no conversation, since Claude may read it. */
  brokenRuns: {
    record: string;
    host: string;
    at: string;
    isCurrent: boolean;
    gate: string;
    check: string;
    turn: number;
  }[];
  /** The runs whose `judge:` checks have not been asked. */
  unjudged: number;
  judging?: { calls: number; usage: Usage; errors: string[] };
  cases: MadeCase[];
}

export interface RealReview {
  queue: ReviewQueue;
  /** With the marks and cases so far. */
  report(): RealReport;
}

const startOf = ({ turns }: RealRun): number => turns[0]?.at ?? 0;

/** A record has each edit, and not the file around it. */
function toDiffs(call: ObservedCall, run: RealRun): ReviewDiff[] {
  const path = findWrittenPath(call, run);
  if (!path) return [];
  const { content, old_string: before = '', new_string: after = '' } = Object(call.input);
  if (typeof content === 'string')
    return [{ path, change: /creat|^A /im.test(call.output) ? 'added' : 'changed', text: content }];
  return [{ path, change: 'changed', diff: diffTexts(`${before}\n`, `${after}\n`) }];
}

function readJudgeVerdict({ gates }: CheckedRun): JudgeVerdict | undefined {
  const answers = gates.flatMap(({ judged }) => judged);
  const against = answers.filter(({ passed }) => !passed);
  const reasons = new Set((against.length > 0 ? against : answers).map(({ reason }) => reason));
  return answers.length > 0 ? { passed: against.length === 0, reason: [...reasons].join('\n') } : undefined;
}

function toEntry(checked: CheckedRun): QueueEntry {
  const { run, reply: id, gates, isCurrent } = checked;
  const turns = run.turns.map(({ prompt, reply, calls }) => ({
    prompt,
    reply,
    diffs: calls.flatMap((call) => toDiffs(call, run)),
  }));
  const brokenGates = gates.flatMap(({ gate, failures }) =>
    failures.map(({ turn, check, reason }) =>
      `${gate}${turns.length > 1 ? `, in turn ${turn}` : ''}: ${check}. ${reason}`.trim(),
    ),
  );
  const origin = { host: run.host, at: new Date(startOf(run)).toISOString(), isCurrent };
  return {
    content: { id, task: turns[0]?.prompt ?? '', turns, brokenGates, origin },
    judge: readJudgeVerdict(checked),
  };
}

async function askJudge(
  agent: Agent,
  runs: RealRun[],
  source: GateSource,
  { limits, model, onPlan }: NonNullable<RealOptions['judge']>,
  services: Omit<Services, 'scheduler'>,
): Promise<RealReport['judging']> {
  const plans = planJudging(runs, source);
  onPlan(plans.length);
  const scheduler = new Scheduler(limits);
  const errors = await judgeRuns(agent, plans, { ...services, scheduler, judgeModel: model }, limits.concurrency);
  return { calls: scheduler.calls, usage: scheduler.usage, errors };
}

/** Runs that broke a gate come first, then those of the installed version, each newest first. */
export function openRealReview(
  { agent, suite, judgeSources }: LoadedAgent,
  { since = 0, judge }: RealOptions,
  services: Omit<Services, 'scheduler'>,
): Promise<RealReview> {
  const source = { suite, judgeSources, blobs: services.blobs };
  const isWanted = ({ turns }: RealRun): boolean => turns.some(({ at }) => at >= since);

  return withLock(realPath(agent, 'lock'), async () => {
    const { runs, stored, current, ...scan } = scanRecords(agent);
    const wanted = runs.filter(isWanted).sort((a, b) => startOf(b) - startOf(a));
    const judging = judge && (await askJudge(agent, wanted, source, judge, services));
    const all: CheckedRun[] = [];
    for (const run of runs)
      all.push({
        run,
        reply: nameRealReply(run),
        isCurrent: run.version === current,
        gates: await checkGates(run, source),
      });
    const isExpired = findExpired(agent, stored, all);
    const kept = all.filter(({ run }) => !isExpired(run));
    const expiring = all.filter(({ run }) => isExpired(run));
    saveSummary(agent, kept, expiring, current);
    for (const run of stored.filter(isExpired)) removeRun(agent, run);

    const rank = (checked: CheckedRun): number => (isBroken(checked) ? 0 : 2) + (checked.isCurrent ? 0 : 1);
    const chosen = kept
      .filter(({ run }) => isWanted(run))
      .sort((a, b) => rank(a) - rank(b) || startOf(b.run) - startOf(a.run));
    const brokenRuns = chosen.flatMap(({ run, isCurrent, gates }) =>
      gates.flatMap(({ gate, failures }) =>
        failures.slice(0, 1).map(({ check, turn }) => {
          const at = new Date(run.turns[turn - 1]?.at ?? 0).toISOString();
          return { record: run.parent?.file ?? run.file, host: run.host, at, isCurrent, gate, check, turn };
        }),
      ),
    );
    const unjudged = chosen.filter(({ gates }) => gates.some(({ awaitsJudge }) => awaitsJudge)).length;
    const cases: MadeCase[] = [];
    const makeCase = async (id: string): Promise<string> => {
      const checked = chosen.find(({ reply }) => reply === id);
      const given = readMarks(agent, 'real').get(id);
      if (!checked || given?.mark !== 'bad')
        throw new Failure('usage', 'Only a run that is marked bad can become a case.');
      const made = await makeRealCase(agent, checked, given.note);
      if (made) cases.push(made);
      return nameCase(checked);
    };
    return {
      queue: {
        ...createQueue({ agent, kind: 'real', entries: chosen.slice(0, LONGEST_QUEUE).map(toEntry) }),
        makeCase,
      },
      report: () => ({
        brokenRuns,
        ...(readRealUse(agent, chosen, since) as RealUse),
        ...scan,
        unjudged,
        judging,
        cases,
      }),
    };
  });
}
