// What `examples --from-git` says. It names no held-out commit, and quotes no message.
import { FEWEST_ROWS } from '../dataset/examples.ts';
import { groupBy } from '../dataset/groups.ts';
import { MOST_FILES } from '../history/candidates.ts';
import type { Mining } from '../history/exam.ts';
import type { SkipCause, SkipCode, SkippedCommit } from '../history/skips.ts';
import { SUITE } from '../workspace/agent.ts';
import { bullets, count } from '../workspace/text.ts';

const MOST_NAMED = 3;

const REASONS: Record<SkipCode, string> = {
  root: 'a root commit, with no parent to start from',
  'in-merge': 'part of a merge that counts as one change',
  'branch-merge': 'a merge of a whole branch, whose commits count one by one',
  'no-tests': 'adds or changes no hidden test',
  'only-tests': 'changes only hidden tests',
  'only-helpers': 'changes only helpers or data among the hidden files, so {{tests}} would be empty',
  'too-large': `changes over ${MOST_FILES} files besides its tests`,
  revert: 'a revert, whose answer is in its own history',
  'no-message': 'has no message to make a task of',
  'odd-path': "a test's path has a control character or ends in a space",
  copy: 'the same fix as another commit, as after a cherry-pick',
  deleted: 'you deleted its practice row',
  unusable: 'it or its parent has submodules, or links that lead out of the repository',
  'passes-idle': 'the checks already pass before the fix',
  'fix-protected': "the checks already pass, since it changes only tests and the runner's configuration",
  unsolved: 'a check fails even with the fix',
  flaky: 'flaky, since two proofs disagreed',
  'no-result': 'no result, since the set-up or a check could not run; the next run tries again',
  'out-of-order': 'later than a held-out commit, yet older than one that the builder may read',
  'quotes-fix': 'each task that the model wrote quoted the fix',
};

const explainSkip = ({ code, check }: SkipCause): string => `${REASONS[code]}${check ? ` (${check})` : ''}`;

export function listSkipped(skipped: SkippedCommit[]): { commit: string; code: SkipCode; why: string }[] {
  return skipped.map((skip) => ({ commit: skip.commit, code: skip.code, why: explainSkip(skip) }));
}

function describeSkipped({ skipped }: Mining): string[] {
  const groups = [...groupBy(skipped, explainSkip)].sort(([, a], [, b]) => b.length - a.length);
  const lines = groups.map(([why, same]) => {
    const named = same.slice(0, MOST_NAMED).map(({ commit }) => commit.slice(0, 8));
    return `${same.length}: ${why}: ${named.join(', ')}${same.length > MOST_NAMED ? ', …' : ''}`;
  });
  return lines.length > 0
    ? [`Skipped ${count(skipped.length, 'commit')} (--json lists them all):`, bullets(lines)]
    : [];
}

const describeOutput = ({ sample }: Mining): string[] =>
  sample ? [`What went wrong at ${sample.commit.slice(0, 8)}:\n${sample.output}`] : [];

const countTasks = ({ split }: Mining): number => split.practice.length + split.heldOut.length;

export function describeMining(mining: Mining): string {
  const { added, removed, tried } = mining;
  const kind = mining.split.history.tasksWritten ? 'model-written task' : 'task';
  return [
    `${count(countTasks(mining), kind)} from the history, ${added} of them new. This run tried ${count(tried, 'commit')}.`,
    ...(removed > 0 ? [`Removed ${count(removed, 'earlier row')}, now among the skipped.`] : []),
    ...describeSkipped(mining),
  ].join('\n');
}

export function describeLastReadable(commit: string): string {
  return `The last commit that the builder may read is ${commit}. Later commits, and the checkout, hold the exam's answers.`;
}

export function describeNoResult(mining: Mining): string {
  return [
    `Stopped, since the set-up or the checks could not run at any of the ${count(mining.tried, 'commit')} tried. No row changed.`,
    ...mining.causes.slice(0, MOST_NAMED),
    'The output is not shown, since these commits may be held out. To see it, run the command yourself in a fresh clone.',
    `Check \`setup:\`, \`setup-network:\` and \`command-timeout:\` in ${SUITE}, and run this again.`,
  ].join('\n');
}

function listWaysOut(mining: Mining, isRanged: boolean): string[] {
  const { skipped, endedBy, split } = mining;
  const tasks = countTasks(mining);
  const has = (code: SkipCode): boolean => skipped.some((skip) => skip.code === code);
  const percent = Math.ceil((100 * FEWEST_ROWS) / tasks);
  const isShareTooSmall = percent <= 100 && split.heldOut.length >= tasks / 2;
  return [
    endedBy === 'limit' && `Raise --limit to ${2 * FEWEST_ROWS} or more, or leave it out.`,
    isRanged && 'Give an older --since, or leave it out.',
    has('no-tests') && 'Check that `hidden:` matches all the tests, also where older commits kept them.',
    (has('unsolved') || has('no-result')) && 'Use a set-up and checks that work at older commits too.',
    isShareTooSmall && `Hold out more of them, with --held-out ${percent}.`,
    'Name a later `ref:` once there are more fixes, or write cases by hand.',
  ].filter((way) => way !== false);
}

export function describeTooFew(mining: Mining, isRanged: boolean): string {
  return [
    `Too few tasks: the history gave ${countTasks(mining)}, of which ${mining.split.heldOut.length} would be held out, and an exam needs ${FEWEST_ROWS}. No row changed, and the proofs are kept.`,
    ...describeSkipped(mining),
    ...describeOutput(mining),
    'To get more:',
    bullets(listWaysOut(mining, isRanged)),
  ].join('\n');
}
