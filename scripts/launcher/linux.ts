import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import type { FileContent } from '../formats/source.ts';
import { readText } from '../workspace/files.ts';
import { hash, hashFile } from '../workspace/hash.ts';
import { type Launcher, type Platform, shellCall } from './launcher.ts';

/** Its value is the icon's hash, so that a picture which the user put in its place is not taken for ours. */
const MARK = 'X-Agentspawn-Launcher';

/** What comes before the program, for the terminals that do not take `-e`. */
const RUN_FLAGS = new Map([
  ['gnome-terminal', ['--']],
  ['ptyxis', ['--']],
  ['kitty', []],
  ['wezterm', ['start', '--']],
  ['xfce4-terminal', ['-x']],
  ['mate-terminal', ['-x']],
  ['terminator', ['-x']],
]);

/** The Desktop Entry Specification escapes twice: once for an argument of `Exec`, and then for any value. */
function argument(word: string): string {
  return (/^[\w/.-]+$/.test(word) ? word : `"${word.replace(/["`$\\]/g, '\\$&')}"`).replaceAll('%', '%%');
}

function renderFiles(launcher: Launcher): FileContent[] {
  const { name, dest, terminal } = launcher;
  const icon = launcher.icon?.(512);
  const opener = terminal ? [terminal, ...(RUN_FLAGS.get(basename(terminal)) ?? ['-e'])] : [];
  const keys = {
    Type: 'Application',
    Name: name,
    Exec: [...opener, ...shellCall(launcher, '-i')].map(argument).join(' '),
    Terminal: String(!terminal),
    Icon: icon ? join(dest, `${name}.png`) : 'utilities-terminal',
    Categories: 'Development;',
    [MARK]: icon ? hash(icon) : 'true',
  };
  const lines = Object.entries(keys).map(([key, value]) => `${key}=${value.replaceAll('\\', '\\\\')}\n`);
  return [
    { path: `${name}.desktop`, content: Buffer.from(`[Desktop Entry]\n${lines.join('')}`), executable: true },
    ...(icon ? [{ path: `${name}.png`, content: icon }] : []),
  ];
}

function ownedIn(dest: string, name: string): string[] {
  const [, icon] = new RegExp(`^${MARK}=(.*)`, 'm').exec(readText(join(dest, `${name}.desktop`)) ?? '') ?? [];
  if (!icon) return [];
  return [`${name}.desktop`, ...(icon === hashFile(join(dest, `${name}.png`)) ? [`${name}.png`] : [])];
}

export const linux: Platform = {
  defaultDest: () => join(process.env.XDG_DATA_HOME || join(homedir(), '.local/share'), 'applications'),
  renderFiles,
  entryOf: (name) => `${name}.desktop`,
  ownedIn,
};
