import { homedir } from 'node:os';
import { join } from 'node:path';
import { build } from 'plist';
import type { FileContent } from '../formats/source.ts';
import { Failure } from '../workspace/failure.ts';
import { readText } from '../workspace/files.ts';
import { hash } from '../workspace/hash.ts';
import { shellWord } from '../workspace/text.ts';
import { toIcns } from './icns.ts';
import { commandLine, type Launcher, type Platform, shellCall } from './launcher.ts';

const MARK = 'AgentspawnLauncher';

/** The command travels as an argument, so it is never read as AppleScript. */
function typeInto(app: string, steps: string[], launcher: Launcher): string[] {
  const lines = ['on run argv', `tell application "${app}"`, ...steps, 'activate', 'end tell', 'end run'];
  return ['osascript', ...lines.flatMap((line) => ['-e', line]), commandLine(launcher)];
}

/** In order of preference. */
const TERMINALS: Record<string, { app: string; call(launcher: Launcher): string[] }> = {
  iterm: {
    app: 'iTerm',
    call: (launcher) =>
      typeInto(
        'iTerm',
        [
          'set opened to (create window with default profile)',
          'tell current session of opened to write text (item 1 of argv)',
        ],
        launcher,
      ),
  },
  ghostty: {
    app: 'Ghostty',
    call: (launcher) => ['open', '-na', 'Ghostty', '--args', '-e', ...shellCall(launcher, '-l -i')],
  },
  terminal: { app: 'Terminal', call: (launcher) => typeInto('Terminal', ['do script (item 1 of argv)'], launcher) },
};

function terminalsFor({ terminal }: Launcher): (typeof TERMINALS)[string][] {
  const key = terminal?.toLowerCase().replace(/2?(\.app)?$/, '');
  const chosen = Object.entries(TERMINALS).filter(([name]) => !key || name === key);
  if (chosen.length > 0) return chosen.map(([, row]) => row);
  throw new Failure(
    'usage',
    `"${terminal}" is not a terminal that we can open on macOS. Choose iterm, ghostty, terminal or auto.`,
  );
}

function executable(launcher: Launcher): string {
  const choices = terminalsFor(launcher).map(({ app, call }, index, all) => {
    const condition = index < all.length - 1 ? `has ${app} && ` : '';
    return `${condition}exec ${call(launcher).map(shellWord).join(' ')}`;
  });
  const has = 'has() { [ -d "/Applications/$1.app" ] || [ -d "$HOME/Applications/$1.app" ]; }';
  return `${['#!/bin/sh', has, ...choices].join('\n')}\n`;
}

function renderFiles(launcher: Launcher): FileContent[] {
  const { name, icon } = launcher;
  const info = build({
    CFBundleName: name,
    CFBundleDisplayName: name,
    CFBundleIdentifier: `local.agentspawn.launcher-${hash(name).slice(0, 12)}`,
    CFBundleExecutable: 'launcher',
    CFBundlePackageType: 'APPL',
    CFBundleVersion: '1',
    ...(icon ? { CFBundleIconFile: 'icon.icns' } : {}),
    NSAppleEventsUsageDescription: 'It opens a terminal window and starts your command there.',
    [MARK]: true,
  });
  const contents = `${name}.app/Contents`;
  return [
    { path: `${contents}/Info.plist`, content: Buffer.from(`${info}\n`) },
    { path: `${contents}/MacOS/launcher`, content: Buffer.from(executable(launcher)), executable: true },
    ...(icon ? [{ path: `${contents}/Resources/icon.icns`, content: toIcns(icon) }] : []),
  ];
}

export const macos: Platform = {
  defaultDest: () => join(homedir(), 'Applications'),
  renderFiles,
  entryOf: (name) => `${name}.app`,
  ownedIn: (dest, name) =>
    readText(join(dest, `${name}.app/Contents/Info.plist`))?.includes(`<key>${MARK}</key>`) ? [`${name}.app`] : [],
};
