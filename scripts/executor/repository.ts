// Clones a case's repository into a trial's folder.
import { constants, cpSync, mkdirSync, readdirSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { dirname, extname, join, posix } from 'node:path';
import { resolveLinks } from '../agent/repository.ts';
import { run } from '../backends/process.ts';
import { createScratchFolder, removeOnExit } from '../backends/scratch.ts';
import { cleanUpOnDeath } from '../backends/watchdog.ts';
import { FROM_GIT, renderGitFolder } from '../evals/prepare/repository.ts';
import type { Entry, Tree } from '../evals/tree.ts';
import type { Checkout } from '../evals/types.ts';
import { buildGitEnvironment, hashBlob, nameObjectFormat } from '../formats/git.ts';
import { Failure } from '../workspace/failure.ts';

const PACKS = '.git/objects/pack';
/** Every clone has this pack, so it is no part of a tree. */
export const HISTORY = `${PACKS}/pack-history`;
const TIMEOUT_MS = 600_000;

export function isFromGit(entry: Entry | undefined): boolean {
  return entry?.hash.startsWith(FROM_GIT) ?? false;
}

export function matchesGitEntry({ hash }: Entry, content: Buffer): boolean {
  const id = hash.slice(FROM_GIT.length);
  return hashBlob(content, nameObjectFormat(id)) === id;
}

/** A file for `.claude/skills/x` goes to `skills/x` where the repository links the one folder to the other. */
function followLinks(repository: Checkout, tree: Tree): Tree {
  const links = new Map(repository.links.filter(([path]) => isFromGit(tree[path])));
  if (links.size === 0) return tree;
  const place = (path: string): string =>
    posix.join(resolveLinks({ links }, posix.dirname(path)) ?? '', posix.basename(path));
  return Object.fromEntries(Object.entries(tree).map(([path, entry]) => [place(path), entry]));
}

async function runGit(argv: string[], cwd: string, input: string, { dir }: Checkout): Promise<void> {
  const env = { ...buildGitEnvironment(dir), GIT_CEILING_DIRECTORIES: dirname(cwd) };
  const { code, stderr } = await run(argv, { cwd, env, input, timeoutMs: TIMEOUT_MS });
  if (code !== 0) throw new Failure('unfinished', `${dir} could not be cloned for a trial: ${stderr.trim()}`);
}

/** The user's hooks and file monitor stay out of it. */
const GIT = ['git', '-c', `core.hooksPath=${devNull}`, '-c', 'core.fsmonitor=false', '-c', 'core.splitIndex=false'];

/** Packs only what the commit can reach. With `--stdout`, git writes nothing in the user's repository. */
async function createTemplate(repository: Checkout): Promise<string> {
  const { dir, commit, withheld } = repository;
  const template = createScratchFolder(realpathSync(tmpdir()));
  cleanUpOnDeath({ path: template });
  removeOnExit(template);
  for (const folder of [PACKS, '.git/refs/heads', '.git/info']) mkdirSync(join(template, folder), { recursive: true });
  for (const [path, text] of Object.entries(renderGitFolder(repository))) writeFileSync(join(template, path), text);

  const pack = 'git -C "$0" pack-objects --quiet --revs --delta-base-offset --stdout | git index-pack --stdin';
  await runGit(['sh', '-c', pack, dir], template, `${commit}\n`, repository);
  for (const name of readdirSync(join(template, PACKS)))
    renameSync(join(template, PACKS, name), join(template, HISTORY + extname(name)));
  await runGit([...GIT, 'read-tree', commit], template, '', repository);
  // So `git status` does not miss them, and `git checkout .` does not bring them back.
  await runGit([...GIT, 'update-index', '--skip-worktree', '-z', '--stdin'], template, withheld.join('\0'), repository);
  return template;
}

const templates = new WeakMap<Checkout, Promise<string>>();

/**
 * Puts the history in `cwd`, with those files of the tree that are still the repository's.
 * Gives the tree with its paths as they will lie. Its other files are the caller's to write.
 */
export async function cloneRepository(repository: Checkout, wanted: Tree, cwd: string): Promise<Tree> {
  const tree = followLinks(repository, wanted);
  const template = templates.get(repository) ?? createTemplate(repository);
  templates.set(repository, template);
  cpSync(await template, cwd, { recursive: true, mode: constants.COPYFILE_FICLONE });
  const paths = Object.keys(tree).filter((path) => isFromGit(tree[path]));
  const checkout = ['-c', 'core.symlinks=true', 'checkout-index', '--index', '-z', '--stdin'];
  await runGit([...GIT, ...checkout], cwd, paths.join('\0'), repository);
  // A trial may have changed or removed any of these, so the tree decides.
  for (const path of tree['.git/HEAD'] ? Object.keys(renderGitFolder(repository)) : ['.git'])
    rmSync(join(cwd, path), { recursive: true });
  return tree;
}
