// Tells a row's own errors from those of the API or the machine, by whether the same thing works elsewhere.
import type { Fault } from '../../backends/backend.ts';
import { TrialError } from '../../backends/scheduler.ts';
import type { Cell, Store } from '../cells.ts';
import type { Services } from '../grade/grader.ts';
import { decideCase } from '../policy/cases.ts';
import { FAILED_TRY, isScriptError, mayCount } from '../policy/errors.ts';
import type { Grade, TrialContext, Variant } from '../types.ts';

const BY = { grader: 'errors' };
const PROBE_PROMPT = 'This only tests the connection. Reply with the word OK.';

function addGrade({ trial, grades }: TrialContext, grade: Grade, store: Store): void {
  store.saveGrades(trial, [grade]);
  grades.push(grade);
}

/** One call that no row has a part in. */
async function isAnswered({ variant, testCase }: TrialContext, { executor, scheduler }: Services): Promise<boolean> {
  const spec = { variant, tree: variant.files, mocks: testCase.start.mocks, turns: 1 };
  try {
    const { fault } = await executor.converse(spec, (sendTurn) => sendTurn(PROBE_PROMPT, scheduler.admitCall()));
    return !fault;
  } catch (error) {
    if (error instanceof TrialError) return false;
    throw error;
  }
}

/** A row's try that ended in an error counts against it only once the API has answered a later call of that variant. */
export class FailedTries {
  /** How many have been confirmed. */
  count = 0;
  private readonly unconfirmed = new Map<Variant, TrialContext[]>();

  constructor(private readonly store: Store) {}

  add({ variant, testCase, contexts }: Cell, fault: Fault): void {
    const context = contexts.findLast(({ trial }) => trial.error === fault);
    if (!context || testCase.split === 'suite' || !mayCount(fault)) return;
    this.unconfirmed.set(variant, [...(this.unconfirmed.get(variant) ?? []), context]);
  }

  confirm(variant: Variant): void {
    for (const context of this.unconfirmed.get(variant) ?? []) {
      addGrade(context, { trial: context.trial.id, check: FAILED_TRY, by: BY, status: 'failed' }, this.store);
      this.count++;
    }
    this.unconfirmed.delete(variant);
  }

  /** For the errors that came last, which no later call has confirmed. Says whether the API answered. */
  async probe(services: Services): Promise<boolean> {
    for (const [variant, [context]] of [...this.unconfirmed]) {
      if (!(await isAnswered(context as TrialContext, services))) return false;
      this.confirm(variant);
    }
    return true;
  }
}

/** A `run` check that passes on one row and cannot finish on another has met a broken script of the agent's. */
export function failBrokenScripts(cells: Cell[], store: Store): void {
  const trials = cells
    // Where there is a solution, the grader has already asked whether the command works with that.
    .filter(({ testCase }) => !testCase.solution)
    .filter(({ testCase }) => testCase.split !== 'suite' && testCase.checks.some(({ kind }) => kind === 'run'))
    .flatMap(({ testCase, contexts }) => decideCase(testCase, contexts).trials);
  const working = new Set(
    trials.flatMap(({ checks }) => checks.flatMap(({ status, text }) => (status === 'passed' ? text : []))),
  );
  for (const result of trials) {
    for (const { id } of result.checks.filter(({ status, text }) => status === 'open' && working.has(text))) {
      const grade = result.grades.find((own) => own.check === id && isScriptError(own));
      if (grade) addGrade(result, { ...grade, status: 'failed' }, store);
    }
  }
}
