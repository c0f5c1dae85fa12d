// People with a lab and a home each, who share an agent through git.

import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { verify } from '../../scripts/api/verify.ts';
import { deliver, planDelivery, planUninstall, uninstall } from '../../scripts/delivery/deliver.ts';
import { readStatus } from '../../scripts/delivery/status.ts';
import { createLab } from './lab.ts';

export const IN_PROJECT = { target: 'project', projects: ['.'] };
export const GIT = ['-c', 'user.name=A', '-c', 'user.email=a@example.com', '-c', 'init.defaultBranch=main'];

/** `join` makes that person the one at the keyboard, until another's `sit()`. */
export function openTeam() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'spawn-team-')));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(root, { recursive: true, force: true });
  });
  return {
    root,
    /** `checkOut` brings the files. Without it, the person starts a repository with the greeter of `options`. */
    join(name, { checkOut = undefined, ...options } = {}) {
      const [dir, home] = [join(root, name), join(root, `${name}-home`)];
      const sit = () => {
        vi.stubEnv('HOME', home);
        vi.stubEnv('XDG_STATE_HOME', join(home, 'state'));
        vi.stubEnv('CLAUDE_CONFIG_DIR', undefined);
      };
      const git = (...args) =>
        execFileSync('git', [...GIT, ...args], {
          cwd: dir,
          env: { PATH: process.env.PATH, HOME: home },
          encoding: 'utf8',
          stdio: 'pipe',
        });
      sit();
      mkdirSync(dir);
      (checkOut ?? (() => git('init')))(git, dir);
      const lab = createLab(dir, { ...options, isCheckedOut: checkOut && !options.name });
      const person = Object.assign(lab, {
        sit,
        git,
        home,
        status: () => readStatus(lab.agent),
        verify: (flags = {}) => verify(undefined, flags, dir),
        deliver: () => deliver(planDelivery(lab.agent)),
        uninstall: () => uninstall(lab.agent, planUninstall(lab.agent)),
        commit() {
          git('add', '-A');
          git('commit', '-m', 'Change');
        },
        async ship(more?) {
          lab.approve();
          await lab.validate(more);
          await person.deliver();
          person.commit();
        },
      });
      return person;
    },
  };
}

export const cloneOf = ({ root }, ...settings) => ({ checkOut: (git) => git('clone', ...settings, root, '.') });
