import type { Case } from './types.ts';

/** Each answer that is right for a row. None for a case of the suite, or a row with no label. */
export function listCaseAnswers({ metadata: { expected, accepted } }: Case): string[] {
  return accepted ?? (expected ? [expected] : []);
}
