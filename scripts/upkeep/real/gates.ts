// Checks a real run against the suite's gates, as a trial. A record shows what was said and called, and not the folder.
import { relative, resolve } from 'node:path';
import type { SuiteFiles } from '../../agent/load.ts';
import { NO_USAGE } from '../../backends/backend.ts';
import { BACKENDS } from '../../backends/registry.ts';
import { decideCheck } from '../../checks/decide.ts';
import { IDLE_TURN } from '../../checks/turn-state.ts';
import { groupBy } from '../../dataset/groups.ts';
import { codeGrader } from '../../evals/grade/code.ts';
import type { Services } from '../../evals/grade/grader.ts';
import { openCaseSource, toSuiteCases } from '../../evals/prepare/cases.ts';
import type { BlobStore } from '../../evals/store/blobs.ts';
import { hasFinished } from '../../evals/turns.ts';
import type { CaseCheck, Grade, TrialContext } from '../../evals/types.ts';
import { EDIT_TOOLS, READ_TOOLS } from '../../formats/tools.ts';
import { SETUP } from '../../workspace/evidence.ts';
import { hashValue } from '../../workspace/hash.ts';
import type { Host } from '../../workspace/hosts.ts';
import { isInside, resolveWritePath } from '../../workspace/paths.ts';
import type { ObservedCall } from '../hosts/conversation.ts';
import type { GateResult, RealRun, RealTurn } from './types.ts';

export interface GateSource extends Pick<SuiteFiles, 'suite' | 'judgeSources'> {
  blobs: BlobStore;
}

/** These change no file themselves. The calls of a subagent are listed after its own. */
const HARMLESS_TOOLS = [
  ...READ_TOOLS,
  'WebFetch',
  'WebSearch',
  'Skill',
  'ToolSearch',
  'TodoWrite',
  'Agent',
  'invoke_agent',
];

const ABOUT_CHANGES: CaseCheck['kind'][] = ['files-unchanged', 'files-unchanged-except'];

const needsFolder = ({ kind }: CaseCheck): boolean => kind === 'run' || kind.startsWith('file');

/** The file that a call is known to have written, relative to the project if it lies there. */
export function findWrittenPath({ name, input, succeeded }: ObservedCall, { cwd, root }: RealRun): string | undefined {
  const { notebook_path, file_path = notebook_path } = Object(input);
  if (!EDIT_TOOLS.includes(name) || !succeeded || typeof file_path !== 'string') return undefined;
  const file = resolveWritePath(resolve(cwd, file_path));
  const folder = resolveWritePath(root);
  return isInside(folder, file) ? relative(folder, file) : file;
}

/** A shell command, a server or a call with no result may have changed anything. */
export function mayHideChanges({ calls }: RealTurn): boolean {
  const isKnown = ({ name, denied, succeeded }: ObservedCall): boolean =>
    denied || HARMLESS_TOOLS.includes(name) || (EDIT_TOOLS.includes(name) && succeeded !== undefined);
  return !calls.every(isKnown);
}

const isWhole = ({ isFinished, isDamaged }: RealTurn): boolean => isFinished && !isDamaged;

/** A grade of the judge's holds for as long as the conversation up to its turn stays the same. */
export const nameTurns = (run: RealRun, turns: number): string => hashValue(run.turns.slice(0, turns)).slice(0, 16);

export function toTrialContext(run: RealRun, { suite, judgeSources, blobs }: GateSource): TrialContext {
  const { id, host, version, turns } = run;
  const written = {
    id,
    kind: 'regression' as const,
    line: 1,
    files: {},
    turns: turns.map(({ prompt }) => ({ prompt, checks: [] })),
  };
  const design = {
    suite: { ...suite, mocks: undefined, cases: [written] },
    fixture: { dir: '', files: [] },
    judgeSources,
  };
  const [made] = toSuiteCases(openCaseSource(design, blobs)) as [TrialContext['testCase']];
  const testCase = { ...made, split: 'practice' as const, dimensions: [], expectations: [] };
  const isCurrent = (grade: Grade): boolean =>
    testCase.checks.some((check) => check.id === grade.check && grade.trial === nameTurns(run, check.turn));
  return {
    testCase,
    grades: run.grades.filter(isCurrent),
    variant: {
      label: 'agent',
      role: 'agent',
      identity: version,
      backend: host,
      defaultEndpoint: true,
      costKnown: false,
      files: {},
      config: {},
    },
    trial: {
      id,
      key: id,
      variant: version,
      case: id,
      status: turns.every(isWhole) ? 'completed' : 'errored',
      turns: turns.map((turn) => {
        const { prompt, reply, texts, calls } = turn;
        return { prompt, reply, texts, calls, changes: {}, cutOff: !isWhole(turn) };
      }),
      usage: NO_USAGE,
      environment: { setup: SETUP, defaultEndpoint: true },
      endedAt: turns.at(-1)?.at ?? 0,
    },
  };
}

type Decided = Pick<Grade, 'check' | 'status' | 'reason'>;

/** The edits that the record shows can break such a check. They can pass it only where nothing else could change a file. */
function decideChanges(check: CaseCheck, run: RealRun): Decided {
  const turn = run.turns[check.turn - 1] as RealTurn;
  const written = turn.calls.flatMap((call) => findWrittenPath(call, run) ?? []);
  const changed = [...new Set(written)].filter((path) => resolve(path) !== path);
  const { passed, reason } = decideCheck(check, { ...IDLE_TURN, changed });
  const isSure = isWhole(turn) && !mayHideChanges(turn);
  return { check: check.id, status: passed ? (isSure ? 'passed' : 'open') : 'failed', reason };
}

/** Calls no model and runs no command. A `judge:` check has a result only if the judge was asked before. */
export async function checkGates(run: RealRun, source: GateSource): Promise<GateResult[]> {
  const context = toTrialContext(run, source);
  const { checks } = context.testCase;
  const observable = {
    ...context,
    testCase: { ...context.testCase, checks: checks.filter((check) => !needsFolder(check)) },
  };
  // The code grader asks nothing else of its services.
  const services = {
    blobs: source.blobs,
    executor: { observes: (host: Host, tool: string) => BACKENDS[host].observes(tool) },
  } as Services;
  const grades: Decided[] = [
    ...context.grades,
    ...(await codeGrader.grade(observable, services)),
    ...checks.filter(({ kind }) => ABOUT_CHANGES.includes(kind)).map((check) => decideChanges(check, run)),
  ];
  const byCheck = new Map(grades.map((grade) => [grade.check, grade]));
  return [...groupBy(checks, ({ gate = '' }) => gate)].map(([gate, own]) => {
    const failures = own.flatMap(({ id, turn, text }) => {
      const { status, reason = '' } = byCheck.get(id) ?? {};
      return status === 'failed' ? [{ turn, check: text, reason }] : [];
    });
    const hasHeld = own.every(({ id }) => byCheck.get(id)?.status === 'passed');
    const statements = own.filter((check) => check.kind === 'judge' && hasFinished(context.trial, check));
    const judged = statements.flatMap(({ id }) => {
      const { status = 'open', reason = '' } = byCheck.get(id) ?? {};
      return status === 'open' ? [] : [{ passed: status === 'passed', reason }];
    });
    const awaitsJudge = statements.some(({ id }) => !byCheck.has(id));
    return {
      gate,
      status: failures.length > 0 ? 'failed' : hasHeld ? 'passed' : 'open',
      failures,
      judged,
      awaitsJudge,
    };
  });
}
