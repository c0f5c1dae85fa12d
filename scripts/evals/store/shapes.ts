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
import type { Entry } from '../tree.ts';
import type { Grade, Trial, TrialEnvironment, TrialTurn, Vote } from '../types.ts';

export const USAGE = object<Usage>({ inputTokens: number, outputTokens: number, costUsd: number });

export const TURN = object<TrialTurn>({
  prompt: string,
  reply: string,
  texts: array(string),
  calls: array(object<ToolCall>({ name: string, input: unknown, output: string, denied: boolean })),
  changes: record(nullable(object<Entry>({ hash: string, kind: literal('file', 'executable', 'link', 'folder') }))),
  cutOff: optional(boolean),
  unanswered: optional(string),
});

export const ENVIRONMENT = object<TrialEnvironment>({
  model: optional(string),
  resolvedModel: optional(string),
  cliVersion: optional(string),
  outdated: optional(string),
  defaultEndpoint: boolean,
  sandbox: optional(boolean),
});

export const TRIAL = object<Omit<Trial, 'isShorter'>>({
  id: string,
  key: string,
  variant: string,
  case: string,
  status: literal('completed', 'errored', 'lost'),
  error: optional(
    object<Omit<Fault, 'waitMs' | 'exhausted'>>({
      cause: literal(...CAUSES),
      message: string,
      isModelsOwn: optional(boolean),
      isSetup: optional(boolean),
    }),
  ),
  turns: array(TURN),
  usage: USAGE,
  environment: ENVIRONMENT,
  endedAt: number,
  seconds: optional(number),
  remote: optional(object<NonNullable<Trial['remote']>>({ picked: optional(boolean) })),
});

const GRADE = object<Grade>({
  trial: string,
  check: string,
  status: literal('passed', 'failed', 'scored', 'open'),
  value: optional(number),
  reason: optional(string),
  quote: optional(string),
  quoteFound: optional(boolean),
  expectations: optional(array(string)),
  votes: optional(array(object<Vote>({ pass: boolean, reason: string, quote: string, quoteFound: boolean }))),
  judge: optional(object<NonNullable<Grade['judge']>>({ asked: string, model: optional(string) })),
  matchedNothing: optional(boolean),
  sandbox: optional(boolean),
  usage: optional(USAGE),
});

export const GRADES = object<{ grades: Grade[] }>({ grades: array(GRADE) });

/** Bad grades with what is needed to count them, should the trial's own record go. */
export const FAILURE_NOTE = object<{ trial: Trial; grades: Grade[] }>({ trial: TRIAL, grades: array(GRADE) });
