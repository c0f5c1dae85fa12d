import { constants, copyFileSync, lstatSync, mkdirSync, readlinkSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Agent, listAgents } from './agent.ts';
import { listFiles } from './files.ts';
import { AGENTS_FOLDER } from './paths.ts';
import { programPath } from './records.ts';
import { storePath } from './store.ts';

/** A file that a hook set aside. It lies in `held/<time>/`, under the path that it had. */
export interface HeldFile {
  from: string;
  heldAt: string;
  /** Set when it came from an agent's folder. */
  agent?: Agent;
}

function listIn(folder: string, locate: (steps: string[]) => string): HeldFile[] {
  return listFiles(folder).flatMap((path) => {
    const steps = path.split('/').slice(1);
    return steps.length > 0 ? [{ from: locate(steps), heldAt: join(folder, path) }] : [];
  });
}

/** The store holds installs under their absolute path, and loose files of generated-agents/ under their name. */
function locateFromStore(workspace: string, [first = '', ...rest]: string[]): string {
  if (rest.length === 0) return join(workspace, AGENTS_FOLDER, first);
  return join(process.platform === 'win32' ? `${first}:/` : `/${first}`, ...rest);
}

/** Of several versions of a file, the newest comes first. */
export function listHeld(workspace: string): HeldFile[] {
  const fromAgents = listAgents(workspace).flatMap((agent) =>
    listIn(programPath(agent, 'held'), (steps) => join(agent.dir, ...steps)).map((held) => ({ ...held, agent })),
  );
  return [
    ...fromAgents,
    ...listIn(storePath(workspace, 'held'), (steps) => locateFromStore(workspace, steps)),
  ].reverse();
}

/** Copies a file or a link. Fails with EEXIST rather than overwrite. */
export function copyToNewPath(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  if (lstatSync(from).isSymbolicLink()) symlinkSync(readlinkSync(from), to);
  else copyFileSync(from, to, constants.COPYFILE_EXCL);
}
