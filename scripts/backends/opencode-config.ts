import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import JSON5 from 'json5';
import { errorMessage, Failure } from '../workspace/failure.ts';
import { foldersUpFrom } from '../workspace/paths.ts';

export interface Config {
  mcp?: object;
  agent?: object;
  instructions?: string[];
}

/** OpenCode reads the same text, and reports what is wrong with it. */
function readConfig(file: string): Config {
  try {
    return Object(JSON5.parse(readFileSync(file, 'utf8')));
  } catch {
    return {};
  }
}

function listConfigFiles(cwd: string, env: NodeJS.ProcessEnv): string[] {
  const global = resolve(env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'opencode');
  const folders = [
    global,
    join(homedir(), '.opencode'),
    ...foldersUpFrom(cwd).flatMap((folder) => [folder, join(folder, '.opencode')]),
    ...(env.OPENCODE_CONFIG_DIR ? [env.OPENCODE_CONFIG_DIR] : []),
  ];
  return [
    join(global, 'config.json'),
    ...folders.flatMap((folder) => ['opencode.json', 'opencode.jsonc'].map((name) => resolve(cwd, folder, name))),
    ...(env.OPENCODE_CONFIG ? [resolve(cwd, env.OPENCODE_CONFIG)] : []),
  ];
}

function parseInlineConfig(text: string): Config {
  try {
    return Object(JSON5.parse(text));
  } catch (error) {
    throw new Failure('usage', `OPENCODE_CONFIG_CONTENT is not JSON (${errorMessage(error)}). Fix it, or unset it.`);
  }
}

/** Version 2 lists them under `servers`, and reads version 1's list too. A server may itself be named `servers`. */
function listServers({ mcp = {} }: Config): string[] {
  const { servers, ...rest } = Object(mcp);
  const isNested = servers && typeof servers.type !== 'string' && typeof servers.enabled !== 'boolean';
  return Object.keys(isNested ? { ...rest, ...servers } : Object(mcp));
}

/** The user's inline configuration, with every MCP server off. There is no switch for all, so each is named. */
export function readConfigWithoutServers(cwd: string, env: NodeJS.ProcessEnv, version: 1 | 2 = 1): Config {
  const inline = parseInlineConfig(env.OPENCODE_CONFIG_CONTENT || '{}');
  const names = [...listConfigFiles(cwd, env).map(readConfig), inline].flatMap(listServers);
  const setEach = (server: object): object => Object.fromEntries(names.map((name) => [name, server]));
  // Version 2 ignores an entry that is not a whole server.
  const mcp =
    version === 1
      ? setEach({ enabled: false })
      : { servers: setEach({ type: 'local', command: ['false'], disabled: true }) };
  return { ...inline, mcp };
}
