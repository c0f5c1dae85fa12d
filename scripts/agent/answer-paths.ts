import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { listTablePaths } from '../dataset/seen/table-paths.ts';
import { readBrief } from '../formats/brief.ts';
import { readGit } from '../formats/git.ts';
import { listUsedAgents } from '../workspace/agent.ts';
import { findRepository } from '../workspace/checkout.ts';
import { resolveFrom } from '../workspace/paths.ts';
import type { LoadedAgent } from './load.ts';

/** Where else a repository's later commits lie: its git folder, its other worktrees, and the stores that it borrows from. */
function listGitFolders(dir: string): string[] {
  const ask = (...args: string[]): string => String(readGit(dir, ['-c', 'core.quotePath=false', ...args]));
  const select = (text: string, line: RegExp): string[] =>
    [...text.matchAll(line)].map(([, path = '']) => resolve(dir, path));
  const stores = [
    ...select(ask('rev-parse', '--git-common-dir', '--git-path', 'objects'), /^(.+)$/gm),
    ...select(ask('count-objects', '-v'), /^alternate: (.+)$/gm),
  ];
  return [...stores, ...select(ask('worktree', 'list', '--porcelain'), /^worktree (.+)$/gm)];
}

type AnswerOwner = Pick<LoadedAgent, 'agent' | 'repository'> & Partial<Pick<LoadedAgent, 'brief'>>;

/**
 * The user's folders in which the table of an exam is likely to lie, for the sandbox to hide. The checkout around a
 * folder goes with it, since its history has the same files.
 */
function listAnswerFolders({ agent, brief, repository }: AnswerOwner): string[] {
  const { workspace } = agent;
  const projects = [brief, ...listUsedAgents(agent).map((used) => readBrief(used).value)]
    .flatMap((own) => [own?.projects ?? [], own?.plugin ?? []].flat())
    .map((project) => resolveFrom(workspace, project));
  const folders = [workspace, ...projects, ...(repository ? [repository.dir, ...listGitFolders(repository.dir)] : [])];
  return [...new Set([...folders, ...folders.flatMap((folder) => findRepository(folder) ?? [])])];
}

/** Those folders, and the tables that were split. Of a checkout around such a table, only the history goes with it. */
export function listAnswerPaths(loaded: AnswerOwner): string[] {
  const tables = [loaded.agent, ...listUsedAgents(loaded.agent)].flatMap((agent) => listTablePaths(agent));
  const folders = tables.map((table) => dirname(table)).filter((folder) => existsSync(folder));
  const checkouts = folders.flatMap((folder) => findRepository(folder) ?? []);
  return [...listAnswerFolders(loaded), ...tables, ...checkouts.map((checkout) => join(checkout, '.git'))];
}
