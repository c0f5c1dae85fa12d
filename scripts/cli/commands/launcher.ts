import { statSync } from 'node:fs';
import { join } from 'node:path';
import { drawIcon } from '../../launcher/icon.ts';
import { linux } from '../../launcher/linux.ts';
import { macos } from '../../launcher/macos.ts';
import { isDrawable, pickColour, pickInitials } from '../../launcher/monogram.ts';
import { place } from '../../launcher/place.ts';
import { BRIEF } from '../../workspace/agent.ts';
import { Failure } from '../../workspace/failure.ts';
import { ifPresent, readText } from '../../workspace/files.ts';
import { scanForm } from '../../workspace/forms.ts';
import { resolveFrom } from '../../workspace/paths.ts';
import type { Answer } from '../answer.ts';
import { chooseCommand, DEFAULT_COMMAND } from '../command-menu.ts';

const PLATFORMS = { macos, linux };
const NATIVE: Partial<Record<NodeJS.Platform, keyof typeof PLATFORMS>> = { darwin: 'macos', linux: 'linux' };
const MOST_NAME_BYTES = 200;

interface Options {
  cmd?: string;
  iconText?: string;
  dest?: string;
  icon: boolean;
  yes?: boolean;
  terminal?: string;
  platform?: keyof typeof PLATFORMS;
  force?: boolean;
}

function faultIn(name: string, dir: string, { cmd, iconText, dest, terminal }: Options): string | undefined {
  if (/^$|^\.|[/\\]/.test(name) || Buffer.byteLength(name) > MOST_NAME_BYTES)
    return `"${name}" cannot name a launcher. Use up to ${MOST_NAME_BYTES} bytes, with no slash and no dot in front.`;
  if (/\p{Cc}/u.test([name, dir, cmd, dest, terminal].join('')))
    return 'A terminal would act on a line break or control character in the name, folder or command. Remove it.';
  if (!ifPresent(() => statSync(dir))?.isDirectory()) return `There is no folder ${dir}. Create it, or fix the path.`;
  if (scanForm(readText(join(dir, BRIEF)) ?? '').isHostFile)
    return `${dir} holds the source of an instruction file, which no conversation there would load. Name its project's folder.`;
  if (cmd?.trim() === '') return '--cmd is empty. Give a command, or leave the flag out.';
  if (iconText !== undefined && !isDrawable(iconText.normalize()))
    return `The icon cannot show "${iconText}". Give one to four Latin, Greek or Cyrillic letters, digits or signs.`;
}

export async function launcher(appName: string, folder: string, options: Options): Promise<Answer> {
  const name = appName.trim();
  const dir = resolveFrom(process.cwd(), folder);
  const fault = faultIn(name, dir, options);
  if (fault) throw new Failure('usage', fault);
  const system = options.platform ?? NATIVE[process.platform];
  if (!system) throw new Failure('usage', 'Launchers are for macOS and Linux. Name one with --platform.');

  const platform = PLATFORMS[system];
  const dest = options.dest ? resolveFrom(process.cwd(), options.dest) : platform.defaultDest();
  const command = options.cmd ?? (process.stdin.isTTY && !options.yes ? await chooseCommand() : DEFAULT_COMMAND);
  const terminal = options.terminal === 'auto' ? undefined : options.terminal;
  const icon = options.icon
    ? await drawIcon(options.iconText?.normalize() ?? pickInitials(name), pickColour(name))
    : undefined;
  const backups = place(platform, { name, dir, command, dest, terminal, icon }, Boolean(options.force));

  const path = join(dest, platform.entryOf(name));
  const lines = [
    `Made ${path}, which runs \`${command}\` in ${dir}.`,
    ...backups.map((backup) => `Backup: ${backup}`),
    ...(system === 'macos' ? ['Drag it from Finder to the Dock.'] : []),
  ];
  return { json: { name, path, platform: system, dir, command, backups }, text: lines.join('\n') };
}
