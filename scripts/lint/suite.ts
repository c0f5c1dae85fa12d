import type { Fixture } from '../agent/fixture.ts';
import { openStart, type Repository } from '../agent/repository.ts';
import { BACKENDS } from '../backends/registry.ts';
import type { Examples } from '../dataset/examples.ts';
import { groupBy } from '../dataset/groups.ts';
import { fillCommits } from '../dataset/rows.ts';
import type { Brief } from '../formats/brief.ts';
import { error, type FileFinding, warning } from '../formats/finding.ts';
import { allChecks, type Suite } from '../formats/suite.ts';
import { lintContradictions } from './contradictions.ts';
import { lintWrittenValues } from './fields.ts';
import { lintLiterals } from './literals.ts';
import { createIdleGrader, lintBrokenGates, lintClashingFiles, lintIdleCases, lintOverlay } from './starting-files.ts';

function lintSoftGates({ file, gates }: Suite): FileFinding[] {
  const message = 'This gate cannot fail, since `expect:` only guides the scores. Write `judge:` for a hard check.';
  return gates
    .filter(({ checks }) => checks.every(({ kind }) => kind === 'expect'))
    .flatMap(({ checks }) => checks.slice(0, 1))
    .map(({ line }) => warning({ file, line }, 'check', message));
}

/** What follows the colon is read as a comment or as another turn. */
function lintCutStatements(suite: Suite): FileFinding[] {
  const message = 'The judge gets nothing after this colon. Put the rest in the same paragraph.';
  return allChecks(suite)
    .filter(({ text }) => text.endsWith(':'))
    .map(({ line }) => warning({ file: suite.file, line }, 'check', message));
}

/** After `expect:`, a word such as TODO could be the right answer. */
function lintUnwrittenStatements(suite: Suite): FileFinding[] {
  const message = 'This gives the judge nothing to decide. Say what must be true of the answer.';
  return allChecks(suite)
    .filter(({ text }) => /^(judge|expect): ((todo|tbd|fixme)(:.*|\.?)|[.?…]+)$/i.test(text))
    .map(({ kind, line }) => (kind === 'judge' ? error : warning)({ file: suite.file, line }, 'placeholder', message));
}

/** Outside the cases whose scores count, only a hard check or a gate can fail a turn. */
function lintUncheckedTurns({ file, cases, gates, scores }: Suite): FileFinding[] {
  return cases
    .filter(({ kind, turns }) => turns.length > 1 && !(scores && kind === 'representative'))
    .flatMap(({ id, line, turns }) => {
      const onlyExpected = turns
        .filter(({ checks }) => checks.every(({ kind }) => kind === 'expect'))
        .flatMap(({ checks }) => checks.slice(0, 1))
        .map((check) =>
          warning(
            { file, line: check.line },
            'check',
            'This turn cannot fail on `expect:`, since only the scores of representative cases count. Write `judge:`.',
          ),
        );
      const isEndUnchecked = gates.length === 0 && turns.at(-1)?.checks.length === 0;
      const message = `The last turn of case ${id} has no check, so it cannot fail. Add one under it.`;
      return [...onlyExpected, ...(isEndUnchecked ? [warning({ file, line }, 'check', message)] : [])];
    });
}

/** An agent that has forgotten the earlier turns would be blamed for its host. */
function lintSimulatedUsers({ file, cases, examples }: Suite, brief?: Brief): FileFinding[] {
  const host = brief?.hosts.find((name) => !BACKENDS[name].resumes);
  const message = `A simulated user needs a host that can carry on a conversation, and ${host} cannot. Remove \`user:\`, or take ${host} out of the brief's \`hosts\`.`;
  return [...cases, ...(examples ? [examples] : [])]
    .filter(({ user }) => host && user)
    .map(({ line }) => error({ file, line }, 'simulated-user', message));
}

/** Each commit with the part of the suite that starts there. An empty `ref` is the default start. */
function listStarts(suite: Suite, fixture: Fixture, rows?: Examples): { ref: string; part: Suite }[] {
  const { examples: template } = suite;
  const cases = groupBy(suite.cases, ({ ref }) => ref ?? '');
  // Rows may have hundreds of commits, and only files that are laid over them can clash.
  const laysFiles = fixture.files.length + Object.keys({ ...template?.files, ...template?.hiddenFiles }).length > 0;
  const filled = template?.ref && rows && laysFiles ? fillCommits(template, [...rows.heldOut, ...rows.practice]) : [];
  const ofRows = new Set(template?.ref ? filled.map(({ ref }) => ref ?? '') : ['']);
  return [...new Set(['', ...cases.keys(), ...ofRows])].map((ref) => ({
    ref,
    part: { ...suite, cases: cases.get(ref) ?? [], examples: ofRows.has(ref) ? template : undefined },
  }));
}

/** For cases that start at the same commit. */
function lintStart(suite: Suite, fixture: Fixture, repository?: Repository): FileFinding[] {
  const passesIdle = createIdleGrader(fixture, repository);
  return [
    ...lintOverlay(suite, fixture, repository),
    ...lintClashingFiles(suite, fixture, repository),
    ...lintIdleCases(suite, passesIdle),
    ...lintContradictions(suite, passesIdle),
  ];
}

/** Checks that cannot fail, and checks that a good agent cannot pass. */
export function lintSuite(
  suite: Suite,
  fixture?: Fixture,
  brief?: Brief,
  repository?: Repository,
  examples?: Examples,
): FileFinding[] {
  const findings = [
    ...lintLiterals(suite, brief),
    ...lintWrittenValues(suite),
    ...lintSoftGates(suite),
    ...lintCutStatements(suite),
    ...lintUnwrittenStatements(suite),
    ...lintUncheckedTurns(suite),
    ...lintSimulatedUsers(suite, brief),
  ];
  if (!fixture) return findings;
  const ofStarts = listStarts(suite, fixture, examples).flatMap(({ ref, part }) =>
    lintStart(part, fixture, repository && openStart(repository, ref)),
  );
  return [
    ...findings,
    // A fault of the fixture or of a gate shows at every commit.
    ...new Map(ofStarts.map((finding) => [`${finding.line} ${finding.message}`, finding])).values(),
    // A gate on every file would have each lint read the whole repository.
    ...lintBrokenGates(suite, createIdleGrader(fixture)),
  ];
}
