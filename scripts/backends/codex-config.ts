import { join } from 'node:path';
import { parse, stringify } from 'smol-toml';
import { errorMessage, Failure } from '../workspace/failure.ts';
import { readText, writeAtomic } from '../workspace/files.ts';
import { hostFolder } from '../workspace/hosts.ts';
import { foldersUpFrom } from '../workspace/paths.ts';
import { shareLogin } from './environment.ts';

interface Config {
  model?: string;
  model_provider?: string;
  model_providers?: Record<string, { base_url?: string; env_key?: string; env_http_headers?: Record<string, string> }>;
  openai_base_url?: string;
  mcp_servers?: Record<string, { url?: string }>;
}

/** The keys that say which model answers, how to reach it, and what may be reported about it. */
const CONNECTION =
  /^(model(_providers?|_reasoning_effort)?|\w+_base_url|forced_\w+|analytics|check_for_update_on_startup)$/;

export function codexHome(env: NodeJS.ProcessEnv = process.env): string {
  return hostFolder('codex', env);
}

export function readConfig(folder: string): Config {
  const file = join(folder, 'config.toml');
  try {
    return parse(readText(file) ?? '') as Config;
  } catch (cause) {
    throw new Failure('usage', `Codex cannot start until ${file} is fixed. ${errorMessage(cause)}`);
  }
}

/**
 * A setting that turns off each configured MCP server. Codex rejects one without a transport, and we cannot tell
 * whether it will load a project's file, so each gets a transport of its own kind.
 */
export function serversOff(home: string, cwd: string): string {
  const projects = foldersUpFrom(cwd).map((dir) => join(dir, '.codex'));
  const configs = [...projects.reverse(), home].map((folder) => readConfig(folder).mcp_servers);
  const servers = Object.entries<{ url?: string }>(Object.assign({}, ...configs)).map(([name, { url }]) => {
    return `${JSON.stringify(name)}={enabled=false,${url ? 'url="http://disabled.invalid"' : 'command="false"'}}`;
  });
  return `mcp_servers={${servers.join(',')}}`;
}

/** The variables from which the chosen provider takes its key and headers. */
export function listProviderKeys(config: Config): string[] {
  const provider = config.model_providers?.[config.model_provider ?? ''];
  return [provider?.env_key ?? [], Object.values(provider?.env_http_headers ?? {})].flat();
}

/** Codex reads instructions and skills from both of its homes, so a trial gets empty ones that can still log in. */
export function isolateCodex(home: string): NodeJS.ProcessEnv {
  const config = readConfig(codexHome());
  const own = join(home, '.codex');
  writeAtomic(
    join(own, 'config.toml'),
    stringify(Object.fromEntries(Object.entries(config).filter(([key]) => CONNECTION.test(key)))),
    0o600,
  );
  shareLogin(codexHome(), own, ['auth.json']);
  const keys = listProviderKeys(config);
  return { ...Object.fromEntries(keys.map((key) => [key, process.env[key]])), HOME: home, CODEX_HOME: own };
}
