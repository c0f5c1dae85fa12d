// All that could change an agent's answer to a prompt, and is known before it runs.
import { dirname, join } from 'node:path';
import { listSettingsFiles } from '../backends/claude-account.ts';
import { readConfig } from '../backends/codex-config.ts';
import { listStrings } from '../formats/mocks.ts';
import { INSTRUCTION_PAGES } from '../formats/project-files.ts';
import type { RunConfig } from '../runner/run-config.ts';
import { readText, statIfPresent } from '../workspace/files.ts';
import { hashValue } from '../workspace/hash.ts';
import { HOSTS, type Host, hostFolder } from '../workspace/hosts.ts';
import { foldersUpFrom, resolveFrom } from '../workspace/paths.ts';
import { readObject } from '../workspace/records.ts';
import { omitSharedKey } from '../workspace/seal.ts';
import { findNamedPaths, hashPath } from './sources.ts';

/** The folders in which a CLI finds more instructions. */
const FOLDERS = ['rules', 'skills', 'output-styles'];

/** A renewed login or a longer wait is no other agent. */
const NO_SETTING = /KEY|TOKEN(?!S)|SECRET|PASSWORD|CREDENTIAL|HEADER|TIMEOUT|EXPIR/;

export interface AgentVersion {
  identity: string;
  /** Whether its instructions, docs, skills and settings are still those of `identity`. */
  isUnchanged(): boolean;
}

/** A page, and those that it takes in with `@path`. */
function listImports(page: string, seen = new Set<string>()): string[] {
  if (seen.has(page) || !statIfPresent(page)?.isFile()) return [];
  seen.add(page);
  const names = [...(readText(page) ?? '').matchAll(/(?<!\S)@([^\s\0]{0,200}\w)/g)].map(([, name = '']) => name);
  return [page, ...names.flatMap((name) => listImports(resolveFrom(dirname(page), name), seen))];
}

/** Without what a CLI notes there as it is used: the folders that the user trusts, and the calls that they allowed. */
function readHostSettings(host: Host, folder: string): object[] {
  if (host === 'codex') return [{ ...readConfig(folder), projects: undefined, notice: undefined }];
  return ['settings.json', 'settings.local.json']
    .map((name) => readObject(join(folder, name)))
    .map(({ permissions, ...rest }) => ({ ...rest, ...Object(permissions), allow: undefined }));
}

function hashInstructions({ backend, turn }: RunConfig, cwd: string): string {
  const host = HOSTS.find((name) => name === backend.command || name === backend.name) ?? 'claude';
  const folders = foldersUpFrom(cwd);
  const homes = [
    ...folders.map((dir) => join(dir, `.${host}`)),
    hostFolder(host),
    ...(turn.settings ? [turn.settings] : []),
  ];
  const kinds = turn.tools?.some((tool) => tool.startsWith('Agent')) === false ? FOLDERS : [...FOLDERS, 'agents'];
  const paths = [
    ...(turn.readable ?? []),
    ...[turn.folder, turn.skillsHome && join(turn.skillsHome, 'skills')].flatMap((path) => path ?? []),
    ...(turn.settings && statIfPresent(turn.settings)?.isFile() ? [turn.settings] : []),
    ...[...folders, ...homes].flatMap((dir) => INSTRUCTION_PAGES.flatMap((name) => listImports(join(dir, name)))),
    ...[...homes, ...folders.map((dir) => join(dir, '.agents'))].flatMap((dir) => kinds.map((name) => join(dir, name))),
  ];
  return hashValue([paths.map(hashPath), homes.map((home) => readHostSettings(host, home))]);
}

/** The scripts of its hooks and servers. */
function hashPrograms({ turn: { hooks, mcpServers, definition } }: RunConfig, cwd: string): string[] {
  const commands = listStrings([hooks, mcpServers, definition?.hooks, definition?.mcpServers]).map((text) =>
    text.replace(/"?\$\{?CLAUDE_PROJECT_DIR\}?"?\//g, ''),
  );
  return findNamedPaths(commands, cwd)
    .filter((path) => statIfPresent(path)?.isFile())
    .map(hashPath);
}

/** `text` is the agent's main file, and `lookup` the folder with its past rows. */
export async function readVersion(
  config: RunConfig,
  text: string,
  cwd: string,
  lookup?: string,
): Promise<AgentVersion> {
  const { backend, turn } = config;
  const instructions = hashInstructions(config, cwd);
  const env = omitSharedKey(process.env);
  const variables = Object.entries(env).filter(([name]) => backend.variables.test(name) && !NO_SETTING.test(name));
  // An alias or a default can come to mean another model.
  const model = await backend.resolveModel(turn.model, env, cwd);
  return {
    identity: hashValue([
      backend.name,
      turn,
      text,
      cwd,
      instructions,
      hashPrograms(config, cwd),
      variables.sort(),
      model,
      ...(lookup ? [hashPath(lookup)] : []),
    ]),
    isUnchanged: () => hashInstructions(config, cwd) === instructions,
  };
}

/** What decides whether a call is denied. */
export function hashPermissions(cwd: string): Record<string, string> {
  return Object.fromEntries(listSettingsFiles(cwd).map((file) => [file, hashPath(file)]));
}
