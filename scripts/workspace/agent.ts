import { existsSync, lstatSync, readlinkSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from './failure.ts';
import { ifPresent, listEntries, listFiles, readText } from './files.ts';
import { FORMS, type Form, findForm, scanKind, scanLookup } from './forms.ts';
import { hash, hashFileCached, hashValue } from './hash.ts';
import { AGENTS_FOLDER } from './paths.ts';
import { scanUses } from './uses.ts';

export const BRIEF = 'design-brief.md';
export const SUITE = 'evals/test-cases.md';
export const MOCKS = 'evals/mocks';
export const PRACTICE = 'evals/examples.csv';
export const HELD_OUT = 'evals/held-out.bin';
/** The files of rows: all of them encoded, and plain copies of those that the builder may read. */
export const STORED_FILES = 'evals/stored-files';
export const PRACTICE_FILES = 'evals/practice-files';
export const DEFINITION = FORMS.subagent.definition;

/** What lies in a skill's folder and is no part of the skill: our own files, and hidden ones. */
const BESIDE_SKILL =
  /^(\..*|notes|evals|evidence\.json|(design-brief|readme|maintenance|agent|agents|claude|claude\.local|gemini)\.md)$/i;

/** Opens a template's slot that the model has yet to fill. */
export const SLOT = '{{TODO';

/** An agent's folder in a workspace. It need not exist. */
export interface Agent {
  name: string;
  dir: string;
  workspace: string;
}

export function isAgentName(name: string): boolean {
  return /^[a-z0-9]+(-[a-z0-9]+)*$/.test(name) && name.length <= 64;
}

export function agentAt(workspace: string, name: string): Agent {
  return { name, workspace, dir: join(workspace, AGENTS_FOLDER, name) };
}

export function listAgents(workspace: string): Agent[] {
  return listEntries(join(workspace, AGENTS_FOLDER))
    .filter((entry) => !entry.isFile() && !entry.name.startsWith('.'))
    .map((entry) => agentAt(workspace, entry.name));
}

export function requireAgent(workspace: string, name: string): Agent {
  const agents = listAgents(workspace);
  const agent = agents.find((candidate) => candidate.name === name);
  if (agent) return agent;
  const known = agents.map((candidate) => candidate.name).slice(0, 20);
  throw new Failure(
    'usage',
    `There is no agent "${name}" in ${join(workspace, AGENTS_FOLDER)}. ${
      known.length > 0 ? `Name one of: ${known.join(', ')}.` : 'Start one with `agentspawn new <name>`.'
    }`,
  );
}

/** What the brief's kind says of the source. It does not tell a standalone agent from a subagent. */
export function readSourceForm(agent: Agent): Omit<Form, 'isSubagent' | 'ownsFolder' | 'triggerHosts'> {
  return findForm({ kind: scanKind(readText(join(agent.dir, BRIEF)) ?? '') });
}

/** Whether a path below the agent's folder belongs to the source. */
export function isSourcePath({ definition, folders }: Pick<Form, 'definition' | 'folders'>, path: string): boolean {
  const [top = ''] = path.split('/');
  return path === definition || (folders?.includes(top) ?? !BESIDE_SKILL.test(top));
}

/** The files that are hashed, tested and installed. */
export function sourceFiles(agent: Agent): string[] {
  const form = readSourceForm(agent);
  const { definition, folders } = form;
  const others =
    folders?.flatMap((folder) => listFiles(agent.dir, folder)) ??
    listEntries(agent.dir)
      .filter(({ name }) => name !== definition && isSourcePath(form, name))
      .flatMap((entry) => (entry.isDirectory() ? listFiles(agent.dir, entry.name) : entry.name));
  return [...(existsSync(join(agent.dir, definition)) ? [definition] : []), ...others];
}

export function isRowFilesPath(path: string): boolean {
  return [STORED_FILES, PRACTICE_FILES].some((folder) => `${path}/`.toLowerCase().startsWith(`${folder}/`));
}

/** Without the files of rows, which may be large. held-out.bin has their hashes, and each is checked as it is read. */
export function listEvalFiles(agent: Agent): string[] {
  return listEntries(join(agent.dir, 'evals')).flatMap((entry) => {
    const path = `evals/${entry.name}`;
    if (entry.isDirectory()) return isRowFilesPath(path) ? [] : listFiles(agent.dir, path);
    return entry.isFile() || entry.isSymbolicLink() ? [path] : [];
  });
}

export function briefHash(agent: Agent): string {
  return hash(readText(join(agent.dir, BRIEF)) ?? '');
}

function hashTree(root: string, paths: string[]): string {
  return hashValue(
    paths.map((path) => {
      const file = `${root}/${path}`;
      const stats = lstatSync(file);
      return [path, stats.isSymbolicLink() ? readlinkSync(file) : hashFileCached(file, stats), stats.mode & 0o100];
    }),
  );
}

export function sourceHash(agent: Agent): string {
  return hashTree(agent.dir, sourceFiles(agent));
}

/** The files under evals/ that decide which rows `lookup` installs, and so are a part of the agent. */
export function listRowFiles(agent: Agent): string[] {
  return scanLookup(readText(join(agent.dir, BRIEF)) ?? '') ? [PRACTICE, HELD_OUT] : [];
}

/** Those that its brief's `uses` names, and theirs in turn, the nearest first. A name may be unknown. */
export function listUsedAgents(agent: Agent): Agent[] {
  const found = new Map([[agent.name, agent]]);
  for (const { dir } of found.values())
    for (const name of scanUses(readText(join(dir, BRIEF)) ?? ''))
      if (!found.has(name)) found.set(name, agentAt(agent.workspace, name));
  return [...found.values()].slice(1);
}

/** The files of a used agent that decide what its caller's trials get. */
export function listLentFiles(used: Agent): string[] {
  const paths = [BRIEF, ...sourceFiles(used), ...listRowFiles(used), ...listFiles(used.dir, MOCKS)];
  return paths.filter((path) => ifPresent(() => lstatSync(join(used.dir, path))));
}

function hashOwnIdentity(agent: Agent): string {
  const rows = listRowFiles(agent).map((path) => {
    const file = join(agent.dir, path);
    return ifPresent(() => hashFileCached(file, statSync(file)));
  });
  return hashValue([briefHash(agent), sourceHash(agent), ...rows]);
}

export function hashIdentity(agent: Agent): string {
  const own = hashOwnIdentity(agent);
  const used = listUsedAgents(agent).map(hashOwnIdentity);
  return used.length > 0 ? hashValue([own, ...used]) : own;
}

/** One hash of everything that a verdict speaks for: brief, source, suite, fixtures and the agents that it uses. */
export function fingerprint(agent: Agent): string {
  const fixtures = listEvalFiles(agent).filter((path) => path !== SUITE);
  const suite = readText(join(agent.dir, SUITE));
  const used = listUsedAgents(agent).map((one) => hashTree(one.dir, listLentFiles(one)));
  return hashValue([briefHash(agent), sourceHash(agent), suite, hashTree(agent.dir, fixtures), ...used]);
}
