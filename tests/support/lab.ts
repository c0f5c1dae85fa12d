// The greeter in a scratch folder, validated in this process against the in-memory back end.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { validateAndRecord } from '../../scripts/api/validate.ts';
import { propose } from '../../scripts/delivery/approval.ts';
import { compare } from '../../scripts/evals/compare/compare.ts';
import { evaluate } from '../../scripts/evals/evaluate.ts';
import { buildPracticeSpec } from '../../scripts/evals/practice.ts';
import { tune } from '../../scripts/evals/tune/tune.ts';
import { planValidation } from '../../scripts/evals/validation/validate.ts';
import { requireRunnable } from '../../scripts/lint/runnable.ts';
import { describeComparisonRun } from '../../scripts/report/comparison.ts';
import { explainFinding } from '../../scripts/report/findings.ts';
import { renderJson } from '../../scripts/report/json.ts';
import { describePlan } from '../../scripts/report/plan.ts';
import { describePractice } from '../../scripts/report/practice.ts';
import { renderText } from '../../scripts/report/terminal.ts';
import { agentAt, fingerprint } from '../../scripts/workspace/agent.ts';
import { readVerdictStatus, recordApproval } from '../../scripts/workspace/evidence.ts';
import { putGreeter } from './greeter.ts';
import { memoryDependencies, memoryStorages } from './memory.ts';
import { put } from './pack.ts';

const DEFAULTS = { backend: 'claude', baseline: false, concurrency: 4, maxCost: 20, timeout: 300, allowRun: true };

export function createLab(root, options = {}) {
  const agent = agentAt(root, options.name ?? 'greeter');
  if (!options.isCheckedOut) putGreeter({ put: (path, content) => put(join(root, path), content) }, options);

  const lab = {
    root,
    agent,
    storages: memoryStorages(),
    /** The variant's label, or "judge", for each call of the last run. */
    calls: [],
    put: (path, content) => put(join(agent.dir, path), content),
    read: (path) => readFileSync(join(agent.dir, path), 'utf8'),
    editSuite: (change) => lab.put('evals/test-cases.md', change(lab.read('evals/test-cases.md'))),
    addToSuite: (text) => lab.editSuite((suite) => `${suite}\n${text}\n`),
    approve: () => recordApproval(agent, propose(agent).approval),
    standing: () => readVerdictStatus(agent, 'claude'),
    load: () => requireRunnable(agent).loaded,
    dependencies: () => memoryDependencies(agent, lab),
    request: (more) => ({
      ...DEFAULTS,
      signal: new AbortController().signal,
      fingerprint: fingerprint(agent),
      ...more,
    }),

    plan: async (more) =>
      describePlan('greeter', await planValidation(lab.load(), lab.request(more), lab.dependencies())).json,

    async practise(more) {
      const dependencies = lab.dependencies();
      const spec = await buildPracticeSpec(lab.load(), lab.request(more), dependencies);
      const { json, text } = describePractice(await evaluate(spec, dependencies, { limits: lab.request(more) }));
      return { ...json, text };
    },

    async compare(more) {
      lab.calls = [];
      const run = await compare(lab.load(), lab.request(more), lab.dependencies());
      const { json, text } = describeComparisonRun(run);
      return { ...json, text, run };
    },

    async tune(more) {
      lab.calls = [];
      const tuning = await tune(
        lab.load(),
        lab.request({ rounds: 8, maxCost: 1000, describe: explainFinding, ...more }),
        lab.dependencies(),
      );
      return { ...tuning, reasons: tuning.rounds.map(({ rejection }) => rejection && explainFinding(rejection)) };
    },

    /** Gives the JSON of `validate`, with the run, the terminal text and the calls that were made. */
    async validate(more) {
      lab.calls = [];
      const { run, validation } = await validateAndRecord(lab.load(), lab.request(more), lab.dependencies());
      const tally = (kind) => lab.calls.filter((other) => other === kind).length;
      const made = { agent: tally('agent'), baseline: tally('baseline'), judge: tally('judge') };
      return { ...renderJson(run, validation), run, made, text: renderText(run, validation) };
    },
  };
  return lab;
}
