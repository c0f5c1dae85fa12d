// The sandbox around a command of our own: bubblewrap on Linux, and sandbox-exec on macOS.
import { join } from 'node:path';
import { statIfPresent } from '../workspace/files.ts';
import { type Exit, run } from './process.ts';
import { type ProxyOptions, withProxy } from './proxy.ts';
import type { Sandbox } from './sandbox.ts';

type Options = NonNullable<Parameters<typeof run>[1]> & {
  cwd: string;
  env: NodeJS.ProcessEnv;
  tmp: string;
  proxy?: ProxyOptions;
};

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

/** These ask another process to act, and that one is outside the sandbox. */
const NO_DELEGATION = `(deny appleevent-send) (deny lsopen) (deny job-creation)
(deny mach-lookup (global-name "com.apple.coreservices.appleevents"))`;

/** A server that listens on all addresses, as most do by default, needs `*`. */
const LOOPBACK_ONLY = `(deny network*) (allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "localhost:*"))`;

/** The last rule that matches decides. macOS has one loopback, so a command shares it with the machine. */
function renderSeatbeltProfile({ hidden, readable }: Sandbox, { cwd, tmp }: Options): string {
  const below = (paths: string[]): string => paths.map((path) => `(subpath ${JSON.stringify(path)})`).join(' ');
  return [
    '(version 1) (allow default) (deny file-write*)',
    `(allow file-write* ${below([cwd, tmp, '/dev'])})`,
    `(deny file-read-data ${below(hidden)})`,
    `(allow file-read-data ${below([cwd, tmp, ...readable])})`,
    LOOPBACK_ONLY,
    NO_DELEGATION,
  ].join('\n');
}

const LOOPBACK = ['localhost', '127.0.0.1', '::1', '0.0.0.0'];

/**
 * A proxy's address can hold a password, so the user's own does not pass. A loopback name means a server that the
 * command started itself, unless the suite lists that name to reach this machine's.
 */
function setProxy(env: NodeJS.ProcessEnv, hosts: string[], port?: number): NodeJS.ProcessEnv {
  const kept = Object.fromEntries(Object.entries(env).filter(([name]) => !/_proxy$/i.test(name)));
  if (!port) return kept;
  const proxy = `http://127.0.0.1:${port}`;
  const direct = LOOPBACK.filter((name) => !hosts.includes(name)).join(',');
  const ours = Object.entries({ HTTP_PROXY: proxy, HTTPS_PROXY: proxy, NO_PROXY: direct });
  return { ...kept, ...Object.fromEntries([...ours, ...ours.map(([name, value]) => [name.toLowerCase(), value])]) };
}

/** Runs a command that can write only in `cwd` and `tmp`, and reach the sandbox's hosts only through a proxy. */
export function runConfined(argv: string[], sandbox: Sandbox, options: Options): Promise<Exit> {
  const isMac = process.platform === 'darwin';
  const wrapper = isMac
    ? ['sandbox-exec', '-p', renderSeatbeltProfile(sandbox, options)]
    : wrapInBubblewrap(sandbox, options);
  const launch = (command: string[], port?: number): Promise<Exit> =>
    run([...wrapper, ...command], { ...options, env: setProxy(options.env, sandbox.hosts, port) });
  if (sandbox.hosts.length === 0) return launch(argv);
  const rules = { hosts: sandbox.hosts, ...options.proxy };
  if (isMac) return withProxy(rules, { host: '127.0.0.1', port: 0 }, (port) => launch(argv, port));
  const path = join(options.tmp, 'proxy');
  return withProxy(rules, { path }, () => launch(['sh', '-c', BRIDGE, path, ...argv], BRIDGE_PORT));
}
