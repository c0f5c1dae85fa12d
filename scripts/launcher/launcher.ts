import type { FileContent } from '../formats/source.ts';
import { shellWord } from '../workspace/text.ts';
import type { Icon } from './icon.ts';

/** Something to click, which opens a terminal in a folder and runs a command there. */
export interface Launcher {
  name: string;
  dir: string;
  command: string;
  /** The folder that it is put in. */
  dest: string;
  /** Absent: chosen at the click. */
  terminal?: string;
  icon?: Icon;
}

export interface Platform {
  defaultDest(): string;
  /** By path below `dest`. */
  renderFiles(launcher: Launcher): FileContent[];
  /** The name in `dest` that the user clicks. */
  entryOf(name: string): string;
  /** The names in `dest` that belong to an earlier launcher of ours with this name. */
  ownedIn(dest: string, name: string): string[];
}

/** For an interactive shell, which knows the user's aliases. `eval` keeps all of the command behind the `cd`. */
export function commandLine({ dir, command }: Launcher): string {
  return `cd ${shellWord(dir)} && eval ${shellWord(command)}`;
}

/** A program and its arguments, for a terminal that starts no shell itself. It stays open, so that errors can be read. */
export function shellCall(launcher: Launcher, flags: string): string[] {
  const script = `SHELL=\${SHELL:-/bin/sh}; "$SHELL" ${flags} -c "$1"; exec "$SHELL" ${flags}`;
  return ['/bin/sh', '-c', script, 'sh', commandLine(launcher)];
}
