import type { LoadedAgent } from '../../agent/load.ts';
import { findExam, listRowGates } from '../../dataset/rows.ts';
import type { Brief } from '../../formats/brief.ts';
import type { Gate, Suite, Trigger } from '../../formats/suite.ts';
import { TIERS } from '../../formats/tiers.ts';
import { resolveModel } from '../../render/blueprint.ts';
import { sourceHash } from '../../workspace/agent.ts';
import { type CaseSummary, type ExamTotals, readShipped, readVerdict } from '../../workspace/evidence.ts';
import { Failure } from '../../workspace/failure.ts';
import { findForm } from '../../workspace/forms.ts';
import type { Host } from '../../workspace/hosts.ts';
import { programPath } from '../../workspace/records.ts';
import type { SharedExam } from '../exam/shared.ts';
import type { ExamResult } from '../exam/summary.ts';
import type { Harness } from '../harness.ts';
import { readFixtureTree, toCases, toTriggerCase } from '../prepare/cases.ts';
import {
  configureForTrials,
  createAgentVariant,
  createBaselineVariant,
  createParentVariant,
  describeForcedModel,
  listUnenforced,
} from '../prepare/variants.ts';
import type { Cohort } from '../results/verdict.ts';
import { type Shard, selectShard } from '../shards.ts';
import type { Assignment, Case, Run, Spec, Variant } from '../types.ts';
import { readCohorts } from './cohorts.ts';
import { listDifferences } from './differences.ts';
import { readFailedCases } from './failed-cases.ts';
import { prepareShipped } from './shipped-variant.ts';

export interface Selection {
  backend: Host;
  cases?: string[];
  trials?: number;
  shard?: Shard;
  baseline: boolean;
  /** False leaves the exam for later. */
  exam?: boolean;
  fresh?: boolean;
  model?: string;
  judgeModel?: string;
}

/** With all else that the verdict and the reports are computed from. The agent is its first variant. */
export interface ValidationSpec extends Spec {
  variants: [Variant, ...Variant[]];
  brief: Brief;
  /** The suite as it stands comes first. */
  cohorts: [Cohort, ...Cohort[]];
  /** The cases that this very agent failed in earlier runs, by id. */
  failedBefore: string[];
  triggers: Trigger[];
  /** Those granted whose calls this back end reports. */
  observedTools: string[];
  shipped?: CaseSummary[];
  shippedExam?: ExamTotals;
  /** The prose of the agent and of the version that shipped, by label. */
  prompts?: Record<string, string>;
  /** The `--model`, where that is not the agent's own. */
  otherModel?: string;
  /** False for a comparison on another model, which leaves the agent's verdict as it was. */
  recorded: boolean;
  /** What is known to be amiss without any trial. */
  warnings: string[];
  /** How trials differ from the installed agent's use. */
  differences: string[];
  /** What came out of the exam, which holds no unseen row. Absent when the suite has none. */
  exam?: ExamResult;
  /** The same, as evidence.json carries it. */
  sharedExam?: SharedExam;
  /** Work on the agent is still ahead, so it cannot be `ship` yet. */
  isUnderWay?: boolean;
  shard?: Shard;
  /** In ms since 1970. */
  startedAt: number;
  /** Where the report and the transcripts go. */
  outputDir: string;
}

export type ValidationRun = Run<ValidationSpec>;

function refuseUnknownCase({ cases }: Suite, ids: string[] = []): void {
  const unknown = ids.find((id) => cases.every((testCase) => testCase.id !== id));
  if (!unknown) return;
  throw new Failure(
    'usage',
    `The suite has no case "${unknown}". Name one of: ${cases.map(({ id }) => id).join(', ')}.`,
  );
}

/** `--model` gives a verdict only where nothing else has, so that nobody can try models until one passes. */
function decidesVerdict(loaded: LoadedAgent, { backend, model }: Selection): boolean {
  const own = resolveModel(loaded, backend);
  if (!model || model === own) return true;
  if (own) return false;
  const standing = readVerdict(loaded.agent, backend);
  return (
    standing?.source !== sourceHash(loaded.agent) ||
    standing.model === model ||
    standing.environment.models.length === 0
  );
}

function listGatesLeftToSuite(loaded: LoadedAgent): string[] {
  const template = findExam(loaded)?.template;
  const judged = (gates: Gate[]): string[] =>
    gates.filter(({ checks }) => checks.some(({ kind }) => kind === 'judge')).map(({ id }) => id);
  if (!template || judged(listRowGates(loaded.suite, template)).length > 0) return [];
  return judged(loaded.suite.gates).map(
    (id) =>
      `The \`judge:\` of gate ${id} is checked on the suite's cases and not on the exam's rows, since the Examples section calls no judge.`,
  );
}

export async function buildValidationSpec(
  loaded: LoadedAgent,
  selection: Selection,
  harness: Harness,
): Promise<ValidationSpec> {
  const { agent, brief, suite } = loaded;
  const { backend, model, fresh, judgeModel, shard } = selection;
  refuseUnknownCase(suite, selection.cases);
  const config = configureForTrials(loaded, backend, model);
  // The CLI is asked for its model while the fixture is read.
  const probing = createAgentVariant(config, backend, harness);
  const fixtureTree = readFixtureTree(loaded, harness.blobs);
  const cases = toCases(suite, harness.blobs);
  const own = await probing;
  const [baseline, parent] = [
    createBaselineVariant(own, loaded, config, harness),
    createParentVariant(own, loaded, config),
  ];

  const triggers = findForm(brief).triggerHosts.includes(backend) ? suite.triggers : [];
  const triggerCases = triggers.map((trigger) => toTriggerCase(trigger, brief.name, suite, harness.blobs));
  const shipped = readShipped(agent, backend);
  const delivered = await prepareShipped(loaded, backend, harness);
  const compared = cases.filter(({ kind }) => selection.baseline && kind === 'representative');
  const trials = suite.trials ?? TIERS[brief.tier].trials;
  const selected = new Set([...selectShard(cases, shard), ...selectShard(triggerCases, shard)]);
  const assign = ({ label }: Variant, to: Case[], required: number, wanted = required): Assignment[] =>
    to.map(({ id }) => ({
      variant: label,
      case: id,
      required,
      wanted: !selected.has(id) || selection.cases?.includes(id) === false ? 0 : wanted,
    }));

  return {
    variants: [own, baseline, parent, ...(delivered ? [delivered.variant] : [])],
    cases: [...cases, ...triggerCases],
    fixture: fixtureTree,
    assignments: [
      ...assign(own, cases, trials, selection.trials),
      ...assign(baseline, compared, 1),
      ...assign(parent, triggerCases, 1),
      ...(delivered ? assign(delivered.variant, cases, 1, 0) : []),
    ],
    ...{ fresh, judgeModel, brief, triggers },
    cohorts: readCohorts(loaded, own, trials, harness.storages.failures),
    failedBefore: readFailedCases(own, harness.storages.failures),
    observedTools: config.tools.filter((tool) => harness.executor.observes(backend, tool)),
    shipped: shipped?.cases,
    shippedExam: shipped?.exam,
    prompts: delivered?.prompts,
    otherModel: model === resolveModel(loaded, backend) ? undefined : model,
    recorded: decidesVerdict(loaded, selection),
    warnings: [
      ...listUnenforced(loaded, backend),
      ...listGatesLeftToSuite(loaded),
      ...describeForcedModel(loaded, own),
    ],
    differences: listDifferences(loaded, backend),
    shard,
    startedAt: Date.now(),
    outputDir: programPath(agent),
  };
}
