// The method is GEPA's (arXiv 2507.19457): reflect on a few misses, try the edit on a few rows, then on rows kept apart.

import type { LoadedAgent } from '../../agent/load.ts';
import { addUsage, type Usage } from '../../backends/backend.ts';
import type { Source } from '../../formats/source.ts';
import { Failure } from '../../workspace/failure.ts';
import { createVersionVariant } from '../compare/compare.ts';
import { assignTasks, type MarkedTask, markTasks, prepareTasks, type Task } from '../compare/tasks.ts';
import { evaluate } from '../evaluate.ts';
import type { Harness } from '../harness.ts';
import { AGENT, PARENT } from '../prepare/variants.ts';
import { type RunOptions, toCallbacks } from '../progress.ts';
import { computePassShare } from '../results/paired.ts';
import { Scheduler, TrialError } from '../run/scheduler.ts';
import type { Run, Spec, Variant } from '../types.ts';
import { buildValidationSpec, type Selection, type ValidationSpec } from '../validation/spec.ts';
import { summariseTriggers, type TriggerResult } from '../validation/triggers.ts';
import { applyEdits, diffProse } from './edits.ts';
import { buildProposerPrompt, DEFAULT_PROPOSER, type Proposal, propose } from './proposer.ts';
import {
  FEWEST_PRACTICE_ROWS,
  findBrokenGate,
  judgeBatch,
  judgeLead,
  judgeSuite,
  judgeTriggers,
  pickBatch,
  splitRows,
} from './rules.ts';

export interface TuneOptions extends RunOptions, Pick<Selection, 'backend' | 'judgeModel'> {
  rounds: number;
  proposerModel?: string;
  onRound?(round: Round): void;
}

export interface Round extends Proposal {
  round: number;
  /** Why it was not kept. */
  reason?: string;
  /** On the deciding rows, if it got that far. */
  rate?: number;
}

export interface Tuning {
  /** On the deciding rows. Absent when the run ended before the agent had been measured. */
  before?: number;
  after?: number;
  decidingRows: number;
  rounds: Round[];
  diff: string;
  source: Source;
  /** Why it ended before its last round. With an `error`, the same command resumes from there. */
  note?: string;
  error?: string;
  calls: number;
  usage: Usage;
  costKnown: boolean;
}

interface Candidate {
  loaded: LoadedAgent;
  variant: Variant;
}

function explainUnfinished({ stopped, errors }: Run): TrialError {
  return new TrialError({ cause: 'failed', message: stopped ?? errors[0]?.message ?? 'A check could not be decided.' });
}

class Tuner {
  readonly rounds: Round[] = [];
  readonly spent = { calls: 0, usage: addUsage() };
  readonly rates: Pick<Tuning, 'before' | 'after'> = {};
  /** How many candidates have been tried on the deciding rows against `best`. */
  private tries = 0;

  constructor(
    public best: Candidate,
    private readonly tasks: { base: ValidationSpec; suite: Task[]; learning: Task[]; deciding: Task[] },
    private readonly options: TuneOptions,
    private readonly harness: Harness,
  ) {}

  /** False when the agent has no miss left to learn from. */
  async runRound(round: number): Promise<boolean> {
    const { base, suite, learning, deciding } = this.tasks;
    this.rates.before ??= computePassShare(await this.measure(this.best, deciding));
    this.rates.after ??= this.rates.before;
    const { misses, batch } = pickBatch(await this.measure(this.best, learning), round);
    if (misses.length === 0) return false;

    const findTask = ({ id }: MarkedTask): Task => learning.find(({ testCase }) => testCase.id === id) as Task;
    const proposal = await this.propose(misses.map((mark) => ({ mark, task: findTask(mark) })));
    const inputs = [...learning, ...deciding, ...suite].flatMap(({ row, testCase }) => row?.input ?? testCase.turns);
    const edited = applyEdits(this.best.loaded, proposal.edits, inputs);
    const outcome =
      'reason' in edited
        ? edited
        : await this.tryOut(
            { ...edited, variant: await createVersionVariant({ ...edited, label: AGENT }, base, this.harness) },
            batch.map(findTask),
          );
    const done = { round, ...proposal, ...outcome };
    this.rounds.push(done);
    this.options.onRound?.(done);
    return true;
  }

  /** The cheapest test comes first. A candidate that passes them all becomes the best. */
  private async tryOut(candidate: Candidate, batch: Task[]): Promise<Pick<Round, 'reason' | 'rate'>> {
    let rate: number | undefined;
    const judgeDeciding: typeof judgeBatch = (before, after) => {
      rate = computePassShare(after);
      return judgeLead(before, after, ++this.tries);
    };
    const tests = [
      [batch, judgeBatch],
      [this.tasks.deciding, judgeDeciding],
      [this.tasks.suite, judgeSuite],
    ] as const;
    for (const [tasks, judge] of tests) {
      const [before, after] = [await this.measure(this.best, tasks), await this.measure(candidate, tasks)];
      const reason = findBrokenGate(before, after) ?? judge(before, after);
      if (reason) return { reason, rate };
    }
    if (candidate.loaded.source.definition.data.description !== this.best.loaded.source.definition.data.description) {
      const reason = judgeTriggers(await this.tryTriggers(this.best), await this.tryTriggers(candidate));
      if (reason) return { reason, rate };
    }
    [this.best, this.tries, this.rates.after] = [candidate, 0, rate];
    return { rate };
  }

  private async propose(misses: Parameters<typeof buildProposerPrompt>[1]): Promise<Proposal> {
    const { loaded } = this.best;
    // What it reads of an earlier round holds no row of the deciding part.
    const prompt = buildProposerPrompt(
      loaded,
      misses,
      this.rounds.filter(({ reason }) => reason),
    );
    const scheduler = new Scheduler({ ...this.options, alreadySpent: this.spent.usage.costUsd });
    const model = this.options.proposerModel ?? DEFAULT_PROPOSER;
    return propose(loaded, { model, prompt }, this.harness, scheduler).finally(() =>
      this.count(scheduler.calls, scheduler.spent),
    );
  }

  /** Stored trials cost nothing, so the best version is simply asked for again. */
  private async measure({ loaded, variant }: Candidate, tasks: Task[]): Promise<MarkedTask[]> {
    const spec = { ...this.tasks.base, variants: [variant], ...assignTasks([variant], tasks) };
    const run = await this.evaluate(loaded, spec);
    const marks = markTasks(run, variant.label, loaded.brief.tier);
    if (marks.length === tasks.length) return marks;
    throw explainUnfinished(run);
  }

  private async tryTriggers({ loaded }: Candidate): Promise<TriggerResult[]> {
    const { backend, judgeModel } = this.options;
    const spec = await buildValidationSpec(loaded, { backend, judgeModel, baseline: false }, this.harness);
    const assignments = spec.assignments.filter(({ variant }) => variant === PARENT);
    const run = await this.evaluate(loaded, { ...spec, assignments });
    const results = summariseTriggers(run);
    if (results.every(({ picked }) => picked !== null)) return results;
    throw explainUnfinished(run);
  }

  private async evaluate<S extends Spec>(loaded: LoadedAgent, spec: S): Promise<Run<S>> {
    const options = { ...this.options, alreadySpent: this.spent.usage.costUsd };
    const run = await evaluate(spec, { ...this.harness, ...toCallbacks<S>(loaded, options) });
    this.count(run.calls, run.usage);
    return run;
  }

  private count(calls: number, usage: Usage): void {
    Object.assign(this.spent, { calls: this.spent.calls + calls, usage: addUsage(this.spent.usage, usage) });
  }
}

/** Looks for better wording on the practice rows. It writes no source, and touches neither the exam nor a verdict. */
export async function tune(loaded: LoadedAgent, options: TuneOptions, harness: Harness): Promise<Tuning> {
  const { base, suite, rows } = await prepareTasks(loaded, options, harness);
  if (rows.length < FEWEST_PRACTICE_ROWS) {
    throw new Failure(
      'usage',
      `Tuning needs ${FEWEST_PRACTICE_ROWS} practice rows or more, and ${loaded.agent.name} has ${rows.length}. Add some with \`agentspawn examples\`.`,
    );
  }
  const parts = splitRows(rows);
  const [variant] = base.variants;
  const tuner = new Tuner({ loaded, variant }, { base, suite, ...parts }, options, harness);
  const ending: Pick<Tuning, 'note' | 'error'> = {};
  try {
    for (let round = 1; round <= options.rounds && !ending.note; round++) {
      if (!(await tuner.runRound(round)))
        ending.note = 'It is right on every row that the proposer may read, so there is nothing more to learn from.';
    }
  } catch (error) {
    if (!(error instanceof TrialError)) throw error;
    ending.error = error.message;
  }
  const { source } = tuner.best.loaded;
  return {
    ...{ ...tuner.rates, ...tuner.spent, ...ending, source },
    decidingRows: parts.deciding.length,
    rounds: tuner.rounds,
    diff: diffProse(loaded.source, source),
    costKnown: variant.costKnown,
  };
}
