import type { ValidationRun } from '../evals/validation/spec.ts';
import { summariseValidation } from '../evals/validation/summary.ts';
import { markup } from './markup.ts';

interface Row {
  name: string;
  fault?: 'failure' | 'error';
  messages: string[];
}

export function isOurJunit(text: string): boolean {
  return text.includes('<testsuites name="agentspawn">');
}

/** A test for each case, and one for the verdict, which low scores can fail while every case passes. */
export function renderJunit(run: ValidationRun, validation = summariseValidation(run)): string {
  const { cases, verdict, reasons, errors, environment } = validation;
  const rows = cases.map(({ id, status, failures }): Row => {
    if (status !== 'incomplete')
      return { name: id, fault: status === 'failed' ? 'failure' : undefined, messages: failures };
    const causes = errors.filter((error) => error.case === id).map(({ message }) => message);
    return { name: id, fault: 'error', messages: ['A planned trial has no result.', ...causes] };
  });
  const fault = ({ ship: undefined, 'no-ship': 'failure', incomplete: 'error' } as const)[verdict];
  rows.push({ name: 'the verdict', fault, messages: reasons });

  const suite = `${run.spec.brief.name}.${environment.backend}`;
  const tally = (kind: Row['fault']): number => rows.filter((row) => row.fault === kind).length;
  const tests = rows.map(({ name: id, fault: tag, messages }) => {
    const body = tag && markup`<${tag} message="${messages[0]}">${messages.join('\n')}</${tag}>`;
    return markup`<testcase classname="${suite}" name="${id}">${body}</testcase>\n`;
  });
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="agentspawn"><testsuite name="${suite}" tests="${rows.length}" failures="${tally('failure')}" errors="${tally('error')}">
${tests}</testsuite></testsuites>
`.text;
}
