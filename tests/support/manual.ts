import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { npmEnvironment, ROOT } from './pack.ts';

/** The text of each shell block of a page. */
export function readShellBlocks(page) {
  return [...readFileSync(join(ROOT, page), 'utf8').matchAll(/^```sh\n(.*?)^```/gms)].map(([, block]) => block);
}

const [clone, plugin, fromGit, fromTarball, init, ...untested] = readShellBlocks('docs/install.md');

/** The blocks of the page on installing, in its order. */
export const INSTALL = { clone, plugin, fromGit, fromTarball, init, untested };

/** Runs a block as written, but for the URL and for a folder's name, which gets a space. Global means the sandbox. */
export async function follow(box, block, { url = '', cwd = box.root, input = '' } = {}) {
  const script = block.replaceAll("<this repository's URL>", url).replaceAll('~/agents', "~/'my agents'");
  const env = { ...npmEnvironment(), npm_config_prefix: box.root };
  const { code, stdout, stderr } = await box.run(['sh', '-ec', script], { cwd, env, input });
  expect(code, script + stdout + stderr).toBe(0);
}
