import { execFileSync } from 'node:child_process';
import { copyFileSync, cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url)).replace(/\/$/, '');
export const BIN = join(ROOT, 'bin/agentspawn');

export function git(cwd, ...args) {
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null' };
  return execFileSync('git', [...identity, ...args], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();
}

/** Writes a text, a buffer or JSON, with its folders. */
export function put(file, content, mode = 0o644) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content), {
    mode,
  });
  return file;
}

export function buildProgram() {
  execFileSync(process.execPath, [BIN, '--version']);
}

/** A repository with what a clone of the working tree would hold. */
export function commitPack(dir) {
  const paths = git(
    ROOT,
    '-c',
    'safe.directory=*',
    'ls-files',
    '-z',
    '--cached',
    '--others',
    '--exclude-standard',
  ).split('\0');
  for (const path of paths.filter((name) => name && !name.startsWith('tests/') && existsSync(join(ROOT, name)))) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    copyFileSync(join(ROOT, path), join(dir, path));
  }
  git(dir, 'init', '--quiet', '--template=', '--initial-branch=main');
  // Borrowing this repository's objects spares git from writing a second copy of every file.
  const objects = git(ROOT, '-c', 'safe.directory=*', 'rev-parse', '--git-path', 'objects');
  put(join(dir, '.git/objects/info/alternates'), `${resolve(ROOT, objects)}\n`);
  git(dir, '-c', 'core.compression=0', 'add', '--all');
  git(dir, 'commit', '--quiet', '--message=The pack');
}

/** The tests copy the one that their run made. Unless `bare`, it gets the built program too, which saves an install. */
export function clonePack(dir, { bare = false } = {}) {
  const shared = process.env.AGENTSPAWN_TEST_SHARED;
  if (shared) {
    mkdirSync(dir, { recursive: true });
    execFileSync('cp', ['-R', `${shared}/pack/.`, dir]);
  } else commitPack(dir);
  if (!bare) cpSync(join(ROOT, '.build'), join(dir, '.build'), { recursive: true });
  return dir;
}

const npmSettings = {};

function readNpmSetting(key) {
  npmSettings[key] ??= execFileSync('npm', ['config', 'get', key], { encoding: 'utf8' }).trim();
  return npmSettings[key];
}

/** What npm needs to install from a scratch HOME: the developer's own registry and cache, the cache first. */
export function npmEnvironment() {
  const network = Object.entries(process.env).filter(([name]) =>
    /^(NODE_EXTRA_CA_CERTS|npm_config_(cafile|(https_)?proxy))$/i.test(name),
  );
  return {
    ...Object.fromEntries(network),
    npm_config_registry: readNpmSetting('registry'),
    npm_config_cache: readNpmSetting('cache'),
    npm_config_prefer_offline: 'true',
    npm_config_update_notifier: 'false',
    npm_config_audit: 'false',
  };
}
