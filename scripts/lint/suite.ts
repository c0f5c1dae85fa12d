import type { Brief } from '../formats/brief.ts';
import { type Finding, warning } from '../formats/finding.ts';
import type { Fixture } from '../formats/fixture.ts';
import type { Repository } from '../formats/repository.ts';
import { allChecks, type Suite } from '../formats/suite.ts';
import { lintContradictions } from './contradictions.ts';
import { lintLiterals } from './literals.ts';
import { createIdleGrader, lintBrokenGates, lintClashingFiles, lintIdleCases, lintOverlay } from './starting-files.ts';

function lintSoftGates({ file, gates }: Suite): Finding[] {
  const message = 'This gate cannot fail, since `expect:` only guides the scores. Write `judge:` for a hard check.';
  return gates
    .filter(({ checks }) => checks.every(({ kind }) => kind === 'expect'))
    .flatMap(({ checks }) => checks.slice(0, 1))
    .map(({ line }) => warning({ file, line }, 'check', message));
}

/** What follows the colon is read as a comment or as another turn. */
function lintCutStatements(suite: Suite): Finding[] {
  const message = 'The judge gets nothing after this colon. Put the rest in the same paragraph.';
  return allChecks(suite)
    .filter(({ text }) => text.endsWith(':'))
    .map(({ line }) => warning({ file: suite.file, line }, 'check', message));
}

/** Checks that cannot fail, and checks that a good agent cannot pass. */
export function lintSuite(suite: Suite, fixture?: Fixture, brief?: Brief, repository?: Repository): Finding[] {
  const findings = [...lintLiterals(suite, brief), ...lintSoftGates(suite), ...lintCutStatements(suite)];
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
