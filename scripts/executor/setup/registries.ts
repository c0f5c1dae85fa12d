// Where the user's npm, pip and uv get packages. Only the settings named here are read, and never a login.
import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { findProgram } from '../../backends/process.ts';
import type { Upstream } from '../../backends/proxy.ts';
import { Failure } from '../../workspace/failure.ts';
import { readText } from '../../workspace/files.ts';

type Settings = Record<string, string>;

export interface Registries {
  npm: Settings;
  /** The variables of pip and uv. */
  variables: Settings;
  /** The path of a file of CA certificates, by the variable that names it. */
  certificates: Settings;
  /** This can hold a password, so it stays in our process. */
  upstream: Upstream;
}

const NPM_KEY = /^((@[^:]+:)?registry|replace-registry-host|strict-ssl|ca|nodedir)$/;
const PYTHON_VARIABLE =
  /^(PIP_((EXTRA_)?INDEX_URL|NO_INDEX|FIND_LINKS|TRUSTED_HOST)|UV_((EXTRA_)?INDEX_URL|(DEFAULT_)?INDEX|INDEX_STRATEGY|FIND_LINKS|INSECURE_HOST|NATIVE_TLS))$/;
const CA_VARIABLE = /^(NODE_EXTRA_CA_CERTS|SSL_CERT_FILE|(REQUESTS|CURL)_CA_BUNDLE|GIT_SSL_CAINFO|PIP_CERT)$/;
const SECRET_NAME = /token|key|secret|pass|auth|credential/i;

/** A password may hold a slash that nobody escaped. After a port, a slash starts the path, as in `:4873/@scope`. */
const LOGIN = /(?<=:\/\/)(?:[^/\s]*|[^/\s:[]*:(?!\d+\/)[^\s@]*)@/g;

/** Removes the login and the query from each address in a text. */
export function stripLogins(text: string): string {
  return text.replace(LOGIN, '').replace(/(:\/\/[^\s?]*)\?\S*/g, '$1');
}

export const NO_TOKEN = 'TOKEN-REMOVED';
const SHORTEST_TOKEN = 16;
const WORD = /^[A-Z]?[a-z]{0,15}\d{0,4}$/;

/**
 * Some registries take a token as a part of the path, where only its look gives it away. The address is kept, since
 * without it a public package of the same name would be installed.
 */
function stripPathTokens(text: string): string {
  const isToken = (part: string): boolean =>
    part.length >= SHORTEST_TOKEN && !part.split(/[-_.@]/).every((word) => WORD.test(word));
  return text.replace(/(?<=https?:\/\/[^/\s]+)\/\S*/gi, (path) =>
    path.replace(/[^/]+/g, (part) => (isToken(part) ? NO_TOKEN : part)),
  );
}

function select(settings: NodeJS.ProcessEnv, names: RegExp): Settings {
  const chosen = Object.entries(settings).filter(([name, value]) => names.test(name) && value);
  return Object.fromEntries(chosen.map(([name, value = '']) => [name, stripPathTokens(stripLogins(value))]));
}

/** A file that cannot be read sets nothing, as for the tools themselves. */
function readSettingsFile(file: string | undefined): string {
  try {
    return (file && readText(file)) || '';
  } catch {
    return '';
  }
}

function listPairs(text: string): [string, string][] {
  const pairs = text.matchAll(/^[ \t]*([^\s=#;][^\s=]*?)[ \t]*(?:=|:[ \t])[ \t]*(.*)$/gm);
  return [...pairs].map(([, key = '', value = '']) => [key, value.trim().replace(/^(["'])(.*)\1$/, '$2')]);
}

function readNpmSettings(env: NodeJS.ProcessEnv): Settings {
  const own = Object.entries(env).flatMap(([name, value = '']): [string, string][] => {
    const key = /^npm_config_(.+)/i.exec(name)?.[1]?.toLowerCase();
    return key ? [[key.startsWith('@') ? key : key.replaceAll('_', '-'), value]] : [];
  });
  const { userconfig = join(homedir(), '.npmrc'), globalconfig, prefix } = Object.fromEntries(own);
  const root = prefix ?? dirname(dirname(realpathSync(findProgram('node') ?? process.execPath)));
  const files = [globalconfig ?? join(root, 'etc/npmrc'), userconfig];
  const expand = (value: string): string =>
    value.replace(/\$\{(\w+)\??\}/g, (_, name) => (SECRET_NAME.test(name) ? '' : (env[name] ?? '')));
  const pairs = files.flatMap((file) => listPairs(readSettingsFile(file)));
  return Object.fromEntries([...pairs.map(([key, value]) => [key, expand(value)]), ...own]);
}

function readPipVariables(env: NodeJS.ProcessEnv, config: string): Settings {
  const folders = ['/etc/xdg/pip', '/etc', join(homedir(), '.pip'), join(homedir(), 'Library/Application Support/pip')];
  const files = [...[...folders, join(config, 'pip')].map((dir) => join(dir, 'pip.conf')), env.PIP_CONFIG_FILE];
  // An indented line continues the value above it.
  const sections = files.flatMap((file) =>
    readSettingsFile(file)
      .replace(/\n[ \t]+(?![\w-]+[ \t]*=)/g, ' ')
      .split(/^(?=\[)/m),
  );
  const pairs = ['[global]', '[install]'].flatMap((name) =>
    sections.filter((section) => section.startsWith(name)).flatMap(listPairs),
  );
  return Object.fromEntries(pairs.map(([key, value]) => [`PIP_${key.toUpperCase().replaceAll('-', '_')}`, value]));
}

function readUvVariables(env: NodeJS.ProcessEnv, config: string): Settings {
  const files = env.UV_CONFIG_FILE ? [env.UV_CONFIG_FILE] : ['/etc/uv/uv.toml', join(config, 'uv/uv.toml')];
  const parse = (file: string): object => {
    try {
      return parseToml(readSettingsFile(file));
    } catch {
      throw new Failure('usage', `${file} is not valid TOML, so the set-up cannot use its index. Correct it.`);
    }
  };
  const { index = [], pip, ...rest } = Object.assign({}, ...files.map(parse));
  const listIndexes = (isDefault: boolean): string[] =>
    [index].flat().flatMap((item) => (Boolean(item.default) === isDefault && !item.explicit ? item.url : []));
  const settings = { ...rest, ...pip, index: listIndexes(false), 'default-index': listIndexes(true) };
  return Object.fromEntries(
    Object.entries(settings).map(([key, value]) => [
      `UV_${key
        .replace(/^allow-/, '')
        .toUpperCase()
        .replaceAll('-', '_')}`,
      [value].flat().join(' '),
    ]),
  );
}

export function readRegistries(env = process.env): Registries {
  const config = env.XDG_CONFIG_HOME || join(homedir(), '.config');
  const npm = readNpmSettings(env);
  const all = { ...readPipVariables(env, config), ...readUvVariables(env, config), ...env };
  const findProxy = (name: string): string | undefined => env[name] || env[name.toUpperCase()];
  const fallback = findProxy('all_proxy') || npm.proxy || all.PIP_PROXY;
  return {
    npm: select(npm, NPM_KEY),
    variables: select(all, PYTHON_VARIABLE),
    certificates: { ...select(all, CA_VARIABLE), ...(npm.cafile && { npm_config_cafile: npm.cafile }) },
    upstream: {
      http: findProxy('http_proxy') || fallback,
      https: findProxy('https_proxy') || npm['https-proxy'] || fallback,
      except: findProxy('no_proxy') || npm.noproxy,
    },
  };
}
