import { spawnSync } from 'node:child_process';
import { SHELL_MARK } from './marks.ts';
import { callersInShell } from './shell-calls.ts';

interface Process {
  pid: number;
  parent: number;
  command: string;
}

function toProcess(row: string): Process {
  const [pid, parent, ...command] = row.trim().split(/\s+/);
  return { pid: Number(pid), parent: Number(parent), command: command.join(' ') };
}

/** The processes above `pid`, nearest first. Empty where there is no `ps`. */
export function listAncestors(pid: number): Process[] {
  const { stdout } = spawnSync('ps', ['-A', '-o', 'pid=', '-o', 'ppid=', '-o', 'args='], {
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  const processes = new Map(
    (stdout ?? '')
      .split('\n')
      .map(toProcess)
      .map((row) => [row.pid, row]),
  );
  const findParent = (child?: Process): Process | undefined => child && processes.get(child.parent);
  const ancestors: Process[] = [];
  for (let at = findParent(processes.get(pid)); at && !ancestors.includes(at); at = findParent(at)) ancestors.push(at);
  return ancestors;
}

/** Whether a model's shell call started `pid`. The process tree still tells when the environment was cleared. */
export function startedByModel(pid: number): boolean {
  if (process.env[SHELL_MARK]) return true;
  const callers = callersInShell();
  return callers.length > 0 && listAncestors(pid).some((ancestor) => callers.includes(ancestor.pid));
}

export function insideConversation(): boolean {
  return Boolean(process.env.CLAUDECODE) || startedByModel(process.pid);
}
