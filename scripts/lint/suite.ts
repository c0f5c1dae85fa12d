import type { Brief } from '../formats/brief.ts';
import type { Finding } from '../formats/finding.ts';
import type { Fixture } from '../formats/fixture.ts';
import type { Suite } from '../formats/suite.ts';
import { lintContradictions } from './contradictions.ts';
import { lintLiterals } from './literals.ts';
import { createIdleGrader, lintBrokenGates, lintClashingFiles, lintIdleCases } from './starting-files.ts';

/** Checks that cannot fail, and checks that a good agent cannot pass. */
export function lintSuite(suite: Suite, fixture?: Fixture, brief?: Brief): Finding[] {
  const findings = lintLiterals(suite, brief);
  if (!fixture) return findings;
  const passesIdle = createIdleGrader(fixture);
  return [
    ...findings,
    ...lintClashingFiles(suite, fixture),
    ...lintIdleCases(suite, passesIdle),
    ...lintBrokenGates(suite, passesIdle),
    ...lintContradictions(suite, passesIdle),
  ];
}
