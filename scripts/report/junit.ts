import { listFailures } from '../evals/results/verdict.ts';
import type { Validation, ValidationRun } from '../evals/validation/summary.ts';
import { summariseValidation } from '../evals/validation/summary.ts';
import { isWeakSpots } from './breakdown.ts';
import { describeAccuracy } from './exam.ts';
import { explainFinding, nameFailedChecks } from './findings.ts';
import { listErrors } from './json.ts';
import { type Markup, markup } from './markup.ts';

interface Row {
  name: string;
  fault?: 'failure' | 'error';
  messages: string[];
}

export function isOurJunit(text: string): boolean {
  return text.includes('<testsuites name="agentspawn">');
}

/** A test for each case, and one for the verdict, which low scores can fail while every case passes. */
export function renderJunitSuite(run: ValidationRun, validation: Validation): Markup {
  const { cases, verdict, reasons, environment } = validation;
  const errors = listErrors(run);
  const rows = cases.map((result): Row => {
    const { id, status } = result;
    if (status !== 'incomplete')
      return {
        name: id,
        fault: status === 'failed' ? 'failure' : undefined,
        messages: nameFailedChecks(listFailures(result)),
      };
    const causes = errors.filter((error) => error.case === id).map(({ message }) => message);
    return { name: id, fault: 'error', messages: ['A planned trial has no result.', ...causes] };
  });
  const fault = ({ ship: undefined, 'no-ship': 'failure', incomplete: 'error' } as const)[verdict];
  rows.push({
    name: 'the verdict',
    fault,
    messages: reasons.map(explainFinding),
  });

  const accuracy = [describeAccuracy(run.exam), ...validation.warnings.filter(isWeakSpots).map(explainFinding)];
  const output = run.exam && markup`<system-out>${accuracy.join(' ')}</system-out>`;
  return renderRows(`${run.spec.brief.name}.${environment.backend}`, rows, output);
}

/** For an agent that could not be validated at all. */
export function renderJunitError(suite: string, message: string): Markup {
  return renderRows(suite, [{ name: 'the verdict', fault: 'error', messages: [message] }]);
}

function renderRows(suite: string, rows: Row[], output?: Markup): Markup {
  const tally = (kind: Row['fault']): number => rows.filter((row) => row.fault === kind).length;
  const tests = rows.map(({ name: id, fault: tag, messages }) => {
    const body = tag && markup`<${tag} message="${messages[0]}">${messages.join('\n')}</${tag}>`;
    return markup`<testcase classname="${suite}" name="${id}">${body}</testcase>\n`;
  });
  return markup`<testsuite name="${suite}" tests="${rows.length}" failures="${tally('failure')}" errors="${tally('error')}">
${tests}${output}</testsuite>`;
}

export function joinJunitSuites(suites: Markup[]): string {
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="agentspawn">${suites}</testsuites>
`.text;
}

export function renderJunit(run: ValidationRun, validation = summariseValidation(run)): string {
  return joinJunitSuites([renderJunitSuite(run, validation)]);
}
