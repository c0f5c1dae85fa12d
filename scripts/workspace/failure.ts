import { accessSync, constants, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { currentFolder } from './invocation.ts';

export const EXIT = { fine: 0, no: 1, usage: 2, unfinished: 3 } as const;

export type ExitKind = keyof typeof EXIT;

/** An expected way for a command to end badly. The message says what was found and what to do next. */
export class Failure extends Error {
  constructor(
    readonly kind: Exclude<ExitKind, 'fine'>,
    message: string,
    /** Extra keys for `--json`. */
    readonly details: object = {},
  ) {
    super(message);
  }
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}

const FULL = 'Free some space there, and run the command again.';
const DENIED = 'Change its owner or permissions, and run the command again.';

const DISK_FAULTS: Record<string, (path: string, folder: string) => string> = {
  ENOSPC: (_, folder) => `the disk that holds ${folder} is full. ${FULL}`,
  EDQUOT: (_, folder) => `your disk quota for ${folder} is used up. ${FULL}`,
  EROFS: (_, folder) => `${folder} is read-only. Make it writable, or work in a folder that is.`,
  EACCES: (path, folder) => `you have no permission for ${existsSync(path) ? path : folder}. ${DENIED}`,
};

function findExistingParent(path: string): string {
  const parent = dirname(path);
  return parent === path || existsSync(parent) ? parent : findExistingParent(parent);
}

function findWriteObstacle(folder: string): string | undefined {
  try {
    accessSync(folder, constants.W_OK);
    return undefined;
  } catch (error) {
    return errorCode(error);
  }
}

/** The end of a sentence about an unexpected error. For a full disk or a locked folder, it has the path and the fix. */
export function explainError(error: unknown): string {
  const { code, syscall, path, dest = path } = Object(error) as NodeJS.ErrnoException & { dest?: string };
  const folder = dest ? findExistingParent(dest) : `${currentFolder()} or the temporary folder`;
  // Node's recursive mkdir says ENOENT whatever stopped it.
  const cause = code === 'ENOENT' && syscall === 'mkdir' ? findWriteObstacle(folder) : code;
  return DISK_FAULTS[cause ?? '']?.(dest ?? folder, folder) ?? errorMessage(error);
}

export function toFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  return new Failure('unfinished', `agentspawn could not finish: ${explainError(error)}`);
}
