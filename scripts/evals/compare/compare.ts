import type { LoadedAgent } from '../../agent/load.ts';
import type { Brief } from '../../formats/brief.ts';
import { Failure } from '../../workspace/failure.ts';
import { evaluate, planEvaluation } from '../evaluate.ts';
import type { Harness } from '../harness.ts';
import { requireConsent } from '../prepare/consent.ts';
import { BASELINE, configureForTrials, createAgentVariant } from '../prepare/variants.ts';
import { type RunOptions, toCallbacks } from '../progress.ts';
import type { Run, Spec, Variant } from '../types.ts';
import type { Selection, ValidationSpec } from '../validation/spec.ts';
import { assignTasks, prepareTasks, type Task } from './tasks.ts';
import { CURRENT, joinProse, listParts, resolveVersion, type Version } from './versions.ts';

export interface CompareOptions extends Pick<Selection, 'backend' | 'judgeModel'> {
  with?: string[];
  ablate?: boolean;
}

export interface ComparisonSpec extends Spec {
  variants: [Variant, ...Variant[]];
  brief: Brief;
  /** The practice rows, by the id of their case. */
  rows: Record<string, NonNullable<Task['row']>>;
  /** Each variant's prose, by label, for the report's diffs. */
  prompts: Record<string, string>;
  outputDir: string;
}

/** An unknown variant is an error here, before anything is called. */
export function resolveVersions(loaded: LoadedAgent, { with: named = [], ablate, backend }: CompareOptions): Version[] {
  const labels = [...new Set([...named, ...(ablate ? listParts(loaded).map((part) => `without:${part}`) : [])])];
  if (labels.length > 0) return labels.map((label) => resolveVersion(loaded, label, backend));
  throw new Failure(
    'usage',
    ablate
      ? 'The agent has no section or skill to leave out. Give its prompt headings.'
      : 'Name what to compare with, as in --with model:haiku, or pass --ablate.',
  );
}

export async function createVersionVariant(
  { label, loaded, model }: Version,
  base: ValidationSpec,
  harness: Harness,
): Promise<Variant> {
  const [{ backend }] = base.variants;
  const known = base.variants.find((variant) => label === BASELINE && variant.label === BASELINE);
  return (
    known ?? { ...(await createAgentVariant(configureForTrials(loaded, backend, model), backend, harness)), label }
  );
}

export async function buildComparisonSpec(
  loaded: LoadedAgent,
  versions: Version[],
  options: CompareOptions,
  harness: Harness,
): Promise<ComparisonSpec> {
  const { base, suite, rows } = await prepareTasks(loaded, options, harness);
  const variants: ComparisonSpec['variants'] = [{ ...base.variants[0], label: CURRENT }];
  for (const version of versions) variants.push(await createVersionVariant(version, base, harness));
  const written = [{ label: CURRENT, loaded }, ...versions].filter(({ label }) => label !== BASELINE);
  return {
    ...base,
    ...assignTasks(variants, [...suite, ...rows]),
    variants,
    rows: Object.fromEntries(rows.flatMap(({ testCase, row }) => (row ? [[testCase.id, row]] : []))),
    prompts: Object.fromEntries(written.map((version) => [version.label, joinProse(version.loaded.source)])),
  };
}

/** By the label of each variant, and `judge`. */
export async function countComparisonCalls(
  loaded: LoadedAgent,
  options: CompareOptions,
  harness: Harness,
): Promise<Record<string, number>> {
  const spec = await buildComparisonSpec(loaded, resolveVersions(loaded, options), options, harness);
  const jobs = planEvaluation(spec, harness);
  const countTurns = (label: string): number =>
    jobs
      .filter(({ cell, context }) => !context && cell.variant.label === label)
      .flatMap(({ cell }) => cell.testCase.turns).length;
  return {
    ...Object.fromEntries(spec.variants.map(({ label }) => [label, countTurns(label)])),
    judge: jobs.filter(({ needsJudge }) => needsJudge).length,
  };
}

/** Runs every variant on the suite and the practice rows. It never touches the exam, and changes no verdict. */
export async function compare(
  loaded: LoadedAgent,
  options: CompareOptions & RunOptions,
  harness: Harness,
): Promise<Run<ComparisonSpec>> {
  const versions = resolveVersions(loaded, options);
  // A revision may hold hooks that nobody approved.
  const revisions = versions.filter(({ label }) => label.startsWith('git:') && !options.allowRun);
  const callbacks = toCallbacks<ComparisonSpec>(loaded, options, (jobs) => {
    for (const revision of revisions)
      if (jobs.some(({ cell }) => cell.variant.label === revision.label)) requireConsent(revision.loaded);
  });
  return evaluate(await buildComparisonSpec(loaded, versions, options, harness), { ...harness, ...callbacks });
}
