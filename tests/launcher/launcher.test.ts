import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { put, ROOT } from '../support/pack.ts';
import { sandbox } from '../support/scratch.ts';

const SCRIPT = join(ROOT, 'scripts/make-launcher.sh');
const NAME = `Zoë's "R&D" $HOME <b>`;
const FOLDER = `it's a "földer" & $(touch taken) \`touch taken\` 100%f \\n!`;
const COMMAND = `greet 'one "two"' "\\$three & é" 5%u; greet again`;

// CI installs the independent readers and zsh. Elsewhere, a test that needs a missing one is skipped.
const lacks = (command) => !process.env.CI && spawnSync('sh', ['-c', command]).status !== 0;

async function setUp(shell = '/bin/bash') {
  const box = await sandbox();
  const dir = join(box.root, FOLDER);
  mkdirSync(dir);
  box.env.SHELL = shell;
  const greeting = put(
    join(box.root, 'bin/record-greeting'),
    '#!/bin/sh\nprintf "%s\\n" "$PWD" "$@" >> "$HOME/greeted"\n',
    0o755,
  );
  for (const file of ['.bashrc', '.bash_profile', '.zshrc']) put(join(box.home, file), `alias greet=${greeting}\n`);
  return {
    box,
    dir,
    make: (...args) => box.run([SCRIPT, ...args]),
    greeted: () =>
      vi.waitFor(() => {
        const lines = readFileSync(join(box.home, 'greeted'), 'utf8').split('\n');
        expect(lines).toEqual([dir, 'one "two"', '$three & é', '5%u', dir, 'again', '']);
      }, 20_000),
  };
}

/** Clicks a bundle, with stand-ins for macOS's own programs, and gives the call that it made. */
async function click(box, app) {
  for (const program of ['osascript', 'open'])
    put(join(box.root, 'bin', program), `#!/bin/sh\nprintf '%s\\0' ${program} "$@"\n`, 0o755);
  return (await box.run([join(app, 'Contents/MacOS/launcher')])).stdout.split('\0').slice(0, -1);
}

test.skipIf(lacks('/usr/bin/python3 -c "import PIL"'))("Python's plistlib and Pillow read the bundle", async () => {
  const { box, dir, make } = await setUp();
  expect((await make('--platform', 'macos', NAME, dir)).code).toBe(0);
  const reader = `
import json, plistlib, sys
from PIL import Image
info = plistlib.load(open(sys.argv[1] + '/Info.plist', 'rb'))
icon = Image.open(sys.argv[1] + '/Resources/' + info['CFBundleIconFile'])
sides = sorted({icon.icns.getimage(size).width for size in icon.info['sizes']})
colours = [colour for _, colour in sorted(icon.convert('RGBA').getcolors(1 << 20), reverse=True)[:3]]
print(json.dumps([info['CFBundleName'], sides, sorted(colours)]))`;
  const { stdout, stderr } = await box.run([
    '/usr/bin/python3',
    '-c',
    reader,
    join(box.home, `Applications/${NAME}.app/Contents`),
  ]);
  expect(stderr).toBe('');
  const [name, sides, [corner, tile, letters]] = JSON.parse(stdout);
  expect([name, sides]).toEqual([NAME, [32, 64, 128, 256, 512, 1024]]);
  expect([corner[3], tile[3], letters]).toEqual([0, 255, [255, 255, 255, 255]]);
});

test.skipIf(process.platform === 'darwin' || lacks('command -v zsh')).for([
  [[], 'tell application "Terminal"'],
  [['Ghostty'], 'Ghostty'],
  [['Ghostty', 'iTerm'], 'tell application "iTerm"'],
])('with %j installed after it was made, a click reaches %s and the command stays text', async ([apps, terminal]) => {
  const { box, dir, make, greeted } = await setUp('/bin/zsh');
  await make('--platform', 'macos', '--no-icon', '--cmd', COMMAND, NAME, dir);
  for (const app of apps) mkdirSync(join(box.home, `Applications/${app}.app`));
  const call = await click(box, join(box.home, `Applications/${NAME}.app`));
  expect(call).toContain(terminal);
  // What the terminal would do with it: run the program after -e, or type the line into the user's shell.
  await box.run(call[0] === 'open' ? call.slice(call.indexOf('-e') + 1) : ['zsh', '-i', '-c', call.at(-1)]);
  await greeted();
});

test('--terminal overrides the choice', async () => {
  const { box, dir, make } = await setUp();
  mkdirSync(join(box.home, 'Applications/iTerm.app'), { recursive: true });
  await make('--platform', 'macos', '--no-icon', '--terminal', 'Terminal', 'App', dir);
  expect(await click(box, join(box.home, 'Applications/App.app'))).toContain('tell application "Terminal"');
  expect((await make('--platform', 'macos', '--terminal', 'vim', 'App', dir)).code).toBe(2);
});

test.skipIf(lacks('command -v gio && command -v desktop-file-validate')).for([[[]], [['--terminal', 'xterm']]])(
  'the Linux entry is valid, and gio runs it, with %j',
  async ([flags]) => {
    const { box, dir, make, greeted } = await setUp();
    await make('--platform', 'linux', '--cmd', COMMAND, ...flags, NAME, dir);
    const entry = join(box.home, `.local/share/applications/${NAME}.desktop`);
    expect(await box.run(['desktop-file-validate', entry])).toEqual({ code: 0, stdout: '', stderr: '' });
    expect(
      readFileSync(/^Icon=(.*)/m.exec(readFileSync(entry, 'utf8'))[1])
        .subarray(1, 4)
        .toString(),
    ).toBe('PNG');
    // There is no screen, so the terminal is one that only runs its program.
    put(join(box.root, 'bin/xterm'), '#!/bin/sh\nshift\nexec "$@" </dev/null >/dev/null 2>&1\n', 0o755);
    await box.run(['gio', 'launch', entry]);
    await greeted();
  },
);

test.for([
  ['linux', 'App.desktop', 'App.desktop'],
  ['linux', 'App.png', 'App.png'],
  ['macos', 'App.app', 'App.app/Contents/Info.plist'],
])("on %s, somebody's %s is replaced only by force, with a backup", async ([platform, entry, file]) => {
  const { box, dir, make } = await setUp();
  const again = (...flags) => make('--platform', platform, '--dest', 'apps', '--json', ...flags, 'App', dir);
  box.put(`apps/${file}`, 'Mine.');
  expect((await again()).code).toBe(1);
  expect(readdirSync(box.path('apps'))).toEqual([entry]);
  const [backup] = JSON.parse((await again('--force')).stdout).backups;
  expect(readFileSync(backup + file.slice(entry.length), 'utf8')).toBe('Mine.');

  expect((await again('--no-icon')).code).toBe(0);
  expect(readdirSync(box.path('apps'), { recursive: true }).filter((path) => /\.(png|icns)$|^\./.test(path))).toEqual(
    [],
  );
});

test.for([
  ['../up', '.'],
  ['a/b', '.'],
  ['..', '.'],
  ['two\nlines', '.'],
  ['App', 'nowhere'],
])('the name %j and the folder %j are refused', async ([name, folder]) => {
  const { box, make } = await setUp();
  expect((await make('--dest', 'apps/inner', name, folder)).code).toBe(2);
  expect(box.has('apps')).toBe(false);
});

test.for([
  ['', ['\r'], 'claude'],
  ['', ['2\r'], 'claude --dangerously-skip-permissions'],
  ['', ['3\r', 'my own\r'], 'my own'],
  ['alias yolo=true', ['3\r'], 'yolo'],
])('on a terminal, with %j in .bashrc, typing %j chooses %s', async ([bashrc, keys, command]) => {
  const { box } = await setUp();
  put(join(box.home, '.bashrc'), bashrc);
  const { child, output, done } = box.inTerminal([SCRIPT, '--no-icon', 'App', '.']);
  for (const [index, typed] of keys.entries()) {
    await vi.waitFor(() => expect(output.stdout).toContain(['[1]: ', 'Command: '][index]), 30_000);
    child.stdin.write(typed);
  }
  expect((await done).stdout).toContain(`which runs \`${command}\``);
});
