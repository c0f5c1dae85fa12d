import type { LoadedAgent } from '../agent/load.ts';
import { findExam, listKnownLabels, listRowCases } from '../dataset/rows.ts';
import { listTriedRows } from '../dataset/sample.ts';
import type { Breakdown } from '../formats/breakdown.ts';
import type { Brief } from '../formats/brief.ts';
import type { Confusion } from '../formats/confusion.ts';
import { Failure } from '../workspace/failure.ts';
import { programPath } from '../workspace/records.ts';
import type { Dependencies } from './dependencies.ts';
import type { CaseResult } from './policy/cases.ts';
import { listFailedChecks, readLastReply, type TrialResult } from './policy/trials.ts';
import { openCaseSource, readTask, toRowCases } from './prepare/cases.ts';
import { skipOwnRows, skipUsedRows } from './prepare/own-rows.ts';
import { configureForTrials, createAgentVariant } from './prepare/variants.ts';
import { summarisePracticeRows } from './results/breakdown.ts';
import { summariseCases } from './results/cases.ts';
import { type Choices, countChoices } from './results/choice.ts';
import { countConfusion, pairLabels } from './results/confusion.ts';
import type { Run, Spec, Variant } from './types.ts';
import type { Selection } from './validation/spec.ts';

export interface PracticeSpec extends Spec {
  variants: [Variant];
  labels: string[];
  /** The column that each row's `expected` comes from, unless there are several. */
  label?: string;
  /** How many practice rows there are, if the cases are a sample of them. */
  sampledFrom?: number;
  brief: Brief;
  outputDir: string;
}

export interface Miss extends Pick<CaseResult, 'fault'> {
  input: string;
  expected?: string;
  got: string;
  /** Each `run` check that failed, with the end of its output. */
  commands: { command: string; output: string }[];
  result: TrialResult;
}

export interface Practice extends Breakdown {
  passed: number;
  /** The rows that have a result. */
  total: number;
  missing: number;
  misses: Miss[];
  confusion: Confusion[];
  choices?: Choices;
}

export async function buildPracticeSpec(
  loaded: LoadedAgent,
  selection: Selection,
  dependencies: Dependencies,
): Promise<PracticeSpec> {
  const { agent, brief } = loaded;
  const design = findExam(loaded);
  if (!design || design.examples.practice.length === 0) {
    throw new Failure(
      'usage',
      `${agent.name} has no practice rows. Split a table with \`agentspawn examples ${agent.name} <table> --input <column> --label <column>\`, and give the suite an \`## Examples\` section.`,
    );
  }
  const { backend, model, fresh, judgeModel } = selection;
  const { rows: tried, sampledFrom } = listTriedRows(design.examples);
  const rows = listRowCases(design, tried);
  const cases = toRowCases(openCaseSource(loaded, dependencies.blobs, selection.userModel), design, rows, 'practice');
  const created = await createAgentVariant(configureForTrials(loaded, backend, model), backend, dependencies);
  const own = skipOwnRows(created, cases, dependencies.blobs, design.examples);
  const variant = skipUsedRows(own, cases, dependencies.blobs, loaded);
  return {
    variants: [variant],
    cases,
    assignments: cases.map(({ id }) => ({ variant: variant.label, case: id, required: 1, wanted: 1 })),
    fresh,
    judgeModel,
    labels: listKnownLabels(design.examples),
    label: design.examples.labels ? undefined : design.examples.label,
    sampledFrom,
    brief,
    outputDir: programPath(agent),
  };
}

function listFailedCommands(result: TrialResult): Miss['commands'] {
  return listFailedChecks(result).flatMap(({ id, reason = '' }) => {
    const check = result.testCase.checks.find((own) => own.id === id);
    return check?.kind === 'run' ? { command: check.args[0] ?? '', output: reason } : [];
  });
}

export function summarisePractice(run: Run<PracticeSpec>): Practice {
  const decided = summariseCases(run, 'agent').filter(({ status }) => status !== 'incomplete');
  const misses = decided
    .filter(({ status }) => status === 'failed')
    .flatMap(({ testCase, trials, fault }) =>
      trials.map((result) => ({
        input: readTask(testCase),
        expected: testCase.metadata.expected,
        got: readLastReply(result),
        commands: listFailedCommands(result),
        fault,
        result,
      })),
    );
  return {
    passed: decided.length - misses.length,
    total: decided.length,
    missing: run.spec.cases.length - decided.length,
    misses,
    ...summarisePracticeRows(
      decided.flatMap(({ status, trials }) => trials.map((result) => ({ passed: status === 'passed', result }))),
    ),
    choices: countChoices(
      decided.map(({ status, trials }) => ({ passed: status === 'passed', chosen: trials[0]?.chosen })),
    ),
    confusion: countConfusion(decided.map((result) => pairLabels(result, run.spec.labels))),
  };
}
