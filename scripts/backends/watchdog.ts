// No handler runs on SIGKILL, so a shell waits beside us, and cleans up what is left when our pipe to it closes.
import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { shellWord } from '../workspace/text.ts';

/** Ends processes as `Running.stop` does, and only then removes paths, which they might still write to. */
const SCRIPT = `
list_descendants() {
  ps -A -o pid= -o ppid= | awk -v roots=" $pids " '
    { parent[$1] = $2 }
    END { for (pid in parent) for (up = parent[pid]; up > 1; up = parent[up]) if (index(roots, " " up " ")) print pid }'
}
is_any_alive() {
  for pid in $pids; do kill -0 "$pid" && return 0; done
  return 1
}
clean_up() {
  if [ -n "$pids" ]; then
    descendants=$(list_descendants)
    kill -s TERM $pids
    for _ in 1 2 3 4 5 6 7 8 9 10; do is_any_alive && sleep 0.1; done
    for pid in $descendants; do kill -s KILL -- "$pid" "-$pid"; done
    for pid in $pids; do kill -s KILL -- "-$pid"; done
    sleep 0.1
  fi
  [ $# -eq 0 ] || rm -rf -- "$@"
}
trap 'clean_up "$@"' EXIT
`;

/** A process that leads its own group, or an absolute path. */
type Leftover = { pid: number } | { path: string };

const leftovers = new Set<Leftover>();
let pipe: Socket | undefined;

function startWatchdog(): Socket {
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH}` };
  const child = spawn('/bin/sh', ['-s'], { cwd: '/', env, detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  const input = child.stdin as Socket;
  // The work goes on without it, and the next run clears what a kill leaves.
  for (const part of [child, input]) part.on('error', () => undefined).unref();
  input.write(SCRIPT);
  return input;
}

/** The braces keep the shell from acting on a message that our death cut short. */
function sendLeftovers(): void {
  if (process.platform === 'win32') return;
  const pids = [...leftovers].flatMap((leftover) => ('pid' in leftover ? leftover.pid : []));
  const paths = [...leftovers].flatMap((leftover) => ('path' in leftover ? shellWord(leftover.path) : []));
  pipe ??= startWatchdog();
  pipe.write(`{ pids='${pids.join(' ')}'; set -- ${paths.join(' ')}; }\n`);
}

/** Has `leftover` ended or removed if this process dies first. Call the result once it has gone. */
export function cleanUpOnDeath(leftover: Leftover): () => void {
  leftovers.add(leftover);
  sendLeftovers();
  return () => {
    leftovers.delete(leftover);
    sendLeftovers();
  };
}
