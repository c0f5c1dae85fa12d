import type { LoadedAgent } from '../../agent/load.ts';
import { requireConsent } from '../../consent/consent.ts';
import type { Brief } from '../../formats/brief.ts';
import { Failure } from '../../workspace/failure.ts';
import type { Dependencies } from '../dependencies.ts';
import { evaluate, planEvaluation } from '../evaluate.ts';
import type { Job } from '../plan.ts';
import { skipOwnRows, skipUsedRows } from '../prepare/own-rows.ts';
import { type RunOptions, supervise } from '../progress.ts';
import { findEarlierModel, nameModel } from '../tested-model.ts';
import { countMostTurns, countMostUserCalls } from '../turns.ts';
import type { Run, Spec, Variant } from '../types.ts';
import type { Selection } from '../validation/spec.ts';
import { assignTasks, prepareTasks } from './tasks.ts';
import {
  CURRENT,
  createVersionVariant,
  joinProse,
  listParts,
  resolveVersion,
  TESTED,
  type Version,
} from './versions.ts';

export interface CompareOptions extends Pick<Selection, 'backend' | 'judgeModel' | 'userModel'> {
  with?: string[];
  ablate?: boolean;
}

export interface ComparisonSpec extends Spec {
  variants: [Variant, ...Variant[]];
  /** How many practice rows there are, if the cases hold a sample of them. */
  sampledFrom?: number;
  brief: Brief;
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

/** A new default model keeps an agent's identity, so the trials on the earlier one are stored beside today's. */
function recallTested({ agent }: LoadedAgent, current: Variant): Variant {
  const environment = findEarlierModel(agent, current)?.environment;
  if (!environment)
    throw new Failure(
      'usage',
      `${agent.name}, as it is now, has no verdict on another model. Name one, as in --with model:haiku.`,
    );
  const { defaultEndpoint } = environment;
  return { ...current, label: TESTED, role: 'rival', model: nameModel(environment), defaultEndpoint };
}

export async function buildComparisonSpec(
  loaded: LoadedAgent,
  versions: Version[],
  options: CompareOptions,
  dependencies: Dependencies,
): Promise<ComparisonSpec> {
  const { base, suite, rows, sampledFrom } = await prepareTasks(loaded, options, dependencies);
  const variants: ComparisonSpec['variants'] = [{ ...base.variants[0], label: CURRENT }];
  const createRival = async (version: Version): Promise<Variant> => {
    if (version.origin === 'tested') return recallTested(loaded, variants[0]);
    const created = await createVersionVariant(version, options.backend, dependencies);
    const variant = [suite, rows].reduce(
      (done, cases) => skipUsedRows(done, cases, dependencies.blobs, version.loaded),
      created,
    );
    const { examples } = version.loaded;
    if (variant.lookup && examples === loaded.examples && variants[0].lookup)
      return { ...variant, skipped: variants[0].skipped };
    // The suite goes apart from the rows, as in `validate`, so that both find the same trials.
    const forSuite = skipOwnRows(variant, suite, dependencies.blobs, examples, loaded.examples);
    return skipOwnRows(forSuite, rows, dependencies.blobs, examples, loaded.examples);
  };
  for (const version of versions)
    variants.push(version.origin === 'baseline' ? base.variants[1] : await createRival(version));
  const written = [{ label: CURRENT, loaded }, ...versions.filter(({ origin }) => origin !== 'baseline')];
  return {
    ...assignTasks(base, variants, [...suite, ...rows]),
    variants,
    sampledFrom,
    brief: base.brief,
    outputDir: base.outputDir,
    prompts: Object.fromEntries(written.map((version) => [version.label, joinProse(version.loaded.source)])),
  };
}

/** `calls` are by the label of each variant, `judge`, and `user` if one is simulated, which counts at its longest. */
export async function planComparison(
  loaded: LoadedAgent,
  options: CompareOptions,
  dependencies: Dependencies,
): Promise<{ jobs: Job[]; calls: Record<string, number> }> {
  const spec = await buildComparisonSpec(loaded, resolveVersions(loaded, options), options, dependencies);
  const jobs = await planEvaluation(spec, dependencies);
  const trials = jobs.filter(({ context }) => !context).map(({ cell }) => cell);
  const countTurns = (label: string): number =>
    trials.reduce((sum, { variant, testCase }) => sum + (variant.label === label ? countMostTurns(testCase) : 0), 0);
  const user = trials.reduce((sum, { testCase }) => sum + countMostUserCalls(testCase), 0);
  const calls = {
    ...Object.fromEntries(spec.variants.map(({ label }) => [label, countTurns(label)])),
    judge: jobs.filter(({ needsJudge }) => needsJudge).length,
    ...(user > 0 && { user }),
  };
  return { jobs, calls };
}

/** Runs every variant on the suite and the practice rows. It never touches the exam, and changes no verdict. */
export async function compare(
  loaded: LoadedAgent,
  options: CompareOptions & RunOptions,
  dependencies: Dependencies,
): Promise<Run<ComparisonSpec>> {
  const versions = resolveVersions(loaded, options);
  const revisions = versions.filter(({ origin }) => (origin === 'git' || origin === 'file') && !options.allowRun);
  const supervision = supervise<ComparisonSpec>(loaded, options, (jobs) => {
    for (const revision of revisions)
      if (jobs.some(({ cell }) => cell.variant.label === revision.label)) requireConsent(revision.loaded);
  });
  return evaluate(await buildComparisonSpec(loaded, versions, options, dependencies), dependencies, supervision);
}
