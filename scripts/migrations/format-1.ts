// Reads the trials that the first release stored under runs/, each with its grades inside it. Nothing there is changed.
// The hashes below are that release's, and must stay as they are.
import { join } from 'node:path';
import type { LoadedAgent } from '../agent/load.ts';
import { NO_USAGE, type Usage } from '../backends/backend.ts';
import type { StoredTrial } from '../evals/cells.ts';
import { showConversation } from '../evals/grade/conversation.ts';
import { type JudgeAnswer, toJudgeReason } from '../evals/grade/judge.ts';
import { nameScore } from '../evals/grade/rubric.ts';
import { listExpectationIds } from '../evals/policy/grades.ts';
import type { BlobStore } from '../evals/store/blobs.ts';
import { TURN, toAuthor, USAGE } from '../evals/store/shapes.ts';
import type { OlderLoader } from '../evals/store/trials.ts';
import type { Case, CellAddress, Grade, Trial, TrialTurn, Variant } from '../evals/types.ts';
import { listEntries, readText } from '../workspace/files.ts';
import { hashValue } from '../workspace/hash.ts';
import { stateFolder } from '../workspace/paths.ts';
import { programPath, readVerified } from '../workspace/records.ts';
import { array, boolean, number, object, optional, record, string } from '../workspace/shape.ts';
import { buildSetup, buildSharedTurn, hidInstructions } from './format-1-setup.ts';

interface OldJudgement {
  answers: Record<string, JudgeAnswer>;
  asked: string;
  model?: string;
  usage: Usage;
}

interface OldTrial {
  id: string;
  turns: TrialTurn[];
  usage: Usage;
  model?: string;
  version?: string;
  defaultEndpoint: boolean;
  /** By turn and command. */
  commands: Record<string, { passed: boolean; output: string }>;
  /** By a hash of all that the judge was asked. */
  judgements: Record<string, OldJudgement>;
}

const OLD_TRIAL = object<OldTrial>({
  id: string,
  turns: array(TURN),
  usage: USAGE,
  model: optional(string),
  version: optional(string),
  defaultEndpoint: boolean,
  commands: record(object({ passed: boolean, output: string })),
  judgements: record(
    object<OldJudgement>({
      answers: record(
        object<JudgeAnswer>({ reason: string, quote: string, pass: optional(boolean), score: optional(number) }),
      ),
      asked: string,
      model: optional(string),
      usage: USAGE,
    }),
  ),
});

/** Why a variant's trials run again. Only their failures still count. */
function explainOutdated({ role, config }: Variant): string | undefined {
  if (role === 'baseline') return 'the baseline is now told the job';
  if (config.definition) return 'a subagent now runs as a real subagent, as it does once installed';
  return config.effort ? "trials now keep the agent's effort" : undefined;
}

const shortHash = (value: unknown): string => hashValue(value).slice(0, 24);

function describeSetup(loaded: LoadedAgent, { role, backend, config }: Variant, blobs: BlobStore): object {
  if (role === 'baseline') return { files: {}, turn: buildSharedTurn(loaded, config.model) };
  const { files, turn } = buildSetup(loaded, backend, config.model);
  return { files: blobs.addAll(files), turn };
}

function hashCell(loaded: LoadedAgent, { variant, testCase }: CellAddress, blobs: BlobStore): string {
  const { id, kind } = testCase;
  const { turns } = testCase.user;
  const { fixture, files, mocks } = testCase.start;
  // No trial of that format had a mock.
  if (mocks) return shortHash(mocks);
  const { description } = loaded.source.definition.data;
  const { tools } = buildSharedTurn(loaded, undefined);
  if (kind === 'trigger') return shortHash(['trigger', loaded.agent.name, description, tools, fixture, turns[0]]);
  return shortHash([variant.backend, describeSetup(loaded, variant, blobs), id, { ...fixture, ...files }, turns]);
}

function toTrial({ key, variant, testCase }: CellAddress, old: Omit<OldTrial, 'commands' | 'judgements'>): Trial {
  const { id, turns, usage, model, version, defaultEndpoint } = old;
  return {
    id,
    key,
    variant: variant.identity,
    case: testCase.id,
    status: 'completed',
    turns,
    usage,
    environment: {
      model,
      resolvedModel: model,
      cliVersion: version,
      defaultEndpoint,
      outdated: explainOutdated(variant),
    },
    endedAt: Number.parseInt(id, 36),
  };
}

function hashRubric({ checks, expectations, dimensions }: Case): string {
  return shortHash({
    statements: checks
      .filter(({ kind }) => kind === 'judge')
      .map(({ turn, args }, index) => ({ property: `check_${index + 1}`, turn, statement: args.join('') })),
    expectations: expectations.map(({ turn, goodAnswer }) => ({ turn, goodAnswer })),
    dimensions: dimensions.map(({ id, anchors }, index) => ({ property: nameScore(id, index), id, anchors })),
  });
}

/** A judged check that failed then stays failed: it gets no more votes. */
function readJudgeGrades(cell: CellAddress, trial: Trial, old: OldTrial, blobs: BlobStore): Grade[] {
  const { checks, dimensions } = cell.testCase;
  const judgement = old.judgements[hashRubric(cell.testCase)];
  if (!judgement) return [];
  const conversation = showConversation({ ...cell, trial, grades: [] }, blobs);
  const toGrade = (check: string, property: string): Grade[] => {
    const answer = judgement.answers[property];
    if (!answer) return [];
    const result: Pick<Grade, 'status' | 'value' | 'expectations'> = answer.score
      ? { status: 'scored', value: answer.score, expectations: listExpectationIds(cell.testCase) }
      : { status: answer.pass ? 'passed' : 'failed' };
    return [{ trial: trial.id, check, by: toAuthor(judgement), ...result, ...toJudgeReason(answer, conversation) }];
  };
  return [
    ...checks.filter(({ kind }) => kind === 'judge').flatMap(({ id }, index) => toGrade(id, `check_${index + 1}`)),
    ...dimensions.flatMap(({ id, check }, index) => toGrade(check, nameScore(id, index))),
  ].map((grade, index) => (index === 0 ? { ...grade, usage: judgement.usage } : grade));
}

/** Exit code 127 was taken for a failure, though it means a missing program. Such a command runs again. */
function readCommandGrades({ checks }: Case, old: OldTrial): Grade[] {
  return checks.flatMap(({ id, kind, turn, args }): Grade[] => {
    const result = kind === 'run' ? old.commands[`${turn} ${args[0]}`] : undefined;
    if (!result || result.output.startsWith('Exit code 127.')) return [];
    return [
      {
        trial: old.id,
        check: id,
        by: { grader: 'command' },
        status: result.passed ? 'passed' : 'failed',
        reason: result.output,
      },
    ];
  });
}

/** A note names the checks that failed in a trial. It matters once the trial's own record is gone. */
function readLostTrials(
  { agent, suite }: LoadedAgent,
  cell: CellAddress,
  oldKey: string,
  present: StoredTrial[],
): StoredTrial[] {
  const { checks, id: caseId } = cell.testCase;
  const turns = suite.cases.find(({ id }) => id === caseId)?.turns ?? [];
  const texts = turns.flatMap((turn, index) =>
    [turn, ...suite.gates].flatMap((part) => part.checks.map(({ text }) => `${index + 1} ${text}`)),
  );
  const folder = join(stateFolder(), 'failures', shortHash([agent.dir, oldKey, texts]));
  return listEntries(folder)
    .filter(({ name }) => present.every(({ trial }) => trial.id !== name))
    .map(({ name: id }) => {
      const note = readText(join(folder, id)) ?? '';
      const { defaultEndpoint } = cell.variant;
      return {
        trial: { ...toTrial(cell, { id, turns: [], usage: NO_USAGE, defaultEndpoint }), status: 'lost' },
        grades: checks
          .filter(({ text }) => note.includes(text))
          .map((check) => ({ trial: id, check: check.id, by: { grader: 'code' }, status: 'failed' })),
      };
    });
}

export function createFormat1Loader(loaded: LoadedAgent, blobs: BlobStore): OlderLoader {
  const { agent } = loaded;
  // Such a key hashes the whole fixture, so it is worked out only where that release has been.
  if ([programPath(agent, 'runs'), join(stateFolder(), 'failures')].every((dir) => listEntries(dir).length === 0))
    return () => [];
  const lackedInstructions = hidInstructions(loaded);
  return (cell) => {
    // Neither a pass nor a failure says anything of an agent that did not get its prompt.
    if (lackedInstructions && cell.variant.backend === 'claude') return [];
    const oldKey = hashCell(loaded, cell, blobs);
    const present = listEntries(programPath(agent, 'runs', oldKey))
      .filter(({ name }) => name.endsWith('.json'))
      .flatMap(({ name }) => readVerified(agent, `runs/${oldKey}/${name.slice(0, -5)}`, OLD_TRIAL) ?? [])
      .filter(({ turns }) => turns.every(({ changes }) => blobs.holds(changes)))
      .map((old) => {
        const trial = toTrial(cell, old);
        return {
          trial,
          grades: [...readCommandGrades(cell.testCase, old), ...readJudgeGrades(cell, trial, old, blobs)],
        };
      });
    return [...present, ...readLostTrials(loaded, cell, oldKey, present)];
  };
}
