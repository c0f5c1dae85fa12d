import { addUsage, NO_USAGE, type Usage } from '../backends/backend.ts';
import { errorMessage } from '../workspace/failure.ts';
import { oneLine } from '../workspace/text.ts';
import { type Scene, TESTS } from './checks.ts';
import { commandKey } from './commands.ts';
import { whyUnobservable } from './limits.ts';
import { type Applied, appliedChecks, rubricKey, rubricOf } from './rubric.ts';
import { type Played, scenesOf } from './scenes.ts';
import type { Answer, Judgement } from './store.ts';

export interface Opinion {
  reason: string;
  quote: string;
  /** False when the judge's quote is nowhere in the trial. */
  quoteFound: boolean;
}

export interface CheckResult extends Partial<Opinion> {
  text: string;
  turn: number;
  gate?: string;
  /** `open`: it has no result, and `reason` may say why. */
  status: 'passed' | 'failed' | 'open';
}

export interface Score extends Opinion {
  dimension: string;
  score: number;
}

export interface Grade {
  status: 'passed' | 'failed' | 'errored';
  checks: CheckResult[];
  scores: Score[];
  judgeModel?: string;
  /** The agent's and the judge's together. */
  usage: Usage;
}

export function judgementOf({ subject, testCase, trial }: Played): Judgement | undefined {
  return trial.judgements[rubricKey(rubricOf(subject.suite, testCase))];
}

function opinionOf({ reason, quote }: Answer, scenes: Scene[]): Opinion {
  const wanted = oneLine(quote);
  const passages = ({ turn, changed, read }: Scene): string[] => [
    ...[turn.reply, turn.prompt, ...turn.texts],
    ...turn.calls.flatMap((call) => [JSON.stringify(call.input), call.output]),
    ...changed.map(read),
  ];
  return {
    reason,
    quote,
    quoteFound: scenes.some((scene) => passages(scene).some((text) => oneLine(text).includes(wanted))),
  };
}

function decide(played: Played, applied: Applied, scene: Scene): Pick<CheckResult, 'status' | 'reason'> {
  const { kind, args } = applied.check;
  if (kind === 'judge' || kind === 'expect') return { status: 'open' };
  const blindSpot = whyUnobservable(played.subject, applied.check);
  if (blindSpot) return { status: 'open', reason: blindSpot };
  if (kind === 'run') {
    const result = played.trial.commands[commandKey(applied)];
    return result ? { status: result.passed ? 'passed' : 'failed', reason: result.output } : { status: 'open' };
  }
  try {
    const reason = TESTS[kind]?.(scene, args[0] ?? '', args[1] ?? '');
    return { status: reason ? 'failed' : 'passed', reason };
  } catch (error) {
    return { status: 'open', reason: `It could not be decided: ${errorMessage(error)}` };
  }
}

/** Grades a stored trial by today's checks. This makes no call: what the judge and commands said is in the record. */
export function gradeOf(played: Played): Grade {
  const { subject, testCase, trial } = played;
  const scenes = scenesOf(played);
  const judgement = judgementOf(played);
  const { statements, dimensions } = rubricOf(subject.suite, testCase);
  const answers = statements.map(({ property }) => judgement?.answers[property]);

  const checks = appliedChecks(subject.suite, testCase)
    .filter(({ check }) => check.kind !== 'expect')
    .map((applied): CheckResult => {
      const { check, turn, gate } = applied;
      const answer = check.kind === 'judge' ? answers.shift() : undefined;
      if (answer)
        return {
          text: check.text,
          turn,
          gate,
          status: answer.pass ? 'passed' : 'failed',
          ...opinionOf(answer, scenes),
        };
      return { text: check.text, turn, gate, ...decide(played, applied, scenes[turn - 1] as Scene) };
    });
  const scores = dimensions.flatMap(({ id, property }) => {
    const answer = judgement?.answers[property];
    return answer?.score ? [{ dimension: id, score: answer.score, ...opinionOf(answer, scenes) }] : [];
  });

  const has = (status: CheckResult['status']): boolean => checks.some((check) => check.status === status);
  return {
    status: has('failed') ? 'failed' : has('open') || !judgement ? 'errored' : 'passed',
    checks,
    scores,
    judgeModel: judgement?.model,
    usage: addUsage(trial.usage, judgement?.usage ?? NO_USAGE),
  };
}
