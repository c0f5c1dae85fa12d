import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../workspace/files.ts';
import { count } from '../workspace/text.ts';
import { detach, git } from './children.ts';

const FETCH_EVERY_MS = 6 * 60 * 60 * 1000;

const NEVER_PROMPT = {
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  SSH_ASKPASS_REQUIRE: 'never',
  GCM_INTERACTIVE: 'never',
};

/** Starting git would cost more than the rest of SessionStart, so the usual case is settled from its files. */
function commitAt(repository: string, ref: string): string | undefined {
  const packed = (): string | undefined =>
    readText(join(repository, 'packed-refs'))
      ?.split('\n')
      .find((line) => line.endsWith(` ${ref}`));
  return (readText(join(repository, ref)) ?? packed())?.split(/\s/)[0];
}

function fetchIfDue(clone: string): void {
  const stamp = join(clone, '.git', 'agentspawn-fetched');
  if (Date.now() - (statSync(stamp, { throwIfNoEntry: false })?.mtimeMs ?? 0) < FETCH_EVERY_MS) return;
  writeFileSync(stamp, '');
  detach('git', ['fetch', '--quiet', 'origin', 'main'], clone, NEVER_PROMPT);
}

function catchUp(clone: string, mayUpdate: boolean): string | undefined {
  const behind = Number(git(clone, 'rev-list', '--count', 'HEAD..origin/main') ?? 0);
  if (behind === 0) return undefined;
  const isUpdated =
    mayUpdate &&
    git(clone, 'status', '--porcelain') === '' &&
    git(clone, 'merge', '--ff-only', '--quiet', 'origin/main') !== undefined;
  return isUpdated
    ? `agentspawn was updated by ${count(behind, 'commit')}. Restart claude to load it all.`
    : `agentspawn is ${count(behind, 'commit')} behind origin/main. Update it with \`git pull\`.`;
}

/** One line for the user, from what the last fetch brought. */
export function checkForUpdate(clone: string): string | undefined {
  const repository = join(clone, '.git');
  if (readText(join(repository, 'HEAD'))?.trim() !== 'ref: refs/heads/main') return undefined;
  const remote = commitAt(repository, 'refs/remotes/origin/main');
  if (!remote) return undefined;
  const isLevel = remote === commitAt(repository, 'refs/heads/main');
  const line = isLevel ? undefined : catchUp(clone, process.env.AGENTSPAWN_AUTO_UPDATE === '1');
  fetchIfDue(clone);
  return line;
}
