import { existsSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { isInside, PACK } from '../workspace/paths.ts';
import type { Backend } from './backend.ts';

export const NETWORK = /^((HTTPS?|NO|ALL)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/i;

const BASICS =
  /^(HOME|USER|LOGNAME|SHELL|LANG|LC_\w+|TZ|TERM|XDG_(CONFIG_HOME|RUNTIME_DIR)|DBUS_SESSION_BUS_ADDRESS|SYSTEMROOT|COMSPEC|PATHEXT|USERPROFILE|(LOCAL)?APPDATA)$/i;

/** Only what a program needs to start, and a CLI to log in. Nothing of the factory's passes, nor the user's other secrets. */
export function cleanEnvironment(tmp: string, backend?: Backend): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) =>
    [BASICS, NETWORK, backend?.variables].some((names) => names?.test(name)),
  );
  const path = (process.env.PATH ?? '').split(delimiter).filter((dir) => !isInside(`${PACK}/bin`, dir));
  return { ...Object.fromEntries(kept), PATH: path.join(delimiter), TMPDIR: tmp };
}

/** Links and not copies, so that a token which a trial refreshes is still good for the user. */
export function shareLogin(from: string, to: string, names: string[]): void {
  for (const name of names) if (existsSync(join(from, name))) symlinkSync(join(from, name), join(to, name));
}

const SHARING_A_KEY = ['cursor', 'glm', 'kimi'];

/** Three vendors take their key from CLI_API_KEY. When AGENT_TYPE names one of them, the key is that one's alone. */
export function selectSharedKey(name: Backend['name'], env: NodeJS.ProcessEnv): string | undefined {
  const owner = SHARING_A_KEY.find((candidate) => candidate === env.AGENT_TYPE?.trim()) ?? name;
  return owner === name ? env.CLI_API_KEY?.trim() : undefined;
}
