// The method is GEPA's (arXiv 2507.19457): reflect on a few misses, try the edit on a few rows, then on rows kept apart.

import type { LoadedAgent } from '../../agent/load.ts';
import { Scheduler, TrialError } from '../../backends/scheduler.ts';
import { listInputs, readCell } from '../../dataset/columns.ts';
import type { Source } from '../../formats/source.ts';
import { Failure } from '../../workspace/failure.ts';
import { assignTasks, type DecidedTask, decideTasks, prepareTasks } from '../compare/tasks.ts';
import { createVersionVariant } from '../compare/versions.ts';
import type { Dependencies } from '../dependencies.ts';
import { addSpending, evaluate } from '../evaluate.ts';
import type { Finding } from '../findings.ts';
import { isJudged } from '../plan.ts';
import { type RunOptions, supervise } from '../progress.ts';
import { summariseCases } from '../results/cases.ts';
import { mean } from '../results/statistics.ts';
import type { Case, Run, Spec, Spending, Variant } from '../types.ts';
import { buildValidationSpec, type Selection, type ValidationSpec } from '../validation/spec.ts';
import { summariseTriggers, type TriggerResult } from '../validation/triggers.ts';
import { applyEdits, diffProse } from './edits.ts';
import { buildProposerPrompt, DEFAULT_PROPOSER, type Proposal, propose } from './proposer.ts';
import {
  createLeadTest,
  FEWEST_PRACTICE_ROWS,
  pickBatch,
  splitRows,
  testOnBatch,
  testOnSuite,
  testOnTriggers,
} from './rules.ts';

export interface TuneOptions extends RunOptions, Pick<Selection, 'backend' | 'judgeModel' | 'userModel'> {
  rounds: number;
  proposerModel?: string;
  /** Puts a rejection in words, which the proposer reads in later rounds. */
  describe(rejection: Finding): string;
  onRound?(round: Round): void;
}

export interface Round extends Proposal {
  round: number;
  /** Why it was not kept. */
  rejection?: Finding;
  /** On the deciding rows, if it got that far. */
  rate?: number;
}

export interface Tuning extends Spending {
  /** On the deciding rows. Absent when the run ended before the agent had been measured. */
  before?: number;
  after?: number;
  decidingRows: number;
  /** A model decided those rates. */
  judged?: boolean;
  rounds: Round[];
  diff: string;
  source: Source;
  /** It ended early, with no miss left to learn from. */
  hasNoMisses?: boolean;
  /** It ended early on this error, and the same command resumes from there. */
  error?: string;
  costKnown: boolean;
  /** Those that answered as the agent. */
  models: string[];
  proposerModel: string;
}

interface Candidate {
  loaded: LoadedAgent;
  variant: Variant;
}

function explainUnfinished({ stopped, errors }: Run): TrialError {
  return new TrialError({ cause: 'failed', message: stopped ?? errors[0]?.message ?? 'A check could not be decided.' });
}

const computePassShare = (tasks: DecidedTask[]): number => mean(tasks.map(({ passed }) => Number(passed)));

class Tuner {
  readonly rounds: Round[] = [];
  readonly rates: Pick<Tuning, 'before' | 'after'> = {};
  readonly models = new Set<string>();
  spent = addSpending();
  /** How many candidates have been tried on the deciding rows against `best`. */
  private tries = 0;

  constructor(
    public best: Candidate,
    private readonly tasks: { base: ValidationSpec; suite: Case[]; learning: Case[]; deciding: Case[] },
    private readonly options: TuneOptions,
    private readonly dependencies: Dependencies,
  ) {}

  /** False when the agent has no miss left to learn from. */
  async runRound(round: number): Promise<boolean> {
    const { suite, learning, deciding } = this.tasks;
    this.rates.before ??= computePassShare(await this.measure(this.best, deciding));
    this.rates.after ??= this.rates.before;
    const { misses, batch } = pickBatch(await this.measure(this.best, learning), round);
    if (misses.length === 0) return false;

    const proposal = await this.propose(misses);
    const { examples } = this.best.loaded;
    const cells =
      examples?.practice.flatMap((row) => listInputs(examples).map((column) => readCell(row, column))) ?? [];
    const tasks = [...learning, ...deciding].flatMap(({ file, metadata }) => file?.excerpt ?? metadata.task ?? []);
    const inputs = [...cells, ...tasks, ...suite.flatMap(({ user }) => user.turns)];
    const edited = applyEdits(this.best.loaded, proposal.edits, inputs);
    const firstRows = batch.map(({ result }) => result.testCase);
    const done = {
      round,
      ...proposal,
      ...('rejection' in edited ? edited : await this.tryOut(edited.loaded, firstRows)),
    };
    this.rounds.push(done);
    this.options.onRound?.(done);
    return true;
  }

  /** The cheapest test comes first. A candidate that passes them all becomes the best. */
  private async tryOut(loaded: LoadedAgent, batch: Case[]): Promise<Pick<Round, 'rejection' | 'rate'>> {
    const variant = await createVersionVariant({ loaded, label: 'candidate' }, this.options.backend, this.dependencies);
    const { skipped, usedSkipped } = this.best.variant;
    const candidate = { loaded, variant: { ...variant, skipped, usedSkipped } };
    const measureBoth = async (cases: Case[]): Promise<[DecidedTask[], DecidedTask[]]> => [
      await this.measure(this.best, cases),
      await this.measure(candidate, cases),
    ];
    const early = testOnBatch(...(await measureBoth(batch)));
    if (early) return { rejection: early };

    const [before, after] = await measureBoth(this.tasks.deciding);
    const rate = computePassShare(after);
    const rejection =
      createLeadTest(++this.tries)(before, after) ??
      testOnSuite(...(await measureBoth(this.tasks.suite))) ??
      (await this.testTriggers(candidate));
    if (rejection) return { rejection, rate };
    this.best = candidate;
    this.tries = 0;
    this.rates.after = rate;
    return { rate };
  }

  /** What the proposer reads of an earlier round holds no row of the deciding part. */
  private async propose(misses: DecidedTask[]): Promise<Proposal> {
    const { loaded } = this.best;
    const earlier = this.rounds.flatMap(({ why, rejection }) =>
      rejection ? { why, reason: this.options.describe(rejection) } : [],
    );
    const question = {
      model: this.options.proposerModel ?? DEFAULT_PROPOSER,
      prompt: buildProposerPrompt(loaded, misses, earlier),
    };
    const scheduler = new Scheduler({ ...this.options, alreadySpent: this.spent.usage.costUsd });
    try {
      return await propose(loaded, question, this.dependencies, scheduler);
    } finally {
      this.spent = addSpending(this.spent, scheduler);
    }
  }

  /** Stored trials cost nothing, so the best version is simply asked for again. */
  private async measure({ loaded, variant }: Candidate, cases: Case[]): Promise<DecidedTask[]> {
    const run = await this.evaluate(loaded, assignTasks(this.tasks.base, [variant], cases));
    const tasks = decideTasks(run, variant);
    for (const { result } of tasks) {
      const model = result.trial.environment.model ?? variant.model;
      if (model) this.models.add(model);
    }
    if (tasks.length === cases.length) return tasks;
    throw explainUnfinished(run);
  }

  /** Only a new description can change when the agent is picked. */
  private async testTriggers(candidate: Candidate): Promise<Finding | undefined> {
    const readDescription = ({ loaded }: Candidate): unknown => loaded.source.definition.data.description;
    if (readDescription(candidate) === readDescription(this.best)) return undefined;
    return testOnTriggers(await this.tryTriggers(this.best), await this.tryTriggers(candidate));
  }

  private async tryTriggers({ loaded }: Candidate): Promise<TriggerResult[]> {
    const { backend, judgeModel } = this.options;
    const { spec } = await buildValidationSpec(loaded, { backend, judgeModel, baseline: false }, this.dependencies);
    const [, , parent] = spec.variants;
    const assignments = spec.assignments.filter(({ variant }) => variant === parent.label);
    const run = await this.evaluate(loaded, { ...spec, assignments });
    const results = summariseTriggers(spec, summariseCases(run, parent));
    if (results.every(({ picked }) => picked !== null)) return results;
    throw explainUnfinished(run);
  }

  private async evaluate(loaded: LoadedAgent, spec: Spec): Promise<Run> {
    const options = { ...this.options, alreadySpent: this.spent.usage.costUsd };
    const run = await evaluate(spec, this.dependencies, supervise(loaded, options));
    this.spent = addSpending(this.spent, run);
    return run;
  }
}

/** Looks for better wording on the practice rows. It writes no source, and touches neither the exam nor a verdict. */
export async function tune(loaded: LoadedAgent, options: TuneOptions, dependencies: Dependencies): Promise<Tuning> {
  const { base, suite, rows } = await prepareTasks(loaded, options, dependencies);
  if (rows.length < FEWEST_PRACTICE_ROWS) {
    throw new Failure(
      'usage',
      `Tuning needs ${FEWEST_PRACTICE_ROWS} practice rows or more, and ${loaded.agent.name} has ${rows.length}. Add some with \`agentspawn examples\`.`,
    );
  }
  const parts = splitRows(rows);
  const [variant] = base.variants;
  const tuner = new Tuner({ loaded, variant }, { base, suite, ...parts }, options, dependencies);
  const ending: Pick<Tuning, 'hasNoMisses' | 'error'> = {};
  try {
    for (let round = 1; round <= options.rounds && !ending.hasNoMisses; round++)
      ending.hasNoMisses = !(await tuner.runRound(round));
  } catch (error) {
    if (!(error instanceof TrialError)) throw error;
    ending.error = error.message;
  }
  const { source } = tuner.best.loaded;
  return {
    ...tuner.rates,
    ...tuner.spent,
    ...ending,
    source,
    decidingRows: parts.deciding.length,
    ...(parts.deciding.some(isJudged) && { judged: true }),
    rounds: tuner.rounds,
    diff: diffProse(loaded.source, source),
    costKnown: variant.costKnown,
    models: [...tuner.models],
    proposerModel: options.proposerModel ?? DEFAULT_PROPOSER,
  };
}
