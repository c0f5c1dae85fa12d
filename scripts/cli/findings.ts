import { describeFinding, type FileFinding, isError, worstFirst } from '../formats/finding.ts';
import { count } from '../workspace/text.ts';
import type { Answer } from './answer.ts';

export function answerWith(found: FileFinding[]): Answer {
  const findings = worstFirst(found);
  const errors = findings.filter(isError).length;
  const total =
    findings.length > 0 ? `${count(errors, 'error')}, ${count(findings.length - errors, 'warning')}.` : 'No findings.';
  return {
    exit: errors > 0 ? 'no' : 'fine',
    json: { findings },
    text: [...findings.map(describeFinding), total].join('\n'),
  };
}
