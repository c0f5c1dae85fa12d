// The sandbox around a command of our own: bubblewrap on Linux, and sandbox-exec on macOS.
import { join } from 'node:path';
import { statIfPresent } from '../workspace/files.ts';
import { type Exit, run } from './process.ts';
import { withProxy } from './proxy.ts';
import type { Sandbox } from './sandbox.ts';

type Options = NonNullable<Parameters<typeof run>[1]> & { cwd: string; env: NodeJS.ProcessEnv; tmp: string };

/** The sandbox has a loopback of its own, so this port is always free. */
const BRIDGE_PORT = 3128;
/** Joins that port to the proxy's socket, which is $0, and waits until it listens. */
const BRIDGE = `socat TCP-LISTEN:${BRIDGE_PORT},bind=127.0.0.1,fork UNIX-CONNECT:"$0" >/dev/null 2>&1 &
socat -u /dev/null TCP:127.0.0.1:${BRIDGE_PORT},retry=500,interval=0.01 && exec "$@"`;

/** bubblewrap fails on a path that is gone, and cannot put an empty folder over a file. */
function coverPath(path: string): string[] {
  const stats = statIfPresent(path);
  if (!stats) return [];
  return stats.isDirectory() ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
}

/** The services of this machine listen on sockets in /run and /tmp, which a network namespace does not cut off. */
function wrapInBubblewrap({ hidden, readable }: Sandbox, { cwd, tmp }: Options): string[] {
  return [
    ...'bwrap --die-with-parent --unshare-all --cap-drop ALL --ro-bind / / --dev /dev --proc /proc'.split(' '),
    ...['/run', '/tmp', ...hidden].flatMap(coverPath),
    ...['/run/current-system', ...readable].flatMap((path) => ['--ro-bind-try', path, path]),
    ...[cwd, tmp].flatMap((path) => ['--bind', path, path]),
    ...['--chdir', cwd, '--'],
  ];
}

/** The last rule that matches decides. */
function wrapInSeatbelt({ hidden, readable }: Sandbox, { cwd, tmp }: Options, port?: number): string[] {
  const below = (paths: string[]): string => paths.map((path) => `(subpath ${JSON.stringify(path)})`).join(' ');
  const profile = [
    '(version 1) (allow default) (deny network*) (deny file-write*)',
    `(allow file-write* ${below([cwd, tmp, '/dev'])})`,
    `(deny file-read-data ${below(hidden)})`,
    `(allow file-read-data ${below([cwd, tmp, ...readable])})`,
    port ? `(allow network-outbound (remote ip "localhost:${port}"))` : '',
  ];
  return ['sandbox-exec', '-p', profile.join('\n')];
}

/** A proxy's address can hold a password, so the user's own does not pass. */
function setProxy(env: NodeJS.ProcessEnv, port?: number): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(([name]) => !/_proxy$/i.test(name));
  const names = port ? ['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy'] : [];
  return Object.fromEntries([...kept, ...names.map((name) => [name, `http://127.0.0.1:${port}`])]);
}

/** Runs a command that can write only in `cwd` and `tmp`, and reach the sandbox's hosts only through a proxy. */
export function runConfined(argv: string[], sandbox: Sandbox, options: Options): Promise<Exit> {
  const isMac = process.platform === 'darwin';
  const launch = (command: string[], port?: number): Promise<Exit> =>
    run([...(isMac ? wrapInSeatbelt(sandbox, options, port) : wrapInBubblewrap(sandbox, options)), ...command], {
      ...options,
      env: setProxy(options.env, port),
    });
  if (sandbox.hosts.length === 0) return launch(argv);
  if (isMac) return withProxy(sandbox.hosts, { host: '127.0.0.1', port: 0 }, (port) => launch(argv, port));
  const path = join(options.tmp, 'proxy');
  return withProxy(sandbox.hosts, { path }, () => launch(['sh', '-c', BRIDGE, path, ...argv], BRIDGE_PORT));
}
