// The commit and the uncommitted changes that an agent met in a real conversation.
import { join, relative } from 'node:path';
import { loadDesign } from '../agent/load.ts';
import { type Repository, readRepositoryFile } from '../agent/repository.ts';
import type { Examples } from '../dataset/examples.ts';
import { groupBy } from '../dataset/groups.ts';
import { RowFinder } from '../dataset/seen/row-finder.ts';
import { MAX_FILE_BYTES } from '../formats/document.ts';
import { findCommit } from '../formats/git.ts';
import { INSTRUCTION_PATHS } from '../formats/instructions.ts';
import { type Agent, readSourceForm } from '../workspace/agent.ts';
import { installedFiles } from '../workspace/evidence.ts';
import { toText } from '../workspace/files.ts';
import { HOSTS } from '../workspace/hosts.ts';
import { AGENTS_FOLDER, isInside, resolveWritePath } from '../workspace/paths.ts';
import { listTouches, type Occasion, type Touch } from './activity.ts';
import { findCheckout, findCommitAt, isIgnored, isKept, listDifferences } from './checkout.ts';
import { recoverFile } from './earlier-file.ts';

/** Leaves most of the suite's limit to its other cases. */
const MOST_BYTES = MAX_FILE_BYTES / 4;

/** A fence's first line cannot carry these. */
const UNWRITABLE_NAME = /["`\\\p{Cc}]/u;

type FileGap = 'unknown' | 'deleted' | 'not-text' | 'too-large' | 'held-out' | 'after-shell' | 'line-ends';

/** Where the case may differ from what the agent met. */
export type StartGap =
  | { code: 'no-time'; params: Record<string, never> }
  | { code: 'no-commit' | 'no-checkout' | 'no-repo' | 'subfolder'; params: { folder: string } }
  | { code: 'estimated' | 'foreign-commit' | 'unreachable'; params: { commit: string } }
  | { code: FileGap; params: { paths: string[] } };

export interface StartingPoint {
  /** The folder that a trial's stands in for. */
  root?: string;
  ref?: string;
  /** Content by path, for the files that differed from `ref`. */
  files: Record<string, string>;
  gaps: StartGap[];
}

/** As a `file=` block gives it back. */
const toBlockText = (text: string): string => toText(Buffer.from(text)).replace(/(?<=[^\n])$/, '\n');

/** The workspace holds the suite, and trials bring their own copy of the agent. */
function createOwnFileTest(agent: Agent, root: string): (path: string) => boolean {
  const installed = new Set([...installedFiles(agent).keys()].map((file) => resolveWritePath(file)));
  const own = `${AGENTS_FOLDER}/|\\.(${HOSTS.join('|')}|agents)/(agents|agent-files|skills)/${agent.name}[./]`;
  const replaced = readSourceForm(agent).isHostFile ? INSTRUCTION_PATHS : [];
  return (path) => new RegExp(`(^|/)(${own})`).test(path) || installed.has(join(root, path)) || replaced.includes(path);
}

function recoverChanges(
  agent: Agent,
  { root, at, examples }: { root: string; at: Repository; examples?: Examples },
  touches: Touch[],
  start: number,
): Pick<StartingPoint, 'files' | 'gaps'> {
  const inside = touches.filter(({ path }) => isInside(root, resolveWritePath(path)));
  const touched = groupBy(inside, ({ path }) => relative(root, resolveWritePath(path)));
  const isOwn = createOwnFileTest(agent, root);
  const rows = examples?.heldOut.length ? new RowFinder(examples) : undefined;
  // The files that the agent touched come first, in case there is no room for all.
  const paths = new Set([
    ...[...touched.keys()].filter((path) => path && !/^\.git(\/|$)/.test(path) && !isIgnored(root, path)),
    ...listDifferences(root, at.commit),
  ]);

  const files: [string, string][] = [];
  let room = MOST_BYTES;
  const addFile = (path: string): FileGap[] => {
    const earlier = recoverFile(join(root, path), touched.get(path) ?? [], start);
    if (earlier.state === 'absent') return at.files.has(path) ? ['deleted'] : [];
    if (earlier.state !== 'text') return [earlier.state];
    const text = toBlockText(earlier.text);
    const committed = readRepositoryFile(at, path);
    if (committed !== undefined && text === toBlockText(committed)) return [];
    if (UNWRITABLE_NAME.test(path)) return ['not-text'];
    if (rows?.holdsRows(text)) return ['held-out'];
    if (Buffer.byteLength(text) > room) return ['too-large'];
    room -= Buffer.byteLength(text);
    files.push([path, text]);
    return [
      ...(earlier.followsShell ? ['after-shell' as const] : []),
      ...(text === earlier.text ? [] : ['line-ends' as const]),
    ];
  };
  const faults = [...paths]
    .filter((path) => !isOwn(path) && !at.withheld.has(path))
    .flatMap((path) => addFile(path).map((code) => ({ code, path })));
  const gaps = [...groupBy(faults, ({ code }) => code)].map(([code, same]) => ({
    code: code as FileGap,
    params: { paths: same.map(({ path }) => path) },
  }));
  return { files: Object.fromEntries(files), gaps };
}

/** `record` is the conversation's transcript, if Claude Code has one. */
export function recoverStartingPoint(agent: Agent, record: string | undefined, occasion?: Occasion): StartingPoint {
  const { repository, examples } = loadDesign(agent).parts;
  if (!occasion) return { files: {}, gaps: repository ? [{ code: 'no-time', params: {} }] : [] };
  const { cwd, branch, start } = occasion;
  const root = findCheckout(cwd);
  const giveUp = (...gaps: StartGap[]): StartingPoint => ({ root: root ?? cwd, files: {}, gaps });
  if (!repository) return root ? giveUp({ code: 'no-repo', params: { folder: root } }) : giveUp();

  // A worktree that was removed takes its reflog with it, but its branch may remain in the suite's repository.
  const ofBranch = branch && branch !== 'HEAD' ? [`refs/heads/${branch}`] : [];
  const found = findCommitAt(root ?? repository.dir, root ? ['HEAD', ...ofBranch] : ofBranch, start);
  if (!found) return giveUp({ code: 'no-commit', params: { folder: root ?? cwd } });
  const { commit, isEstimate } = found;
  if (!findCommit(repository.dir, commit)) return giveUp({ code: 'foreign-commit', params: { commit } });

  const gaps: StartGap[] = [];
  if (isEstimate) gaps.push({ code: 'estimated', params: { commit } });
  if (!isKept(repository.dir, commit)) gaps.push({ code: 'unreachable', params: { commit } });
  if (!root) return { ...giveUp(...gaps, { code: 'no-checkout', params: { folder: cwd } }), ref: commit };
  if (cwd !== root) gaps.push({ code: 'subfolder', params: { folder: relative(root, cwd) } });
  const checkout = { root: resolveWritePath(root), at: repository.openAt(commit), examples };
  const changes = recoverChanges(agent, checkout, record ? listTouches(record, occasion) : [], start);
  return { root, ref: commit, files: changes.files, gaps: [...gaps, ...changes.gaps] };
}
