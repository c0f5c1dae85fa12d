// The commits that cases name. An exam has hundreds, so they are read together, each as a change to the one before.
import { type CommittedFile, readBlobs, readGit, type Snapshot, toCommittedFile } from '../formats/git.ts';

/** Anything else could be read as a search, or as more than one line of a batch. */
const NAME = /^\w[\w./~^-]{0,200}$/;
const SHORTEST_ID = 7;
const TREES_OR_CHANGE = /\w+ (\w+)\n|:\d+ (\d+) \w+ (\w+) (\w)\0([^\0]+)\0/g;

/** A path with nothing was removed. */
type FileChanges = [path: string, file?: CommittedFile][];

export interface NamedCommit {
  id: string;
  tree: string;
  /** The first one. */
  parent?: string;
}

export interface CommitListing {
  /** The target of each link. */
  links: Map<string, string>;
  submodules: string[];
  listFiles(): Snapshot['files'];
}

/** Whether the name is the commit's id, or enough of it. A branch or a tag can move. */
export function isPinned(name: string, commit: string): boolean {
  return name.length >= SHORTEST_ID && commit.startsWith(name.toLowerCase());
}

function applyChanges(files: Snapshot['files'], changes: FileChanges): void {
  for (const [path, file] of changes) {
    if (file) files.set(path, file);
    else files.delete(path);
  }
}

/** What turns each tree into the next. */
function readChanges(dir: string, trees: string[]): FileChanges[] {
  const pairs = trees.slice(1).map((tree, at) => `${trees[at]} ${tree}\n`);
  const args = ['diff-tree', '--stdin', '-r', '-z', '--no-renames', '--ignore-submodules=none'];
  const steps: FileChanges[] = [];
  for (const [, tree, mode = '', id = '', status, path = ''] of String(readGit(dir, args, pairs.join(''))).matchAll(
    TREES_OR_CHANGE,
  )) {
    if (tree) steps.push([]);
    else steps.at(-1)?.push([path, status === 'D' ? undefined : toCommittedFile(mode, id)]);
  }
  return steps;
}

const isSpecial = (file?: CommittedFile): boolean => file?.kind === 'link' || file?.kind === 'submodule';

export class CommitReader {
  private readonly commits = new Map<string, NamedCommit | undefined>();
  /** By tree. */
  private readonly listings = new Map<string, CommitListing>();
  private baseTree?: string;

  constructor(private readonly base: Snapshot) {}

  /** Reads those that are new, in a few calls to git however many they are. */
  load(names: string[]): void {
    const wanted = [...new Set(names)].filter((name) => NAME.test(name) && !this.commits.has(name));
    if (wanted.length === 0) return;
    const questions = wanted.map((name) => `${name}^{commit}\n${name}^{commit}^{tree}\n${name}^{commit}^\n`);
    const answers = String(readGit(this.base.dir, ['cat-file', '--batch-check=%(objectname)'], questions.join('')))
      .split('\n')
      .map((line) => (line.includes(' ') ? undefined : line));
    const found = wanted.map((_, at): NamedCommit | undefined => {
      const [id, tree, parent] = answers.slice(3 * at, 3 * at + 3);
      return id && tree ? { id, tree, parent } : undefined;
    });
    this.listTrees(
      [...new Set(found.flatMap((commit) => commit?.tree ?? []))].filter((tree) => !this.listings.has(tree)),
    );
    for (const [at, name] of wanted.entries()) this.commits.set(name, found[at]);
  }

  /** Nothing when the repository has no such commit. */
  find(name: string): (NamedCommit & CommitListing) | undefined {
    this.load([name]);
    const commit = this.commits.get(name);
    return commit && { ...commit, ...(this.listings.get(commit.tree) as CommitListing) };
  }

  private listTrees(trees: string[]): void {
    if (trees.length === 0) return;
    const { dir, commit, files: start } = this.base;
    this.baseTree ??= String(readGit(dir, ['rev-parse', `${commit}^{tree}`])).trim();
    const steps = readChanges(dir, [this.baseTree, ...trees]);
    const linkIds = [
      ...new Set([...start, ...steps.flat()].flatMap(([, file]) => (file?.kind === 'link' ? file.id : []))),
    ];
    const targets = new Map(readBlobs(dir, linkIds).map((target, at) => [linkIds[at], String(target)]));
    const special = new Map([...start].filter(([, file]) => isSpecial(file)));
    for (const [at, changes] of steps.entries()) {
      applyChanges(
        special,
        changes.map(([path, file]) => [path, isSpecial(file) ? file : undefined]),
      );
      const select = (kind: CommittedFile['kind']): [string, CommittedFile][] =>
        [...special].filter(([, file]) => file.kind === kind);
      this.listings.set(trees[at] as string, {
        links: new Map(select('link').map(([path, { id }]) => [path, targets.get(id) as string])),
        submodules: select('submodule').map(([path]) => path),
        listFiles() {
          const files = new Map(start);
          for (const step of steps.slice(0, at + 1)) applyChanges(files, step);
          // A trial's key hashes the files in order, which must not depend on the other commits that were read.
          return new Map([...files].sort(([a], [b]) => (a < b ? -1 : 1)));
        },
      });
    }
  }
}
