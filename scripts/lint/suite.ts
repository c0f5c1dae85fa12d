import type { Brief } from '../formats/brief.ts';
import type { Finding } from '../formats/finding.ts';
import type { Fixture } from '../formats/fixture.ts';
import type { Repository } from '../formats/repository.ts';
import type { Suite } from '../formats/suite.ts';
import { lintContradictions } from './contradictions.ts';
import { lintLiterals } from './literals.ts';
import { createIdleGrader, lintBrokenGates, lintClashingFiles, lintIdleCases, lintOverlay } from './starting-files.ts';

/** Checks that cannot fail, and checks that a good agent cannot pass. */
export function lintSuite(suite: Suite, fixture?: Fixture, brief?: Brief, repository?: Repository): Finding[] {
  const findings = lintLiterals(suite, brief);
  if (!fixture) return findings;
  const passesIdle = createIdleGrader(fixture, repository);
  return [
    ...findings,
    ...lintOverlay(suite, fixture, repository),
    ...lintClashingFiles(suite, fixture, repository),
    ...lintIdleCases(suite, passesIdle),
    // A gate on every file would have each lint read the whole repository.
    ...lintBrokenGates(suite, repository ? createIdleGrader(fixture) : passesIdle),
    ...lintContradictions(suite, passesIdle),
  ];
}
