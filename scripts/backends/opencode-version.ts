import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { findProgram, programVersion } from './process.ts';
import { withScratchFiles } from './scratch.ts';

const known = new Map<string, Promise<string | undefined>>();

/** Even `--version` writes a log, which must not go among the user's data. */
function askVersion(env: NodeJS.ProcessEnv): Promise<string | undefined> {
  return withScratchFiles(env, (save) =>
    programVersion('opencode', { ...env, XDG_DATA_HOME: dirname(save('empty', '')), OPENCODE_DISABLE_AUTOUPDATE: '1' }),
  );
}

/**
 * Both versions are called `opencode`. Asking takes up to a second, so the answer is kept until the program changes.
 * A wrong guess cannot lose a limit, since each version refuses a flag that only the other is given.
 */
export async function isOpencode2(env: NodeJS.ProcessEnv): Promise<boolean> {
  const program = findProgram('opencode', env) ?? '';
  const key = `${program} ${statSync(program, { throwIfNoEntry: false })?.ctimeMs}`;
  if (!known.has(key)) known.set(key, askVersion(env));
  const version = await known.get(key);
  if (!version) known.delete(key);
  return Number.parseInt(version ?? '', 10) >= 2;
}
