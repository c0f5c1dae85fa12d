import type { LoadedAgent } from '../../agent/load.ts';
import { findExam, listKnownLabels } from '../../dataset/rows.ts';
import type { Brief } from '../../formats/brief.ts';
import type { Confusion } from '../../formats/confusion.ts';
import { Failure } from '../../workspace/failure.ts';
import { programPath } from '../../workspace/records.ts';
import type { Harness } from '../harness.ts';
import { readFixtureTree } from '../prepare/cases.ts';
import { toRowCases } from '../prepare/rows.ts';
import { AGENT, configureForTrials, createAgentVariant } from '../prepare/variants.ts';
import { summariseCases } from '../results/cases.ts';
import { type Choices, countChoices } from '../results/choice.ts';
import type { TrialResult } from '../results/trial.ts';
import type { Run, Spec, Variant } from '../types.ts';
import type { Selection } from '../validation/spec.ts';
import { countConfusion, markRow, readLastReply } from './marks.ts';

export interface PracticeSpec extends Spec {
  variants: [Variant];
  /** One for each case. */
  rows: { input: string; expected?: string }[];
  labels: string[];
  brief: Brief;
  outputDir: string;
}

export interface Miss {
  input: string;
  expected?: string;
  got: string;
  result: TrialResult;
}

export interface Practice {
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
  harness: Harness,
): Promise<PracticeSpec> {
  const { agent, brief, suite } = loaded;
  const design = findExam(loaded);
  if (!design || design.examples.practice.length === 0) {
    throw new Failure(
      'usage',
      `${agent.name} has no practice rows. Split a table with \`agentspawn examples ${agent.name} <table> --input <column> --label <column>\`, and give the suite an \`## Examples\` section.`,
    );
  }
  const { backend, model, fresh, judgeModel } = selection;
  const rowCases = toRowCases(suite, design, design.examples.practice, harness.blobs);
  return {
    variants: [await createAgentVariant(configureForTrials(loaded, backend, model), backend, harness)],
    cases: rowCases.map(({ testCase }) => testCase),
    fixture: readFixtureTree(loaded, harness.blobs),
    assignments: rowCases.map(({ testCase }) => ({ variant: AGENT, case: testCase.id, required: 1, wanted: 1 })),
    rows: rowCases.map(({ input, expected }) => ({ input, expected })),
    labels: listKnownLabels(design.examples),
    outputDir: programPath(agent),
    ...{ fresh, judgeModel, brief },
  };
}

export function summarisePractice(run: Run<PracticeSpec>): Practice {
  const { rows, labels, brief } = run.spec;
  const marked = summariseCases(run, AGENT).flatMap((result, index) => {
    const [row, mark] = [rows[index], markRow(result, brief.tier)];
    return row && mark ? [{ ...row, mark }] : [];
  });
  const misses = marked
    .filter(({ mark }) => !mark.isRight)
    .map(({ input, expected, mark: { result } }) => ({ input, expected, got: readLastReply(result), result }));
  return {
    passed: marked.length - misses.length,
    total: marked.length,
    missing: rows.length - marked.length,
    misses,
    choices: countChoices(marked.map(({ mark }) => mark)),
    confusion: countConfusion(marked, labels),
  };
}
