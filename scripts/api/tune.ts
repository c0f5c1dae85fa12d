import { applyTuning, requireApproved } from '../delivery/tuned.ts';
import * as evals from '../evals/tune/tune.ts';
import type { TuneResult } from '../public/results.ts';
import type { TuneParams } from '../public/workspace.ts';
import { explainFinding } from '../report/findings.ts';
import { renderTuningPage } from '../report/page.ts';
import { describeRound, describeTuning } from '../report/tuning.ts';
import { writeAtomic } from '../workspace/files.ts';
import { DEFAULTS } from '../workspace/options.ts';
import { programPath } from '../workspace/records.ts';
import type { Checked, Views } from './call.ts';
import { quoteCommand } from './command-line.ts';
import { withEvaluation } from './evaluation.ts';

export function tune(name: string, options: Checked<TuneParams>): Promise<Views<TuneResult>> {
  return withEvaluation(name, options, async (loaded, dependencies) => {
    const { agent } = loaded;
    if (options.apply) requireApproved(agent);
    const onRound = (round: evals.Round): void => options.onNotice(describeRound(round));
    const tuning = await evals.tune(
      loaded,
      { ...DEFAULTS, ...options, onRound, describe: explainFinding },
      dependencies,
    );
    const report = programPath(agent, 'reports', 'tune.html');
    const writePage = (isApplied: boolean): void =>
      writeAtomic(report, renderTuningPage(loaded.brief, tuning, quoteCommand(name, options), isApplied));
    // First, so that the edits can be read even if applying them fails.
    writePage(false);
    const applied =
      options.apply && tuning.diff && !options.signal.aborted
        ? { backups: applyTuning(loaded, tuning.source) }
        : undefined;
    if (applied) writePage(true);
    return { exit: tuning.error ? 'unfinished' : 'fine', ...describeTuning(loaded.brief, tuning, report, applied) };
  });
}
