import type { LoadedAgent } from '../../agent/load.ts';
import { evaluate, planEvaluation } from '../../evals/evaluate.ts';
import { buildPracticeSpec, summarisePractice } from '../../evals/exam/practice.ts';
import type { Harness } from '../../evals/harness.ts';
import { toCallbacks } from '../../evals/progress.ts';
import { summariseValidation } from '../../evals/validation/summary.ts';
import * as evals from '../../evals/validation/validate.ts';
import { describeAbsentServers } from '../../mocks/servers.ts';
import { renderJson } from '../../report/json.ts';
import { describePlan } from '../../report/plan.ts';
import { describePractice } from '../../report/practice.ts';
import { renderValidationSummary } from '../../report/summary.ts';
import { refuseForeignSummary, writeSummary } from '../../report/summary-file.ts';
import { renderText } from '../../report/terminal.ts';
import { refuseForeignJunit, writeReports, writeTranscripts } from '../../report/write.ts';
import type { Answer } from '../answer.ts';
import { quoteCommand, withEvaluation } from '../evaluation.ts';
import { withProgress } from '../progress.ts';

const EXITS = { ship: 'fine', 'no-ship': 'no', incomplete: 'unfinished' } as const;

interface Options extends Omit<evals.Request, 'cases' | 'signal' | 'fingerprint'> {
  case?: string[];
  practice?: boolean;
  dryRun?: boolean;
  sandbox?: boolean;
  junit?: string;
  summary?: string;
}

type Request = evals.Request & Options;

async function runPractice(loaded: LoadedAgent, request: Request, harness: Harness): Promise<Answer> {
  const spec = await buildPracticeSpec(loaded, request, harness);
  if (request.dryRun) return describePlan(loaded.agent.name, { suite: planEvaluation(spec, harness), exam: [] });
  const run = await withProgress((progress) =>
    evaluate(spec, { ...harness, ...toCallbacks(loaded, { ...request, ...progress }) }),
  );
  const practice = summarisePractice(run);
  writeTranscripts(
    run,
    practice.misses.map(({ result }) => result),
  );
  return { exit: practice.missing > 0 ? 'unfinished' : 'fine', ...describePractice(run, practice) };
}

async function runValidation(loaded: LoadedAgent, request: Request, harness: Harness): Promise<Answer> {
  if (request.dryRun) return describePlan(loaded.agent.name, await evals.planValidation(loaded, request, harness));
  const run = await withProgress((progress) => evals.validate(loaded, { ...request, ...progress }, harness));
  const validation = summariseValidation(run);
  writeReports(run, validation, { command: quoteCommand(), junit: request.junit });
  if (request.summary) writeSummary(request.summary, renderValidationSummary(run));
  return { exit: EXITS[validation.verdict], json: renderJson(run, validation), text: renderText(run, validation) };
}

export function validate(name: string, options: Options): Promise<Answer> {
  refuseForeignJunit(options.junit);
  refuseForeignSummary(options.summary);
  return withEvaluation(name, options, (loaded, start, harness) => {
    for (const notice of describeAbsentServers(loaded, options.backend)) console.error(notice);
    const request = { ...options, ...start, cases: options.case };
    return (options.practice ? runPractice : runValidation)(loaded, request, harness);
  });
}
