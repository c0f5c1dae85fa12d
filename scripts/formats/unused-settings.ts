// Settings that would do nothing, for want of another.
import type { Check } from './checks.ts';
import { error, type FileFinding, warning } from './finding.ts';
import type { FrontMatter } from './front-matter.ts';
import type { Gate, SuiteCase } from './suite-sections.ts';

interface Sections {
  file: string;
  gates: Gate[];
  cases: SuiteCase[];
  examples?: SuiteCase;
  baseline?: string;
}

const hasRun = (parts: { checks: Check[] }[]): boolean =>
  parts.some(({ checks }) => checks.some(({ kind }) => kind === 'run'));

function findInCase({ file, gates }: Sections, testCase: SuiteCase, hasRepo: boolean): FileFinding[] {
  const { ref, solution, hidden, hiddenFiles, turns, line, settingLines: lines = {} } = testCase;
  const noRepo = 'needs a repository. Add `repo:` and `ref:` to the front matter.';
  const noRun = 'Add one, such as ``- run `npm test` succeeds``.';
  const faults: [isFault: unknown, line: number | undefined, message: string][] = [
    [ref && !hasRepo, lines.ref, `\`ref:\` ${noRepo}`],
    [solution && !hasRepo, lines.solution, `\`solution:\` ${noRepo}`],
    [
      solution && !hasRun(turns),
      lines.solution,
      `A solution is tried on the case's \`run\` checks, and it has none. ${noRun}`,
    ],
    [
      (hidden || hiddenFiles) && !hasRun([...turns, ...gates]),
      lines.hidden,
      `Hidden files are for \`run\` checks, and this case has none. ${noRun}`,
    ],
  ];
  return faults.flatMap(([isFault, at, message]) =>
    isFault ? error({ file, line: at ?? line }, 'setting', message) : [],
  );
}

export function findUnusedSettings(suite: Sections, { data, placeOf }: FrontMatter): FileFinding[] {
  const cases = [...suite.cases, ...(suite.examples ? [suite.examples] : [])];
  const findings = cases.flatMap((testCase) => findInCase(suite, testCase, 'repo' in data));
  if ('setup-network' in data && !('setup' in data)) {
    const message = 'These hosts are for `setup:` alone, and there is none. Add it, or list them under `network:`.';
    findings.push(error(placeOf('setup-network'), 'setting', message));
  }
  if ('by' in data && !suite.examples) {
    const message = 'This groups the rows of `## Examples`, and there is no such section. Add it, or remove this line.';
    findings.push(warning(placeOf('by'), 'setting', message));
  }
  const parts = [...suite.gates, ...cases.flatMap(({ turns }) => turns)];
  const checks = parts.flatMap((part) => part.checks);
  if ('sources' in data && data.scores === false && !checks.some(({ kind }) => kind === 'judge' || kind === 'expect')) {
    const message = 'These files are for the judge, and nothing is judged. Add a `judge:` check, or remove this line.';
    findings.push(warning(placeOf('sources'), 'setting', message));
  }
  if (data.baseline === 'plain' && suite.baseline !== undefined) {
    const message = 'A plain baseline gets no prompt, and `## Baseline` gives one. Remove one of the two.';
    findings.push(error(placeOf('baseline'), 'setting', message));
  }
  if ('command-timeout' in data && !('setup' in data) && !hasRun(parts)) {
    const message =
      "This limits `setup:` and `run` checks, and there are none. For the agent's own time, pass --timeout.";
    findings.push(warning(placeOf('command-timeout'), 'setting', message));
  }
  return findings;
}
