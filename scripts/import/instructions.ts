// Copies in a project's CLAUDE.md, AGENTS.md or GEMINI.md, and notes how much of the history its author can have known.

import { lstatSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { readCommittedFile } from '../formats/committed-file.ts';
import { readDocument } from '../formats/document.ts';
import { requireValid } from '../formats/finding.ts';
import { INSTRUCTION_FILES, UNCOMMITTED } from '../formats/instructions.ts';
import { askGit, resolveCommit } from '../formats/revision.ts';
import { findRepository } from '../workspace/checkout.ts';
import { Failure } from '../workspace/failure.ts';
import { ifPresent, toText } from '../workspace/files.ts';
import { FORMS } from '../workspace/forms.ts';
import { hash, hashFile } from '../workspace/hash.ts';
import { HOSTS, type Host, hostFolder } from '../workspace/hosts.ts';
import { isPackFolder } from '../workspace/pack-folder.ts';
import { resolveWritePath, shortPath } from '../workspace/paths.ts';
import type { Copy } from './copy.ts';
import { toName } from './name.ts';

const CODING_TOOLS = ['Read', 'Grep', 'Glob', 'Edit', 'Write', 'Bash'];

export interface InstructionFile {
  file: string;
  host: Host;
  project: string;
  /** Below the project. */
  path: string;
}

/** Nothing for a file that no host loads as a project's instructions. */
export function identifyInstructions(file: string): InstructionFile | undefined {
  const known = HOSTS.flatMap((host) => (INSTRUCTION_FILES[host]?.names ?? []).map((path) => ({ host, path })));
  const found = known.findLast(({ path }) => file.replaceAll(sep, '/').endsWith(`/${path}`));
  return found && { ...found, file, project: resolveWritePath(resolve(file.slice(0, -found.path.length))) };
}

function refuseOtherPlaces({ file, host, project }: InstructionFile): void {
  const refuse = (why: string): never => {
    throw new Failure('usage', `${shortPath(file)} ${why}`);
  };
  if (resolveWritePath(dirname(file)) === resolveWritePath(hostFolder(host)))
    refuse("holds your instructions for every project. Name a project's own file.");
  if (isPackFolder(project)) refuse("is agentspawn's own. Name the file of your project.");
  const repository = findRepository(project);
  if (repository && repository !== project)
    refuse(`is below the top of the repository ${repository}, where trials start. Name the file at its top.`);
}

function readPresent({ file, project, path }: InstructionFile, head?: string): { content: Buffer; changedIn: string } {
  requireValid(readDocument(file, 'Fix the path.'));
  const content = readFileSync(file);
  const committed = head ? readCommittedFile(project, head, path) : undefined;
  const isCommitted = committed && toText(committed.content) === toText(content);
  return { content, changedIn: isCommitted ? committed.changedIn : UNCOMMITTED };
}

function readEarlier({ project, path }: InstructionFile, revision: string): { content: Buffer; changedIn: string } {
  const committed = readCommittedFile(project, resolveCommit(project, revision), path);
  if (committed) return committed;
  throw new Failure('usage', `${project} has no ${path} at ${revision}. Name a revision that has it.`);
}

/** `at` takes the text from that revision. */
export function copyInstructions(
  found: InstructionFile,
  workspace: string,
  { name, at }: { name?: string; at?: string },
): Copy {
  refuseOtherPlaces(found);
  const { file, host, project, path } = found;
  const head = askGit(project, ['rev-parse', '--verify', '--quiet', 'HEAD'])?.toString().trim();
  const { content, changedIn } = at === undefined ? readPresent(found, head) : readEarlier(found, at);
  const folder = relative(resolveWritePath(workspace), project).replaceAll(sep, '/') || '.';
  const isLink = ifPresent(() => lstatSync(join(project, path)))?.isSymbolicLink();
  const present = hashFile(file);
  const warnings = [
    isLink && `${path} is a link. Delivering puts a file in its place, which needs --force.`,
    at !== undefined && `This is the text at ${at}. Delivering it over a newer ${path} needs --force.`,
    !head && 'The project has no git history, so give the suite a `fixture:` with its files.',
  ];
  return {
    kind: 'instructions',
    name: name ?? toName(`${basename(project)}-instructions`),
    file,
    files: [{ path: FORMS.instructions.definition, content, from: file }],
    skills: [],
    brief: {
      tools: CODING_TOOLS,
      keys: {
        projects: [folder],
        hosts: [host],
        ...(path.includes('/') && { file: path }),
        'as-of': changedIn,
      },
    },
    suite: head ? { repo: folder, ref: head } : undefined,
    version: { asOf: changedIn, hash: hash(content), newerHash: present === hash(content) ? undefined : present },
    warnings: warnings.filter((warning) => typeof warning === 'string'),
  };
}
