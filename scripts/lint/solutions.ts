// Hidden files that hide nothing, and solutions that the agent is told.
import type { Fixture } from '../agent/fixture.ts';
import { openStart, type Repository } from '../agent/repository.ts';
import { createPathMatcher } from '../checks/paths.ts';
import type { Examples, Row } from '../dataset/examples.ts';
import { sampleRows } from '../dataset/rows.ts';
import { error, type FileFinding } from '../formats/finding.ts';
import { fillCase, listGivenTexts, RowError } from '../formats/placeholders.ts';
import type { Suite, SuiteCase } from '../formats/suite.ts';
import { count } from '../workspace/text.ts';
import { type Exam, listUsedColumns } from './exam-columns.ts';

/** Nothing when a commit is unknown, which is reported elsewhere. */
function listPaths(testCase: SuiteCase, fixture: Fixture, repository?: Repository): string[] | undefined {
  const { ref, solution, files, hiddenFiles } = testCase;
  const own = [ref, solution].flatMap((name) => (name === undefined ? [] : [repository?.commits.find(name)]));
  if (own.includes(undefined)) return undefined;
  const committed = [
    ...own.map((commit) => commit?.listFiles()),
    repository && !ref ? openStart(repository).files : undefined,
  ];
  return [
    ...fixture.files,
    ...Object.keys({ ...files, ...hiddenFiles }),
    ...committed.flatMap((listing) => [...(listing?.keys() ?? [])]),
  ];
}

/** Other rules report the rows that cannot fill the section. */
function* fillRows(template: SuiteCase, rows: Row[]): Generator<SuiteCase> {
  for (const row of rows) {
    try {
      yield fillCase(template, row);
    } catch (cause) {
      if (!(cause instanceof RowError)) throw cause;
    }
  }
}

/** Older commits may lack a kind of test, so a glob of the section needs a match in one row only. */
function listIdleGlobs(
  { hidden = [] }: SuiteCase,
  cases: Iterable<SuiteCase>,
  fixture: Fixture,
  repository?: Repository,
): string[] {
  let idle: number[] | undefined;
  for (const testCase of cases) {
    const paths = listPaths(testCase, fixture, repository);
    if (!paths) continue;
    idle = (idle ?? [...hidden.keys()]).filter((at) => !paths.some(createPathMatcher(testCase.hidden?.[at] ?? '')));
    if (idle.length === 0) break;
  }
  return hidden.filter((_, at) => idle?.includes(at));
}

export function lintHiddenGlobs(
  suite: Suite,
  fixture: Fixture,
  repository?: Repository,
  examples?: Examples,
): FileFinding[] {
  const report = (written: SuiteCase, cases: Iterable<SuiteCase>): FileFinding[] =>
    (written.hidden ? listIdleGlobs(written, cases, fixture, repository) : []).map((glob) =>
      error(
        { file: suite.file, line: written.settingLines?.hidden ?? written.line },
        'hidden',
        `\`${glob}\` matches no file of the start or the solution, so it hides nothing. Fix the glob, or remove it.`,
      ),
    );
  const rows = examples ? sampleRows([...examples.heldOut, ...examples.practice]) : [];
  return [
    ...suite.cases.flatMap((testCase) => report(testCase, [testCase])),
    ...(suite.examples ? report(suite.examples, fillRows(suite.examples, rows)) : []),
  ];
}

/** With its id, a commit of a public repository can be fetched. */
function tellsSolution(testCase: SuiteCase): boolean {
  const solution = testCase.solution?.toLowerCase() ?? '';
  const ids = solution
    ? listGivenTexts(testCase).flatMap((text) => text.toLowerCase().match(/\b[\da-f]{7,}\b/g) ?? [])
    : [];
  return ids.some((id) => solution.startsWith(id) || id.startsWith(solution));
}

export function lintGivenSolutions({ file, cases }: Suite): FileFinding[] {
  return cases
    .filter(tellsSolution)
    .map(({ id, line }) =>
      error({ file, line }, 'solution-given', `Case ${id} gives the agent the id of its solution. Remove it.`),
    );
}

/** Without these two, a mined row would start with its fix in place, or be checked without its tests. */
function findMissingSettings({ suite: { file }, template, examples }: Exam): FileFinding[] {
  if (!examples.history || (template.ref && template.solution)) return [];
  const message =
    'The rows are commits, so this section needs `- ref: {{parent}}` and `- solution: {{commit}}`. Add them above the turn.';
  return [error({ file, line: template.line }, 'examples', message)];
}

export function lintRowSolutions(exam: Exam): FileFinding[] {
  const { suite, template, examples } = exam;
  if (!template.solution) return findMissingSettings(exam);
  const place = { file: suite.file, line: template.line };
  const answers = [...listUsedColumns(examples, [template.solution]), ...(examples.history ? [examples.input] : [])];
  const given = listUsedColumns(examples, listGivenTexts(template)).find((column) => answers.includes(column));
  const rows = [...examples.heldOut, ...sampleRows(examples.practice)];
  const told = given ? 0 : [...fillRows(template, rows)].filter(tellsSolution).length;
  const messages = [
    given && `\`{{${given}}}\` gives the agent the id of the solution. Use it only in \`solution:\`.`,
    told > 0 &&
      `In ${told} of ${count(rows.length, 'row')}, the agent is given the id of the solution. Leave out the column that has it.`,
  ];
  return [
    ...findMissingSettings(exam),
    ...messages.flatMap((message) => (message ? error(place, 'solution-given', message) : [])),
  ];
}
