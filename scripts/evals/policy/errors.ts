// When a row is wrong although no check failed. Leaving such rows out, or trying them until they pass, would flatter a rate.

import type { Cause, Fault } from '../../backends/backend.ts';
import { splitInput } from '../../dataset/columns.ts';
import { foldCell } from '../../dataset/groups.ts';
import { listAnswerValues } from '../../formats/label-lists.ts';
import { cut } from '../../lookup/cut.ts';
import { LONGEST_TEXT } from '../../lookup/stored-rows.ts';
import { LOOKUP_FILES } from '../../lookup/types.ts';
import { parseObject } from '../../workspace/records.ts';
import { listCaseAnswers } from '../accepted.ts';
import type { Grade, GradeError, TrialContext, Variant } from '../types.ts';

/** The check under which it is noted that a try ended in an error while the API answered other calls. */
export const FAILED_TRY = 'failed try';

export const MOST_TRIES = 3;

/** The others are failures of the login, a limit, the budget or the set-up, and say nothing of the agent. */
const COUNTABLE_CAUSES = ['failed', 'timeout', 'overloaded', 'unreachable'] as const satisfies Cause[];

/** Errors of a `run` check that a script of the agent's can cause. */
const SCRIPT_ERRORS: GradeError[] = ['not-found', 'timeout', 'overflow'];

/** A shorter input could stand beside its label in any document. */
const SHORTEST_TELLING_INPUT = 20;

export type RowFault = (typeof COUNTABLE_CAUSES)[number] | 'no-answer' | 'script' | 'read-answer';

export function mayCount(fault: Pick<Fault, 'cause' | 'isSetup'> | undefined): boolean {
  return COUNTABLE_CAUSES.some((cause) => cause === fault?.cause) && !fault?.isSetup;
}

export function isFailedTry({ grades }: TrialContext): boolean {
  return grades.some(({ check }) => check === FAILED_TRY);
}

export function isScriptError({ error }: Pick<Grade, 'error'>): boolean {
  return error !== undefined && SCRIPT_ERRORS.includes(error);
}

/** A hang is the agent's own once the API is known to work: it answered in this very turn, or it answered other calls. */
export function isHang(context: TrialContext): boolean {
  const { error, turns } = context.trial;
  const { calls = [], texts = [] } = turns.at(-1) ?? {};
  return error?.cause === 'timeout' && (calls.length > 0 || texts.some(Boolean) || isFailedTry(context));
}

/** Its own, or those of an agent that it uses. */
function hasPastRows({ lookup, files }: Variant): boolean {
  return Boolean(lookup) || Object.keys(files).some((path) => path.endsWith(`/lookup/${LOOKUP_FILES.index}`));
}

/** An agent with `lookup` is meant to see these, also one that has all of the task's words and more. */
function isOtherPastRow(line: string, input: string): boolean {
  const row = parseObject(line);
  return (
    typeof row?.input === 'string' &&
    /^input,answer(,alsoRight)?$/.test(Object.keys(row).join()) &&
    foldCell(row.input) !== input
  );
}

/** A trial's own copy lacks the row. Another may be within reach: the delivered one, or one in the repository's history. */
function hasReadOwnPastRow({ variant, testCase: { metadata }, trial }: TrialContext): boolean {
  if (!metadata.input || !hasPastRows(variant)) return false;
  const start = `{"input":${JSON.stringify(cut(metadata.input, LONGEST_TEXT))},"answer":`;
  return trial.turns.some(({ calls }) => calls.some(({ output }) => output.includes(start)));
}

/** Whether a tool showed the row beside its answer, as a search of the user's table does, before the agent had named it. */
function hasReadAnswer({ variant, testCase, trial }: TrialContext): boolean {
  const input = foldCell(testCase.metadata.input ?? '');
  const cells = splitInput(testCase.metadata.input ?? '')
    .map(foldCell)
    .sort((a, b) => b.length - a.length);
  const answers = listCaseAnswers(testCase).map((answer) => listAnswerValues(answer).map(foldCell));
  const isInPrompt = testCase.user.turns.some((prompt) => foldCell(prompt).includes(cells[0] ?? ''));
  if (input.length < SHORTEST_TELLING_INPUT || answers.length === 0 || !isInPrompt) return false;
  const showsInput = (text: string): boolean => cells.every((cell) => foldCell(text).includes(cell));
  const showsAnswer = (text: string): boolean => {
    const rest = foldCell(text).replaceAll(cells[0] ?? '', '');
    return answers.some((values) => values.every((value) => rest.includes(value)));
  };
  const looksUp = hasPastRows(variant);
  for (const call of trial.turns.flatMap(({ calls }) => calls)) {
    if (showsAnswer(JSON.stringify(call.input) ?? '')) return false;
    if (call.name.startsWith('mcp__') && testCase.start.mocks) continue;
    const lines = call.output.split('\n').filter((line) => !(looksUp && isOtherPastRow(line, input)));
    if (lines.some((line) => showsInput(line) && showsAnswer(line))) return true;
  }
  return false;
}

/** What went wrong in the trial that decides a row, other than a wrong answer. */
export function findRowFault(context: TrialContext): RowFault | undefined {
  const { trial, grades } = context;
  if (mayCount(trial.error)) return trial.error?.cause as RowFault;
  if (trial.turns.some(({ unanswered }) => unanswered)) return 'no-answer';
  if (grades.some((grade) => grade.status === 'failed' && isScriptError(grade))) return 'script';
  return hasReadAnswer(context) || hasReadOwnPastRow(context) ? 'read-answer' : undefined;
}
