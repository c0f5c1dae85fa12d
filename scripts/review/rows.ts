// The queues of the exam's rows and of the practice rows. They read what is stored, and call no model.
import type { LoadedAgent } from '../agent/load.ts';
import { findExam } from '../dataset/rows.ts';
import type { Dependencies } from '../evals/dependencies.ts';
import { readCells } from '../evals/evaluate.ts';
import { readPastAttempts } from '../evals/exam/exam.ts';
import { namePlace } from '../evals/exam/history.ts';
import { readExamMarks } from '../evals/exam/marked.ts';
import { toRowKey } from '../evals/exam/results.ts';
import { buildExamSpec } from '../evals/exam/spec.ts';
import { isJudged } from '../evals/plan.ts';
import { type CaseResult, decideCase } from '../evals/policy/cases.ts';
import { isLeftToJudge, nameReply, orderForMarking } from '../evals/policy/marks.ts';
import { buildPracticeSpec } from '../evals/practice.ts';
import { correctRate, countStrata } from '../evals/results/calibration.ts';
import type { Spec } from '../evals/types.ts';
import { buildValidationSpec, type Selection } from '../evals/validation/spec.ts';
import { Failure } from '../workspace/failure.ts';
import { count } from '../workspace/text.ts';
import { toQueueEntry } from './entries.ts';
import { createQueue, LONGEST_QUEUE, type QueueEntry, type QueueSource } from './queue.ts';
import type { ReviewQueue } from './types.ts';

export interface QueueOptions extends Pick<Selection, 'backend' | 'model' | 'judgeModel' | 'userModel'> {
  practice?: boolean;
}

async function readResults(spec: Spec, dependencies: Dependencies): Promise<CaseResult[]> {
  const { cells } = await readCells(spec, dependencies);
  return cells.map(({ testCase, contexts }) => decideCase(testCase, contexts));
}

function listEntries(seed: string, results: CaseResult[], { blobs }: Dependencies): QueueEntry[] {
  return orderForMarking(seed, results, ({ testCase }) => toRowKey(testCase))
    .slice(0, LONGEST_QUEUE)
    .flatMap(({ trials }) => trials.map((result) => toQueueEntry(result, blobs)));
}

async function openPracticeQueue(
  loaded: LoadedAgent,
  selection: Selection,
  dependencies: Dependencies,
): Promise<ReviewQueue> {
  const { agent } = loaded;
  const results = await readResults(await buildPracticeSpec(loaded, selection, dependencies), dependencies);
  const answered = results.filter(({ trials: [result] }) => result?.trial.status === 'completed');
  if (answered.length === 0)
    throw new Failure(
      'usage',
      `This version of ${agent.name} has answered no practice row yet. Run \`agentspawn validate ${agent.name} --practice\` first.`,
    );
  return createQueue({ agent, kind: 'practice', entries: listEntries(agent.name, answered, dependencies) });
}

async function openExamQueue(loaded: LoadedAgent, selection: Selection, suite: Dependencies): Promise<ReviewQueue> {
  const { agent } = loaded;
  const { name } = agent;
  const refuse = (message: string): never => {
    throw new Failure('usage', message);
  };
  const design =
    findExam(loaded) ??
    refuse(`${name} has no exam, so there are no replies to mark. Add past work with \`agentspawn examples ${name}\`.`);
  const { spec: suiteSpec, source } = await buildValidationSpec(loaded, selection, suite);
  const dependencies = suite.openExam();
  const exam = { design, source, agent: suiteSpec.variants[0], judgeModel: selection.judgeModel, mayCall: false };
  const spec = await buildExamSpec(loaded, exam, dependencies);
  const elsewhere = spec.olderExam ? spec.rows.length : spec.sharedRows.length;
  if (elsewhere > 0)
    refuse(
      `This machine knows ${count(elsewhere, 'row')} of the exam only from evidence.json, which holds no replies. Run \`agentspawn review ${name}\` on the machine that took the exam.`,
    );
  const results = (await readResults(spec, dependencies)).slice(0, spec.rows.length);
  if (results.length > 0 && !results.some(({ testCase }) => isJudged(testCase)))
    refuse(`Code decides every row of the exam of ${name}, so there is no judge for marks to correct.`);
  // Rows that end in an error may be the hard ones, so a sample of the rest would flatter.
  const open = results.filter(({ status }) => status === 'incomplete').length;
  if (open > 0 || results.length === 0)
    refuse(
      `This version of ${name} has not finished its exam (${results.length - open} of ${count(results.length, 'row')}), and the replies to mark are drawn from all of it. Run \`agentspawn validate ${name}\` first.`,
    );
  const judged = results.filter(isLeftToJudge);
  if (judged.length === 0)
    refuse(`Every row of the exam of ${name} failed a check that code decides, and no mark can change that.`);
  const history = readPastAttempts(loaded, spec.variants[0] ?? exam.agent, suite);
  const { size: sample } = readExamMarks(loaded, spec.rate, results, history);
  const entries = listEntries(spec.rate, judged, dependencies);
  for (const entry of entries)
    entry.stored = {
      ...entry.stored,
      sample,
      rate: spec.rate,
      wasPassed: entry.judge?.passed,
      place: namePlace(agent),
    };
  const correct: QueueSource['correct'] = (marks) =>
    correctRate(
      countStrata(
        results.map((result) => ({
          passed: result.status === 'passed',
          failedByCode: !isLeftToJudge(result),
          mark: result.trials[0] && marks.get(nameReply(result.trials[0].trial)),
        })),
      ),
    );
  return createQueue({ agent, kind: 'exam', entries, sample, correct });
}

export function openQueue(
  loaded: LoadedAgent,
  options: QueueOptions,
  dependencies: Dependencies,
): Promise<ReviewQueue> {
  const { practice, ...chosen } = options;
  return (practice ? openPracticeQueue : openExamQueue)(loaded, { ...chosen, baseline: false }, dependencies);
}
