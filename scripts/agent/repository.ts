import { posix } from 'node:path';
import type { Examples } from '../dataset/examples.ts';
import { fillCommits } from '../dataset/rows.ts';
import { error, type FileFinding, type Loaded, type Place, warning } from '../formats/finding.ts';
import {
  findCommit,
  GitFailure,
  listCommittedFiles,
  MAX_LINK_HOPS,
  queryGit,
  readBlobs,
  type Snapshot,
} from '../formats/git.ts';
import type { Suite } from '../formats/suite.ts';
import { type Agent, listUsedAgents } from '../workspace/agent.ts';
import { Failure } from '../workspace/failure.ts';
import { statIfPresent, toText } from '../workspace/files.ts';
import { resolveFrom } from '../workspace/paths.ts';
import { clip } from '../workspace/text.ts';
import { type CommitListing, CommitReader, isPinned } from './commits.ts';
import { listInstalledFiles } from './installed.ts';
import { searchCommits, warnOfUnsearched } from './repository-search.ts';
import { listAnswerFiles } from './withheld.ts';

const MAX_SINGLE_READS = 20;

/** The suite's `repo:` as it stood at `ref:`. */
export interface Repository extends Snapshot {
  /** The files that no trial gets: an installed copy of the agent or of one that it uses, and whatever holds the answers. */
  withheld: Set<string>;
  /** The target of each link. */
  links: Map<string, string>;
  commits: CommitReader;
  /** With an exam from git history, the last commit that holds none of its answers. */
  lastReadable?: string;
  /** The same repository at a case's own commit. Load many with `commits` first. */
  openAt(commit: string): Repository;
}

/** Where a case starts. The builder reads its transcripts, so by default that is before any held-out fix. */
export function openStart(repository: Repository, ref?: string): Repository {
  const commit = ref || repository.lastReadable;
  return commit ? repository.openAt(commit) : repository;
}

/** Follows the links on a path. Nothing when they lead out of the repository, or round in a circle. */
export function resolveLinks({ links }: Pick<Repository, 'links'>, path: string): string | undefined {
  const resolved: string[] = [];
  const rest = path.split('/');
  let hops = 0;
  for (let name = rest.shift(); name !== undefined; name = rest.shift()) {
    const target = links.get([...resolved, name].join('/'));
    if (target !== undefined) {
      if (posix.isAbsolute(target) || ++hops > MAX_LINK_HOPS) return undefined;
      rest.unshift(...target.split('/'));
    } else if (name === '..') {
      if (resolved.pop() === undefined) return undefined;
    } else if (name && name !== '.') resolved.push(name);
  }
  return resolved.join('/');
}

/** The text of a file at the commit, whatever the checkout holds now. */
export function readRepositoryFile(repository: Repository | undefined, path: string): string | undefined {
  const file = repository?.files.get(resolveLinks(repository, path) ?? '');
  return repository && file && readBlobs(repository.dir, [file.id]).map(toText)[0];
}

/** Reads contents by id. A caller that goes on asking is probably reading them all, so they come in one call. */
export function createBlobReader({ dir, files }: Snapshot): (id: string) => Buffer {
  const contents = new Map<string, Buffer | undefined>();
  const listAll = (): string[] => [...files.values()].flatMap(({ id, kind }) => (kind === 'submodule' ? [] : id));
  return (id) => {
    if (!contents.has(id)) {
      const ids = contents.size < MAX_SINGLE_READS ? [id] : listAll();
      for (const [index, content] of readBlobs(dir, ids).entries()) contents.set(ids[index] ?? '', content);
    }
    return contents.get(id) as Buffer;
  };
}

function listFiles(dir: string, commit: string): Pick<Repository, 'files' | 'links'> {
  const files = [...listCommittedFiles(dir, commit)];
  const links = files.filter(([, { kind }]) => kind === 'link');
  const targets = readBlobs(
    dir,
    links.map(([, { id }]) => id),
  );
  return { files: new Map(files), links: new Map(links.map(([path], index) => [path, String(targets[index])])) };
}

/** What keeps a commit from being a trial's start. */
export function listUnusableFiles(commit: Omit<CommitListing, 'listFiles'>): { what: string; paths: string[] }[] {
  const outward = [...commit.links.keys()].filter((path) => resolveLinks(commit, path) === undefined);
  return [
    { what: 'submodules, which a trial would find empty', paths: commit.submodules },
    { what: 'links that lead out of the repository', paths: outward },
  ].filter(({ paths }) => paths.length > 0);
}

function findUnusableFiles({ files, links }: Repository, place: Place): FileFinding[] {
  const submodules = [...files].filter(([, { kind }]) => kind === 'submodule').map(([path]) => path);
  const fix = 'Name a commit without them, or use `fixture:` with a copy of the files.';
  return listUnusableFiles({ links, submodules }).map(({ what, paths }) =>
    error(place, 'repo', `This commit has ${what}: ${clip(paths.join(', '), 300)}. ${fix}`),
  );
}

/** `found` has the files in which a search found held-out rows. */
function openSnapshot(agent: Agent, snapshot: Omit<Repository, 'withheld' | 'openAt'>, found: Set<string>): Repository {
  const { dir, links, commits } = snapshot;
  const targets = new Map([...links.keys()].map((link) => [link, resolveLinks(snapshot, link) ?? link]));
  return {
    ...snapshot,
    withheld: new Set(
      [agent, ...listUsedAgents(agent)].flatMap((one) => [
        ...listAnswerFiles(one, snapshot, found),
        ...listInstalledFiles(one, snapshot, targets),
      ]),
    ),
    openAt(name) {
      const own = commits.find(name);
      // Lint has checked today's cases and rows, so this is a row that the agent took earlier, and that still counts.
      if (!own) {
        const fix = 'Fetch the history as it was, or change the agent, which starts a new rate.';
        throw new Failure('usage', `${dir} no longer has a commit of a row that the agent has taken. ${fix}`);
      }
      return openSnapshot(agent, { dir, commits, commit: own.id, files: own.listFiles(), links: own.links }, found);
    },
  };
}

/**
 * The commits in which a trial could find the answers of held-out rows. None when the answer is a later commit: the
 * past may then quote any task, and lint checks that it lacks the solution.
 */
export function listSearchedCommits(
  { commit, commits }: Pick<Repository, 'commit' | 'commits'>,
  { examples: template }: Suite,
  { heldOut, label, history }: Examples,
): string[] {
  if (heldOut.length === 0 || history || (template?.solution && label === undefined)) return [];
  if (!template?.ref) return [commit];
  const names = fillCommits(template, heldOut).flatMap(({ ref }) => ref ?? []);
  commits.load(names);
  return [...new Set(names.flatMap((name) => commits.find(name)?.id ?? []))].sort();
}

const refuse = (place: Place, message: string): Loaded<Repository> => ({ findings: [error(place, 'repo', message)] });

/** The path is relative to the workspace. */
export function readRepository(agent: Agent, suite: Suite, examples?: Examples): Loaded<Repository> {
  const { repo, ref } = suite;
  if (!repo) return ref ? refuse(ref.place, '`ref:` needs a repository. Add `repo:` with its path.') : { findings: [] };
  const dir = resolveFrom(agent.workspace, repo.path);
  const absent = `There is no git repository at ${dir}. Give the top folder of a clone on this machine, relative to the workspace.`;
  if (!statIfPresent(dir)?.isDirectory()) return refuse(repo.place, absent);
  try {
    return readCommit(agent, dir, { ...suite, repo }, examples);
  } catch (failure) {
    if (!(failure instanceof GitFailure)) throw failure;
    return refuse(repo.place, failure.isAbsent ? absent : failure.message);
  }
}

function readCommit(
  agent: Agent,
  dir: string,
  suite: Suite & Required<Pick<Suite, 'repo'>>,
  examples?: Examples,
): Loaded<Repository> {
  const { repo, ref } = suite;
  const ask = (...args: string[]): string | undefined => queryGit(dir, args)?.toString().trim();
  if (ask('rev-parse', '--is-shallow-repository') === 'true')
    return refuse(repo.place, `${dir} is a shallow clone, without its history. Run \`git fetch --unshallow\` there.`);
  if (ask('config', '--get-regexp', '^(remote\\..*\\.promisor|extensions\\.partialclone)$'))
    return refuse(repo.place, `${dir} is a partial clone, without its older files. Clone it again with no --filter.`);

  const name = ref?.name ?? 'HEAD';
  const place = ref?.place ?? repo.place;
  const commit = findCommit(dir, name);
  if (!commit) return refuse(place, `${dir} has no commit "${name}". Fetch it, or take an id from \`git log\` there.`);
  if (!isPinned(name, commit))
    return refuse(place, `"${name}" can move, and a verdict applies to one commit. Write \`ref: ${commit}\`.`);

  const listed = { dir, commit, ...listFiles(dir, commit) };
  const snapshot = { ...listed, commits: new CommitReader(listed), lastReadable: examples?.history?.lastReadable };
  const search = examples && searchCommits(agent, snapshot, listSearchedCommits(snapshot, suite, examples), examples);
  const answers = listAnswerFiles(agent, snapshot, new Set(search?.found));
  const value = openSnapshot(agent, snapshot, new Set(search?.found));
  const leak = `This commit contains a suite or its rows: ${clip(answers.join(', '), 200)}. Trials do not get those files, but a shell can find them in the history. Name a commit from before they were added.`;
  return {
    value,
    findings: [
      ...findUnusableFiles(value, place),
      ...(answers.length > 0 ? [warning(place, 'repo', leak)] : []),
      ...warnOfUnsearched(place, search?.unsearched ?? []),
    ],
  };
}
