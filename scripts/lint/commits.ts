// The commits that cases and rows name. No finding quotes a row's, since the builder reads them.

import { isPinned, type NamedCommit } from '../agent/commits.ts';
import { listUnusableFiles, type Repository } from '../agent/repository.ts';
import type { Examples } from '../dataset/examples.ts';
import { fillCommits } from '../dataset/rows.ts';
import { type CaseSettings, listCommitNames } from '../formats/case-settings.ts';
import { error, type FileFinding, type Place } from '../formats/finding.ts';
import { GitFailure, queryGit } from '../formats/git.ts';
import type { Suite, SuiteCase } from '../formats/suite.ts';
import { clip, count } from '../workspace/text.ts';
import { lintLaterStarts } from './later-starts.ts';

const MINE_AGAIN =
  'move examples.csv and held-out.bin away and run `agentspawn examples <name> --from-git --allow-run` again.';

type Commits = Pick<CaseSettings, 'ref' | 'solution'>;

interface CommitFault {
  setting: keyof Commits;
  /** It holds nothing of the commit, so it may be said of a held-out row. */
  problem: string;
  /** What a case of the suite is told as well. */
  detail?: string;
  fix: string;
}

function findCommitFaults({ dir, commits }: Repository, setting: keyof Commits, name: string): CommitFault[] {
  const commit = commits.find(name);
  if (!commit) {
    const fix = `Fetch it. If the history was rewritten, take the new id from \`git log\`, or for mined rows ${MINE_AGAIN}`;
    return [{ setting, problem: `names no commit of ${dir}`, detail: name, fix }];
  }
  if (!isPinned(name, commit.id))
    return [
      { setting, problem: 'is a name that can move', detail: `now ${commit.id}`, fix: "Write the commit's full id." },
    ];
  return listUnusableFiles(commit).map(({ what, paths }) => ({
    setting,
    problem: `names a commit with ${what}`,
    detail: clip(paths.join(', '), 300),
    fix: 'Use only commits without them.',
  }));
}

/** Nearly every solution is the next commit, which spares asking git. */
function isInHistory(dir: string, solution: NamedCommit, start: NamedCommit): boolean {
  return solution.parent !== start.id && !!queryGit(dir, ['merge-base', '--is-ancestor', solution.id, start.id]);
}

function findFaults(repository: Repository, { ref, solution }: Commits): CommitFault[] {
  const faults = [
    ...(ref === undefined ? [] : findCommitFaults(repository, 'ref', ref)),
    ...(solution === undefined ? [] : findCommitFaults(repository, 'solution', solution)),
  ];
  if (faults.length > 0 || solution === undefined) return faults;
  const start = repository.commits.find(ref ?? (repository.lastReadable || repository.commit)) as NamedCommit;
  const end = repository.commits.find(solution) as NamedCommit;
  const fix = 'Set `ref:` to the commit before the solution.';
  if (start.tree === end.tree) return [{ setting: 'solution', problem: 'has the same files as the start', fix }];
  const problem = 'is already in the history of the start, where the agent can read it';
  return isInHistory(repository.dir, end, start) ? [{ setting: 'solution', problem, fix }] : [];
}

function findInCase({ file }: Suite, repository: Repository, testCase: SuiteCase): FileFinding[] {
  return findFaults(repository, testCase).map(({ setting, problem, detail, fix }) => {
    const place = { file, line: testCase.settingLines?.[setting] ?? testCase.line };
    return error(place, 'commit', `\`${setting}:\` ${problem}${detail ? ` (${detail})` : ''}. ${fix}`);
  });
}

function findInRows({ file }: Suite, repository: Repository, template: SuiteCase, rows: Commits[]): FileFinding[] {
  const faults = new Map<string, CommitFault & { size: number }>();
  const known = new Map<string, CommitFault[]>();
  for (const row of rows) {
    const pair = JSON.stringify(row);
    if (!known.has(pair)) known.set(pair, findFaults(repository, row));
    for (const fault of known.get(pair) ?? []) {
      const key = `${fault.setting} ${fault.problem}`;
      faults.set(key, { ...fault, size: (faults.get(key)?.size ?? 0) + 1 });
    }
  }
  return [...faults.values()].map(({ setting, problem, fix, size }) => {
    const place = { file, line: template.settingLines?.[setting] ?? template.line };
    return error(place, 'commit', `In ${size} of ${count(rows.length, 'row')}, \`${setting}:\` ${problem}. ${fix}`);
  });
}

/** Cases start at this commit, so nothing else can be checked without it. */
function findInLastReadable({ dir, commits, lastReadable }: Repository, place: Place): FileFinding[] {
  if (!lastReadable || commits.find(lastReadable)) return [];
  const message = `${dir} lacks the commits of the rows. Fetch them. If the history was rewritten, ${MINE_AGAIN}`;
  return [error(place, 'commit', message)];
}

export function lintCommits(suite: Suite, repository?: Repository, examples?: Examples): FileFinding[] {
  if (!repository || !suite.repo) return [];
  const { cases, examples: template } = suite;
  const rows = template && examples ? fillCommits(template, [...examples.heldOut, ...examples.practice]) : [];
  try {
    repository.commits.load(listCommitNames([...cases, ...rows]));
    const lost = findInLastReadable(repository, suite.repo.place);
    if (lost.length > 0) return lost;
    const errors = [
      ...cases.flatMap((testCase) => findInCase(suite, repository, testCase)),
      ...(template ? findInRows(suite, repository, template, rows) : []),
    ];
    return errors.length > 0 ? errors : lintLaterStarts(suite, repository, examples);
  } catch (failure) {
    if (!(failure instanceof GitFailure)) throw failure;
    return [error(suite.repo.place, 'repo', failure.message)];
  }
}
