import { CAUSES, type Fault, type ToolCall, type Usage } from '../../backends/backend.ts';
import {
  array,
  boolean,
  literal,
  nullable,
  number,
  object,
  optional,
  record,
  string,
  unknown,
} from '../../workspace/shape.ts';
import { JUDGE } from '../policy/grades.ts';
import type { Entry } from '../tree.ts';
import type {
  Grade,
  GradeAuthor,
  PastRowsStamp,
  Trial,
  TrialEnvironment,
  TrialTurn,
  TrialUser,
  TrialVote,
  Vote,
} from '../types.ts';

export const USAGE = object<Usage>({ inputTokens: number, outputTokens: number, costUsd: number });

export const TURN = object<TrialTurn>({
  prompt: string,
  simulated: optional(boolean),
  reply: string,
  texts: array(string),
  calls: array(object<ToolCall>({ name: string, input: unknown, output: string, denied: boolean })),
  changes: record(nullable(object<Entry>({ hash: string, kind: literal('file', 'executable', 'link', 'folder') }))),
  cutOff: optional(boolean),
  unanswered: optional(string),
  lookups: optional(number),
});

export const ENVIRONMENT = object<TrialEnvironment>({
  model: optional(string),
  resolvedModel: optional(string),
  userModel: optional(string),
  cliVersion: optional(string),
  setup: optional(number),
  outdated: optional(string),
  defaultEndpoint: boolean,
  sandbox: optional(boolean),
});

export const TRIAL_USER = object<TrialUser>({ usage: USAGE, wasCut: optional(boolean) });

export const TRIAL = object<Omit<Trial, 'isShorter'>>({
  id: string,
  key: string,
  variant: string,
  case: string,
  status: literal('completed', 'errored', 'lost'),
  error: optional(
    object<Omit<Fault, 'waitMs' | 'exhausted' | 'isTooLong'>>({
      cause: literal(...CAUSES),
      message: string,
      isModelsOwn: optional(boolean),
      isSetup: optional(boolean),
    }),
  ),
  turns: array(TURN),
  usage: USAGE,
  user: optional(TRIAL_USER),
  environment: ENVIRONMENT,
  endedAt: number,
  seconds: optional(number),
  vote: optional(object<TrialVote>({ label: optional(string), needsPerson: boolean })),
  pastRows: optional(object<PastRowsStamp>({ hash: string, rows: number })),
  remote: optional(object<NonNullable<Trial['remote']>>({ picked: optional(boolean) })),
});

/** The model that was asked to judge, and the one that answered. */
export interface StoredJudge {
  asked: string;
  model?: string;
}

export const STORED_JUDGE = object<StoredJudge>({ asked: string, model: optional(string) });

/** An older release stored no `by`, and named only a `judge`. */
type StoredGrade = Omit<Grade, 'by'> & { by?: GradeAuthor; judge?: StoredJudge };

export function toAuthor(judge: StoredJudge | undefined): GradeAuthor {
  return judge ? { grader: JUDGE, version: judge.asked, model: judge.model } : { grader: 'code' };
}

export function upgradeGrade(stored: StoredGrade): Grade {
  if (stored.by) return stored as Grade;
  const { judge, ...grade } = stored;
  return { ...grade, by: grade.sandbox === undefined ? toAuthor(judge) : { grader: 'command' } };
}

const GRADE = object<StoredGrade>({
  trial: string,
  check: string,
  by: optional(
    object<GradeAuthor>({
      grader: string,
      version: optional(string),
      model: optional(string),
      lessons: optional(string),
    }),
  ),
  error: optional(literal('not-found', 'timeout', 'overflow', 'sandbox', 'passes-idle', 'unobserved', 'crashed')),
  status: literal('passed', 'failed', 'scored', 'open'),
  value: optional(number),
  reason: optional(string),
  expected: optional(string),
  got: optional(string),
  quote: optional(string),
  quoteFound: optional(boolean),
  expectations: optional(array(string)),
  votes: optional(array(object<Vote>({ pass: boolean, reason: string, quote: string, quoteFound: boolean }))),
  judge: optional(STORED_JUDGE),
  matchedNothing: optional(boolean),
  supplied: optional(array(string)),
  editedTests: optional(array(string)),
  sawLongEdit: optional(boolean),
  idle: optional(literal('guards', 'passes')),
  sandbox: optional(boolean),
  usage: optional(USAGE),
});

export const GRADES = object<{ grades: StoredGrade[] }>({ grades: array(GRADE) });

/** Bad grades with what is needed to count them, should the trial's own record go. */
export const FAILURE_NOTE = object<{ trial: Trial; grades: StoredGrade[] }>({ trial: TRIAL, grades: array(GRADE) });
