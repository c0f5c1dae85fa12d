// The counts of real use. They come from a small summary, so that `status` reads no conversation.
import type { Agent } from '../../workspace/agent.ts';
import { readReceipt } from '../../workspace/evidence.ts';
import { type MarkValue, readMarks } from '../../workspace/user-marks.ts';
import { readReal, writeReal } from './store.ts';
import type { CheckedRun, GateResult, RealTotals, RealUse } from './types.ts';

interface RunSummary {
  reply: string;
  earlierReplies: string[];
  version: string;
  gates: Pick<GateResult, 'gate' | 'status'>[];
}

interface Summary {
  readAt: string;
  current: string;
  runs: RunSummary[];
  /** Those whose copy was removed still count. `at` is when the last turn began. */
  expired?: (RunSummary & { id: string; at: number })[];
}

function summariseRun({ run, reply, gates }: CheckedRun): RunSummary {
  const { version, earlierReplies = [] } = run;
  return { reply, earlierReplies, version, gates: gates.map(({ gate, status }) => ({ gate, status })) };
}

export function saveSummary(agent: Agent, checked: CheckedRun[], expiring: CheckedRun[], current: string): void {
  const found = new Set([...checked, ...expiring].map(({ run }) => run.id));
  const expired = [
    ...(readReal<Summary>(agent, 'summary')?.expired ?? []).filter(({ id }) => !found.has(id)),
    ...expiring.map((one) => ({ ...summariseRun(one), id: one.run.id, at: one.run.turns.at(-1)?.at ?? 0 })),
  ];
  const summary: Summary = { readAt: new Date().toISOString(), current, runs: checked.map(summariseRun), expired };
  writeReal(agent, 'summary', summary);
}

function addUp(runs: RunSummary[], marks: Map<string, { mark: MarkValue }>): RealTotals {
  // A conversation that went on needs a new mark to be good, but what was bad in it still is.
  const findMark = ({ reply, earlierReplies }: RunSummary): MarkValue | undefined =>
    marks.get(reply)?.mark ?? (earlierReplies.some((id) => marks.get(id)?.mark === 'bad') ? 'bad' : undefined);
  const results = runs.flatMap(({ gates }) => gates);
  const gates = [...new Set(results.map(({ gate }) => gate))].map((gate) => {
    const tally = (status: GateResult['status']): number =>
      results.filter((result) => result.gate === gate && result.status === status).length;
    return { gate, broken: tally('failed'), held: tally('passed'), noResult: tally('open') };
  });
  return {
    runs: runs.length,
    good: runs.filter((run) => findMark(run) === 'good').length,
    bad: runs.filter((run) => findMark(run) === 'bad').length,
    broken: runs.filter((run) => run.gates.some(({ status }) => status === 'failed')).length,
    gates: gates.sort((a, b) => b.broken - a.broken),
  };
}

/** Of the `chosen` runs and those expired that ran `since`, or else of all that were ever found. Nothing until the records have been read once. */
export function readRealUse(agent: Agent, chosen?: CheckedRun[], since = 0): RealUse | undefined {
  const summary = readReal<Summary>(agent, 'summary');
  if (!summary) return undefined;
  const expired = (summary.expired ?? []).filter(({ at }) => at >= since);
  const runs = [...(chosen?.map(summariseRun) ?? summary.runs), ...expired];
  const current = readReceipt(agent)?.identity || summary.current;
  const marks = readMarks(agent, 'real');
  const installed = runs.filter(({ version }) => version === current);
  const older = runs.filter(({ version }) => version !== current);
  return { ...addUp(installed, marks), older: addUp(older, marks), readAt: summary.readAt };
}
