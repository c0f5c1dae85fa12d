import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { put } from './pack.ts';

/** A git repository, made without the developer's own settings. */
export function createRepository(dir) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null' };
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=a@example.com', ...args], {
      cwd: dir,
      env,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trim();
  mkdirSync(dir, { recursive: true });
  git('init', '--initial-branch=trunk');
  const commit = (message, files = {}, links = {}) => {
    for (const [path, content] of Object.entries(files)) put(join(dir, path), content);
    for (const [path, target] of Object.entries<string>(links)) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      symlinkSync(target, join(dir, path));
    }
    git('add', '--all');
    git('-c', 'gc.auto=0', 'commit', '--quiet', '--allow-empty', '-m', message);
    return git('rev-parse', 'HEAD');
  };
  return { dir, git, commit };
}
