import { posix } from 'node:path';
import type { Examples } from '../dataset/examples.ts';
import { error, type FileFinding, type Loaded, type Place, warning } from '../formats/finding.ts';
import { GitFailure, listCommittedFiles, queryGit, readBlobs, readGit, type Snapshot } from '../formats/git.ts';
import type { Suite } from '../formats/suite.ts';
import type { Agent } from '../workspace/agent.ts';
import { statIfPresent, toText } from '../workspace/files.ts';
import { resolveFrom } from '../workspace/paths.ts';
import { clip } from '../workspace/text.ts';
import { listInstalledFiles } from './installed.ts';
import { searchCommit, warnOfUnsearched } from './repository-search.ts';
import { listAnswerFiles } from './withheld.ts';

const MAX_LINK_HOPS = 40;
const MAX_SINGLE_READS = 20;

/** The suite's `repo:` as it stood at `ref:`. */
export interface Repository extends Snapshot {
  /** The files that no trial gets: an installed copy of the agent, and whatever holds the answers. */
  withheld: Set<string>;
  /** The target of each link. */
  links: Map<string, string>;
  /** The same repository at a case's own commit. */
  openAt(commit: string): Repository;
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

function findUnusableFiles(repository: Repository, place: Place): FileFinding[] {
  const refuse = (paths: string[], what: string, fix: string): FileFinding[] =>
    paths.length > 0 ? [error(place, 'repo', `This commit has ${what}: ${clip(paths.join(', '), 300)}. ${fix}`)] : [];
  return [
    ...refuse(
      [...repository.files].filter(([, { kind }]) => kind === 'submodule').map(([path]) => path),
      'submodules, which a trial would find empty',
      'Name a commit without them, or use `fixture:` with a copy of the files.',
    ),
    ...refuse(
      [...repository.links.keys()].filter((path) => resolveLinks(repository, path) === undefined),
      'links that lead out of the repository',
      'Name a commit without them.',
    ),
  ];
}

/** `found` has the files in which a search found held-out rows. */
function openSnapshot(agent: Agent, snapshot: Snapshot & Pick<Repository, 'links'>, found: Set<string>): Repository {
  const { dir, links } = snapshot;
  const targets = new Map([...links.keys()].map((link) => [link, resolveLinks(snapshot, link) ?? link]));
  return {
    ...snapshot,
    withheld: new Set([...listAnswerFiles(agent, snapshot, found), ...listInstalledFiles(agent, snapshot, targets)]),
    openAt(name) {
      const commit = String(readGit(dir, ['rev-parse', '--verify', '--end-of-options', `${name}^{commit}`])).trim();
      return openSnapshot(agent, { dir, commit, ...listFiles(dir, commit) }, found);
    },
  };
}

const refuse = (place: Place, message: string): Loaded<Repository> => ({ findings: [error(place, 'repo', message)] });

/** The path is relative to the workspace. */
export function readRepository(agent: Agent, { repo, ref }: Suite, examples?: Examples): Loaded<Repository> {
  if (!repo) return ref ? refuse(ref.place, '`ref:` needs a repository. Add `repo:` with its path.') : { findings: [] };
  const dir = resolveFrom(agent.workspace, repo.path);
  const absent = `There is no git repository at ${dir}. Give the top folder of a clone on this machine, relative to the workspace.`;
  if (!statIfPresent(dir)?.isDirectory()) return refuse(repo.place, absent);
  try {
    return readCommit(agent, dir, { repo, ref }, examples);
  } catch (failure) {
    if (!(failure instanceof GitFailure)) throw failure;
    return refuse(repo.place, failure.isAbsent ? absent : failure.message);
  }
}

function readCommit(
  agent: Agent,
  dir: string,
  { repo, ref }: Pick<Suite, 'ref'> & Required<Pick<Suite, 'repo'>>,
  examples?: Examples,
): Loaded<Repository> {
  const ask = (...args: string[]): string | undefined => queryGit(dir, args)?.toString().trim();
  if (ask('rev-parse', '--is-shallow-repository') === 'true')
    return refuse(repo.place, `${dir} is a shallow clone, without its history. Run \`git fetch --unshallow\` there.`);
  if (ask('config', '--get-regexp', '^(remote\\..*\\.promisor|extensions\\.partialclone)$'))
    return refuse(repo.place, `${dir} is a partial clone, without its older files. Clone it again with no --filter.`);

  const name = ref?.name ?? 'HEAD';
  const place = ref?.place ?? repo.place;
  const commit = ask('rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`);
  if (!commit) return refuse(place, `${dir} has no commit "${name}". Fetch it, or take an id from \`git log\` there.`);
  if (name.length < 7 || !commit.startsWith(name.toLowerCase()))
    return refuse(place, `"${name}" can move, and a verdict applies to one commit. Write \`ref: ${commit}\`.`);

  const snapshot = { dir, commit, ...listFiles(dir, commit) };
  const search = examples?.heldOut.length ? searchCommit(agent, snapshot, examples) : undefined;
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
