import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Failure } from '../workspace/failure.ts';
import { isInside } from '../workspace/paths.ts';
import type { Tree } from './contents.ts';
import type { Subject } from './subject.ts';

export interface Folder {
  cwd: string;
  /** The CLI's own temporary files go here, so that they leave with the trial. */
  tmp: string;
  /** For a CLI that needs a home of its own to be kept from the user's configuration. */
  home: string;
}

/** Lays out a tree in a fresh folder outside the workspace, and removes it afterwards. */
export async function inFolder<T>(subject: Subject, tree: Tree, work: (folder: Folder) => Promise<T>): Promise<T> {
  const base = realpathSync(tmpdir());
  if (isInside(realpathSync(subject.agent.workspace), base)) {
    throw new Failure(
      'usage',
      `The temporary folder ${base} is inside the workspace, whose files would reach the agent. Set TMPDIR to another.`,
    );
  }
  const root = mkdtempSync(join(base, 'agentspawn-'));
  const folder = { cwd: join(root, 'work'), tmp: join(root, 'tmp'), home: join(root, 'home') };
  try {
    for (const dir of Object.values(folder)) mkdirSync(dir);
    subject.contents.layOut(tree, folder.cwd);
    return await work(folder);
  } finally {
    await rm(root, { recursive: true, force: true, maxRetries: 3 });
  }
}
