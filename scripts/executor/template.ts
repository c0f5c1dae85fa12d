// The `.git` that each trial at a commit gets a copy of. It holds only what that commit can reach.
import {
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { dirname, extname, join } from 'node:path';
import { run } from '../backends/process.ts';
import { createScratchFolder, removeOnExit } from '../backends/scratch.ts';
import { cleanUpOnDeath } from '../backends/watchdog.ts';
import { FROM_GIT, renderGitFolder } from '../evals/prepare/repository.ts';
import type { Entry } from '../evals/tree.ts';
import type { Checkout } from '../evals/types.ts';
import {
  buildGitEnvironment,
  hashBlob,
  listCommittedFiles,
  nameObjectFormat,
  readGit,
  type Snapshot,
} from '../formats/git.ts';
import { Failure } from '../workspace/failure.ts';

const PACKS = '.git/objects/pack';
/** Every clone has the packs whose names start so, so they are no part of a tree. */
export const HISTORY = `${PACKS}/pack-history`;
export const TAGS = '.git/packed-refs';
const TIMEOUT_MS = 600_000;
/** The most commits in the pack that a template shares with no other. */
const OWN_COMMITS = 16;
/** The user's hooks and file monitor stay out of it. */
const GIT = ['git', '-c', `core.hooksPath=${devNull}`, '-c', 'core.fsmonitor=false', '-c', 'core.splitIndex=false'];

export interface Template {
  folder: string;
  /** Those that can be checked out. */
  files: Snapshot['files'];
  /** The file that lists its tags, if it has any. */
  tags?: Entry;
}

async function runIn({ dir }: Checkout, cwd: string, argv: string[], input: string): Promise<void> {
  const env = { ...buildGitEnvironment(dir), GIT_CEILING_DIRECTORIES: dirname(cwd) };
  const { code, stderr } = await run(argv, { cwd, env, input, timeoutMs: TIMEOUT_MS });
  if (code !== 0) throw new Failure('unfinished', `${dir} could not be cloned for a trial: ${stderr.trim()}`);
}

/** Runs git in a clone of the repository. */
export function runGit(repository: Checkout, cwd: string, args: string[], input = ''): Promise<void> {
  return runIn(repository, cwd, [...GIT, ...args], input);
}

function createEmptyClone(repository: Checkout): string {
  const clone = createScratchFolder(realpathSync(tmpdir()));
  cleanUpOnDeath({ path: clone });
  removeOnExit(clone);
  for (const folder of [PACKS, '.git/refs/heads', '.git/info']) mkdirSync(join(clone, folder), { recursive: true });
  for (const [path, text] of Object.entries(renderGitFolder(repository))) writeFileSync(join(clone, path), text);
  return clone;
}

/**
 * Cuts a line of commits, oldest first, into ranges for `git rev-list`. The cuts fall at round numbers of commits from
 * the root, so that nearby commits share all but their last few ranges, in whatever order they are asked for.
 */
function listRanges(line: string[]): string[] {
  const ranges: string[] = [];
  for (let end = line.length; end > 0; ) {
    const start = end - (end % OWN_COMMITS || end & -end);
    ranges.push(`${line[end - 1]}\n${start > 0 ? `^${line[start - 1]}\n` : ''}`);
    end = start;
  }
  return ranges;
}

/** With `--stdout`, git writes nothing in the user's repository. */
async function packRange(repository: Checkout, range: string): Promise<string> {
  const clone = createEmptyClone(repository);
  const pack = 'git -C "$0" pack-objects --quiet --revs --delta-base-offset --stdout | git index-pack --stdin';
  await runIn(repository, clone, ['sh', '-c', pack, repository.dir], range);
  return join(clone, PACKS);
}

/**
 * The tags of the commit and its ancestors, as input for `git fast-import`. A tag may have been written after the
 * commit, so an annotated one is made anew, with no message and no later date.
 */
function renderTags({ dir, commit }: Checkout, time: number): string {
  const format =
    '--format=%(refname:strip=2) %(objecttype) %(objectname) %(*objecttype) %(*objectname) %(taggerdate:unix)';
  const lines = String(readGit(dir, ['for-each-ref', `--merged=${commit}`, format, 'refs/tags'])).split('\n');
  const commands = lines.map((line) => {
    const [name, type, id, targetType, target, date] = line.split(' ');
    if (type === 'commit') return `reset refs/tags/${name}\nfrom ${id}\n`;
    const tagger = `tagger Trial <trial@example.invalid> ${Math.min(Number(date), time)} +0000`;
    return targetType === 'commit' ? `tag ${name}\nfrom ${target}\n${tagger}\ndata 0\n` : '';
  });
  return commands.join('');
}

async function addTags(repository: Checkout, folder: string, time: number): Promise<Entry | undefined> {
  const commands = renderTags(repository, time);
  if (!commands) return undefined;
  await runGit(repository, folder, ['-c', 'fastimport.unpackLimit=0', 'fast-import', '--quiet'], commands);
  await runGit(repository, folder, ['pack-refs']);
  for (const path of ['.git/refs/tags', '.git/logs']) rmSync(join(folder, path), { recursive: true, force: true });
  for (const name of readdirSync(join(folder, PACKS))) {
    const path = `${PACKS}/${name}`;
    if (!path.startsWith(HISTORY)) renameSync(join(folder, path), join(folder, `${HISTORY}-tags${extname(name)}`));
  }
  const id = hashBlob(readFileSync(join(folder, TAGS)), nameObjectFormat(repository.commit));
  return { kind: 'file', hash: FROM_GIT + id };
}

/** By range. An id names its content, so a pack serves any repository that has those commits. */
const packs = new Map<string, Promise<string>>();

function openPack(repository: Checkout, range: string): Promise<string> {
  const pack = packs.get(range) ?? packRange(repository, range);
  packs.set(range, pack);
  // A process that goes on, as the library's caller does, may try again.
  pack.catch(() => packs.delete(range));
  return pack;
}

async function createTemplate(repository: Checkout): Promise<Template> {
  const { dir, commit, withheld } = repository;
  const folder = createEmptyClone(repository);
  const log = String(readGit(dir, ['rev-list', '--first-parent', '--timestamp', commit, '--']));
  const line = [...log.matchAll(/ (\w+)$/gm)].map(([, id = '']) => id).reverse();
  const sources = await Promise.all(listRanges(line).map((range) => openPack(repository, range)));
  for (const [at, source] of sources.entries())
    for (const name of readdirSync(source))
      linkSync(join(source, name), join(folder, `${HISTORY}-${at}${extname(name)}`));
  const tags = await addTags(repository, folder, Number.parseInt(log, 10));
  await runGit(repository, folder, ['read-tree', commit]);
  // So `git status` does not miss them, and `git checkout .` does not bring them back.
  if (withheld.length > 0)
    await runGit(repository, folder, ['update-index', '--skip-worktree', '-z', '--stdin'], withheld.join('\0'));
  const files = listCommittedFiles(dir, commit);
  for (const path of withheld) files.delete(path);
  return { folder, files, tags };
}

const templates = new WeakMap<Checkout, Promise<Template>>();

export function openTemplate(repository: Checkout): Promise<Template> {
  const template = templates.get(repository) ?? createTemplate(repository);
  templates.set(repository, template);
  return template;
}
