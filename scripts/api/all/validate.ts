import { resolveBase } from '../../delivery/history.ts';
import { listValidationChanges } from '../../evals/compare/change.ts';
import type { Dependencies } from '../../evals/dependencies.ts';
import { findEarlierModel } from '../../evals/tested-model.ts';
import { type BuiltSpec, planValidation } from '../../evals/validation/validate.ts';
import { describeAbsentServers } from '../../mocks/servers.ts';
import { type AllRun, describeAll, renderAllJunit, renderAllSummary } from '../../report/all.ts';
import { condenseValidation } from '../../report/all-entries.ts';
import { renderJunitSuite } from '../../report/junit.ts';
import { describePlan } from '../../report/plan.ts';
import { renderValidationSummary } from '../../report/summary.ts';
import { refuseForeignSummary, writeSummary } from '../../report/summary-file.ts';
import { refuseForeignJunit } from '../../report/write.ts';
import { type ExitKind, Failure } from '../../workspace/failure.ts';
import { writeAtomic } from '../../workspace/files.ts';
import { currentWorkspace, resolveHere } from '../../workspace/paths.ts';
import type { Views } from '../call.ts';
import { toRequest, type ValidateOptions, validateAndReport } from '../validate.ts';
import { checkEachAgent, refuseEmpty } from './each-agent.ts';

const FOR_ONE_AGENT = ['case', 'practice', 'graders'] as const;

function validateEach({ junit, summary, ...options }: ValidateOptions): Promise<AllRun> {
  // An agent with nothing to pay for is run with the dependencies of its plan, and so needs no second spec.
  const specs = new WeakMap<Dependencies, BuiltSpec>();
  return checkEachAgent(options, {
    async plan(loaded, dependencies) {
      const { name } = loaded.agent;
      const plan = await planValidation(loaded, toRequest(name, options, ''), dependencies);
      specs.set(dependencies, plan.built);
      return { jobs: [...plan.suite, ...plan.exam], json: describePlan(name, plan).json };
    },

    async run(loaded, dependencies, fingerprint, shares) {
      const request = {
        ...toRequest(loaded.agent.name, options, fingerprint),
        ...shares,
        built: specs.get(dependencies),
      };
      for (const notice of describeAbsentServers(loaded, request.backend)) shares.onNotice(notice);
      // Starting an exam counts as an attempt, even if other agents have left no money for it.
      if (shares.capacity.findObstacle(request.maxCost)) request.exam = false;
      const {
        exit = 'fine',
        json,
        run,
        validation,
        sinceBase,
      } = await validateAndReport(loaded, request, dependencies);
      const changes = listValidationChanges(run, validation, findEarlierModel(loaded.agent, run.spec.variants[0]));
      return {
        exit,
        json,
        changes,
        ...condenseValidation(run, validation, sinceBase),
        markdown: summary && renderValidationSummary(run, sinceBase).text,
        junit: junit ? renderJunitSuite(run, validation) : undefined,
      };
    },
  });
}

export async function validateAll(options: ValidateOptions): Promise<Views<object, ExitKind>> {
  const refused = FOR_ONE_AGENT.find((name) => options[name]);
  if (refused) throw new Failure('usage', `The option ${refused} is for one agent. Name it, in place of --all.`);
  const { base, dryRun, shard, model } = options;
  const junit = options.junit && resolveHere(options.junit);
  const summary = options.summary === undefined ? undefined : resolveHere(options.summary);
  refuseForeignJunit(junit);
  refuseForeignSummary(summary);
  // A mistyped revision is one error, and not each agent's.
  if (base !== undefined) resolveBase(currentWorkspace(), base);
  const all = await validateEach(options);
  refuseEmpty(all);
  if (junit && !dryRun) writeAtomic(junit, renderAllJunit(all));
  const setting = [...(model ? [model] : []), ...(shard ? [`shard ${shard.index} of ${shard.count}`] : [])];
  if (summary && !dryRun) writeSummary(summary, renderAllSummary('validate', all, setting));
  return describeAll('validate', all);
}
