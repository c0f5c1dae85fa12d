// How far a suite's repository has moved on since its `ref`. A verdict says nothing of the later commits.
import { posix } from 'node:path';
import { readGit, type Snapshot } from '../formats/git.ts';
import { INSTRUCTION_PAGES, LOCKFILE } from '../formats/project-files.ts';
import type { Design } from './load.ts';

const RULES = /(^|\/)\.(claude|cursor)\/rules\//;

export interface RefDrift {
  ref: string;
  /** The commit that is checked out now. */
  head: string;
  commits: number;
  /** The paths of each kind that those commits changed. */
  instructions: string[];
  lockfiles: string[];
  /** The exam's rows are commits, so the later ones can add to it. */
  isMined: boolean;
}

const isInstructions = (path: string): boolean => INSTRUCTION_PAGES.includes(posix.basename(path)) || RULES.test(path);

/** Nothing while the checkout has no commit that `ref` lacks. */
export function measureDrift({
  repository,
  examples,
}: Pick<Design, 'examples'> & { repository?: Pick<Snapshot, 'dir' | 'commit'> }): RefDrift | undefined {
  if (!repository) return undefined;
  const { dir, commit: ref } = repository;
  // A branch that has no commit yet leaves HEAD without a value.
  const later = String(readGit(dir, ['rev-list', '--topo-order', '--ignore-missing', 'HEAD', `^${ref}`, '--']));
  const commits = later.split('\n').filter(Boolean);
  const [head] = commits;
  if (!head) return undefined;
  const changed = String(readGit(dir, ['diff-tree', '-r', '--name-only', '-z', ref, head, '--'])).split('\0');
  return {
    ref,
    head,
    commits: commits.length,
    instructions: changed.filter(isInstructions),
    lockfiles: changed.filter((path) => LOCKFILE.test(posix.basename(path))),
    isMined: Boolean(examples?.history),
  };
}
