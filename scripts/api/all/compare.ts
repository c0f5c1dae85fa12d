import type { LoadedAgent } from '../../agent/load.ts';
import { listComparisonChanges } from '../../evals/compare/change.ts';
import { planComparison } from '../../evals/compare/compare.ts';
import { TESTED } from '../../evals/compare/versions.ts';
import type { Dependencies } from '../../evals/dependencies.ts';
import { configureForTrials } from '../../evals/prepare/variants.ts';
import { findEarlierModel, hasModelChanged, listFinishedVerdicts } from '../../evals/tested-model.ts';
import { describeAll, renderAllSummary } from '../../report/all.ts';
import { condenseComparison } from '../../report/all-entries.ts';
import { renderComparisonSummary } from '../../report/summary.ts';
import { refuseForeignSummary, writeSummary } from '../../report/summary-file.ts';
import { type ExitKind, Failure } from '../../workspace/failure.ts';
import type { Host } from '../../workspace/hosts.ts';
import { DEFAULTS } from '../../workspace/options.ts';
import { resolveHere } from '../../workspace/paths.ts';
import type { Views } from '../call.ts';
import { quoteCommand } from '../command-line.ts';
import { type CompareRequest, compareAndReport } from '../compare.ts';
import { checkEachAgent, refuseEmpty } from './each-agent.ts';

const SAME_MODEL = 'still on the model that it was tested on';

/** False only where the model is known to be the tested one. */
async function hasEarlierModel(loaded: LoadedAgent, backend: Host, { executor }: Dependencies): Promise<boolean> {
  const { agent } = loaded;
  const now = { backend, ...(await executor.probe(backend, configureForTrials(loaded, backend).turn)) };
  if (findEarlierModel(agent, now)) return true;
  const [last] = listFinishedVerdicts(agent, backend);
  const changed = last && hasModelChanged(last.environment, now);
  if (changed === false) return false;
  const why = changed === null ? `${backend} does not name its model` : 'it has no verdict as it is now';
  throw new Failure('unfinished', `There is no earlier model to compare with, since ${why}. Use --with model:NAME.`);
}

export async function compareAll({ summary: path, ...given }: CompareRequest): Promise<Views<object, ExitKind>> {
  const summary = path === undefined ? undefined : resolveHere(path);
  refuseForeignSummary(summary);
  const options = { ...DEFAULTS, ...(!given.ablate && { with: [TESTED] }), ...given };
  const isOnlyTested = !options.ablate && options.with?.every((label) => label === TESTED);
  const all = await checkEachAgent(options, {
    async plan(loaded, dependencies) {
      if (isOnlyTested && !(await hasEarlierModel(loaded, options.backend, dependencies))) return { skip: SAME_MODEL };
      const { jobs, calls } = await planComparison(loaded, options, dependencies);
      return { jobs, json: { name: loaded.agent.name, dryRun: true, calls } };
    },

    async run(loaded, dependencies, _, shares) {
      const command = quoteCommand(loaded.agent.name, options);
      const compared = await compareAndReport(loaded, { ...options, ...shares }, dependencies, command);
      const { exit = 'fine', json, run, results } = compared;
      return {
        exit,
        json,
        changes: listComparisonChanges(results),
        ...condenseComparison(run, results),
        markdown: summary && renderComparisonSummary(run, results).text,
      };
    },
  });
  refuseEmpty(all, SAME_MODEL);
  if (summary && !options.dryRun) writeSummary(summary, renderAllSummary('compare', all, options.with ?? []));
  return describeAll('compare', all);
}
