// Results that travel in evidence.json: grades without their transcripts.

import type { Usage } from '../../backends/backend.ts';
import type { Agent } from '../../workspace/agent.ts';
import { readTrustedEvidence } from '../../workspace/evidence-file.ts';
import { isVerdictMisread, listUnobservedSections } from '../../workspace/misread.ts';
import {
  array,
  boolean,
  fits,
  literal,
  number,
  object,
  optional,
  record,
  string,
  unknown,
} from '../../workspace/shape.ts';
import type { Store, StoredTrial } from '../cells.ts';
import { JUDGE, knewExpectations, listExpectationIds } from '../policy/grades.ts';
import { CHOSEN, isSandboxed, isUsable, type TrialResult } from '../policy/trials.ts';
import { isPicked } from '../run/trial.ts';
import type { CellAddress, Grade, TrialEnvironment, TrialUser } from '../types.ts';
import { ENVIRONMENT, STORED_JUDGE, type StoredJudge, TRIAL_USER, toAuthor, USAGE } from './shapes.ts';

interface SharedTrial {
  id: string;
  /** By the id of the check, or of the dimension. */
  checks: Record<string, 'passed' | 'failed'>;
  scores: Record<string, number>;
  judge?: StoredJudge;
  picked?: boolean;
  environment: TrialEnvironment;
  usage: Usage;
  user?: TrialUser;
}

export interface SharedCell {
  case: string;
  variant: string;
  key: string;
  /** Those that the judge knew when it scored. */
  expectations: string[];
  /** Oldest first. */
  trials: SharedTrial[];
}

export interface SharedResults {
  cells: SharedCell[];
  /** exam/shared.ts reads this. */
  exam?: unknown;
  /** shared-marks.ts reads this. */
  marks?: unknown;
}

const SHARED_TRIAL = object<SharedTrial>({
  id: string,
  checks: record(literal('passed', 'failed')),
  scores: record(number),
  judge: optional(STORED_JUDGE),
  picked: optional(boolean),
  environment: ENVIRONMENT,
  usage: USAGE,
  user: optional(TRIAL_USER),
});

const SHARED_RESULTS = object<SharedResults>({
  cells: array(
    object<SharedCell>({
      case: string,
      variant: string,
      key: string,
      expectations: array(string),
      trials: array(SHARED_TRIAL),
    }),
  ),
  exam: unknown,
  marks: unknown,
});

/** One for each host. */
export function readSharedResults(agent: Agent): SharedResults[] {
  const verdicts = readTrustedEvidence(agent)?.verdicts ?? [];
  return verdicts.flatMap((verdict) => {
    const { environment, results } = verdict;
    if (!fits(SHARED_RESULTS, results)) return [];
    const sections = listUnobservedSections(agent, environment);
    if (sections.length === 0) return isVerdictMisread(agent, verdict) ? [] : [results];
    // Each case finds out whether its own trials count. A check outside the cases applies to the exam's rows too.
    return [sections.every((section) => /^case\b/i.test(section)) ? results : { ...results, exam: undefined }];
  });
}

function toSharedTrial(result: TrialResult): SharedTrial {
  const { testCase, trial, grades, scores, chosen } = result;
  const judge = grades.findLast(({ by }) => by.grader === JUDGE)?.by;
  const hasFailed = (id: string): boolean => grades.some(({ check, status }) => check === id && status === 'failed');
  const ids = [...testCase.checks.map(({ id }) => id), ...(chosen === undefined ? [] : [CHOSEN])];
  return {
    id: trial.id,
    checks: Object.fromEntries(ids.map((id) => [id, hasFailed(id) ? 'failed' : 'passed'])),
    scores: Object.fromEntries(
      testCase.dimensions.flatMap(({ id, check }) =>
        scores.filter(({ dimension }) => dimension === id).map(({ score }) => [check, score]),
      ),
    ),
    judge: judge?.version === undefined ? undefined : { asked: judge.version, model: judge.model },
    picked: testCase.stopAt && isPicked(result, testCase.stopAt.agent),
    environment: { ...trial.environment, sandbox: isSandboxed(result) },
    usage: trial.usage,
    user: trial.user,
  };
}

/** Of one cell's trials, those that count and are fully graded. */
export function toSharedCell(results: TrialResult[]): SharedCell[] {
  const counted = results.filter((result) => isUsable(result) && !result.isOpen);
  if (!counted[0]) return [];
  const { testCase, variant, trial } = counted[0];
  const expectations = listExpectationIds(testCase);
  return [
    { case: testCase.id, variant: variant.label, key: trial.key, expectations, trials: counted.map(toSharedTrial) },
  ];
}

/** With no transcript nothing more can be graded, so a trial that lacks a grade is `lost`, and its case runs again. */
function loadCell({ key, variant, testCase }: CellAddress, cell: SharedCell, judgeModel?: string): StoredTrial[] {
  const { expectations } = cell;
  const isSameRubric = knewExpectations(cell, testCase);
  return cell.trials.map(({ id, checks, scores, judge, picked, environment, usage, user }, index) => {
    const by = toAuthor(judge);
    const isGraded =
      testCase.checks.every((check) => check.id in checks) &&
      testCase.dimensions.every(({ check }) => isSameRubric && check in scores) &&
      (!judge || !judgeModel || judge.asked === judgeModel);
    return {
      trial: {
        id,
        key,
        variant: variant.identity,
        case: testCase.id,
        environment,
        usage,
        user,
        status: isGraded ? 'completed' : 'lost',
        turns: [],
        endedAt: index,
        remote: { picked },
      },
      grades: [
        ...Object.entries(checks).map(([check, status]): Grade => ({ trial: id, check, status, by })),
        ...Object.entries(scores).map(
          ([check, value]): Grade => ({ trial: id, check, status: 'scored', value, expectations, by }),
        ),
      ],
    };
  });
}

/** A store that also has the shared trials. Where this machine has a trial's own record, that is used. */
export function withSharedTrials(store: Store, shared: SharedResults[]): Store {
  const cells = new Map(shared.flatMap((results) => results.cells).map((cell) => [cell.key, cell]));
  return {
    saveDraft: (trial) => store.saveDraft(trial),
    saveTrial: (trial) => store.saveTrial(trial),
    saveGrades: (trial, grades) => store.saveGrades(trial, grades),
    load(address, judgeModel) {
      const own = store.load(address);
      const cell = cells.get(address.key);
      if (!cell) return own;
      const trials = new Map(own.map((stored) => [stored.trial.id, stored]));
      for (const { trial, grades } of loadCell(address, cell, judgeModel)) {
        const local = trials.get(trial.id);
        if (!local || local.trial.status === 'lost')
          trials.set(trial.id, { trial, grades: [...(local?.grades ?? []), ...grades] });
      }
      return [...trials.values()];
    },
  };
}
