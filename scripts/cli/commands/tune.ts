import { applyTuning, requireApproved } from '../../delivery/tuned.ts';
import * as evals from '../../evals/tune/tune.ts';
import { renderTuningPage } from '../../report/page.ts';
import { describeRound, describeTuning } from '../../report/tuning.ts';
import { writeAtomic } from '../../workspace/files.ts';
import { programPath } from '../../workspace/records.ts';
import { type Answer, note } from '../answer.ts';
import { quoteCommand, withEvaluation } from '../evaluation.ts';
import { withProgress } from '../progress.ts';

interface Options extends Omit<evals.TuneOptions, 'signal'> {
  apply?: boolean;
  sandbox?: boolean;
}

export function tune(name: string, options: Options): Promise<Answer> {
  return withEvaluation(name, options, async (loaded, { signal }, harness) => {
    const { agent } = loaded;
    if (options.apply) requireApproved(agent);
    const onRound = (round: evals.Round): void => note(describeRound(round));
    const tuning = await withProgress((progress) =>
      evals.tune(loaded, { ...options, ...progress, signal, onRound }, harness),
    );
    const report = programPath(agent, 'reports', 'tune.html');
    writeAtomic(report, renderTuningPage(loaded.brief, tuning, quoteCommand()));
    const applied =
      options.apply && tuning.diff && !signal.aborted ? { backups: applyTuning(loaded, tuning.source) } : undefined;
    return { exit: tuning.error ? 'unfinished' : 'fine', ...describeTuning(agent.name, tuning, report, applied) };
  });
}
